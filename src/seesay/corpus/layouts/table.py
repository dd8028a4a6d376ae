"""A table with a picture column, as also in Kaggle's captions.txt and `seesay describe --json` output."""

import re
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from seesay.consent import IDS, parse_consent, parse_ids
from seesay.corpus.corpus import Caption, Feedback, Recording
from seesay.corpus.listing import Entry, Listing, clean_caption, is_discarded
from seesay.corpus.splits import split_named
from seesay.corpus.table_columns import CaptionColumns, Side, caption_columns, column_warnings
from seesay.errors import SeesayError, counted, first_few
from seesay.files.cells import YES, cell_items
from seesay.files.roles import column_key
from seesay.files.tables import Row, Table


def table_listing(table: Table, side: Side = None) -> Listing:
    listing = Listing("table", [], column_warnings(table, side))
    groups = caption_columns(table, side)
    headers = {column_key(name): name for name in table.columns}
    from_describe = {"confidence", "unsure"} <= headers.keys() and "tokens" not in headers
    by_id = "image" not in table.headers or table.chosen & {"id", "image"} == {"id"}
    nameless, failed = [], []
    for row in table:
        if not (name := _picture(row, by_id)):
            nameless.append(row.line)
        elif row.get("error") and not (row.get("caption") or row.get("phones")):
            failed.append(name)
        elif is_discarded(row):
            listing.discarded.append(name)
        else:
            split = split_named(row.get("split", ""), table.path, row.line)
            made = split is not None and split == row.get("auto split")
            corrected = from_describe or _is_marked_corrected(row, headers)
            for caption in _captions(table, row, groups, corrected):
                entry = Entry(name, caption, table.path, row.line, split, None, made)
                listing.entries.append(entry)
    if nameless:
        listing.warnings.append(
            f"{table.path}: skipped {counted(len(nameless), 'row')} with no picture "
            f"(line {first_few(nameless)}). Name the picture in every row, without merged cells."
        )
    if failed:
        listing.warnings.append(
            f"{table.path}: {counted(len(failed), 'picture')} with an error and no caption: {first_few(failed)}."
        )
    return listing


def _is_marked_corrected(row: Row, headers: dict[str, str]) -> bool:
    """By the user, or by a speaker's verdict in `record --model`."""
    mark, verdict = (row.get(headers.get(key, ""), "").lower() for key in ("corrected", "verdict"))
    return mark in YES or verdict in ("right", "wrong")


def _picture(row: Row, by_id: bool) -> str:
    """A plain number may count rows, so it does not stand in for an empty picture cell."""
    name, key = row.get("image", ""), row.get("id", "")
    if by_id or not (name or key.isdecimal()):
        name = key
    whole = name.removesuffix(".0")  # pandas saves whole numbers so, if a cell is empty
    return whole if whole.isdecimal() else name


def _captions(table: Table, row: Row, groups: list[CaptionColumns], corrected: bool) -> list[Caption]:
    if row.get("tokens") == "[]" and "kind" in row and not row.get("source"):
        return [Caption("")]  # `describe` declined the picture, and its text says why
    speaker = row.get("speaker") or None
    consent = parse_consent(row.get("consent", ""), table.path, row.line)
    credit, licence = row.get("credit") or None, row.get("licence") or None
    ids = parse_ids(row.get(IDS, ""))
    word = row.get("verdict", "").lower()
    verdict = Feedback(word, row.get("recorded", ""), row.get("repeats", "")) if word in ("right", "wrong") else None
    captions: list[Caption] = []
    for columns in groups:
        text, phones = row.get(columns.caption, ""), row.get(columns.phones, "")
        audio = row_recording(table, row, columns.audio) if row.get(columns.audio) else None
        if captions and not (text or phones or audio):
            continue
        if not (text or phones):
            phones = row.get("tokens", "")  # sound units have neither spelling nor phones
        own = text, phones, row.get(columns.translation, "")
        is_take = audio and (ids or "recorded" in row)  # which has one text, whatever was typed
        for cells in [own] if is_take and text else _items(*own):
            written, sounds, translation = [
                clean_caption(cell, table.path, row.line) or None if cell else None for cell in cells
            ]
            if not (written or sounds or audio):  # an empty caption stays visible
                written, sounds = ("", None) if columns.caption else (None, "")
            caption = Caption(
                written, sounds, audio, speaker, None, translation, consent, corrected, credit, licence, ids, verdict
            )
            captions.append(caption)
            audio = None
    return captions


def _items(text: str, phones: str, translation: str) -> Iterable[tuple[str, str, str]]:
    """The cells of one caption; or of several, if they hold lists."""
    if not text.startswith(("[", "(")) and not phones.startswith(("[", "(")):
        return [(text, phones, " ".join(cell_items(translation)) if translation else "")]
    texts = cell_items(text) or [""]
    translations = cell_items(translation)[: len(texts)]
    return zip_longest(texts, _transcriptions(phones), translations, fillvalue="")


def _transcriptions(cell: str) -> list[str]:
    """A list holds the phones or words of one transcription, or several whole ones."""
    items = cell_items(cell)
    return items if all(item.count(" ") > 2 for item in items) else [" ".join(items)]


def row_recording(table: Table, row: Row, column: str = "audio") -> Recording:
    start, end = (_seconds(table, row, name) if row.get(name) else None for name in ("start", "end"))
    if (start or 0) < 0 or (end is not None and end <= (start or 0)):
        raise SeesayError(
            f"{table.path}, line {row.line}: the recording runs from {start or 0} to {end} s. "
            "Give a start of 0 or more, and a later end."
        )
    return Recording(Path(row[column]), start, end)


def _seconds(table: Table, row: Row, column: str) -> float:
    """Seconds, or a clock time such as ELAN's 00:01:02.500."""
    clock = re.fullmatch(r"(?:(\d{1,3}):)?(\d{1,3}):(\d\d(?:[.,]\d+)?)", row[column])
    if not clock:
        in_milliseconds = column_key(table.headers.get(column, "")).endswith("timemsec")
        return table.number(row, column) / (1000 if in_milliseconds else 1)
    return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
