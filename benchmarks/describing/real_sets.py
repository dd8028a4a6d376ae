"""The sets of real pictures in $SEESAY_DATA/real."""

import csv
import os
import random
import re
from pathlib import Path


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


def holds_a_name(said: str, names: str) -> bool:
    """Whether one of the names, which are separated by |, is there as whole words or their plural."""
    pattern = "|".join(map(re.escape, names.split("|")))
    return bool(re.search(rf"\b({pattern})(e?s)?\b", said, re.IGNORECASE))
