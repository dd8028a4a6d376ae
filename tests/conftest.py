import io
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.models import train_tiny, write_shapes_corpus

# The tests' networks are tiny, and PyTorch's threads spin for minutes when test workers share the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# No test, and no process that one starts, reads or writes the user's own note of consent.
_COMPUTER = tempfile.TemporaryDirectory(prefix="seesay-tests-")
os.environ.update(XDG_DATA_HOME=f"{_COMPUTER.name}/data", XDG_STATE_HOME=f"{_COMPUTER.name}/state")


@pytest.fixture
def new_computer(tmp_path_factory, monkeypatch):
    """Call it to go on at a computer that knows no speaker. It returns that computer's data folder."""

    def move():
        home = tmp_path_factory.mktemp("computer")
        monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
        monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
        return home / "data"

    return move


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora, which is not part of the project."""
    folder = os.environ.get("SEESAY_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set SEESAY_DATA to the folder of public corpora")
    return Path(folder).resolve()


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a seesay command in this process: cli("words", stdin="D AO G")."""
    from seesay.cli.main import main

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8"))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    """The table of a generated corpus: red, green and blue circles and squares."""
    return write_shapes_corpus(tmp_path_factory.mktemp("shapes"))


@pytest.fixture(scope="session")
def shapes_model(shapes, tmp_path_factory):
    """A model folder of recipe `words`, trained on `shapes`. Copy it before changing it."""
    return train_tiny(shapes, tmp_path_factory.mktemp("models") / "shapes")
