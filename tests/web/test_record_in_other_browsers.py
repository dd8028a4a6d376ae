"""The recording page takes a take in Firefox and in WebKitGTK, from their simulated microphones."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import pytest
from support.field import open_recorder, serving

from seesay.fieldwork.store import TAKES
from seesay.files.audio import read_audio
from seesay.web import record_app

SECONDS = 3
PROGRAMS = {"firefox-esr", "pulseaudio", "xvfb-run", "WebKitWebDriver"}
# Playwright cannot drive Debian's builds, so the page presses its own buttons.
SPEAKER = f"""
for (const action of ["start", "yes", "yes", "yes", "go_on", "record", "stop", "keep"]) {{
  const button = () => document.querySelector(`[data-do=${{action}}]:enabled:not([hidden])`);
  while (!button()) await pause(50);
  if (action === "stop") await pause({1000 * SECONDS});
  button().click();
}}"""
FIREFOX_SETTINGS = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.autoplay.default": 0,  # as after a real tap
    "network.dns.disabled": True,  # so that nothing leaves this computer
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


@contextmanager
def running(home, packages, *command):
    if not all(map(shutil.which, PROGRAMS.intersection(command))):
        pytest.skip(f"apt-get install {packages} to test the recording page there")
    own = {"HOME": str(home), "PATH": os.environ["PATH"], "PULSE_SERVER": f"unix:{home}/pulse"}
    with subprocess.Popen(command, env=own, start_new_session=True) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def soon(find):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(httpx.ConnectError):
            if found := find():
                return found
        time.sleep(0.2)
    raise TimeoutError


@contextmanager
def firefox(link, home):
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in FIREFOX_SETTINGS.items())
    (home / "user.js").write_text("".join(lines))
    # Without a loudspeaker, Firefox starts no audio context. This one plays to nowhere.
    sink = f"--load=module-native-protocol-unix socket={home}/pulse auth-anonymous=1", "--load=module-null-sink"
    with running(home, "pulseaudio", "pulseaudio", "-n", "--exit-idle-time=-1", *sink):
        soon((home / "pulse").exists)
        with running(home, "firefox-esr", "firefox-esr", "--headless", "--no-remote", "--profile", str(home), link):
            yield


@contextmanager
def webkit(link, home):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"args": ["--automation", "--enable-media-stream=true", "--enable-mock-capture-devices=true"]}
    wanted = {"capabilities": {"alwaysMatch": {"webkitgtk:browserOptions": options}}}
    with (
        running(home, "webkit2gtk-driver xvfb xauth", "xvfb-run", "-a", "WebKitWebDriver", f"--port={port}"),
        httpx.Client(base_url=f"http://127.0.0.1:{port}/", trust_env=False, timeout=120) as driver,
    ):
        session = soon(lambda: driver.post("session", json=wanted)).raise_for_status().json()["value"]["sessionId"]
        driver.post(f"session/{session}/url", json={"url": link}).raise_for_status()
        yield


@pytest.mark.parametrize("browser", [firefox, webkit])
def test_a_take_arrives(browser, tmp_path, monkeypatch):
    render = record_app.render

    def with_speaker(name, wording, **values):
        return render(name, wording, **values) + (SPEAKER if name == "record.js" else "")

    monkeypatch.setattr(record_app, "render", with_speaker)
    recorder = open_recorder(tmp_path)
    (tmp_path / "home").mkdir()
    with serving(recorder) as (link, _), browser(link, tmp_path / "home"):
        (row,) = soon(lambda: recorder.store.rows(TAKES))
    take = read_audio(recorder.store.folder / row["audio"])
    assert take.seconds > SECONDS - 0.5 and not take.silent and row["note"] != "interrupted"
