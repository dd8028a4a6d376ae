"""Checking, before any work, the files that a run will write."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from seesay.corpus.caption_files import read_listing
from seesay.errors import SeesayError, UsageError
from seesay.files.tables import TABLE_SUFFIXES, check_table_suffix, read_table
from seesay.files.text import read_bytes
from seesay.scoring.registry import METRICS

Output = str | os.PathLike[str] | None

_SAVED_COLUMNS = ({"image", "caption", "confidence"}, {"image", "caption", "phones", "confidence"})


def check_outputs(outputs: Iterable[Output], inputs: Iterable[object], table: Output = None) -> None:
    """Refuse to write over a file that the run needs, or over the user's own captions.

    `table` is one more output, whose suffix names its format.
    """
    if table:
        check_table_suffix(Path(table))
    wanted = [Path(path) for path in (*outputs, table) if path]
    taken = [Path(path).resolve() for path in _paths(inputs)] if wanted else []
    for path in wanted:
        if path.is_dir() or path.resolve() in taken:
            raise UsageError(f"{path} is a folder, or a file that this command also uses. Choose another name.")
        if _is_users_data(path, taken):
            raise UsageError(f"{path} exists, and is no earlier output of this command. Choose another name.")
        taken.append(path.resolve())


def _is_users_data(path: Path, inputs: list[Path]) -> bool:
    """A file of captions, or any table in a folder that the run reads, unless scoring wrote it."""
    if path.suffix.lower() not in (*TABLE_SUFFIXES, ".json", ".txt") or not path.is_file():
        return False
    if not path.stat().st_size or _is_earlier_output(path):
        return False
    with suppress(SeesayError):
        return any(map(path.resolve().is_relative_to, inputs)) or bool(read_listing(path).entries)
    return False


def _is_earlier_output(path: Path) -> bool:
    with suppress(SeesayError, ValueError, TypeError):
        if path.suffix.lower() == ".json":
            return all(list(record) == ["image_id", "caption"] for record in json.loads(read_bytes(path)))
        columns = set(read_table(path, {}, others=True).columns)
        scores = columns - {"id", "caption", "rating"}
        return columns in _SAVED_COLUMNS or ("id" in columns and bool(scores) and scores <= METRICS.keys())
    return False


def _paths(inputs: Iterable[object]) -> Iterator[str | os.PathLike[str]]:
    """Those of the inputs, and of the items of lists among them, that name a file."""
    for value in inputs:
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, str | os.PathLike) and os.path.exists(item):
                yield item
