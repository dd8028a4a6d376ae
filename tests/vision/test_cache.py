import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.vision import MeanColourEncoder, write_red_pictures

from seesay.vision.cache import extract
from seesay.vision.settings import encoder_settings

SETTINGS = encoder_settings(grid=1)
IN_A_PROCESS = """
import os, sys
from pathlib import Path
from support.vision import MeanColourEncoder
from seesay.vision.cache import extract
from seesay.vision.settings import encoder_settings

class Encoder(MeanColourEncoder):
    def encode(self, prepared):
        if self.seen == int(sys.argv[1]):
            os.kill(os.getpid(), 9)
        return super().encode(prepared)

encoder = Encoder(encoder_settings(grid=1))
extract(list(map(Path, sys.argv[2:])), encoder.settings, lambda: encoder, batch_size=4)
"""


@pytest.fixture
def paths(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    return write_red_pictures(tmp_path / "pictures", 20)


def run(paths, settings=SETTINGS, **options):
    """The red values found, and how many pictures had to be encoded."""
    encoder = MeanColourEncoder(settings)
    features = extract(paths, settings, lambda: encoder, batch_size=4, **options)
    return features.pooled()[:, -1].tolist(), encoder.seen


def run_process(paths, killed_after=-1, **options):
    command = [sys.executable, "-c", IN_A_PROCESS, str(killed_after), *paths]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    return subprocess.run(command, env=environment, capture_output=True, text=True, **options)


def test_keyed_by_content_and_settings(paths):
    assert run(paths[:3]) == ([0, 1, 2], 3)
    copy = shutil.copy(paths[2], paths[2].with_name("copy.png"))
    shutil.copy(paths[9], paths[0])
    assert run([copy, paths[1], paths[0], paths[9]]) == ([2, 1, 9, 9], 1)
    for other in (SETTINGS.at("float32"), encoder_settings(grid=0), SETTINGS.model_copy(update={"revision": "b"})):
        assert run([copy], other) == ([2], 1)
    assert run([]) == ([], 0)


@pytest.mark.parametrize("grid", [0, 2])
def test_unreadable_pictures_are_listed_and_the_rest_are_kept(paths, grid):
    paths[1].write_bytes(b"junk")
    paths[2].write_bytes(b"junk")
    paths[3].unlink()
    settings = encoder_settings(grid=grid)
    features = extract(paths[:6], settings, lambda: MeanColourEncoder(settings))
    assert list(features.failed) == [1, 2, 3]
    assert all(paths[index].name in message for index, message in features.failed.items())
    taken = features.take([5, 1, 4])
    assert taken.pooled[:, 0].tolist() == [5, 0, 4]
    assert taken.grid.shape == (3, grid**2, 768)
    assert (taken.grid[0] == -5).all()


def test_pooled_vectors_are_taken_from_the_whole_grid(paths):
    assert run(paths[:8], encoder_settings(grid=14)) == (list(range(8)), 8)
    assert run(paths[::-1], encoder_settings(grid=0)) == (list(range(20))[::-1], 12)


def test_killed_extraction_keeps_what_it_finished(paths, tmp_path):
    assert run_process(paths, killed_after=8).returncode == -signal.SIGKILL
    for name, size in (("rows.f16", 5000), ("keys.bin", 7)):  # as if the kill had come in a write
        with next(tmp_path.rglob(name)).open("ab") as stream:
            stream.write(b"\xff" * size)
    assert run(paths) == (list(range(20)), 12)
    assert run(paths) == (list(range(20)), 0)


def test_rows_cut_off_by_a_bad_copy_are_computed_again(paths, tmp_path):
    run(paths)
    os.truncate(next(tmp_path.rglob("rows.f16")), 5 * 3072 + 100)
    assert run(paths[::-1]) == (list(range(20))[::-1], 15)


def test_full_disk(paths):
    room = 10 * 3072
    outcome = run_process(paths, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert "File too large. Make room or set SEESAY_CACHE" in outcome.stderr
    assert run(paths) == (list(range(20)), 12)


def test_jobs_started_together_encode_each_picture_once(paths):
    with ThreadPoolExecutor(4) as pool:
        values, counts = zip(*pool.map(run, [paths] * 4), strict=True)
    assert values == (list(range(20)),) * 4
    assert sum(counts) == 20


def test_ranks_share_the_work(paths):
    both_at_work = threading.Barrier(2, timeout=60)

    def rank(number):
        encoder = MeanColourEncoder(SETTINGS)

        def load():
            both_at_work.wait()
            return encoder

        return extract(paths, SETTINGS, load, rank=number, ranks=2).pooled()[:, 0].tolist(), encoder.seen

    with ThreadPoolExecutor(2) as pool:
        values, counts = zip(*pool.map(rank, range(2)), strict=True)
    assert values == (list(range(20)),) * 2
    assert sum(counts) == 20


def test_rank_with_a_disk_of_its_own_gets_every_picture(paths):
    assert run(paths, rank=1, ranks=3) == (list(range(20)), 20)
