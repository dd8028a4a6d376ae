"""Reading the files of one scoring run: all with ids, or all plain text whose lines run in parallel."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from seesay.corpus.caption_files import NoIdsError
from seesay.corpus.read import captions_by_id
from seesay.corpus.table_columns import Side
from seesay.errors import SeesayError, UsageError
from seesay.files.text import read_lines
from seesay.scoring.joining import one_to_one

ById = dict[str, list[Any]]


def read_plain_files(paths: Sequence[Path], parallel: bool) -> list[list[str]]:
    """The lines of plain files, to pair with a list."""
    for path in paths:
        if not parallel and _with_ids(path, None):
            raise UsageError(f"{path} names its pictures, so it cannot be paired with a list. Give a mapping by id.")
    files = [read_lines(path) for path in paths]
    if len(set(map(len, files))) > 1:
        sizes = ", ".join(f"{path} has {len(lines)}" for path, lines in zip(paths, files, strict=True))
        raise SeesayError(f"Files that pair with a list need as many lines each: {sizes}.")
    return files


def read_score_files(
    paths: Sequence[Path], parallel: bool = False, systems: int = 1, ids: Iterable[str] = ()
) -> list[ById]:
    """Each file's captions by id: first the systems' files, then references.

    In parallel files the id is the line's number. `ids` are those of hypotheses that are in no file.
    """
    if not parallel:
        files = [_with_ids(path, "hypothesis") for path in paths[:systems]]
        described = {*ids, *chain.from_iterable(filter(None, files))}
        files += [_with_ids(path, "reference", described) for path in paths[systems:]]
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
        earlier = one_to_one({key: [key] for key in captions}, together) if together else {}
        for key, group in captions.items():
            together.setdefault(earlier.get(key, key), []).extend(group)
    return together


def _with_ids(path: Path, side: Side, apart: Collection[str] = ()) -> ById | None:
    try:
        return captions_by_id(path, side, apart)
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
