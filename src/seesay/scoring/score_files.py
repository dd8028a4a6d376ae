"""Reading the files of one scoring run: all with ids, or all plain text whose lines run in parallel."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seesay.corpus.caption_files import NoIdsError
from seesay.corpus.names import NameMatcher
from seesay.corpus.read import captions_by_id
from seesay.errors import SeesayError
from seesay.files.text import read_lines

ById = dict[str, list[Any]]


def read_score_files(paths: Sequence[Path], parallel: bool = False) -> list[ById]:
    """Each file's captions by id. In parallel files the id is the line's number."""
    if not parallel:
        files = [_with_ids(path) for path in paths]
        plain = [path for path, captions in zip(paths, files, strict=True) if captions is None]
        if not plain:
            return [captions or {} for captions in files]
        for path, captions in zip(paths, files, strict=True):
            # A tab after a caption's first word makes that word look like an id.
            if captions and not all(map(str.isalpha, captions)):
                raise SeesayError(
                    f"{path} names its pictures and {plain[0]} does not, so they cannot be paired. "
                    f"Start each line of {plain[0]} with its picture's name and a tab, "
                    "or pass --parallel to pair whole lines by position."
                )
    return _read_parallel(paths)


def merged(files: Sequence[ById]) -> ById:
    """The captions of several files together, by the ids of the first that has them."""
    together: ById = {}
    for captions in files:
        earlier = NameMatcher(together)
        for key, group in captions.items():
            together.setdefault(earlier.find(key) or key, []).extend(group)
    return together


def _with_ids(path: Path) -> ById | None:
    try:
        return captions_by_id(path)
    except NoIdsError:
        return None


def _read_parallel(paths: Sequence[Path]) -> list[ById]:
    files = [read_lines(path) for path in paths]
    # Blank lines at a file's end may be empty captions or mere padding: the longest text decides.
    ends = [max((n for n, line in enumerate(lines, 1) if line.strip()), default=0) for lines in files]
    size, longest = max(ends), paths[ends.index(max(ends))]
    for path, lines in zip(paths, files, strict=True):
        if len(lines) < size:
            raise SeesayError(
                f"{path} has {len(lines)} lines and {longest} has {size}. Parallel files need one line "
                "for each picture, in the same order; an empty line stands for a missing caption."
            )
    used = [n for n in range(size) if any(lines[n].strip() for lines in files)]
    return [{str(n + 1): [lines[n]] for n in used} for lines in files]
