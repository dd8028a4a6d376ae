import errno
import os
import subprocess
import sys

import pytest

from seesay.errors import SeesayError
from seesay.files.atomic import atomic_folder, clear_abandoned, write_text

DIES_WRITING = """
import os, pathlib
from seesay.files.atomic import atomic_folder, atomic_path
with atomic_path(pathlib.Path("a.txt")) as file, atomic_folder(pathlib.Path("b")) as folder:
    file.touch(), (folder / "half").touch(), os._exit(0)
"""


def test_a_write_clears_away_drafts_that_are_a_day_old(tmp_path):
    subprocess.run([sys.executable, "-c", DIES_WRITING], cwd=tmp_path, check=True)
    (tmp_path / ".mine.part").touch()
    assert len(os.listdir(tmp_path)) == 3
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    write_text(tmp_path / "c.txt", "whole")
    assert sorted(os.listdir(tmp_path)) == [".mine.part", "c.txt"]


def test_a_new_draft_is_kept_unless_the_folder_is_ours_alone(tmp_path):
    subprocess.run([sys.executable, "-c", DIES_WRITING], cwd=tmp_path, check=True)
    clear_abandoned(tmp_path)
    assert len(os.listdir(tmp_path)) == 2
    clear_abandoned(tmp_path, seconds=0)
    assert not os.listdir(tmp_path)


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    write_text(tmp_path / "m" / "old", "")
    with pytest.raises(SeesayError, match="choose another place"), atomic_folder(tmp_path / "m") as draft:
        (draft / "no" / "such").touch()
    assert os.listdir(tmp_path / "m") == ["old"]
    with atomic_folder(tmp_path / "m") as draft:
        (draft / "new").touch()
    assert os.listdir(tmp_path) == ["m"] and os.listdir(tmp_path / "m") == ["new"]


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError(errno.ENOSPC, "No space left on device")])
def test_a_folder_that_stepped_aside_in_vain_comes_back(tmp_path, monkeypatch, fault):
    def replace(source, target):
        if ".part" in source.name:
            raise fault
        os.rename(source, target)

    write_text(tmp_path / "m" / "old", "")
    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises((SeesayError, KeyboardInterrupt)), atomic_folder(tmp_path / "m"):
        pass
    assert os.listdir(tmp_path) == ["m"] and os.listdir(tmp_path / "m") == ["old"]
