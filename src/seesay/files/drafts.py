"""Hidden names for unfinished files. A name tells its writer, so that what a killed one left can be cleared away."""

import hashlib
import os
import platform
import re
import shutil
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

_DRAFT = re.compile(r"\.seesay-(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-[0-9a-f]{8}\.part(\.[^.]*)?")
_LONGEST_WRITING = 7 * 24 * 3600  # seconds


def draft_for(path: Path) -> Path:
    """A new name beside `path`, with its suffix, by which libraries choose a format."""
    return path.with_name(f".seesay-{_machine()}-{os.getpid()}-{uuid.uuid4().hex[:8]}.part{path.suffix}")


def discard(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def clear_abandoned(folder: Path) -> None:
    """Delete the drafts whose writers are gone."""
    with suppress(OSError):
        for name in os.listdir(folder):
            if (found := _DRAFT.fullmatch(name)) and _is_abandoned(folder / name, found):
                discard(folder / name)


def _is_abandoned(draft: Path, name: re.Match[str]) -> bool:
    """Only age can tell of another machine's writer, or on Windows, where signal 0 is Ctrl+C."""
    try:
        if name["machine"] != _machine() or os.name != "posix":
            return time.time() - draft.lstat().st_mtime > _LONGEST_WRITING
        os.kill(int(name["process"]), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


@cache
def _machine() -> str:
    """Equal for processes that see each other's ids. Containers may share a host's name, and not its ids."""
    identity = f"{platform.node()} {os.path.realpath('/proc/self/ns/pid').rpartition('/')[2]}"
    return hashlib.sha256(os.fsencode(identity)).hexdigest()[:8]
