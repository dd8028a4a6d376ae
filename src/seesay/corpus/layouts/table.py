"""A table with a picture column, as also in Kaggle's captions.txt and `seesay describe --json` output."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from seesay.corpus.consent import parse_consent
from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.listing import Entry, Listing, clean_caption
from seesay.corpus.splits import split_named
from seesay.errors import SeesayError, counted, first_few
from seesay.files.tables import Columns, Row, Table, column_key
from seesay.files.text import parse_json


def _names(listed: str) -> tuple[str, ...]:
    return tuple(listed.split(", "))


ALIASES = {
    "image": _names(
        "picture, photo, img, image file, picture file, photo file, image name, picture name, image path, "
        "picture path, image filename, stimulus, file name, file, file path, path"
    ),
    "id": _names("image id, picture id, photo id, img id"),
    "caption": _names(
        "captions, text, description, sentence, sentences, transcription, transcript, orthography, "
        "hypothesis, prediction, candidate, target caption, reference, references, comment, raw"
    ),
    "phones": _names("ipa, phonemes, phonetic, phonemic, ipa transcription, phonetic transcription, xsampa, units"),
    "audio": _names("recording, wav, sound, audio file, audio path, audio file name, sound file, wav file"),
    "start": _names("begin, start time, begin time, start s"),
    "end": _names("stop, end time, end s"),
    "speaker": _names("speaker id, speaker name, participant, consultant, spk"),
    "split": _names("set, subset, partition"),
    "auto split": (),
    "translation": _names("translations, free translation, ft, gloss"),
    "consent": _names("consented, consent given, permission, permissions"),
    "tokens": (),
    "error": (),
    "first caption": tuple(f"{name} {n}" for name in ("caption", "reference", "ref") for n in (0, 1)),
    "first phones": tuple(f"{name} {n}" for name in ("phones", "ipa") for n in (0, 1)),
}
_CONTENT = ("caption", "phones", "audio", "tokens", "error", "first caption", "first phones")
_NUMBERED = re.compile(r"(caption|reference|ref|phones|ipa)(\d{1,3})")

COLUMNS = Columns(ALIASES, required=(("image", "id"), _CONTENT), others=True, free_text=("caption", "phones"))


Side = Literal["hypothesis", "reference"] | None  # of a score, where a table may hold both


def columns_for(side: Side) -> Columns:
    first = {"hypothesis": ("hypothesis", "prediction", "candidate"), "reference": ("reference", "references")}
    return replace(COLUMNS, aliases=ALIASES | {"caption": (*first[side], *ALIASES["caption"])}) if side else COLUMNS


def table_listing(table: Table) -> Listing:
    entries, nameless, failed = [], [], []
    numbered = _numbered_columns(table)
    columns = set(map(column_key, table.columns))
    corrected = {"confidence", "unsure"} <= columns and "tokens" not in columns
    for row in table:
        name = row.get("image") or row.get("id")
        if not name:
            nameless.append(row.line)
        elif row.get("error") and not (row.get("caption") or row.get("phones")):
            failed.append(name)
        else:
            named = split_named(row.get("split", ""), table.path, row.line)
            made = named == row.get("auto split")
            about = {
                "translation": clean_caption(row.get("translation", ""), table.path, row.line) or None,
                "consent": parse_consent(row.get("consent", ""), table.path, row.line),
                "corrected": corrected,
            }
            for caption in _captions(table, row, numbered):
                caption = replace(caption, **about) if any(about.values()) or row.get("consent") else caption
                entries.append(Entry(name, caption, table.path, row.line, named, made_split=made))
    listing = Listing("table", entries)
    if nameless:
        listing.warnings.append(
            f"{table.path}: skipped {counted(len(nameless), 'row')} with no picture (line {first_few(nameless)}). "
            "Name the picture in every row, without merged cells."
        )
    if failed:
        listing.warnings.append(
            f"{table.path}: {counted(len(failed), 'picture')} with an error and no caption: {first_few(failed)}."
        )
    return listing


def _numbered_columns(table: Table) -> list[tuple[str, str]]:
    """The text and phones columns of each caption, in a table with "caption 1", "caption 2" and so on."""
    texts: list[str] = [name for name in ("caption", "first caption") if name in table.columns]
    phones: list[str] = [name for name in ("phones", "first phones") if name in table.columns]
    for name in table.columns:
        if match := _NUMBERED.fullmatch(column_key(name)):
            (phones if match[1] in ("phones", "ipa") else texts).append(name)
    count = max(len(texts), len(phones), 1)
    return list(zip(texts + [""] * (count - len(texts)), phones + [""] * (count - len(phones)), strict=True))


def _captions(table: Table, row: Row, numbered: list[tuple[str, str]]) -> Iterator[Caption]:
    speaker = row.get("speaker") or None
    for number, (text_column, phones_column) in enumerate(numbered):
        text, phones = row.get(text_column), row.get(phones_column, "")
        if number and not (text or phones):
            continue
        if not (text or phones) and row.get("tokens"):  # sound units have neither spelling nor phones
            phones = row["tokens"]
        phones = clean_caption(" ".join(_items(phones, table.path)), table.path, row.line) if phones else ""
        audio = row_recording(table, row) if row.get("audio") and not number else None
        if text is None:
            yield Caption(None, phones if phones or not audio else None, audio, speaker)
            continue
        for item in _items(text, table.path) or [""]:
            item = clean_caption(item, table.path, row.line)
            yield Caption(item if item or not (phones or audio) else None, phones or None, audio, speaker)
            phones, audio = "", None


def _items(cell: str, source: Path) -> list[str]:
    """The strings in a cell that holds a JSON list; else the cell itself."""
    if not (cell == "[]" or (cell.startswith('["') and cell.endswith('"]'))):
        return [cell]
    try:
        return [str(item) for item in parse_json(cell, source)]
    except SeesayError:
        return [cell]


def row_recording(table: Table, row: Row) -> Recording:
    start, end = (_seconds(table, row, column) if row.get(column) else None for column in ("start", "end"))
    if (start or 0) < 0 or (end is not None and end <= (start or 0)):
        raise SeesayError(
            f"{table.path}, line {row.line}: the recording runs from {start or 0} to {end} s. "
            "Give a start of 0 or more, and a later end."
        )
    return Recording(Path(row["audio"]), start, end)


def _seconds(table: Table, row: Row, column: str) -> float:
    """Seconds, or a clock time such as ELAN's 00:01:02.500."""
    clock = re.fullmatch(r"(?:(\d{1,3}):)?(\d{1,3}):(\d\d(?:[.,]\d+)?)", row[column])
    if not clock:
        return table.number(row, column)
    return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
