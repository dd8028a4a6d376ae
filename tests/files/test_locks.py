import errno

import pytest

from seesay.errors import SeesayError
from seesay.files.locks import build_once, sole_writer


def test_failed_build_leaves_nothing_and_a_whole_one_is_kept(tmp_path):
    def fill_the_disk(folder):
        (folder / "half").touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(SeesayError, match="No space left"):
        build_once(tmp_path, fill_the_disk, "building")
    folder = build_once(tmp_path, lambda draft: (draft / "whole").touch(), "building")
    assert build_once(tmp_path, fill_the_disk, "building") == folder
    assert [path.name for path in folder.iterdir()] == ["whole"]
    assert not list(tmp_path.glob(".*"))


def test_one_writer_at_a_time_and_no_file_stays(tmp_path):
    with sole_writer(tmp_path / "a"), pytest.raises(SeesayError, match="Another process"), sole_writer(tmp_path / "a"):
        pass
    with sole_writer(tmp_path / "a"):
        pass
    assert not list(tmp_path.iterdir())
