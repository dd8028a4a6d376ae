"""Files of timed phones or units: reading any aligner's, and writing tables and Praat or ELAN tiers."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from seesay.corpus.consent import format_consent
from seesay.corpus.corpus import Recording
from seesay.corpus.folder import Folder
from seesay.corpus.layouts.annotated import caption_tiers, find_recording
from seesay.corpus.layouts.table import ALIASES
from seesay.corpus.names import seen_from
from seesay.errors import SeesayError, counted, first_few, place, require, warn
from seesay.files.atomic import atomic_path
from seesay.files.audio import audio_seconds
from seesay.files.tables import MissingColumnError, Row, Table, read_table, write_table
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

Tiers = dict[tuple[str, str | None], list[Interval]]  # by name and speaker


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


def write_transcript_table(path: Path, utterances: Sequence[Utterance], kind: str) -> None:
    """One row an utterance. `kind`, "phones" or "units", names the column; empty columns are left out."""
    columns: dict[str, list[str | float | None]] = {
        "image": [seen_from(path, u.picture) if u.picture else None for u in utterances],
        "audio": [seen_from(path, u.recording.path) for u in utterances],
        "start": [u.recording.start for u in utterances],
        "end": [u.recording.end for u in utterances],
        "speaker": [u.speaker for u in utterances],
        "split": [u.split for u in utterances],
        "consent": [format_consent(u.consent) for u in utterances],
        "caption": [u.text for u in utterances],
        kind: [_with_word_breaks(u) for u in utterances],
        "times": [" ".join(f"{round(s.start, 3)}-{round(s.end, 3)}" for s in u.sounds) for u in utterances],
    }
    filled = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    write_table(path, list(filled), zip(*filled.values(), strict=True))


def _with_word_breaks(utterance: Utterance) -> str:
    starts = {word.start for word in utterance.words[1:]}
    return " ".join(f"| {sound.label}" if sound.start in starts else sound.label for sound in utterance.sounds)


def write_tiers(path: Path, utterances: Sequence[Utterance], kind: str) -> None:
    """Write the utterances of one recording as an .eaf or a .TextGrid file."""
    audio = utterances[0].recording.path
    seconds = audio_seconds(audio)
    tiers: Tiers = defaultdict(list)
    for utterance in utterances:
        start, end = utterance.recording.start or 0.0, min(utterance.recording.end or math.inf, seconds)
        if utterance.picture:
            tiers["picture", None].append(Interval(start, end, seen_from(path, utterance.picture)))
        if utterance.text:
            tiers["caption", utterance.speaker].append(Interval(start, end, utterance.text))
        tiers["words", utterance.speaker] += utterance.words
        tiers[kind, utterance.speaker] += utterance.sounds
    save_tiers(path, {key: intervals for key, intervals in tiers.items() if intervals}, audio)


def save_tiers(path: Path, tiers: Tiers, audio: Path) -> None:
    """Write tiers, by name and speaker, as an .eaf or a .TextGrid file."""
    seconds = audio_seconds(audio)
    tiers = {key: _in_turn(intervals, seconds) for key, intervals in tiers.items()}
    with atomic_path(path) as draft:
        if path.suffix.lower() == ".eaf":
            _write_elan(draft, tiers, audio)
        else:
            _write_praat(draft, tiers, seconds)


def _in_turn(intervals: list[Interval], seconds: float) -> list[Interval]:
    """Sorted, to the millisecond, and each ending where the next begins at the latest: a tier allows no overlap."""
    ordered = sorted(intervals)
    limits = [*(item.start for item in ordered), math.floor(seconds * 1000) / 1000][1:]
    cut = (
        Interval(round(a, 3), round(min(b, limit), 3), label)
        for (a, b, label), limit in zip(ordered, limits, strict=True)
    )
    return [item for item in cut if item.end > item.start]


def _tier_name(name: str, speaker: str | None) -> str:
    return f"{name}@{speaker}" if speaker else name


def _write_praat(path: Path, tiers: Tiers, seconds: float) -> None:
    praat = require("praatio.textgrid", "train", "Writing a TextGrid")
    grid = praat.Textgrid(0, seconds)
    for key, intervals in tiers.items():
        grid.addTier(praat.IntervalTier(_tier_name(*key), intervals, 0, seconds))
    grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)


def _write_elan(path: Path, tiers: Tiers, audio: Path) -> None:
    document = require("pympi", "train", "Writing an ELAN file").Eaf(author="seesay")
    document.remove_tier("default")
    media_type = "audio/x-wav" if audio.suffix.lower() == ".wav" else "audio/*"
    document.add_linked_file(audio.absolute().as_uri(), f"./{seen_from(path, audio)}", media_type)
    for (name, speaker), intervals in tiers.items():
        tier = _tier_name(name, speaker)
        document.add_tier(tier, part=speaker)
        for start, end, label in intervals:
            document.add_annotation(tier, round(1000 * start), round(1000 * end), label)
    document.to_file(str(path))
