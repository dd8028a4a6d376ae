import os
import re
import subprocess
import sys
from pathlib import Path

import seesay

SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
# Says what the variable was at the moment of the first import, and stops there if telemetry would be on.
WATCHED = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime") and not os.environ.get("ORT_DISABLE_TELEMETRY"):
        os._exit(7)
    if event in ("socket.connect", "socket.getaddrinfo"):
        os._exit(8)
sys.addaudithook(watch)
"""


def run(code, home, **chosen):
    unset = (*SWITCHES, "XDG_CACHE_HOME", "CI")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    return subprocess.run(
        [sys.executable, "-c", WATCHED + code],
        env=environment | {"HOME": str(home)} | chosen,
        capture_output=True,
        text=True,
    )


def test_running_a_graph_leaves_no_device_id_and_opens_no_connection(tmp_path):
    graph = Path(__file__).parents[1] / "fixtures" / "model-format-1" / "step.onnx"
    code = f"""
from seesay.files.onnx_sessions import Path, open_session
from huggingface_hub import constants
open_session(Path({str(graph)!r}))
assert constants.HF_HUB_DISABLE_TELEMETRY
"""
    done = run(code, tmp_path)
    assert done.returncode == 0, done.stderr
    assert not list(tmp_path.rglob("*"))


def test_every_module_that_loads_onnxruntime_switches_telemetry_off_first(tmp_path):
    root = Path(seesay.__file__).parent
    loads = re.compile(r"^(import|from) (onnxruntime|rapidocr)", re.MULTILINE)
    paths = [path for path in root.rglob("*.py") if loads.search(path.read_text("utf-8"))]
    assert paths
    stop = "sys.addaudithook(lambda event, given: event == 'import' and given[0] == 'onnxruntime' and os._exit(0))"
    for path in paths:
        module = ".".join(path.relative_to(root.parent).with_suffix("").parts)
        assert run(f"{stop}\nimport {module}", tmp_path).returncode == 0, module


def test_the_user_s_own_choice_stands(tmp_path):
    done = run(f"import seesay.files; print(*map(os.getenv, {SWITCHES}))", tmp_path, ORT_DISABLE_TELEMETRY="0")
    assert done.stdout == "0 1\n"
