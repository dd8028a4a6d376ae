"""Taking turns among processes. The system frees a lock when its holder is killed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from seesay.errors import SeesayError, note
from seesay.files.atomic import atomic_folder, cannot_write, clear_abandoned

_QUIET_SECONDS = 3


@contextmanager
def locked(path: Path, work: str, wait: bool = True) -> Iterator[None]:
    """Hold the lock file `path`. While another process is doing `work`, say so, and wait or else give up."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        try:
            lock.acquire(timeout=_QUIET_SECONDS if wait else 0)
        except Timeout:
            if not wait:
                raise SeesayError(f"Another process is {work}. Wait for it, or choose another place.") from None
            note(f"Waiting for another process that is {work}.")
            lock.acquire()
    except OSError as error:
        raise cannot_write(path, error) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Be the one process that writes `path`. A second one is refused."""
    path = path.resolve()
    lock = path.with_name(f".{path.name[:200]}.seesay-lock")
    with locked(lock, f"writing {path}", wait=False):
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows, releasing the lock deletes it
                lock.unlink()


def build_once(home: Path, build: Callable[[Path], None], work: str) -> Path:
    """The folder inside `home` that `build` fills. One process builds it; none sees it half-built."""
    folder = home / "built"
    if not folder.is_dir():
        with locked(home / "lock", work):
            if not folder.is_dir():
                clear_abandoned(home, seconds=0)
                with atomic_folder(folder) as draft:
                    build(draft)
    return folder
