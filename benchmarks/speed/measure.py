"""seesay's speed and size, each beside its baseline in the same run. For Linux.

    python -m benchmarks.speed.measure PICTURES [--rows photo,folder,others,ray,large,imports,scale,install]

PICTURES is a folder of distinct photos; the row `scale` needs 1,000. Every side is a new process, the sides
take turns, and a figure is the median over the rounds. `describe` never uses the feature cache.
"""

import argparse
import compileall
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PHOTO = ROOT / "examples" / "coffee.jpg"
SEESAY = [sys.executable, "-m", "seesay"]
BASELINES = [sys.executable, "-m", "benchmarks.speed.baselines"]
BATCH = 8  # pictures in one of Ray's tasks
RELEASE = "109471c"  # the last release, which a change must not fall behind
# In a process of its own, because a child's peak memory starts at its parent's.
ENLARGE = """
import sys, numpy as np
from PIL import Image
smooth = np.asarray(Image.open(sys.argv[1]).resize((4032, 3024), Image.Resampling.BICUBIC))
grain = np.random.default_rng(0).normal(0, 5, (3024, 4032, 1))
Image.fromarray((smooth + grain).clip(0, 255).astype(np.uint8)).save(sys.argv[2], quality=92)
"""


class Run(NamedTuple):
    wall: float
    cpu: float
    memory: float  # peak resident MB
    first: float  # seconds until the first line
    lines: list[str]

    def __str__(self):
        return f"{self.wall:.2f} s, {self.cpu:.2f} s CPU, {self.memory:.0f} MB"


def run(*command):
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=errors, text=True)
        text = process.stdout.readline()
        first = time.perf_counter() - start
        text += process.stdout.read()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read()}")
    return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, first, text.splitlines())


def compare(sides, rounds, warm_up=True):
    """Run two commands in turn, and print the first as a share of the second, round by round."""
    runs = [[run(*command) for command in sides.values()] for _ in range(rounds + warm_up)][warm_up:]
    medians = []
    for name, side in zip(sides, zip(*runs, strict=True), strict=True):
        medians.append(Run(*map(statistics.median, zip(*(one[:4] for one in side), strict=True)), side[0].lines))
        print(f"  {name:16} {medians[-1]}")
    ratios = [[a[measure] / b[measure] for a, b in runs] for measure in range(3)]
    wall, cpu, memory = map(statistics.median, ratios)
    span = f" ({min(ratios[0]):.2f} to {max(ratios[0]):.2f})" if rounds > 1 else ""
    print(f"  ratio            time {wall:.2f}{span}, CPU {cpu:.2f}, memory {memory:.2f}")
    return medians


def describe_from(source):
    """The command, with its bytecode compiled as an install would have it."""
    compileall.compile_dir(source, quiet=1)
    return ["env", f"PYTHONPATH={source}", *SEESAY, "describe"]


class Rows:
    def __init__(self, arguments, scratch):
        self.arguments, self.scratch = arguments, scratch
        self.describe = describe_from(ROOT / "src")

    @cached_property
    def release(self):
        run("git", "-C", ROOT, "archive", "--output", self.scratch / "release.tar", RELEASE, "src")
        run("tar", "-xf", self.scratch / "release.tar", "-C", self.scratch)
        return describe_from(self.scratch / "src")

    @cached_property
    def plain(self):
        options = ["--decoder", self.scratch / "decoder.pt"]
        run(*BASELINES, "decoder", *options)
        return [*BASELINES, "plain", *options]

    def pictures(self, count):
        folder, paths = self.scratch / f"{count}-pictures", sorted(self.arguments.pictures.iterdir())[:count]
        if len(paths) < count:
            sys.exit(f"This row needs {count} pictures, and {self.arguments.pictures} has {len(paths)}.")
        if not folder.exists():
            folder.mkdir()
            for path in paths:
                (folder / path.name).symlink_to(path.resolve())
        return folder

    def photo(self):
        """New process, one photo to WAV, caches warm."""
        for photo in (PHOTO.with_name("cat.jpg"), PHOTO):
            job = [photo, "--speak", self.scratch / "out.wav"]
            compare({photo.name: self.describe + job, "last release": self.release + job}, rounds=21)

    def folder(self):
        """200 pictures, text only."""
        folder = self.pictures(200)
        sides = {"seesay": [*self.describe, folder], "last release": [*self.release, folder]}
        for command in (self.describe, self.release):
            run(*command, PHOTO)  # builds the encoder's graph
        ours, release = compare(sides, self.arguments.rounds, warm_up=False)
        print(f"  rate             {200 / ours.wall:.2f} a second, {release.wall / ours.wall:.2f} times the release's")

    def others(self):
        """The same two jobs in plain PyTorch, and the folder's first 16 pictures by SmolVLM."""
        job, folder = [PHOTO, "--speak", self.scratch / "out.wav"], self.pictures(200)
        compare({"seesay": self.describe + job, "plain": self.plain + job}, rounds=3)
        ours, plain = compare({"seesay": [*self.describe, folder], "plain": [*self.plain, folder]}, 1, warm_up=False)
        wall, cpu = map(float, run(*BASELINES, "smolvlm", folder).lines[-1].split())
        print(f"  SmolVLM          {wall:.2f} s, {cpu:.2f} s CPU a picture")
        print(
            f"  rate             {plain.wall / ours.wall:.2f} times plain, {200 * wall / ours.wall:.1f} times SmolVLM"
        )

    def ray(self):
        """400 pictures with --ray local, and without. Ray's own processes are not in the CPU time or the memory."""
        job = [*self.describe, self.pictures(400), "--json"]
        on_ray, alone = compare({"--ray local": [*job, "--ray", "local"], "alone": job}, 1, warm_up=False)
        print(f"  the same line for {sum(a == b for a, b in zip(on_ray.lines, alone.lines, strict=True))} of 400")
        cores = len(os.sched_getaffinity(0))
        rate = (400 - BATCH * cores) / (on_ray.wall - on_ray.first) / cores  # after each worker's first batch
        print(f"  first result     after {on_ray.first:.1f} s; then {rate:.2f} pictures a second for each core")
        print(f"  a million take   {1e6 / rate / 3600:.0f} core-hours")

    def large(self):
        """A 12-megapixel JPEG against a small one, text only."""
        large = self.scratch / "large.jpg"
        run(sys.executable, "-c", ENLARGE, PHOTO, large)
        name = f"12 MP, {large.stat().st_size / 1e6:.1f} MB"
        compare({name: [*self.describe, large], "0.24 MP": [*self.describe, PHOTO]}, rounds=9)

    def imports(self):
        """Whether --help, or scoring 3 captions, loads ONNX Runtime, torch or SciPy."""
        table = self.scratch / "captions.tsv"
        table.write_text("image\tcaption\n1\ta dog runs\n2\ta cat sleeps\n3\ttwo men talk\n")
        phones = self.scratch / "phones.tsv"
        phones.write_text("image\tphones\n1\tAH D AO G\n2\tAH K AE T\n3\tT UW M EH N\n")
        for arguments in (["--help"], ["score", table, table], ["score", phones, phones, "--unit=phones"]):
            command = [sys.executable, "-X", "importtime", "-m", "seesay", *arguments]
            log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
            heavy = re.findall(r"\| +(onnxruntime|torch|scipy)$", log, re.MULTILINE)
            print(f"  {arguments[0]:16} {run(*SEESAY, *arguments)}; heavy imports: {', '.join(heavy) or 'none'}")

    def scale(self):
        """1,000 pictures against 100."""
        sides = {f"{count} pictures": [*self.describe, self.pictures(count)] for count in (1000, 100)}
        many, few = compare(sides, 1, warm_up=False)
        print(f"  first result     after {many.first:.1f} s and {few.first:.1f} s")

    def install(self):
        """The base install in a new environment, pip and compiled bytecode included."""
        environment = self.scratch / "environment"
        run(sys.executable, "-m", "venv", environment)
        run(environment / "bin" / "pip", "install", ROOT)
        size = int(run("du", "-s", "--block-size=1", environment).lines[0].split()[0])
        print(f"  {size / 1e6:.0f} MB; torch: {'yes' if any(environment.glob('lib/*/site-packages/torch')) else 'no'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--rows", default="photo,folder,others,ray,large,imports,scale,install")
    parser.add_argument("--rounds", type=int, default=5, help="of the row `folder`")
    arguments = parser.parse_args()
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(
        f"{processor[1] if processor else platform.machine()}, {len(os.sched_getaffinity(0))} cores; Python "
        f"{platform.python_version()}, " + ", ".join(f"{name} {version(name)}" for name in ("onnxruntime", "torch"))
    )
    with tempfile.TemporaryDirectory() as scratch:
        rows = Rows(arguments, Path(scratch))
        for row in (getattr(rows, name) for name in arguments.rows.split(",")):
            print(f"{row.__doc__} (load {os.getloadavg()[0]:.1f})")
            row()


if __name__ == "__main__":
    main()
