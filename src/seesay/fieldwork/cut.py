"""Cutting one long session into items, to pair with the pictures in order, or to transcribe."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from pathlib import Path

import numpy as np

from seesay.corpus.names import seen_from
from seesay.errors import SeesayError, UsageError, counted, first_few, note, warn
from seesay.files.audio import audio_seconds
from seesay.files.pictures import find_pictures
from seesay.files.tables import TABLE_SUFFIXES, write_table
from seesay.files.tiers import TIER_SUFFIXES, Interval
from seesay.speech.detection import Span, find_sounds

_LIMITS = 0.8, 2.5  # seconds: the range of the pause that ends an item, unless the user gives it
_STORY_PAUSE = 0.5  # seconds: the pause that ends an utterance, where there are no pictures
_LONGEST_UTTERANCE = 15.0  # seconds; more is hard to hold in mind while transcribing
_MARGIN = 0.25  # seconds kept on each side, for soft first and last sounds
_SHORTEST_ITEM = 0.2  # seconds of sound; less is a knock
_NEAR = 0.75  # a pause within this factor of the limit could have gone either way


@dataclass(frozen=True)
class SpokenItem:
    number: int  # as first found, so that it still holds after others are dropped or joined
    sounds: tuple[Span, ...]

    @property
    def start(self) -> float:
        return self.sounds[0][0]

    @property
    def end(self) -> float:
        return self.sounds[-1][1]

    @property
    def longest_pause(self) -> float:
        return max((b[0] - a[1] for a, b in pairwise(self.sounds)), default=0.0)

    def __str__(self) -> str:
        return f"{self.number} (at {int(self.start // 60)}:{int(self.start % 60):02})"


def cut_session(
    recording: Path,
    pictures: Path | None,
    out: Path,
    pause: float | None = None,
    speaker: str | None = None,
    drop: Collection[int] = (),
    join: Collection[int] = (),
    overwrite: bool = False,
) -> None:
    """Write the items with their pictures to an ELAN file, a TextGrid or a table."""
    if out.suffix.lower() not in (*TIER_SUFFIXES, *TABLE_SUFFIXES):
        raise UsageError(f"End {out} in .eaf, .TextGrid, {', '.join(TABLE_SUFFIXES)}.")
    if out.exists() and not overwrite:
        raise SeesayError(f"{out} exists, and may hold corrections. Choose another --out, or add --overwrite.")
    shown = pictures_in_order(pictures) if pictures else []
    sounds = find_sounds(recording)
    pause = pause or (usual_limit(sounds) if shown else _STORY_PAUSE)
    items = _amended(find_items(sounds, pause, math.inf if shown else _LONGEST_UTTERANCE), drop, join)
    if not items:
        raise SeesayError(f"No speech stands out from the noise in {recording}. Listen to it.")
    if not shown:
        _write(out, recording, items, shown, speaker, {})
        note(f"Wrote {counted(len(items), 'utterance')} to {out}, cut at pauses of {pause:g} s or more.")
        return
    doubts = _doubts(items, pause)
    _write(out, recording, items, shown, speaker, doubts)
    note(
        f"Wrote {counted(len(items), 'item')} to {out}, cut at pauses of {pause:g} s or more. "
        f"The pictures were taken in the order of their names: {first_few([path.name for path in shown])}."
    )
    if len(items) != len(shown):
        warn(_mismatch(items, shown, sounds if not (drop or join) else []))
    elif len(set(doubts.values())) > 1:  # a wrong cut and a missed one would cancel out in the count
        warn(f"The counts agree, but listen to the items {first_few(list(doubts))}: see their notes.")


def pictures_in_order(folder: Path) -> list[Path]:
    """As a file manager lists them: 2.jpg comes before 10.jpg."""
    found = [path for path in find_pictures([folder]) if path.is_file()]
    if not found:
        raise SeesayError(f"{folder} has no pictures. Name the folder of those that were described.")

    def key(path: Path) -> list[list[str | int]]:
        names = (re.split(r"(\d{1,30})", name.casefold()) for name in path.with_suffix("").parts)
        return [[int(part) if n % 2 else part for n, part in enumerate(name)] for name in names]

    return sorted(found, key=key)


def usual_limit(sounds: Sequence[Span]) -> float:
    """The pause that ends an item: about half of this session's shorter pauses between items.

    The number of pictures plays no part, since forcing the counts to agree would hide a skipped picture.
    """
    pauses = [b.start - a.end for a, b in pairwise(find_items(sounds, _LIMITS[0]))]
    limit = 0.45 * np.percentile(pauses or [0], 25)
    return round(float(np.clip(limit, *_LIMITS)), 2)


def find_items(sounds: Sequence[Span], pause: float, longest: float = math.inf) -> list[SpokenItem]:
    """Sounds belong together until a pause of this many seconds. What is too long is cut at its widest pause."""
    groups: list[list[Span]] = []
    for sound in sounds:
        if not groups or sound[0] - groups[-1][-1][1] >= pause:
            groups.append([])
        groups[-1].append(sound)
    groups = [part for group in groups for part in _shortened(group, longest)]
    spoken = [group for group in groups if sum(b - a for a, b in group) >= _SHORTEST_ITEM]
    return [SpokenItem(number, tuple(group)) for number, group in enumerate(spoken, 1)]


def _shortened(group: list[Span], longest: float) -> list[list[Span]]:
    """No part is made so short that it would pass for a knock."""
    parts, waiting = [], [group]
    while waiting:
        part = waiting.pop()
        heard = np.cumsum([end - start for start, end in part])
        cuts = [n for n in range(1, len(part)) if min(heard[n - 1], heard[-1] - heard[n - 1]) >= 1]
        if part[-1][1] - part[0][0] <= longest or not cuts:
            parts.append(part)
        else:
            cut = max(cuts, key=lambda n: part[n][0] - part[n - 1][1])
            waiting += [part[cut:], part[:cut]]
    return parts


def _amended(items: list[SpokenItem], drop: Collection[int], join: Collection[int]) -> list[SpokenItem]:
    if strays := [number for number in (*drop, *join) if not 1 <= number <= len(items)]:
        raise UsageError(f"There is no item {strays[0]}: {len(items)} were found.")
    if stuck := [n for n in join if n == len(items) or n in drop or n + 1 in drop]:
        raise UsageError(f"Item {stuck[0]} cannot be joined to the next: one of them is dropped, or it is the last.")
    amended: list[SpokenItem] = []
    for item in items:
        if item.number - 1 in join:
            amended[-1] = SpokenItem(amended[-1].number, amended[-1].sounds + item.sounds)
        elif item.number not in drop:
            amended.append(item)
    return amended


def _doubts(items: list[SpokenItem], pause: float) -> dict[SpokenItem, str]:
    doubts = {}
    for item, following in pairwise(items):
        if following.start - item.end < pause / _NEAR:
            doubts[item] = "may go on in the next item"
    for item in items:
        if pause * _NEAR < item.longest_pause < pause:
            doubts[item] = "may be two items"
    return doubts


def _mismatch(items: list[SpokenItem], shown: list[Path], sounds: Sequence[Span]) -> str:
    """What differs, and where to listen first."""
    surplus = len(items) - len(shown)
    if surplus > 0:
        closest = sorted(pairwise(items), key=lambda pair: pair[1].start - pair[0].end)
        shortest = min(items, key=lambda item: item.end - item.start)
        suspects = ", ".join(str(item) for item, _ in closest[: min(surplus + 1, 5)])
        advice = (
            f"The shortest pauses follow the items {suspects}: --join N joins item N to the next. "
            f"The shortest item is {shortest}: --drop N leaves out one that is no description."
        )
    else:
        widest = sorted(items, key=lambda item: -item.longest_pause)
        suspects = ", ".join(map(str, widest[: min(1 - surplus, 5)]))
        advice = (
            f"The longest pauses lie inside the items {suspects}. "
            f"Left over: {first_few([path.name for path in shown[surplus:]])}. "
            "If a picture was skipped, take it out of the folder."
        )
    pauses = (step / 20 for step in range(4, 101))  # from 0.2 to 5 seconds
    fitting = [pause for pause in pauses if len(find_items(sounds, pause)) == len(shown)]
    if fitting:
        advice += f" --pause {fitting[len(fitting) // 2]:g} would give {len(shown):,} items."
    return (
        f"The counts differ: {counted(len(items), 'item')} and {counted(len(shown), 'picture')}. "
        f"So from some item on, the pairs may be wrong. Check them before you train. {advice}"
    )


def _write(
    out: Path,
    recording: Path,
    items: list[SpokenItem],
    shown: list[Path],
    speaker: str | None,
    doubts: dict[SpokenItem, str],
) -> None:
    spans = _with_margins(items, audio_seconds(recording))
    names = [seen_from(out, path) for path in shown[: len(items)]]
    unchecked = "the counts differ: check the picture" if shown and len(items) != len(shown) else ""
    notes = ["; ".join(filter(None, (unchecked, doubts.get(item)))) for item in items]
    if out.suffix.lower() in TABLE_SUFFIXES:
        header = ["image", "audio", "start", "end", "speaker", "consent", "caption", "translation", "item", "note"]
        rows = (
            [name, seen_from(out, recording), *span, speaker, None, None, None, item.number, remark]
            for name, span, item, remark in zip_longest(names, spans, items, notes)
        )
        first = 0 if shown else 1
        write_table(out, header[first:], (row[first:] for row in rows))
        return

    from seesay.listening.transcripts import save_tiers

    def tier(labels: list[str]) -> list[Interval]:
        return [Interval(*span, label) for span, label in zip(spans, labels, strict=False)]

    to_fill = tier([""] * len(items))
    pairs = zip(items, notes, strict=True)
    numbered = [f"item {item.number}: {remark}".rstrip(": ") for item, remark in pairs]
    tiers = {
        ("picture", None): tier(names),
        ("caption", speaker): to_fill,
        ("translation", speaker): to_fill,
        ("note", None): tier(numbered),
    }
    if not shown:
        del tiers["picture", None]
    if out.suffix.lower() == ".textgrid":  # which has no other place for it
        tiers["recording", None] = [Interval(0, spans[-1][1], seen_from(out, recording))]
    save_tiers(out, tiers, recording)


def _with_margins(items: list[SpokenItem], seconds: float) -> list[Span]:
    limits = [0.0, *((a.end + b.start) / 2 for a, b in pairwise(items)), seconds]
    return [
        (round(max(item.start - _MARGIN, first), 3), round(min(item.end + _MARGIN, last), 3))
        for item, (first, last) in zip(items, pairwise(limits), strict=True)
    ]
