"""`describe --ray`, beside a plain run. Ray starts only inside `support.cluster.sandbox`."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest
from PIL import Image
from support.cluster import HEAD, sandbox

import seesay
from seesay.captioner.cluster import worker
from seesay.captioner.cluster.worker import DescribeTask, describe_files, read_files
from seesay.files.audio import read_audio

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.jpg"))


@pytest.fixture
def box(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with sandbox() as found:
        yield found


def write_pictures(count):
    Path("pictures").mkdir()
    for n in range(count):
        Image.open(EXAMPLES[n % 2]).rotate(5 * n).save(f"pictures/{n:02}.jpg")
    Path("pictures/03-damaged.jpg").write_bytes(EXAMPLES[0].read_bytes()[:900])


def finished(process):
    out, err = process.communicate(timeout=600)
    return process.returncode, out, err


def errors(err):
    return [line for line in err.splitlines() if not line.startswith(("Describing", "Downloading", "Ray has"))]


def wait_for_lines(path, count, process):
    while not path.exists() or path.read_text().count("\n") < count:
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)


def outside(box):
    """The addresses tried that are not loopback, or that stand for a name server or a proxy."""
    addresses = box.addresses()
    assert addresses
    return {str(host) for host, port in addresses if not host.is_loopback or port in (53, 80, 443)}


def test_the_sandbox_sees_an_address_that_is_not_loopback(box):
    own = "import socket; server = socket.create_server(('192.0.2.1', 9)); socket.create_connection(('192.0.2.1', 9))"
    assert box.start("ip", "address", "add", "192.0.2.1", "dev", "lo").wait() == 0
    assert box.start(sys.executable, "-c", own).wait() == 0
    assert outside(box) == {"192.0.2.1"}


def test_local_resumes_a_plain_run_and_fails_as_it_does(cli, box):
    write_pictures(11)
    with Path("pictures/09.jpg").open("ab") as too_large_to_send:
        too_large_to_send.truncate(2**27)
    job = ["pictures", "missing.jpg", "--best", "2", "--set", "beam=4", "--speak", "wav", "--rate", "2"]
    plain = cli("describe", *job, "--output", "plain.jsonl")
    expected = Path("plain.jsonl").read_text()
    Path("ray.jsonl").write_text("".join(expected.splitlines(keepends=True)[:2]))
    seconds = read_audio("wav/10.wav").seconds
    Path("wav/10.wav").unlink()

    code, _, err = finished(box.describe(*job, "--output", "ray.jsonl", "--ray", "local"))

    assert code == plain.code == 1
    assert errors(err) == ["ray.jsonl has 2 pictures already; 11 to go.", *errors(plain.err)]
    assert Path("ray.jsonl").read_text() == expected
    assert read_audio("wav/10.wav").seconds == pytest.approx(seconds, rel=0.3)
    assert outside(box) == set()
    assert not list(box.folder.glob("ray/session_*/logs/dashboard.*"))  # the usage reporter never started


def test_two_nodes_lose_a_worker_and_then_a_node(cli, box, shapes_model):
    write_pictures(159)  # enough that a quick computer is still at work when the node is lost
    cli("describe", "pictures", "--output", "plain.jsonl")
    box.start_nodes()
    results = Path("ray.jsonl")

    process = box.describe("pictures", "--output", results, "--ray", HEAD)
    wait_for_lines(results, 8, process)
    box.kill("^ray::.*describe_files")
    wait_for_lines(results, 24, process)
    box.kill("^[^ ]*/raylet .*--node_ip_address=127.0.0.3")
    assert results.read_text().count("\n") < 160
    code, _, err = finished(process)

    assert code == 1 and "Ray has 2 cores." in err and len(errors(err)) == 1
    assert results.read_text() == Path("plain.jsonl").read_text()
    assert outside(box) <= {"0.0.0.0", "::"}  # where a cluster's nodes listen

    shutil.copytree(shapes_model, "model")
    code, out, _ = finished(box.describe("pictures/00.jpg", "--model", "model", "--json", "--ray", HEAD))
    assert (code, json.loads(out)) == (0, json.loads(cli("describe", "pictures/00.jpg", "--model=model", "--json").out))


@pytest.mark.parametrize(
    ("address", "code", "message"),
    [("127.0.0.1:9", 1, "Cannot join"), ("auto", 2, "HOST:PORT"), ("ray://127.0.0.1:10001", 2, "HOST:PORT")],
)
def test_no_cluster(box, address, code, message):
    outcome, _, err = finished(box.describe(EXAMPLES[0], "--ray", address))
    assert outcome == code and message in err and len(err.splitlines()) == 1


@pytest.mark.parametrize("name", ["pipe", "film.mp4", "missing.jpg", "/dev/zero"])
def test_what_cannot_be_sent_is_left_to_the_command(tmp_path, name):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "film.mp4").open("wb") as film:
        film.truncate(2**33)
    (row,) = read_files({"batch": pickle.dumps((tmp_path, [name]))})
    assert pickle.loads(row["batch"]) == [(name, None)]


def test_ray_would_not_upload_the_current_folder():
    check = "import_ray('local')._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV"  # Ray is not started
    program = f"from seesay.captioner.cluster.connection import import_ray; print({check})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_a_workers_own_error_is_told(monkeypatch):
    monkeypatch.setattr(worker, "_captioner", mock.Mock(side_effect=OSError(28, "No space left on device")))
    assert "No space left" in pickle.loads(describe_files({}, None)["batch"]).failure


def test_a_worker_with_another_model_stops_the_run(monkeypatch):
    for name in ("SEESAY_THREADS", "SEESAY_DEVICE"):
        monkeypatch.setenv(name, "")
    job = DescribeTask("en", None, seesay.load().search, False, 1, False, None, fingerprint="of another")
    row = describe_files({"batch": pickle.dumps([("cat.jpg", EXAMPLES[0].read_bytes())])}, job)
    done = pickle.loads(row["batch"])
    assert done.results == [] and "the same seesay and model" in done.failure


def test_without_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray.data", None)
    monkeypatch.setattr("os.environ", dict(os.environ))
    assert 'pip install ".[ray]"' in cli("describe", EXAMPLES[0], "--ray", "local").err
