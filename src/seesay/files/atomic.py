"""Writing files so that a reader sees either the whole new file or none of it."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from seesay.errors import SeesayError
from seesay.files.cache import cache_home

_LONGEST_WRITING = 24 * 3600  # seconds


def draft_for(path: Path) -> Path:
    """A new name beside `path`, with its suffix, by which libraries choose a format."""
    return path.with_name(f".seesay-{uuid.uuid4().hex}.part{path.suffix}")


def discard(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def clear_abandoned(folder: Path, seconds: float = _LONGEST_WRITING) -> None:
    """Delete the drafts that are older than that. Whoever holds the folder's lock can give 0."""
    with suppress(OSError):
        for draft in folder.glob(".seesay-*.part*"):
            if time.time() - draft.lstat().st_mtime >= seconds:
                discard(draft)


_clear_once = lru_cache(maxsize=256)(clear_abandoned)  # a folder may get thousands of files in one run


def cannot_write(path: Path, error: OSError) -> SeesayError:
    in_cache = path.absolute().is_relative_to(cache_home().absolute())
    elsewhere = "set SEESAY_CACHE to another folder" if in_cache else "choose another place"
    return SeesayError(f"Cannot write {path}: {error.strerror or error}. Make room or {elsewhere}, and run again.")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Give a hidden name beside `path` to write a file to; it becomes `path` on success."""
    with _drafting(path) as draft:
        yield draft
        _flush(draft)
        os.replace(draft, path)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Give an empty hidden folder to fill. On success it replaces the folder `path`, with all that is in that."""
    earlier = _aside(path)
    with _drafting(path) as draft:
        draft.mkdir()
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            _flush(file)
        try:
            if path.is_dir():  # it steps aside only now that its successor is whole
                discard(earlier)
                os.replace(path, earlier)
            os.replace(draft, path)
        finally:
            restore_backup(path)
        if earlier.exists():
            os.replace(earlier, draft)  # and is deleted as a draft, so that no half of it keeps its name


def restore_backup(folder: Path) -> None:
    """If a folder stepped aside for a successor that never came, give it its name again."""
    if not folder.exists():
        with suppress(OSError):
            os.replace(_aside(folder), folder)


def _aside(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.seesay-replaced")


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    draft = draft_for(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _clear_once(path.parent.absolute())
        yield draft
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        discard(draft)


def _flush(file: Path) -> None:
    with file.open("r+b") as stream:
        os.fsync(stream.fileno())


def write_bytes(path: Path, data: bytes) -> None:
    with atomic_path(path) as draft:
        draft.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8, with the line ends as given. What is not Unicode, as in some file names, is escaped."""
    write_bytes(path, text.encode("utf-8", "backslashreplace"))
