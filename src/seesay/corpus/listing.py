"""What a layout's reader found, before its names are matched to files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from seesay.corpus.corpus import Caption
from seesay.errors import SeesayError, place

MAX_CAPTION_CHARACTERS = 10_000

_SPREADSHEET_ERRORS = frozenset(("#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#ERROR!"))
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u200b]")


class Entry(NamedTuple):
    """One caption of one picture. The picture and the recording are named as `source` names them."""

    picture: str
    caption: Caption
    source: Path
    line: int | None = None
    split: str | None = None
    id: str | None = None  # where the layout has ids beside file names, as COCO has
    made_split: bool = False  # `check --table` wrote down a split that seesay had made


@dataclass
class Listing:
    layout: str
    entries: list[Entry]
    warnings: list[str] = field(default_factory=list)
    discarded: list[str] = field(default_factory=list)  # for each discarded caption, its picture
    writing_systems: dict[str, str] = field(default_factory=dict)  # LIFT's language tags, by role


def is_discarded(record: Mapping[str, Any]) -> bool:
    """VizWiz flags spam, and its stock answer for poor pictures. Its own scorer drops both."""
    flags = record.get("is_rejected"), record.get("is_precanned")
    return any(flags) and any(str(flag).lower() in ("true", "1") for flag in flags)


def clean_caption(text: str, source: Path, line: int | None = None) -> str:
    """The caption on one line, with single spaces."""
    if len(text) > MAX_CAPTION_CHARACTERS:
        raise SeesayError(
            f"{place(source, line)}: the caption {text[:30]!r}... has {len(text):,} characters, and the limit "
            f"is {MAX_CAPTION_CHARACTERS:,}. Shorten it, or look for a quotation mark left open."
        )
    if text in _SPREADSHEET_ERRORS:
        raise SeesayError(
            f"{place(source, line)}: the caption is {text}, so a spreadsheet took it for a formula. "
            "Format the column as text, and type the caption again."
        )
    return " ".join((text if text.isprintable() else _UNPRINTABLE.sub(" ", text)).split())
