"""What the columns of a table of captions may be called, and which of them are read."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile, zip_longest
from typing import Literal, NamedTuple

from seesay.consent import IDS
from seesay.consent.record import CONSENT_HEADERS
from seesay.files.columns import ELAN_UNITS, Columns, took_and_left
from seesay.files.roles import NO_ROLES, Roles, column_key
from seesay.files.tables import Table

Side = Literal["hypothesis", "reference"] | None  # of a score, where one table may hold both


class CaptionColumns(NamedTuple):
    """The columns of one caption, or "" for those that the table lacks."""

    caption: str = ""
    phones: str = ""
    audio: str = ""
    translation: str = ""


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
    "caption": (*_CAPTIONS, *_SIDES["hypothesis"], *_SIDES["reference"], "comment", "raw"),
    "phones": _names("ipa, phonemes, phonetic, phonemic, ipa transcription, phonetic transcription, xsampa, units"),
    "audio": _names("recording, wav, sound, audio file, audio path, audio file name, sound file, wav file"),
    "start": (*_names("begin, start time, begin time, start s"), *(f"begin time {unit}" for unit in ELAN_UNITS)),
    "end": (*_names("stop, end time, end s"), *(f"end time {unit}" for unit in ELAN_UNITS)),
    "speaker": _names("speaker id, speaker name, participant, consultant, spk"),
    "split": _names("set, subset, partition"),
    "auto split": (),
    "translation": _names("translations, free translation, ft, gloss"),
    "consent": CONSENT_HEADERS,
    IDS: (),
    "credit": _names("credits, attribution"),
    "licence": _names("license"),
    "tokens": (),
    "error": (),
}
COLUMNS = Columns(
    ALIASES,
    required=(("image", "id"), ("caption", "phones", "audio", "tokens", "error")),
    others=True,
    free_text=("caption", "phones"),
    several=CaptionColumns._fields,
    quiet=True,
)

_NO_CAPTIONS = re.compile(r"note|comment|remark|url|licen[cs]e|credit|source|writing|prompt|question|heard")
_SENTENCE = re.compile(r"[^\W\d_]\S* +[^\W\d_]\S* +[^\W\d_]|[\u0e00-\u0eff\u3040-\u9fff]{4}")


def columns_for(side: Side, roles: Roles = NO_ROLES) -> Columns:
    if side is None:
        return replace(COLUMNS, roles=roles)
    captions = tuple(dict.fromkeys((*_SIDES[side], *ALIASES["caption"])))
    return replace(COLUMNS, aliases=ALIASES | {"caption": captions}, narrower={"caption": side}, roles=roles)


def column_warnings(table: Table, side: Side) -> list[str]:
    # `describe` writes its tokens, and the same phones in two notations.
    own = f"{table.path}: {took_and_left('phones', ['phones'], ['ipa'])}" if "tokens" in table.headers else None
    rivals = [message for message in table.warnings if message != own]
    return [*rivals, *_unread_columns(table, side), *_mixed_sides(table, side)]


def _unread_columns(table: Table, side: Side) -> Iterator[str]:
    """Columns whose names we do not know, but which may matter."""
    others = [name for name in table.columns if name not in table.headers]
    unread = [name for name in others if "consent" in column_key(name)]
    if unread and "consent" not in table.headers and "consent" not in table.chosen:
        yield f"{table.path}: {took_and_left('consent', [], unread)}"
    if {"caption", "phones"} & table.chosen or "tokens" in table.headers:
        return
    known = set(map(column_key, (name for names in ALIASES.values() for name in names)))
    unknown = [name for name in others if _family(name) not in known]
    unknown = [name for name in unknown if not _NO_CAPTIONS.search(_family(name))]
    if left := [name for name in unknown if _holds_sentences(table, name)]:
        taken = [table.headers[role] for role in ("caption", "phones") if role in table.headers]
        yield f"{table.path}: {took_and_left(side or 'caption', taken[:1], left)}"


def _mixed_sides(table: Table, side: Side) -> Iterator[str]:
    """Columns that were read for one side of a score, and may be the other's."""
    if side is None or "caption" in table.chosen or "caption" not in table.headers:
        return
    header = table.headers["caption"]
    key = _family(header)
    owner = next((own for own, names in _SIDES.items() if key in map(column_key, names)), None)
    if owner not in (None, side):
        yield f"{table.path}: took {header!r} as the {side}. Check the order of the files."
    elif owner and "phones" in table.headers and "phones" not in table.chosen:
        yield (
            f"{table.path}: took {table.headers['phones']!r} as the phones of {header!r}. "
            f"To read that column alone, give --map {side}={header}."
        )


def _family(header: str) -> str:
    return column_key(header).rstrip("0123456789")


def _holds_sentences(table: Table, column: str) -> bool:
    rows = table.rows[:: 1 + len(table) // 200]
    cells = {row[column][:200] for row in rows if not row[column].startswith("{")}
    return 2 * sum(bool(_SENTENCE.search(cell)) for cell in cells) > len(rows)


def caption_columns(table: Table, side: Side) -> list[CaptionColumns]:
    """The columns of each caption in a row."""
    # Where one side's column is named, the table's phones and recordings may be the other side's.
    groups = []
    for role in COLUMNS.several:
        names = (role if number == 1 else f"{role} {number}" for number in count(1))
        wanted = side not in table.chosen or role in table.chosen
        groups.append(list(takewhile(table.headers.__contains__, names)) if wanted else [])
    return [CaptionColumns(*names) for names in zip_longest(*groups, fillvalue="")] or [CaptionColumns()]
