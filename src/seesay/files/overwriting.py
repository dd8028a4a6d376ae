"""A command replaces its own earlier output, and never a user's file."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from seesay.errors import SeesayError, first_few

_FILE_MANAGERS = (".DS_Store", "Thumbs.db")  # they leave these in any folder


def refuse_foreign(
    paths: Iterable[Path], is_own: Callable[[Path], bool], advice: str, error: type[SeesayError] = SeesayError
) -> None:
    """Stop unless each path is free, an empty file, or a file that `is_own` knows for the command's output."""
    if foreign := [path for path in paths if _is_foreign(path, is_own)]:
        raise refusal(foreign, advice, error)


def refuse_foreign_in(folder: Path, own_names: Collection[str], advice: str) -> None:
    """For a folder that is replaced whole: stop if anything else is in it, or in its place. Names are paths from it."""
    if folder.is_dir():
        if foreign := sorted(_others_in(folder, own_names)):
            raise refusal(foreign, advice)
    elif folder.exists():
        raise refusal([folder], advice)


def marked_with(*marks: str) -> Callable[[Path], bool]:
    """An `is_own` for pages and plots, which are known by text that they always hold."""
    return lambda path: all(mark.encode() in path.read_bytes() for mark in marks)


def _others_in(folder: Path, own_names: Collection[str]) -> Iterator[Path]:
    for path in folder.iterdir():
        below = [name.partition("/")[2] for name in own_names if name.startswith(f"{path.name}/")]
        if below and path.is_dir():
            yield from _others_in(path, below)
        elif path.name not in (*own_names, *_FILE_MANAGERS):
            yield path


def _is_foreign(path: Path, is_own: Callable[[Path], bool]) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return path.is_dir()
    with suppress(SeesayError):  # what the command cannot read, it did not write
        return not is_own(path)
    return True


def refusal(paths: list[Path], advice: str, error: type[SeesayError] = SeesayError) -> SeesayError:
    return error(
        f"This command did not write {first_few(paths)}, or that has changed since. Nothing was replaced. {advice}"
    )
