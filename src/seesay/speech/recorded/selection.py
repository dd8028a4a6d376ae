"""Unit selection (Hunt and Black, 1996): which recorded segments to play for a sequence of sounds.

Each segment has two halves, so that a join can fall in its steady middle as well as at its edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seesay.language import ipa
from seesay.language.nearest import nearest_letter
from seesay.language.phones import to_ipa
from seesay.speech.recorded.melody import split_tone

PAUSE = -1  # the label beyond the ends of unbroken speech
PITCH_WEIGHT = 1.5  # of an octave, in `Segments.sounds`

_ENOUGH = 30  # examples of a phone in one tone


@dataclass(frozen=True)
class SelectionCosts:
    context: tuple[float, ...] = (1.0, 0.4, 0.2, 0.1)  # for a wrong neighbour, from the nearest outwards
    near_miss: float = 0.4  # the part of that for a wrong neighbour that sounds the same
    word_edge: float = 0.4  # for being at a word's edge where the target is not, or the reverse
    duration: float = 0.3  # for each squared standard deviation from the usual log duration in such a context
    oddity: float = 1.5  # for sounding unlike the other segments with this label in such a context
    pitch: float = 3.0  # for each octave from the wanted tone
    other_tone: float = 0.5  # for a segment that stands in for another tone of its phone
    join: float = 0.6  # for any join at all: this is what favours long unbroken stretches
    edge: float = 0.3  # more, for a join at a segment's edge
    mismatch: float = 1.5  # for a join between two sounds as unlike as any two taken at random
    candidates: int = 150


@dataclass(frozen=True, eq=False)
class TargetUnit:
    """What is to be said."""

    labels: Sequence[Sequence[int]]  # for each sound, its label and then those that may stand in
    begins_word: np.ndarray | None = None  # [sounds]
    melody: np.ndarray | None = None  # [sounds, 3] octaves above the speaker's median; NaN for any pitch


@dataclass(frozen=True, eq=False)
class Segments:
    """Every labelled segment of the voice's sound file, in order."""

    labels: np.ndarray  # [N]
    cuts: np.ndarray  # [N, 3] the sample at which each starts, is half over, and ends
    sounds: np.ndarray  # [N, 3, F] level and spectrum, pitch, and voicing at those cuts
    begins_word: np.ndarray | None = None  # [N] where the recordings had word breaks

    @cached_property
    def pitches(self) -> np.ndarray:
        """[N, 3] octaves above the speaker's median; NaN where unvoiced."""
        octaves = self.sounds[..., -2].astype(np.float32) / PITCH_WEIGHT
        return np.where(self.sounds[..., -1] > 0, octaves, np.nan)

    @cached_property
    def places(self) -> np.ndarray:
        """[N] how far along its unbroken stretch each segment lies, from -0.5 to 0.5."""
        sizes = np.bincount(self._run)
        before = np.arange(len(self._run)) - (np.cumsum(sizes) - sizes)[self._run]
        return (before + 0.5) / sizes[self._run] - 0.5

    @cached_property
    def _run(self) -> np.ndarray:
        """[N] equal numbers for segments of one unbroken stretch."""
        return np.cumsum(np.append(0, self.cuts[1:, 0] != self.cuts[:-1, 2]))

    @cached_property
    def _spectra(self) -> np.ndarray:
        """[labels, F] the mean sound in the middle of each label."""
        sums = np.zeros((self.labels.max() + 1, self.sounds.shape[2] - 2), np.float32)
        np.add.at(sums, self.labels, self.sounds[:, 1, :-2].astype(np.float32))
        return sums / np.bincount(self.labels)[:, None]

    def select(self, target: TargetUnit, costs: SelectionCosts) -> np.ndarray:
        """[sounds, 2] the segment that gives each half of each sound, by Viterbi search."""
        if not target.labels:
            return np.zeros((0, 2), int)
        steps: list[tuple[np.ndarray, np.ndarray]] = []  # candidates, and their best predecessors
        total = np.zeros(0)
        wanted = [choices[0] for choices in target.labels]
        by_label = {label: self._unlike(label, costs) for label in {PAUSE, *wanted}}
        margin = [PAUSE] * len(costs.context)
        unlike = [by_label[label] for label in wanted + margin]  # negative positions reach the margin too
        for position in range(len(target.labels)):
            found, target_costs = self._candidates(target, position, unlike, costs)
            for half in (0, 1):
                if not steps:
                    back, total = np.zeros(len(found), int), target_costs[half]
                else:
                    paths = total[:, None] + self._join_costs(steps[-1][0], found, half, costs)
                    back, total = paths.argmin(axis=0), paths.min(axis=0) + target_costs[half]
                steps.append((found, back))
        chosen, best = [], total.argmin()
        for found, back in reversed(steps):
            chosen.append(found[best])
            best = back[best]
        return np.array(chosen[::-1]).reshape(-1, 2)

    def _candidates(
        self, target: TargetUnit, position: int, unlike: list[np.ndarray], costs: SelectionCosts
    ) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest segments for one sound [C], and the target cost of their halves [2, C]."""
        found = np.flatnonzero(np.isin(self.labels, target.labels[position]))
        sides = np.zeros((2, len(found)))
        for side, way in enumerate((-1, 1)):
            wrong = np.zeros(len(found))
            for distance, cost in enumerate(costs.context, 1):
                neighbours = self._neighbours(found, way * distance)
                wrong = np.maximum(wrong, unlike[position + way * distance][neighbours])
                sides[side] += cost * wrong
            if self.begins_word is not None and target.begins_word is not None:
                at_edge = np.append(self.begins_word, True)[found + side]
                wanted = np.append(target.begins_word, True)[position + side]
                sides[side] += costs.word_edge * (at_edge != wanted)
        halves = 0.8 * sides + 0.2 * sides[::-1]  # each half cares most about its own side
        halves += costs.other_tone * (self.labels[found] != target.labels[position][0])
        length = np.log(self.cuts[found, 2] - self.cuts[found, 0])
        usual = np.average(length, weights=_favour(halves.mean(axis=0)))
        halves += costs.duration / 2 * np.square((length - usual) / (length.std() + 0.1))
        if target.melody is not None and not np.isnan(target.melody[position, 1]):
            off = np.nan_to_num(np.abs(self.pitches[found] - target.melody[position]), nan=0.2)
            halves += costs.pitch * (off[:, 1] + off[:, ::2].T / 3)
        keep = np.argsort(halves.min(axis=0) + halves.mean(axis=0), kind="stable")[: costs.candidates]
        found, halves = found[keep], halves[:, keep]
        sounds = self.sounds[found].astype(np.float32)  # [C, 3, F]
        for half in (0, 1):
            own = sounds[:, half : half + 2]
            usual = np.average(own, axis=0, weights=_favour(halves[half]))
            halves[half] += costs.oddity * np.square(own - usual).sum(axis=2).mean(axis=1)
        return found, halves

    def _unlike(self, wanted: int, costs: SelectionCosts) -> np.ndarray:
        """[labels + 1] how badly each label, and last a pause, serves as the wanted neighbour."""
        unlike = np.ones(len(self._spectra) + 1)
        if wanted != PAUSE:
            apart = np.linalg.norm(self._spectra - self._spectra[wanted], axis=1)
            unlike[:-1] = costs.near_miss + (1 - costs.near_miss) * apart / (np.median(apart) + 1e-6)
        unlike[wanted] = 0
        return unlike.clip(max=1.2)

    def _neighbours(self, found: np.ndarray, offset: int) -> np.ndarray:
        other = np.clip(found + offset, 0, len(self.labels) - 1)
        is_unbroken = (other == found + offset) & (self._run[other] == self._run[found])
        return np.where(is_unbroken, self.labels[other], PAUSE)

    def _join_costs(self, before: np.ndarray, after: np.ndarray, half: int, costs: SelectionCosts) -> np.ndarray:
        """[before, after], for going on to the first or the second half of each segment in `after`."""
        end = 2 - half
        left = self.sounds[before, end].astype(np.float32)
        right = self.sounds[after, half].astype(np.float32)
        squares = np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1) - 2 * left @ right.T
        cost = costs.join + costs.edge * (half == 0) + costs.mismatch * np.sqrt(squares.clip(0))
        return np.where(self.cuts[before, end][:, None] == self.cuts[after, half], 0.0, cost)


def _favour(costs: np.ndarray) -> np.ndarray:
    """Weights for an average in which the cheapest candidates count most."""
    return np.exp(2 * (costs.min() - costs))


class Fallbacks:
    def __init__(self, labels: Sequence[str], counts: Sequence[int]) -> None:
        """The voice's phones, and how often each was recorded."""
        self._counts, self._bases = counts, [split_tone(label)[0] for label in labels]
        self._toneless: dict[str, list[int]] = {}
        self._plain: dict[str, int] = {}  # by its letters, the commonest of the phones with the fewest marks
        sounds = [split_tone(sound)[0] for sound in to_ipa(labels)]
        sizes = [len(ipa.decompose(sound)) for sound in sounds]
        for number in sorted(range(len(labels)), key=lambda n: (sizes[n], -counts[n])):
            self._toneless.setdefault(sounds[number], []).append(number)
            self._plain.setdefault(ipa.letters(sounds[number]), number)
        self._by_letter = {letters[0]: number for letters, number in self._plain.items() if letters}
        self._by_letter |= {letters: number for letters, number in self._plain.items() if len(letters) == 1}

    def helpers(self, number: int) -> list[int]:
        """For a phone that was seldom recorded, the same phone in its other tones."""
        if self._counts[number] >= _ENOUGH:
            return []
        own = self._bases[number]
        return [other for other, base in enumerate(self._bases) if base == own and other != number]

    def in_any_tone(self, sound: str) -> list[int]:
        """The numbers of the phones that differ from this IPA phone in tone alone."""
        return self._toneless.get(split_tone(sound)[0], [])

    def has_letters(self, sound: str) -> bool:
        return ipa.letters(sound) in self._plain

    def nearest(self, sound: str) -> list[int]:
        """The same letters with other marks; or else, for each of its letters in turn, the nearest phone."""
        letters = ipa.letters(sound)
        if letters in self._plain:
            return [self._plain[letters]]
        if not self._by_letter:
            return []
        found = (nearest_letter(letter, self._by_letter) for letter in letters or "ʔ")
        return [self._by_letter.get(letter, 0) for letter in found]
