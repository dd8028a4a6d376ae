"""Hidden names for unfinished files."""

import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path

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
