"""Writing timed transcriptions as a table, or as Praat or ELAN tiers, which `seesay train` reads back."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from seesay.corpus.names import seen_from
from seesay.errors import require
from seesay.files.atomic import atomic_path
from seesay.files.audio import audio_seconds
from seesay.files.tables import write_table
from seesay.files.tiers import Interval
from seesay.speech.utterances import Utterance

Tiers = dict[tuple[str, str | None], list[Interval]]  # by name and speaker


def write_transcript_table(path: Path, utterances: Sequence[Utterance], kind: str) -> None:
    """One row an utterance. `kind`, "phones" or "units", names the column; empty columns are left out."""
    columns: dict[str, list[str | float | None]] = {
        "image": [seen_from(path, u.picture) if u.picture else None for u in utterances],
        "audio": [seen_from(path, u.recording.path) for u in utterances],
        "start": [u.recording.start for u in utterances],
        "end": [u.recording.end for u in utterances],
        "speaker": [u.speaker for u in utterances],
        "split": [u.split for u in utterances],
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
    tiers = {key: _in_turn(intervals, seconds) for key, intervals in tiers.items() if intervals}
    with atomic_path(path) as draft:
        if path.suffix.lower() == ".eaf":
            _write_elan(draft, tiers, audio)
        else:
            _write_praat(draft, tiers, seconds)


def _in_turn(intervals: list[Interval], seconds: float) -> list[Interval]:
    """Sorted, to the millisecond, and each ending where the next begins at the latest: a tier allows no overlap."""
    ordered = sorted(intervals)
    limits = [item.start for item in ordered[1:]] + [math.floor(seconds * 1000) / 1000]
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
