"""An app in Chromium with no network: whether it answers as `describe` does, how quickly, and in how much memory.

    seesay train $SEESAY_DATA/gaelic/words --out gaelic
    seesay app gaelic --corpus $SEESAY_DATA/gaelic/words --out gaelic.html
    SEESAY_THREADS=1 python -m benchmarks.fieldwork.app gaelic gaelic.html $SEESAY_DATA/gaelic/photos

The app, the bare SigLIP graph in the app's own page, and Python take turns, so that the computer's load cancels.
Every tenth photo is also enlarged to 12 megapixels and turned. Memory is the page's process's peak. It needs Linux.
"""

import argparse
import re
import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from threading import Thread

import numpy as np
from PIL import ExifTags, Image
from playwright.sync_api import sync_playwright

import seesay
from seesay.fieldwork.book import sound_uri
from seesay.files.audio import read_audio
from seesay.models.nearest import load_descriptions

WATCH = """
addEventListener("change", () => ((chosen = performance.now()), (played = [])), true);
addEventListener("playing", ({ target }) => played.push([performance.now() - chosen, target.src]), true);
"""
BARE = """async () => {
  const pixels = new ort.Tensor(new Uint8Array(224 * 224 * 3).map(() => 256 * Math.random()), [1, 224, 224, 3]);
  const start = performance.now();
  await sessions.encoder.run({ pixels }, ["pooled"]);
  return (performance.now() - start) / 1000;
}"""


def as_from_a_phone(photo: Path, folder: Path) -> Path:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.open(photo).rotate(90, expand=True).resize((4000, 3000)).save(folder / photo.name, quality=92, exif=exif)
    return folder / photo.name


class Chromium:
    def __init__(self, playwright, file: Path) -> None:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        self._system = browser.new_browser_cdp_session()
        self.page = browser.new_context(offline=True).new_page()
        self.page.set_default_timeout(120_000)
        self.page.add_init_script(WATCH)
        self.page.goto(file.resolve().as_uri(), wait_until="commit")
        self.peak_megabytes, pages = 0.0, [one["id"] for one in self._processes() if one["type"] == "renderer"]
        Thread(target=self._watch_memory, args=[pages], daemon=True).start()
        self.page.wait_for_selector("#progress", state="attached")
        self.page.wait_for_selector("#progress", state="hidden")

    def _processes(self) -> list[dict]:
        return self._system.send("SystemInfo.getProcessInfo")["processInfo"]

    def cpu_seconds(self) -> float:
        return sum(process["cpuTime"] for process in self._processes())

    def _watch_memory(self, processes: list[int]) -> None:
        """Chromium resets the system's own record of the peak now and then."""
        while True:
            for process in processes:
                with suppress(OSError, TypeError):  # it has ended
                    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1]
                    self.peak_megabytes = max(self.peak_megabytes, int(peak) * 1024 / 1e6)
            time.sleep(0.1)

    def show(self, photo: Path) -> float:
        """The seconds to the first sound."""
        self.page.set_input_files("input[type=file]", photo)
        self.page.wait_for_function("() => played.length", polling=100)
        return self.page.evaluate("played[0][0]") / 1000

    def plays(self, sound: str) -> bool:
        """Whether the answer plays that sound, perhaps after a signal."""
        done = "(sound) => played.some((one) => one[1] === sound) || !document.querySelector('.entry.playing')"
        self.page.wait_for_function(done, arg=sound, polling=100)
        return self.page.evaluate("(sound) => played.some((one) => one[1] === sound)", sound)

    def values(self, selector: str, name: str) -> list[str]:
        return [one.get_attribute(name) for one in self.page.locator(selector).all()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("model", "app", "photos"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    captioner, photos = seesay.load(options.model), sorted(options.photos.glob("*.jpg"))
    recordings = {one.source: one.recording_in(options.model) for one in load_descriptions(options.model)}
    captioner.describe(photos[0])

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        app = Chromium(playwright, options.app)
        print(f"file {options.app.stat().st_size / 1e6:.0f} MB; loading {app.cpu_seconds():.1f} CPU s")
        print(f"peak memory when loaded: {app.peak_megabytes:.0f} MB")
        large = [as_from_a_phone(photo, Path(folder)) for photo in photos[::10]]
        for name, group, timed in [("as they are", photos, 4), ("12 megapixels", large, 1)]:
            same, seconds = defaultdict(int), defaultdict(list)
            for number, photo in enumerate(group):
                clock, cpu = time.perf_counter(), time.process_time()
                said = captioner.describe(photo)
                said.speak()
                times = {"Python": (time.perf_counter() - clock, time.process_time() - cpu)}
                cpu = app.cpu_seconds()
                times["app"] = app.show(photo), app.cpu_seconds() - cpu
                sources, remarks = app.values("#answer .entry", "data-source"), app.values("#answer p", "data-key")
                agrees = sources == ([said.source] if said.source else [])
                same["answer"] += agrees
                same["recording"] += bool(said.source) and app.plays(sound_uri(read_audio(recordings[said.source])))
                same["doubt"] += ("unsure" in remarks or not sources) == said.unsure
                same["advice"] += [key[7:] for key in remarks if "advice" in key] == [said.advice] * bool(said.advice)
                if not agrees:
                    print(f"  {photo.name}: {sources}, but describe gives {said.source}")
                if number % timed == 0:
                    app.page.evaluate("silence()")
                    cpu = app.cpu_seconds()
                    times["bare graph"] = app.page.workers[0].evaluate(BARE), app.cpu_seconds() - cpu
                    for system, pair in times.items():
                        seconds[system].append(pair)
            print(f"{len(group)} photos, {name}. The same as describe's: {dict(same)}")
            for system, pairs in seconds.items():
                (clock, cpu), ratios = np.median(pairs, 0), np.median(np.divide(pairs, seconds["bare graph"]), 0)
                print(f"  {system}: {clock:.2f} s, {cpu:.2f} CPU s; against the bare graph {ratios.round(2)}")
            print(f"  peak memory so far: {app.peak_megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
