"""Real commands meet a kill or a full disk at random points, and are run again.

Each job meets SEESAY_FAULTS faults of each kind, seeded by their number. The first comes half-way, and must strike.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import soundfile
from support.hub import serving
from support.models import tiny_arguments

from seesay.files.cache import cache_home
from seesay.models.folder import open_model

DOOMED = Path(__file__).parents[1] / "support" / "doomed.py"
NEVER = 10**9


class Job:
    """A command with its own folder and an empty cache. `result` also checks that what it reads is whole."""

    warm = ("encoders",)  # parts of the real cache that take long to make
    environment = os.environ

    def __init__(self, shapes, model, stack):
        self.shapes, self.model = shapes, model

    def prepare(self, folder):
        (folder / "cache").mkdir(parents=True)
        for name in self.warm:
            (folder / "cache" / name).symlink_to(cache_home().absolute() / name)
        return folder

    def run(self, folder, fault="kill", due=NEVER, seed=0):
        return subprocess.run(
            [sys.executable, DOOMED, *map(str, (fault, due, seed, *self.command(folder)))],
            cwd=folder,
            env={**self.environment, "SEESAY_CACHE": str(folder / "cache"), **self.places(folder)},
            capture_output=True,
            text=True,
        )

    def places(self, folder):
        return {}

    def check_unfinished(self, folder, expected):
        pass

    def kept(self, folder):
        """What the next run must say, because work was kept."""
        return ""


class Train(Job):
    """It replaces a finished model, so there is one to lose."""

    def prepare(self, folder):
        shutil.copytree(self.model, super().prepare(folder) / "m")
        return folder

    def command(self, folder):
        return "train", self.shapes, "--recipe=words", "--out=m", "--overwrite", *tiny_arguments(epochs=3)

    def result(self, folder, done):
        assert sorted(path.name for path in folder.glob("[!.]*")) == ["cache", "m"]
        return self.files(folder / "m")

    def files(self, model):
        assert {path.name for path in model.iterdir()} == set(open_model(model).info.files)
        return {path.name: path.read_bytes() for path in model.iterdir() if path.suffix not in (".csv", ".npz")}

    def check_unfinished(self, folder, expected):
        model = folder / "m" if (folder / "m").exists() else folder / "m.seesay-replaced"
        assert self.files(model) in (self.files(self.model), expected)

    def kept(self, folder):
        return "Resuming" * (folder / "m.training" / "checkpoint.pt").exists()


class Features(Job):
    def command(self, folder):
        return "evaluate", self.shapes, "--model", self.model, "--split=all", "--save-captions=captions.tsv"

    def result(self, folder, done):
        (rows,) = folder.glob("cache/features/*/rows.f16")
        return (folder / "captions.tsv").read_text(), rows.read_bytes()

    def check_unfinished(self, folder, expected):
        assert [path.read_text() for path in folder.glob("captions.tsv")] in ([], [expected[0]])


class Download(Job):
    warm = ()

    def __init__(self, shapes, model, stack):
        self.files = {path.name: path.read_bytes() for path in model.iterdir() if path.suffix != ".csv"}
        self.environment = stack.enter_context(serving(self.files)).environment

    def command(self, folder):
        return "words", "R EH D S ER K AH L", "--model=maker/model"

    def places(self, folder):
        return {"HF_HOME": str(folder / "hub")}

    def downloaded(self, folder):
        return {path.name: path.read_bytes() for path in folder.glob("hub/hub/*/snapshots/*/*")}

    def result(self, folder, done):
        assert done.stdout == "red circle\n" and self.downloaded(folder) == self.files

    def check_unfinished(self, folder, expected):
        assert self.downloaded(folder).items() <= self.files.items()


class Speak(Job):
    def command(self, folder):
        pictures = sorted(self.shapes.parent.glob("red-*.png"))
        return "describe", *pictures, "--model", self.model, "--speak=wavs", "--output=out.jsonl"

    def result(self, folder, done):
        records = self.check_unfinished(folder, None)
        assert sorted(folder / record["audio"] for record in records) == sorted(folder.glob("wavs/[!.]*"))
        return records

    def check_unfinished(self, folder, expected):
        for path in folder.glob("wavs/[!.]*"):
            assert int.from_bytes(path.read_bytes()[4:8], "little") == path.stat().st_size - 8
        output = folder / "out.jsonl"
        records = list(map(json.loads, output.read_text().split("\n")[:-1] if output.exists() else []))
        assert all(soundfile.info(folder / record["audio"]).duration > 1 for record in records)
        assert expected is None or records == expected[: len(records)]
        return records

    def kept(self, folder):
        count = len(self.check_unfinished(folder, None))
        return f"has {count} pictures already" * bool(count)


@pytest.mark.parametrize("kind", [Train, Features, Download, Speak])
def test_a_fault_loses_nothing_and_the_same_command_completes(kind, shapes, shapes_model, tmp_path):
    with ExitStack() as stack:
        job = kind(shapes, shapes_model, stack)
        calm = job.run(folder := job.prepare(tmp_path / "calm"))
        assert calm.returncode == 0, calm.stderr
        expected, changes = job.result(folder, calm), int(calm.stderr.split()[-1])

        outcomes = []
        for seed in range(int(os.environ.get("SEESAY_FAULTS", 2))):
            for fault in ("kill", "full"):
                due = random.Random(f"{fault} {seed}").randint(1, changes) if seed else changes // 2
                folder = job.prepare(tmp_path / f"{fault}-{seed}")
                struck = job.run(folder, fault, due, seed)
                outcomes.append(struck.returncode)
                assert struck.returncode in (0, -signal.SIGKILL if fault == "kill" else 1), struck.stderr
                assert "Traceback" not in struck.stderr, struck.stderr
                assert struck.returncode != 1 or "Make room" in struck.stderr, struck.stderr
                job.check_unfinished(folder, expected)

                kept, again = job.kept(folder), job.run(folder)
                assert again.returncode == 0 and kept in again.stderr, again.stderr
                assert job.result(folder, again) == expected, folder
                assert fault == "kill" or not list(folder.rglob(".seesay-*"))
                shutil.rmtree(folder)
    print(f"{kind.__name__}: {changes} points; {outcomes.count(-signal.SIGKILL)} killed, {outcomes.count(1)} full")
    assert outcomes[:2] == [-signal.SIGKILL, 1]
