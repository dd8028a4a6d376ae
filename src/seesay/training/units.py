"""Discovering a language's sounds: k-means over a speech network's frames, then segments of one unit each."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from seesay.arrays import unit_length
from seesay.errors import SeesayError
from seesay.files.atomic import write_bytes

CODEBOOK = "units.safetensors"  # inside a model folder
_TRIALS = 6  # points tried for each starting centre
_UNIT = re.compile(r"u\d{1,4}")


def are_units(labels: Sequence[str]) -> bool:
    return bool(labels) and all(map(_UNIT.fullmatch, labels))


def k_means(points: np.ndarray, count: int, seed: int, rounds: int = 20) -> np.ndarray:
    """Centres [count, D] of points [N, D], by Lloyd's algorithm from a greedy k-means++ start."""
    from scipy.sparse import csr_array

    random = np.random.default_rng(seed)
    few = points[random.permutation(len(points))[: 50 * count]]
    centres, distances = np.empty((count, points.shape[1]), np.float32), np.full(len(few), 1e9)
    squares = np.square(few).sum(axis=1, keepdims=True)
    for number in range(count):
        trials = few[random.choice(len(few), _TRIALS, p=distances / distances.sum())]
        left = np.minimum(distances[:, None], (squares - 2 * closeness(few, trials)).clip(1e-9))  # [few, trials]
        best = left.sum(axis=0).argmin()
        centres[number], distances = trials[best], left[:, best]
    for _ in range(rounds):
        nearest = closeness(points, centres).argmax(axis=1)
        ones = np.ones(len(points), np.float32)
        members = csr_array((ones, (nearest, np.arange(len(points)))), shape=(count, len(points)))
        sizes = members.sum(axis=1)[:, None]
        centres = np.where(sizes > 0, members @ points / np.maximum(sizes, 1), centres)
    return centres


def closeness(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """[N, K] minus half the squared distance, but for a constant in each row."""
    return points @ centres.T - np.square(centres).sum(axis=1) / 2


def steady_path(scores: np.ndarray, penalty: float) -> np.ndarray:
    """The best unit for each frame of scores [T, K] when every change of unit costs `penalty`.

    Plain nearest centres flicker, and the decoder would have to learn the flicker.
    """
    totals = scores.astype(np.float64)  # [T, K] of the best path that ends in each unit
    for frame in range(1, len(totals)):
        totals[frame] += np.maximum(totals[frame - 1], totals[frame - 1].max() - penalty)
    leaders, floors = totals.argmax(axis=1), totals.max(axis=1) - penalty
    path = leaders.copy()
    for frame in range(len(path) - 2, -1, -1):
        if totals[frame, path[frame + 1]] > floors[frame]:
            path[frame] = path[frame + 1]
    return path


def merge_repeats(path: np.ndarray) -> list[tuple[int, int, int]]:
    """(value, first frame, frame after the last) for each run of equal values."""
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
    return [(int(path[first]), first, last) for first, last in pairwise(edges)]


@dataclass(frozen=True, eq=False)
class Codebook:
    """All that is needed to find the same units in other recordings."""

    speech_model: str
    layer: int
    steadiness: float
    mean: np.ndarray  # [D] of the frames that it was learnt from
    scale: np.ndarray  # [D]
    centres: np.ndarray  # [K, D]

    @property
    def names(self) -> list[str]:
        return [f"u{number}" for number in range(len(self.centres))]

    def label(self, frames: np.ndarray, speaker_mean: np.ndarray) -> np.ndarray:
        """The unit of each frame [T, D]."""
        points = unit_length((frames.astype(np.float32) - speaker_mean) / self.scale)
        return steady_path(closeness(points, self.centres), self.steadiness)

    def stand_ins(self, heard: Iterable[str]) -> dict[str, str]:
        """For each unit that is not among those heard, the nearest that is."""
        names = self.names
        present = np.flatnonzero(np.isin(names, list(heard)))
        nearest = present[closeness(self.centres, self.centres[present]).argmax(axis=1)]
        return {names[unit]: names[other] for unit, other in enumerate(nearest) if unit not in present}

    def save(self, path: Path) -> None:
        from safetensors.numpy import save

        arrays = {"mean": self.mean, "scale": self.scale, "centres": self.centres}
        settings = json.dumps([self.speech_model, self.layer, self.steadiness])
        write_bytes(path, save(arrays, metadata={"settings": settings}))

    @classmethod
    def load(cls, path: Path) -> "Codebook":
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(path, "numpy") as file:
                name, layer, steadiness = json.loads(file.metadata()["settings"])
                mean, scale, centres = map(file.get_tensor, ("mean", "scale", "centres"))
            if not centres.size or not mean.shape == scale.shape == centres.shape[1:]:
                raise ValueError("its arrays do not fit together")
            return cls(str(name), int(layer), float(steadiness), mean, scale, centres)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise SeesayError(
                f"{path} is missing, or is not a codebook of units. "
                "Give the one that seesay transcribe --units or the units recipe wrote."
            ) from error
