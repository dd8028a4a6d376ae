"""A table with a picture column, as also in Kaggle's captions.txt and `seesay describe --json` output."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile, zip_longest
from pathlib import Path
from typing import Literal

from seesay.corpus.consent import parse_consent
from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.listing import Entry, Listing, clean_caption, is_discarded
from seesay.corpus.splits import split_named
from seesay.errors import SeesayError, counted, first_few
from seesay.files.cells import cell_items
from seesay.files.columns import Columns, took_and_left
from seesay.files.roles import column_key
from seesay.files.tables import Row, Table

Side = Literal["hypothesis", "reference"] | None  # of a score, where one table may hold both


def _names(listed: str) -> tuple[str, ...]:
    return tuple(listed.split(", "))


_CAPTIONS = _names(
    "caption, captions, target caption, orthography, transcription, transcript, text, sentence, "
    "sentences, description, descriptions"
)
_SIDES = {
    "reference": _names(
        "reference, references, ref, refs, reference caption, reference captions, ground truth, "
        "gold, gold caption, gt, gt caption, true caption"
    ),
    "hypothesis": _names(
        "hypothesis, hypotheses, hyp, prediction, predictions, pred, predicted, predicted caption, "
        "pred caption, generated, generated caption, generated text, candidate, model output"
    ),
}
# Each role's other headers, the best first.
ALIASES = {
    "image": _names(
        "picture, photo, img, image file, picture file, photo file, image name, picture name, "
        "image path, picture path, image filename, stimulus, file name, file, file path, path"
    ),
    "id": _names("image id, picture id, photo id, coco id, img id, id"),
    "caption": (*_CAPTIONS, *_SIDES["reference"], *_SIDES["hypothesis"], "comment", "raw"),
    "phones": _names("ipa, phonemes, phonetic, phonemic, ipa transcription, phonetic transcription, xsampa, units"),
    "audio": _names("recording, wav, sound, audio file, audio path, audio file name, sound file, wav file"),
    "start": _names("begin, start time, begin time, start s"),
    "end": _names("stop, end time, end s"),
    "speaker": _names("speaker id, speaker name, participant, consultant, spk"),
    "split": _names("set, subset, partition"),
    "auto split": (),
    "translation": _names("translations, free translation, ft, gloss"),
    "consent": _names(
        "consented, consent given, consent status, has consent, speaker consent, informed consent, "
        "permission, permissions"
    ),
    "tokens": (),
    "error": (),
}
COLUMNS = Columns(
    ALIASES,
    required=(("image", "id"), ("caption", "phones", "audio", "tokens", "error")),
    others=True,
    free_text=("caption", "phones"),
    several=("caption", "phones", "audio", "translation"),
    quiet=True,
)

_NO_CAPTIONS = re.compile(r"note|comment|remark|url|licen[cs]e|credit|source|writing|prompt|question")
_SENTENCE = re.compile(r"[^\W\d_]\S* +[^\W\d_]\S* +[^\W\d_]|[\u0e00-\u0eff\u3040-\u9fff]{4}")


def columns_for(side: Side) -> Columns:
    if side is None:
        return COLUMNS
    captions = tuple(dict.fromkeys((*_SIDES[side], *ALIASES["caption"])))
    return replace(COLUMNS, aliases=ALIASES | {"caption": captions}, narrower={"caption": side})


def table_listing(table: Table, side: Side = None) -> Listing:
    listing = Listing("table", [], [*table.warnings, *_unread_columns(table, side)])
    slots = _caption_columns(table, side)
    keys = {column_key(name): name for name in table.columns}
    draft = {"confidence", "unsure"} <= keys.keys() and "tokens" not in keys  # of `describe --table`
    nameless, failed = [], []
    for row in table:
        if not (name := _picture(table, row)):
            nameless.append(row.line)
        elif row.get("error") and not (row.get("caption") or row.get("phones")):
            failed.append(name)
        elif is_discarded(row):
            listing.discarded.append(name)
        else:
            split = split_named(row.get("split", ""), table.path, row.line)
            made = split is not None and split == row.get("auto split")
            by_ear = row.get("verdict") in ("right", "wrong")  # of `record --model`
            corrected = draft or by_ear or row.get("corrected") == "yes"
            listing.entries += (
                Entry(name, caption, table.path, row.line, split, made_split=made)
                for caption in _captions(table, row, slots, corrected)
            )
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


def _picture(table: Table, row: Row) -> str:
    """Beside a picture column, a plain number may count rows, so it does not stand in for an empty cell."""
    name, key = row.get("image", ""), row.get("id", "")
    if "image" not in row or table.chosen & {"id", "image"} == {"id"} or (not name and not key.isdecimal()):
        name = key
    whole = name.removesuffix(".0")  # pandas saves whole numbers so, if a cell is empty
    return whole if whole.isdecimal() else name


def _unread_columns(table: Table, side: Side) -> Iterator[str]:
    """Columns whose names we do not know, but which may matter."""
    others = [name for name in table.columns if name not in table.headers]
    unread = [name for name in others if "consent" in column_key(name)]
    if unread and "consent" not in table.headers and "consent" not in table.chosen:
        yield f"{table.path}: {took_and_left('consent', [], unread)}"
    if {"caption", "phones"} & table.chosen or "tokens" in table.headers:
        return
    known = set(map(column_key, (name for names in ALIASES.values() for name in names)))
    keys = {name: column_key(name).rstrip("0123456789") for name in others}
    unknown = [name for name, key in keys.items() if key not in known and not _NO_CAPTIONS.search(key)]
    if left := [name for name in unknown if _holds_sentences(table, name)]:
        taken = [table.headers[role] for role in ("caption", "phones") if role in table.headers]
        yield f"{table.path}: {took_and_left(side or 'caption', taken[:1], left)}"


def _holds_sentences(table: Table, column: str) -> bool:
    rows = table.rows[:: 1 + len(table) // 200]
    cells = {row[column][:200] for row in rows if not row[column].startswith("{")}
    return 2 * sum(bool(_SENTENCE.search(cell)) for cell in cells) > len(rows)


def _caption_columns(table: Table, side: Side) -> list[tuple[str, ...]]:
    """The columns of each caption in a row: its text, phones, recording and translation."""
    # Where one side's column is named, the table's phones and recordings may be the other side's.
    alone = side in table.chosen and "phones" not in table.chosen
    groups = []
    for role in COLUMNS.several:
        names = (role if number == 1 else f"{role} {number}" for number in count(1))
        wanted = role == "caption" or not alone
        groups.append(list(takewhile(table.headers.__contains__, names)) if wanted else [])
    return list(zip_longest(*groups, fillvalue="")) or [("",) * len(groups)]


def _captions(table: Table, row: Row, slots: list[tuple[str, ...]], corrected: bool) -> Iterator[Caption]:
    def clean(cell: str) -> str | None:
        return clean_caption(cell, table.path, row.line) or None if cell else None

    speaker = row.get("speaker") or None
    consent = parse_consent(row.get("consent", ""), table.path, row.line)
    if row.get("tokens") == "[]" and "kind" in row and not row.get("source"):
        yield Caption("")  # `describe` declined the picture, and its text says why
        return
    for number, (text_column, phones_column, audio_column, translation_column) in enumerate(slots):
        text, phones = row.get(text_column, ""), row.get(phones_column, "")
        audio = row_recording(table, row, audio_column) if row.get(audio_column) else None
        if number and not (text or phones or audio):
            continue
        if not (text or phones):
            phones = row.get("tokens", "")  # sound units have neither spelling nor phones
        texts = cell_items(text) or [""]
        translations = cell_items(row.get(translation_column, ""))[: len(texts)]
        for parts in zip_longest(texts, _transcriptions(phones), translations, fillvalue=""):
            written, sounds, translation = map(clean, parts)
            if not (written or sounds or audio):  # an empty caption stays visible
                written, sounds = ("", None) if text_column else (None, "")
            yield Caption(written, sounds, audio, speaker, None, translation, consent, corrected)
            audio = None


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
        return table.number(row, column)
    return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
