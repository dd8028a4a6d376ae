"""Debian's Firefox and WebKitGTK, which Playwright cannot drive."""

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

PROGRAMS = {"firefox-esr", "pulseaudio", "xvfb-run", "WebKitWebDriver"}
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
        pytest.skip(f"apt-get install {packages} to test the pages there")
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
