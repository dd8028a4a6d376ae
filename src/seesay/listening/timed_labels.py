"""Reading timed phones or units, from `seesay transcribe` or from any aligner."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from seesay.corpus.corpus import Recording
from seesay.corpus.folder import Folder
from seesay.corpus.layouts.annotated import caption_tiers, find_recording
from seesay.corpus.layouts.table import ALIASES
from seesay.errors import SeesayError, counted, first_few, place, warn
from seesay.files.tables import MissingColumnError, Row, Table, read_table
from seesay.files.tiers import TIER_SUFFIXES, Interval, read_tiers
from seesay.language.phones import split_phones, strip_stress
from seesay.language.vocabulary import are_units
from seesay.listening.sources import row_utterance
from seesay.speech.utterances import Utterance

_COLUMNS = {name: ALIASES[name] for name in ("audio", "start", "end", "speaker", "split")} | {
    "phones": ("units", *ALIASES["phones"]),
    "phone": ("phoneme", "unit", "label", "segment"),
    "times": (),
}
_SPAN = re.compile(r"(\d{1,6}(?:[.,]\d{1,20})?)[-–](\d{1,6}(?:[.,]\d{1,20})?)")


def read_timed_labels(path: Path) -> list[Utterance] | None:
    """The utterances of a table, an ELAN or Praat file, or a folder of such files. None if it has no times."""
    folder = Folder(path if path.is_dir() else path.parent)
    if path.is_dir():
        files = folder.matching(r"[^/]*\.eaf") or folder.matching(r"[^/]*\.textgrid")
        return [utterance for file in files for utterance in _from_tiers(file, folder)] or None
    if path.suffix.lower() in TIER_SUFFIXES:
        return _from_tiers(path, folder) or None
    try:
        table = read_table(path, _COLUMNS, required=["audio", ("phones", "phone")])
    except MissingColumnError:
        return None
    if {"times", "phones"} <= set(table.columns):
        return _row_an_utterance(table, folder)
    return _row_a_sound(table, folder) if {"phone", "start", "end"} <= set(table.columns) else None


@lru_cache(maxsize=4096)
def _plain(label: str) -> str:
    """The label as a model spells it; empty for silence, noise and word breaks."""
    label = label.strip()
    return label if are_units([label]) else "".join(strip_stress(split_phones(label)))


def _sounds(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    return tuple(item._replace(label=_plain(item.label)) for item in intervals if _plain(item.label))


def _from_tiers(path: Path, folder: Folder) -> list[Utterance]:
    annotations, warnings = read_tiers(path), list[str]()
    speakers = caption_tiers([tier for tier in annotations.tiers if tier.intervals], path, warnings)
    tiers = {speaker: roles["phones"] for speaker, roles in speakers.items() if "phones" in roles}
    audio, origin = find_recording(annotations, path, folder)
    if tiers and audio is None:
        warnings.append(f"Skipped: {path} has no recording of the same name beside it.")
    for message in warnings:
        warn(message)
    utterances = []
    for speaker, tier in tiers.items():
        single = [item for item in tier.intervals if len(item.label.split()) == 1]
        sounds = _sounds(Interval(start + origin, end + origin, label) for start, end, label in single)
        if audio and sounds:
            utterances.append(Utterance(Recording(audio), speaker, sounds=sounds))
    return utterances


def _utterance(table: Table, row: Row, folder: Folder, sounds: Iterable[Interval]) -> Utterance:
    return replace(row_utterance(table, row, folder, Recording(Path(row["audio"]))), sounds=_sounds(sounds))


def _row_an_utterance(table: Table, folder: Folder) -> list[Utterance]:
    utterances, changed = [], []
    for row in table:
        labels = [label for label in row["phones"].split() if label != "|"]
        spans = [_span(text, table, row) for text in row["times"].split()]
        if len(labels) != len(spans):
            changed.append(row.line)
        elif labels and row["audio"]:
            sounds = (Interval(*span, label) for span, label in zip(spans, labels, strict=True))
            utterances.append(_utterance(table, row, folder, sounds))
    if changed:
        warn(
            f"{table.path}: skipped {counted(len(changed), 'row')} with more or fewer phones than times "
            f"(line {first_few(changed)}). To add or delete phones and keep their times, correct in Praat or ELAN."
        )
    return utterances


def _span(text: str, table: Table, row: Row) -> tuple[float, float]:
    if not (match := _SPAN.fullmatch(text)):
        raise SeesayError(
            f"{place(table.path, row.line)}: '{text[:30]}' in times is not a span such as 0.25-0.31. Mend it."
        )
    return float(match[1].replace(",", ".")), float(match[2].replace(",", "."))


def _row_a_sound(table: Table, folder: Folder) -> list[Utterance]:
    groups: dict[tuple[str | None, ...], list[Row]] = defaultdict(list)
    for row in table:
        if row["audio"] and row["phone"]:
            groups[row["audio"], row.get("speaker"), row.get("split")].append(row)
    return [
        _utterance(
            table,
            rows[0],
            folder,
            [Interval(table.number(r, "start"), table.number(r, "end"), r["phone"]) for r in rows],
        )
        for rows in groups.values()
    ]
