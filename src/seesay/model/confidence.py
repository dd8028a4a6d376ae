"""How far a caption can be trusted."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save

from seesay.arrays import unit_length
from seesay.files.atomic import write_bytes
from seesay.model.folder import damaged, read_arrays
from seesay.model.info import Calibration
from seesay.search.graphs import Candidate

_FILE = "familiar.safetensors"


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 * (1 + np.tanh(x / 2))


class Familiar:
    """The centres of clusters of training pictures, as unit vectors."""

    def __init__(self, centres: np.ndarray) -> None:
        self._centres = centres.astype(np.float16).astype(np.float32)

    @classmethod
    def load(cls, folder: Path, width: int) -> "Familiar":
        """`width` is that of the encoder's pooled vector."""
        (centres,) = read_arrays(folder, _FILE, "centres")
        if centres.shape[1:] != (width,) or not len(centres) or not (np.abs(centres) <= 1).all():
            raise damaged(folder, f"{_FILE} holds no unit vectors of this encoder")
        return cls(centres)

    def save(self, folder: Path) -> None:
        write_bytes(folder / _FILE, save({"centres": self._centres.astype(np.float16)}))

    def likeness(self, pooled: np.ndarray) -> np.ndarray:
        """Each picture's cosine with the nearest centre."""
        return np.einsum("nd,kd->nk", unit_length(pooled), self._centres).max(axis=1)


def signals(candidate: Candidate, likeness: float, by_agreement: bool) -> np.ndarray:
    steps = len(candidate.ids) + 1
    fluency = candidate.agreement if by_agreement else candidate.log_prob / steps
    return np.array([fluency, candidate.doubt / steps, likeness, 1.0])


def judge(calibration: Calibration, candidate: Candidate, likeness: float) -> tuple[float | None, bool]:
    """The chance that the caption is as good as the median dev caption, and whether to say "not sure"."""
    strange = likeness < calibration.unfamiliar_below
    if calibration.weights is None:
        return None, strange
    # Dev says nothing of pictures far from the training set, so there the estimate is pulled to zero.
    familiar = sigmoid(np.array((likeness - calibration.unfamiliar_below) / calibration.spread))
    inputs = signals(candidate, likeness, calibration.by_agreement)
    confidence = float(sigmoid(inputs @ calibration.weights) * familiar)
    return confidence, strange or confidence < calibration.unsure_below
