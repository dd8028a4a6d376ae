"""Checking, before any work, the files that a run will write."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from seesay.corpus.caption_files import read_listing
from seesay.errors import SeesayError, UsageError
from seesay.files.overwriting import marked_with, refuse_foreign
from seesay.files.tables import TABLE_SUFFIXES, check_table_suffix, read_table
from seesay.files.text import read_bytes
from seesay.scoring.registry import METRICS

Output = str | os.PathLike[str] | None

_SAVED_COLUMNS = ({"image", "caption", "confidence"}, {"image", "caption", "phones", "confidence"})
_SAVED_KEYS = (["image_id", "caption"], ["image_id", "caption", "speaker_ids"])
_PAGE_MARK = "content=\"default-src 'none'; img-src data:;"  # from reports/templates/page.html


def check_outputs(outputs: Iterable[Output], inputs: Iterable[object], table: Output = None) -> None:
    """Refuse to write over a file that the run needs, or over a table, page or captions of the user's.

    `table` is one more output, whose suffix names its format.
    """
    if table:
        check_table_suffix(Path(table))
    wanted = [Path(path) for path in (*outputs, table) if path]
    taken = [Path(path).resolve() for path in _paths(inputs)] if wanted else []
    for path in wanted:
        if path.is_dir() or path.resolve() in taken:
            raise UsageError(f"{path} is a folder, or a file that this command also uses. Choose another name.")
        refuse_foreign([path], partial(_is_earlier_output, inputs=taken), "Choose another name.", UsageError)
        taken.append(path.resolve())


def _is_earlier_output(path: Path, inputs: list[Path]) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".html", ".htm"):
        return marked_with(_PAGE_MARK)(path)
    if suffix in TABLE_SUFFIXES:
        columns = set(read_table(path, {}, others=True).columns) - {"speaker_ids"}
        scores = columns - {"id", "caption", "rating"}
        return columns in _SAVED_COLUMNS or ("id" in columns and bool(scores) and scores <= METRICS.keys())
    if suffix == ".json":
        with suppress(ValueError, TypeError):
            return all(list(record) in _SAVED_KEYS for record in json.loads(read_bytes(path)))
        return False
    # Plots and parses have no mark. A text file is the user's if it holds captions, or lies in a folder that is read.
    if suffix == ".txt":
        with suppress(SeesayError):
            return not (any(map(path.resolve().is_relative_to, inputs)) or read_listing(path).entries)
    return True


def _paths(inputs: Iterable[object]) -> Iterator[str | os.PathLike[str]]:
    """Those of the inputs, and of the items of lists among them, that name a file."""
    for value in inputs:
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, str | os.PathLike) and os.path.exists(item):
                yield item
