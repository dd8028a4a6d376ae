"""The sets of real pictures in $SEESAY_DATA/real."""

import csv
import os
import random
import re
from pathlib import Path

from seesay.files.pictures import find_pictures


def rows(name: str) -> dict[Path, dict[str, str]]:
    """Each picture of `things`, `vizwiz` or `wikipedia`, with its row of the set's table."""
    folder = Path(os.environ["SEESAY_DATA"], "real", name)
    with next(folder.glob("*.tsv")).open(encoding="utf-8", newline="") as table:
        found = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {folder / row["image"]: row for row in found}


def shuffled_things() -> list[Path]:
    """A sample of `things` is the start of this list."""
    pictures = sorted(rows("things"))
    random.Random(0).shuffle(pictures)
    return pictures


def half(name: str, which: str) -> list[Path]:
    """Of a set, or of the "drawings" of a picture dictionary: the half that `en` is "fitted" on, or "reported" on."""
    words = Path(os.environ["SEESAY_DATA"], "gaelic", "words")
    pictures = sorted(find_pictures([words]) if name == "drawings" else rows(name))
    return pictures[("fitted", "reported").index(which) :: 2]


def labels(which: str) -> dict[tuple[str, str], bool]:
    """By a picture's name and an answer, whether the answer is right. The labels are model-labelled."""
    with Path(__file__).with_name("labels").joinpath(f"{which}.tsv").open(encoding="utf-8", newline="") as table:
        found = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {(row["image"], row["spoken"]): row["right"] == "yes" for row in found}


def holds_a_name(said: str, names: str) -> bool:
    """Whether one of the names, which are separated by |, is there as whole words or their plural."""
    pattern = "|".join(map(re.escape, names.split("|")))
    return bool(re.search(rf"\b({pattern})(e?s)?\b", said, re.IGNORECASE))
