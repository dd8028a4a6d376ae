"""Train, dev and test: reading their names, and making them where a corpus has none."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from seesay.corpus.names import stem
from seesay.errors import SeesayError, place

HELD_OUT_SHARE = 0.1
MAX_HELD_OUT = 1_000

_NAMES = {
    **dict.fromkeys(("train", "training", "restval"), "train"),  # Karpathy's "restval" is trained on
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}


def split_named(name: str, source: Path, line: int | None = None) -> str | None:
    """The split that a cell names; None for an empty cell."""
    if name and name.lower() not in _NAMES:
        raise SeesayError(f"{place(source, line)}: the split is {name!r}. Write train, dev or test there.")
    return _NAMES.get(name.lower())


def split_of_file(path: Path, root: Path) -> str | None:
    """The split in a name such as captions_val2017.json, or that of a folder such as train/ below `root`."""
    named = {_NAMES[word] for word in re.findall("[a-z]+", path.stem.lower()) if word in _NAMES}
    return named.pop() if len(named) == 1 else split_of_folder(path, root)


def split_of_folder(path: Path, root: Path) -> str | None:
    folders = path.parent.relative_to(root).parts if path.is_relative_to(root) else ()
    return next(filter(None, (_NAMES.get(name.lower().rstrip("0123456789")) for name in folders)), None)


def complete_splits(given: Mapping[Path, str | None]) -> dict[Path, str]:
    """A split for every picture. Given ones stand, except that a missing dev split is taken from train.

    Pictures are ranked by a hash of their name, so the order of rows, the layout and the folder do not matter.
    """
    splits = {path: split or "train" for path, split in given.items()}
    stated = set(given.values()) - {None}
    if "dev" in stated:
        return splits
    pool = sorted((path for path, split in splits.items() if split == "train"), key=_rank)
    size = 0 if len(pool) < 3 else min(max(1, round(HELD_OUT_SHARE * len(pool))), MAX_HELD_OUT)
    splits |= dict.fromkeys(pool[:size], "dev")
    if not stated:  # from the other end, so that a growing corpus moves few pictures between splits
        splits |= dict.fromkeys(pool[len(pool) - size :], "test")
    return splits


def _rank(path: Path) -> tuple[bytes, Path]:
    return hashlib.sha256(f"seesay {stem(path.name)}".encode(errors="replace")).digest(), path
