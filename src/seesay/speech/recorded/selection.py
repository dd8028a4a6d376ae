"""Unit selection (Hunt and Black, 1996): which recorded segments to play for a sequence of labels.

Each segment has two halves, so that a join can fall in its steady middle as well as at its edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

PAUSE = -1  # the label beyond the ends of unbroken speech


@dataclass(frozen=True)
class Costs:
    context: tuple[float, ...] = (1.0, 0.4, 0.2, 0.1)  # for a wrong neighbour, from the nearest outwards
    duration: float = 0.3  # for each squared standard deviation from the label's usual log duration
    oddity: float = 1.5  # for sounding unlike the other segments with this label in such a context
    join: float = 0.6  # for any join at all: this is what favours long unbroken stretches
    edge: float = 0.3  # more, for a join at a segment's edge
    mismatch: float = 1.5  # for a join between two sounds as unlike as any two taken at random
    candidates: int = 150


@dataclass(frozen=True, eq=False)
class Segments:
    """Every labelled segment of the voice's sound file, in order."""

    labels: np.ndarray  # [N]
    cuts: np.ndarray  # [N, 3] the sample at which each starts, is half over, and ends
    sounds: np.ndarray  # [N, 3, F] spectrum, level and pitch at those cuts

    @cached_property
    def _run(self) -> np.ndarray:
        """[N] equal numbers for segments of one unbroken stretch."""
        return np.cumsum(np.append(0, self.cuts[1:, 0] != self.cuts[:-1, 2]))

    def select(self, target: Sequence[int], costs: Costs) -> list[tuple[int, int]]:
        """The stretches (first sample, last sample) of least total cost, by Viterbi search."""
        steps: list[tuple[np.ndarray, int, np.ndarray]] = []  # candidates, which half, best predecessors
        total = np.zeros(0)
        for position in range(len(target)):
            found, target_costs = self._candidates(target, position, costs)
            for half in (0, 1):
                if not steps:
                    back, total = np.zeros(0, int), target_costs[half]
                else:
                    paths = total[:, None] + self._join_costs(steps[-1][0], found, half, costs)
                    back, total = paths.argmin(axis=0), paths.min(axis=0) + target_costs[half]
                steps.append((found, half, back))
        stretches: list[tuple[int, int]] = []
        best = int(total.argmin())
        for found, half, back in reversed(steps):
            first, last = self.cuts[found[best], half : half + 2].tolist()
            if stretches and stretches[-1][0] == last:
                last = stretches.pop()[1]
            stretches.append((first, last))
            best = back[best] if len(back) else 0
        return stretches[::-1]

    def _candidates(self, target: Sequence[int], position: int, costs: Costs) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest segments with the wanted label [C], and the target cost of their halves [2, C]."""
        found = np.flatnonzero(self.labels == target[position])
        length = np.log(self.cuts[found, 2] - self.cuts[found, 0])
        odd = costs.duration * np.square((length - np.median(length)) / (length.std() + 0.1))
        sides = np.zeros((2, len(found)))
        for side, direction in enumerate((-1, 1)):
            same = np.ones(len(found), bool)
            for distance, cost in enumerate(costs.context, 1):
                there = position + direction * distance
                wanted = target[there] if 0 <= there < len(target) else PAUSE
                same &= self._neighbours(found, direction * distance) == wanted
                sides[side] += cost * ~same
        halves = 0.8 * sides + 0.2 * sides[::-1] + odd / 2  # each half cares most about its own side
        keep = np.argsort(halves.min(axis=0) + halves.mean(axis=0), kind="stable")[: costs.candidates]
        found, halves = found[keep], halves[:, keep]
        sounds = self.sounds[found].astype(np.float32)  # [C, 3, F]
        for half in (0, 1):
            own = sounds[:, half : half + 2]
            usual = np.average(own, axis=0, weights=np.exp(2 * (halves[half].min() - halves[half])))
            halves[half] += costs.oddity * np.square(own - usual).sum(axis=2).mean(axis=1)
        return found, halves

    def _neighbours(self, found: np.ndarray, offset: int) -> np.ndarray:
        other = np.clip(found + offset, 0, len(self.labels) - 1)
        return np.where((other == found + offset) & (self._run[other] == self._run[found]), self.labels[other], PAUSE)

    def _join_costs(self, before: np.ndarray, after: np.ndarray, half: int, costs: Costs) -> np.ndarray:
        """[before, after], for going on to the first or the second half of each segment in `after`."""
        end = 2 - half
        left, right = self.sounds[before, end].astype(np.float32), self.sounds[after, half].astype(np.float32)
        squares = np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1) - 2 * left @ right.T
        cost = costs.join + costs.edge * (half == 0) + costs.mismatch * np.sqrt(squares.clip(0))
        return np.where(self.cuts[before, end][:, None] == self.cuts[after, half], 0.0, cost)
