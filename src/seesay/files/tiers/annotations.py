"""Tiers of timed labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Interval(NamedTuple):
    start: float  # seconds; a point has its start as its end
    end: float
    label: str


@dataclass(frozen=True)
class Tier:
    name: str
    intervals: tuple[Interval, ...]  # in order of time, without the unlabelled ones
    speaker: str | None = None
    type: str = ""  # ELAN's linguistic type
    untimed: tuple[str, ...] = ()  # labels that ELAN has not aligned to the recording


@dataclass(frozen=True)
class Media:
    names: tuple[str, ...]  # as the file gives them; they may point into another computer
    origin: float  # add this to an interval's times to get positions in the recording


@dataclass(frozen=True)
class Annotations:
    tiers: tuple[Tier, ...]
    media: tuple[Media, ...] = ()  # sound before video
    start: float = 0  # below 0 in some TextGrids; the sound file begins there


def labelled(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    return tuple(sorted((item for item in intervals if item.label.strip()), key=lambda item: item.start))
