"""Praat's TextGrid files."""

import re
from pathlib import Path

from seesay.errors import SeesayError, require
from seesay.files.text import read_text
from seesay.files.tiers.annotations import Annotations, Interval, Tier, labelled

_PRAAT_TIER = re.compile(
    r'"(?:IntervalTier|TextTier)"[^"]*+"(?:[^"]|"")*+"(?:[^\d"]*+\d[\d.e+-]*+){2}[^\d"]*+(\d{1,9})'
)


def read_praat(path: Path) -> Annotations:
    text = read_text(path)
    praatio = require("praatio.utilities.textgrid_io", "train", f"Reading {path}")
    damaged = f"{path} is not a whole TextGrid. Open it in Praat and choose 'Save as text file'."
    try:
        plain = _as_praat_writes(text)
        found = praatio.parseTextgridStr(plain, includeEmptyIntervals=True)["tiers"]
        tiers = [Tier(tier["name"], labelled(list(map(_praat_item, tier["entries"])))) for tier in found]
    except Exception:  # praatio lets any error of its string handling through
        raise SeesayError(damaged) from None
    # It also stops in silence where a file is cut short.
    sizes = list(map(int, _PRAAT_TIER.findall(plain)))
    declared = re.search(r"<exists>\D{0,40}(\d{1,9})", plain)
    if not declared or len(found) != int(declared[1]) or sizes != [len(tier["entries"]) for tier in found]:
        raise SeesayError(damaged)
    return Annotations(tuple(tiers))


def _as_praat_writes(text: str) -> str:
    """praatio counts lines, and reads no comments or exponents. Quoted labels stay as they are."""

    def mend(part: re.Match[str]) -> str:
        return part["label"] or (f"{float(part['tiny']):.12f}" if part["tiny"] else "\n")

    parts = r'(?P<label>"[^"]*")|(?P<tiny>\b\d[\d.]{0,30}e-\d{1,3})|(?:!.*+)?\n(?:\s++|!.*+)*+'
    return re.sub(r"(Object class.*\n)", r"\1\n", re.sub(parts, mend, text.strip() + "\n"), count=1)


def _praat_item(item: tuple[str, ...]) -> Interval:
    return Interval(float(item[0]), float(item[-2]), item[-1])
