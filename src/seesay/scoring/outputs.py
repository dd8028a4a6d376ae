"""Checking, before any work, the files that a run will write."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from seesay.errors import UsageError
from seesay.files.tables import check_table_suffix

Output = str | os.PathLike[str] | None


def check_outputs(outputs: Iterable[Output], inputs: Iterable[object], table: Output = None) -> None:
    """Refuse to write over a file that the run needs. `table` is one more output, whose suffix names its format."""
    if table:
        check_table_suffix(Path(table))
    wanted = [Path(path) for path in (*outputs, table) if path]
    taken = [Path(path).resolve() for path in _paths(inputs)] if wanted else []
    for path in wanted:
        if path.is_dir() or path.resolve() in taken:
            raise UsageError(f"{path} is a folder, or a file that this command also uses. Choose another name.")
        taken.append(path.resolve())


def _paths(inputs: Iterable[object]) -> Iterator[str | os.PathLike[str]]:
    """Those of the inputs, and of the items of lists among them, that name a file."""
    for value in inputs:
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, str | os.PathLike) and os.path.exists(item):
                yield item
