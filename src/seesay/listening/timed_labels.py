"""Reading files of transcribed speech, with any aligner's times."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from seesay.consent import IDS
from seesay.corpus.corpus import Recording
from seesay.corpus.folder import Folder
from seesay.corpus.layouts.annotated import find_recording, transcribed
from seesay.corpus.table_columns import ALIASES
from seesay.corpus.tier_roles import is_skipped, speaker_tiers
from seesay.errors import SeesayError, first_few, place, warn
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tables import TABLE_SUFFIXES, MissingColumnError, Row, Table, read_table
from seesay.files.tiers import TIER_SUFFIXES, Interval, read_tiers
from seesay.language.inventories import Inventory
from seesay.language.letters import is_in_sounds
from seesay.language.notations import notation_of, read_phone_words
from seesay.language.phones import split_phones, strip_stress
from seesay.language.vocabulary import are_units
from seesay.listening.sources import ROW_COLUMNS, find_utterances, recorded_rows, row_utterances, with_speakers
from seesay.speech.utterances import Utterance, Words

_COLUMNS = ROW_COLUMNS | {
    "phones": ("units", *ALIASES["phones"]),
    "phone": ("phoneme", "unit", "label", "segment"),
    "times": (),
}
_SPAN = re.compile(r"(\d{1,6}(?:[.,]\d{1,20})?)[-–](\d{1,6}(?:[.,]\d{1,20})?)")
_MOST_IN_ONE = 2  # phones that share an interval's time; more are an utterance, and have no times
_SINGLE_SHARE = 0.75  # of a tier's labels, for it to be a tier of single phones


class PhoneReader:
    """Reads cells of phones as training does."""

    def __init__(self, cells: Sequence[str], inventory: Inventory | None) -> None:
        self._notation = notation_of(cells)
        self._inventory = None if inventory and is_in_sounds(cells, inventory) else inventory

    def words(self, cell: str) -> Words:
        if are_units(cell.split()):
            return (tuple(cell.split()),) if cell.strip() else ()
        words = read_phone_words(cell, self._notation, self._inventory)
        return tuple(tuple(strip_stress(word)) for word in words)

    def sounds(self, intervals: Sequence[Interval]) -> tuple[Interval, ...]:
        """The intervals with their labels as a model spells them, and without silence, noise and breaks."""
        spoken = [item for item in intervals if split_phones(item.label)]
        phones = self._phones(" ".join(item.label for item in intervals))
        if len(phones) == len(spoken):
            return tuple(item._replace(label=phone) for item, phone in zip(spoken, phones, strict=True))
        return tuple(part for item in spoken for part in shared(item, self._phones(item.label)))

    def _phones(self, cell: str) -> list[str]:
        return [phone for word in self.words(cell) for phone in word]


def shared(interval: Interval, labels: Sequence[str]) -> list[Interval]:
    """The interval's time, in equal parts."""
    edges = np.linspace(interval.start, interval.end, len(labels) + 1).tolist()
    return [Interval(start, end, label) for (start, end), label in zip(pairwise(edges), labels, strict=True)]


def transcribed_speech(source: Path, inventory: Inventory | None = None, roles: Roles = NO_ROLES) -> list[Utterance]:
    """The utterances of any source, with times where it has them. It needs no pictures."""
    timed = read_timed_labels(source, inventory, roles) if source.exists() else None
    return timed or find_utterances([source], roles=roles)


def read_timed_labels(
    path: Path, inventory: Inventory | None = None, roles: Roles = NO_ROLES
) -> list[Utterance] | None:
    """The utterances of a table, an ELAN or Praat file, or a folder of such files. None for anything else."""
    if path.is_dir():
        folder = Folder(path)
        files = folder.matching(r"[^/]*\.eaf") or folder.matching(r"[^/]*\.textgrid")
        return _from_tier_files(files, folder, inventory, roles)
    if path.suffix.lower() in TIER_SUFFIXES:
        return _from_tier_files([path], Folder(path.parent), inventory, roles)
    if path.suffix.lower() not in (*TABLE_SUFFIXES, ".txt"):
        return None
    try:
        table = read_table(path, _COLUMNS, required=["audio"], free_text=["caption", "phones"], roles=roles)
    except MissingColumnError:
        return None
    if {"phone", "start", "end"} <= set(table.columns) and "times" not in table.columns:
        return _row_a_sound(table, inventory, roles)
    return _row_an_utterance(table, inventory, roles)


def _from_tier_files(
    paths: Sequence[Path], folder: Folder, inventory: Inventory | None, roles: Roles
) -> list[Utterance] | None:
    utterances, files_by_doubt = [], defaultdict(list)
    for path in paths:
        doubts: list[str] = []
        utterances += _from_tiers(path, folder, inventory, doubts, roles)
        for doubt in doubts:
            files_by_doubt[doubt].append(path.name)
    for doubt, names in files_by_doubt.items():
        warn(f"{first_few(names)}: {doubt}")
    return with_speakers(utterances, folder, paths[0] if len(paths) == 1 else folder.path, roles) or None


def _from_tiers(
    path: Path, folder: Folder, inventory: Inventory | None, doubts: list[str], roles: Roles
) -> list[Utterance]:
    """A tier of single phones gives one timed utterance, and any other transcription one for each label."""
    annotations = read_tiers(path)
    audio, _ = find_recording(annotations, path, folder)
    if audio is None:
        doubts.append("skipped, for there is no recording of the same name beside it.")
        return []
    timed = []
    for own in speaker_tiers(annotations.tiers, doubts, roles):
        microphone, origin = find_recording(annotations, path, folder, own.speaker, doubts)
        intervals = {
            role: [Interval(a + origin, b + origin, label) for a, b, label in tier.intervals if not is_skipped(label)]
            for role, tier in own.tiers.items()
        }
        phones = intervals.get("phones", [])
        single = [item for item in phones if len(split_phones(item.label)) <= _MOST_IN_ONE]
        if len(single) > _SINGLE_SHARE * len(phones):
            if long := [f"{item.start:g} s" for item in sorted(set(phones) - set(single))]:
                doubts.append(f"skipped the labels of several phones at {first_few(long)}. Give each its interval.")
            sounds = PhoneReader([" ".join(item.label for item in single)], inventory).sounds(single)
            words = tuple(intervals.get("words", ()))
            timed.append(Utterance(Recording(microphone or audio), own.speaker, sounds=sounds, words=words))
    people = {utterance.speaker for utterance in timed}
    others = [c for c in transcribed(path, folder, [], roles) if c.audio and c.speaker not in people]
    return timed + list(map(Utterance.of, others))


def _row_an_utterance(table: Table, inventory: Inventory | None, roles: Roles) -> list[Utterance]:
    """A row whose phones were added or deleted no longer fits its times, and comes without them."""
    rows = recorded_rows(table)
    utterances = row_utterances(table, rows, roles)
    reader = PhoneReader([utterance.phones for utterance in utterances if utterance.phones], inventory)
    for number, (row, utterance) in enumerate(zip(rows, utterances, strict=True)):
        spans = [_span(text, table, row) for text in row.get("times", "").split()]
        words = f" {utterance.phones or ''} ".split(" | ")
        typed = tuple(tuple(word.split()) for word in words if word.strip())
        if spans and len(spans) == sum(map(len, typed)):
            timed = replace(utterance, said=typed).timed(spans)
            utterances[number] = replace(utterance, sounds=reader.sounds(timed.sounds), words=timed.words)
    return utterances


def _span(text: str, table: Table, row: Row) -> tuple[float, float]:
    if not (match := _SPAN.fullmatch(text)):
        raise SeesayError(
            f"{place(table.path, row.line)}: '{text[:30]}' in times is not a span such as 0.25-0.31. Mend it."
        )
    return float(match[1].replace(",", ".")), float(match[2].replace(",", "."))


def _row_a_sound(table: Table, inventory: Inventory | None, roles: Roles) -> list[Utterance]:
    groups: dict[tuple[str | None, ...], list[Row]] = defaultdict(list)
    for row in recorded_rows(table):
        if row["phone"]:
            groups[tuple(map(row.get, ("audio", "speaker", "split", "consent", IDS)))].append(row)
    reader = PhoneReader([" ".join(row["phone"] for row in rows) for rows in groups.values()], inventory)
    sounds = []
    for rows in groups.values():
        intervals = [Interval(table.number(row, "start"), table.number(row, "end"), row["phone"]) for row in rows]
        sounds.append(reader.sounds(intervals))
        rows[0].update(start="", end="")  # it now stands for the whole recording
    wholes = row_utterances(table, [rows[0] for rows in groups.values()], roles)
    return [replace(utterance, sounds=own) for utterance, own in zip(wholes, sounds, strict=True)]
