import subprocess
import sys
from pathlib import Path

import pytest
from support.hub import serving

from seesay.errors import SeesayError
from seesay.files.downloads import fetch, fetch_folder

FILES = {"config.json": b"{}", "weights.bin": bytes(range(256)) * 4096}


@pytest.fixture
def hub(tmp_path):
    with serving(FILES) as server:
        server.environment |= {"HF_HOME": str(tmp_path / "hub"), "SEESAY_CACHE": str(tmp_path / "cache")}
        yield server


def start(hub, call, **environment):
    """The hub's client reads its settings when it is imported, so each call gets a process."""
    code = f"from seesay.files.downloads import *\ntry: print({call})\nexcept SeesayError as e: print(e)"
    return subprocess.Popen(
        [sys.executable, "-c", code], env=hub.environment | environment, stdout=subprocess.PIPE, text=True
    )


def run(hub, call, **environment):
    return start(hub, call, **environment).communicate(timeout=120)[0].strip()


@pytest.mark.parametrize(
    "call", ["fetch('maker/model', 'weights.bin')", "fetch_folder('maker/model', ['*']) / 'weights.bin'"]
)
def test_killed_download_is_completed_and_then_needs_no_request(hub, call):
    hub.stall = True
    with start(hub, call) as process:
        stalled = hub.stalled.wait(120)
        process.kill()
    assert stalled
    hub.stall = False
    path = run(hub, call)
    assert Path(path).read_bytes() == FILES["weights.bin"]
    requests = hub.requests
    assert run(hub, call) == path
    assert hub.requests == requests


def test_missing_file(hub):
    assert "does not have it" in run(hub, "fetch('maker/model', 'other.bin')")


def test_no_network_and_no_cache_says_what_to_do(hub):
    message = run(hub, "fetch('maker/model', 'weights.bin')", HF_HUB_OFFLINE="1")
    assert "weights.bin of maker/model" in message
    assert "SEESAY_MODELS" in message and "HF_HUB_OFFLINE" in message and "Connect" not in message


@pytest.mark.parametrize("call", ["fetch('maker/model', 'weights.bin')", "fetch_folder('maker/model', ['*'])"])
def test_a_refusal_is_not_called_a_lost_connection(hub, call):
    hub.status = 403
    message = run(hub, call)
    assert "refused (403)" in message and "Connect" not in message


def test_part_of_a_snapshot_is_never_recorded_as_whole(hub):
    """Older clients hand back the part that they have when the hub cannot be reached."""
    part = Path(run(hub, "fetch('maker/model', 'config.json')")).parent
    old_client = f"setattr(__import__('huggingface_hub'), 'snapshot_download', lambda *_, **__: {str(part)!r})"
    run(hub, f"{old_client} or fetch_folder('maker/model', ['*'])")
    assert (Path(run(hub, "fetch_folder('maker/model', ['*'])")) / "weights.bin").is_file()


def test_local_folders(tmp_path, monkeypatch):
    folder = tmp_path / "maker" / "model"
    folder.mkdir(parents=True)
    (folder / "config.json").write_text("{}")
    monkeypatch.setenv("SEESAY_MODELS", str(tmp_path))
    for source in (folder, "maker/model"):
        assert fetch(source, "config.json") == folder / "config.json"
        assert fetch_folder(source, ["*"]) == folder
    with pytest.raises(SeesayError, match=r"has no weights\.bin"):
        fetch("maker/model", "weights.bin")
    with pytest.raises(SeesayError, match="not the name of a file inside"):
        fetch(folder, "../model/config.json")
    with pytest.raises(SeesayError, match="neither a folder nor a hub name"):
        fetch(tmp_path / "absent", "config.json")
