"""A folder of takes, simulated speakers, and a browser whose microphone plays a file."""

import io
import re
import secrets
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest
import uvicorn
from PIL import Image
from support.models import COLOURS, SHAPES, draw_shape

from seesay.fieldwork.consent import answer
from seesay.fieldwork.offers import Offers
from seesay.fieldwork.recording import Recorder
from seesay.fieldwork.store import Store
from seesay.files.audio import Audio
from seesay.reports.kit.wording import default_wording
from seesay.web.record_app import record_app
from seesay.web.server import listen

EVERYTHING = ["train", "voice", "share"]
PLACE = "Oyo-Edou"


def hum(pitch=220, level=0.3, seconds=0.6, rate=16_000):
    """A note that swells and fades, as a syllable does."""
    time = np.arange(round(seconds * rate)) / rate
    return Audio((level * np.hanning(len(time)) * np.sin(2 * np.pi * pitch * time)).astype(np.float32), rate)


def write_pictures(folder):
    folder.mkdir(parents=True)
    for colour in COLOURS:
        for shape in SHAPES:
            draw_shape(colour, shape, 0).save(folder / f"{colour}-{shape}.png")
    return folder


def photo_with_gps():
    exif, stream = Image.Exif(), io.BytesIO()
    exif.get_ifd(0x8825).update({1: "S", 2: (1.0, 9.0, 4.5), 28: PLACE.encode()})
    draw_shape("orange", "circle", 1).save(stream, "JPEG", exif=exif)
    assert PLACE.encode() in stream.getvalue()
    return stream.getvalue()


def open_recorder(folder, captioner=None):
    """With six pictures in folder/pictures, and the takes in folder/takes."""
    if not (folder / "pictures").exists():
        write_pictures(folder / "pictures")
    return Recorder(Store.open_or_create(folder / "takes"), Offers(folder / "pictures", folder / "takes"), captioner)


def speak(recorder, takes, consent=EVERYTHING, pitch=220):
    """A new speaker records so many takes. Returns their key."""
    key = secrets.token_hex(16)
    answer(recorder.store, key, consent)
    for _ in range(takes):
        recorder.keep(key, secrets.token_hex(6), recorder.next_picture(key).id, hum(pitch).to_wav_bytes())
    return key


@contextmanager
def record_server(*arguments):
    """Run `seesay record` as its own process. Yields it, the speakers' link, and the linguist's."""
    command = [sys.executable, "-m", "seesay", "record", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, *(re.search(r"https?://\S+", process.stdout.readline())[0] for _ in range(2))
        finally:
            process.kill()


@contextmanager
def serving(recorder, wording=None):
    """The pages, from a thread, which is quicker. Yields the speakers' link and the linguist's."""
    listener, address = listen("127.0.0.1", 0)
    app = record_app(recorder, wording or default_wording("seesay.fieldwork", "record.toml"), address)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        register = recorder.store.register()
        yield f"{address}r/{register.link}/", f"{address}linguist/{register.token}/"
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def chromium_with_microphone(sound_file):
    """Each take hears `sound_file` as it is at that moment, from its start."""
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("install Chromium (apt-get install chromium) to test the pages in a browser")
    from playwright.sync_api import sync_playwright

    flags = [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={sound_file}%noloop",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        try:
            yield browser
        finally:
            browser.close()


class Phone:
    """The recording page on a screen 360 pixels wide."""

    def __init__(self, browser, link, microphone, script=None, **device):
        device = device or {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
        self.page = browser.new_context(ignore_https_errors=True, **device).new_page()
        self.page.set_default_timeout(60_000)
        self.microphone, self.errors = microphone, []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        if script:
            self.page.add_init_script(script)
        self.page.goto(link)

    def touch(self, *actions):
        for action in actions:
            self.page.locator(f"[data-do={action}]:visible:enabled").last.click()

    def reaches(self, screen):
        """Wait for a screen, on which every button must be in view."""
        self.page.wait_for_selector(f"main[data-screen={screen}]")
        size = self.page.viewport_size
        for button in self.page.locator(".actions .button:visible").all():
            box = button.bounding_box()
            assert box is None or 0 <= box["x"] <= size["width"] - box["width"]
            assert box is None or 0 <= box["y"] <= size["height"] - box["height"]

    def notice(self, state):
        return self.page.locator(f"#notice[data-state={state}]").inner_text().strip()

    def join(self, answers=("yes", "yes", "yes")):
        self.touch("start", *answers, "go_on")
        self.page.wait_for_selector("main:not([data-screen=agree])")

    def come_back(self, number=1):
        self.reaches("who")
        self.page.get_by_label(f"Speaker {number}").click()

    def begin_to_say(self, audio):
        audio.save(self.microphone)
        self.touch("record")
        self.page.wait_for_selector("main[data-screen=recording]")
        self.page.wait_for_timeout(1000 * audio.seconds + 200)

    def say(self, audio):
        self.begin_to_say(audio)
        self.touch("stop")
