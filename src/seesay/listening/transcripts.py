"""Writing transcribed speech as a table, or as the tiers of an ELAN or Praat file."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from seesay.consent import table_columns
from seesay.corpus.names import seen_from
from seesay.errors import require
from seesay.files.atomic import atomic_path
from seesay.files.audio import audio_seconds
from seesay.files.tables import write_table
from seesay.files.tiers import Interval
from seesay.speech.utterances import Utterance

Tiers = dict[tuple[str, str | None], list[Interval]]  # by name and speaker


def write_transcript_table(path: Path, utterances: Sequence[Utterance], kind: str) -> None:
    """One row an utterance. `kind` is "phones", "units" or "letters"; empty columns are left out."""
    columns: dict[str, Sequence[str | float | None]] = {
        "image": [seen_from(path, u.picture) if u.picture else None for u in utterances],
        "audio": [seen_from(path, u.recording.path) for u in utterances],
        "start": [u.recording.start for u in utterances],
        "end": [u.recording.end for u in utterances],
        "speaker": [u.speaker for u in utterances],
        "split": [u.split for u in utterances],
        "auto_split": [u.split if u.auto_split else None for u in utterances],
        **table_columns(utterances),
        "draft": ["yes" if u.is_draft else None for u in utterances],
        "given": [u.given for u in utterances],
        "caption": [u.text for u in utterances],
    }
    if kind == "letters":  # the words are there already, as the linguist writes them
        columns["phones"] = [u.phones for u in utterances]
    else:
        columns[kind] = [u.marked_labels or u.phones for u in utterances]
    columns["heard"] = [u.heard for u in utterances]
    if kind != "letters":
        columns["times"] = [" ".join(f"{round(a, 3)}-{round(b, 3)}" for a, b, _ in u.sounds) for u in utterances]
    filled = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    write_table(path, list(filled), zip(*filled.values(), strict=True))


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
        if utterance.phones and (kind == "letters" or not utterance.sounds):
            tiers["phones", utterance.speaker].append(Interval(start, end, utterance.phones))
        if utterance.given:
            tiers["given", utterance.speaker].append(Interval(start, end, utterance.given))
        if utterance.heard:
            tiers["draft", utterance.speaker].append(Interval(start, end, utterance.heard))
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
