import errno
import os
import subprocess
import sys

import pytest

from seesay.errors import SeesayError
from seesay.files.atomic import atomic_folder, atomic_path, write_text
from seesay.files.drafts import clear_abandoned

DIES_WRITING = """
import os, pathlib
from seesay.files.atomic import atomic_folder, atomic_path
with atomic_path(pathlib.Path("a.txt")) as file, atomic_folder(pathlib.Path("b")) as folder:
    file.touch(), (folder / "half").touch(), os._exit(0)
"""


def test_the_next_write_clears_away_a_dead_writer_s_drafts(tmp_path):
    subprocess.run([sys.executable, "-c", DIES_WRITING], cwd=tmp_path, check=True)
    assert len(os.listdir(tmp_path)) == 2
    (tmp_path / ".mine.part").touch()
    write_text(tmp_path / "c.txt", "whole")
    assert sorted(os.listdir(tmp_path)) == [".mine.part", "c.txt"]


def test_a_live_writer_keeps_its_draft_and_another_machine_s_lasts_a_week(tmp_path):
    new, old = (tmp_path / f".seesay-00000000-999999999-0000000{n}.part.wav" for n in range(2))
    new.touch(), old.touch(), os.utime(old, (0, 0))
    with atomic_path(tmp_path / "a.txt") as draft:
        draft.touch()
        clear_abandoned(tmp_path)
        assert set(tmp_path.iterdir()) == {draft, new}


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
