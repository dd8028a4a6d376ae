"""A codebook of sound units, and cutting a speech network's frames into segments of one unit each."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from seesay.arrays import unit_length
from seesay.consent import Ids, format_ids, parse_ids, require
from seesay.errors import SeesayError
from seesay.files.atomic import write_bytes
from seesay.files.source_names import never_a_path, portable_name
from seesay.listening.clusters import closeness

CODEBOOK = "units.safetensors"  # inside a model folder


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
    ids: Ids = frozenset()  # of the speakers whom it was learnt from

    def require_consent(self) -> None:
        require(
            self.ids, "train", "The codebook of units", "seesay transcribe CORPUS --units N, or train the model again"
        )

    @property
    def names(self) -> list[str]:
        return [f"u{number}" for number in range(len(self.centres))]

    def has_units_of(self, other: "Codebook") -> bool:
        return np.array_equal(self.centres, other.centres)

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
        settings = json.dumps([portable_name(self.speech_model), self.layer, self.steadiness])
        speakers = {"speaker_ids": format_ids(self.ids)} if self.ids else {}
        write_bytes(path, save(arrays, metadata={"settings": settings, **speakers}))

    @classmethod
    def load(cls, path: Path) -> "Codebook":
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(path, "numpy") as file:
                name, layer, steadiness = json.loads(file.metadata()["settings"])
                ids = parse_ids(file.metadata().get("speaker_ids", ""))
                mean, scale, centres = map(file.get_tensor, ("mean", "scale", "centres"))
            if not centres.size or not mean.shape == scale.shape == centres.shape[1:]:
                raise ValueError("its arrays do not fit together")
            return cls(never_a_path(str(name)), int(layer), float(steadiness), mean, scale, centres, ids)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise SeesayError(
                f"{path} is missing, or is not a codebook of units. "
                "Give the one that seesay transcribe --units or the units recipe wrote."
            ) from error
