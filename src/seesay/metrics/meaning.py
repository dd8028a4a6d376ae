"""A small linear map from strings of phones into a picture encoder's space, fitted on a train split."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy import sparse

from seesay.arrays import divide, unit_length
from seesay.errors import SeesayError
from seesay.files.atomic import write_bytes
from seesay.metrics.statistics import Tokens
from seesay.metrics.stretches import Stretches, Usage

MEANING_FILE = "meaning.safetensors"

# Chosen on Flickr8k's dev split; docs/phone-metrics.md says how.
_LENGTHS = (2, 3, 4)
_DIMENSIONS = 192
_WHITENING = 0.25  # each principal axis is divided by its variance to this power
_RIDGE = 2.0
_ITERATIONS = 20
_MAP_BYTES = 3_200_000  # for the axes, and a row of weights for as many stretches as then fit
_COUNTED = 100_000  # stretches whose counts are kept, at 8 bytes each
_BATCH = 10_000


@dataclass(frozen=True)
class MeaningMap:
    usage: Usage  # of the training captions
    features: np.ndarray  # [features] sorted keys of the stretches that the map reads
    weights: np.ndarray  # [features, dimensions] int8
    scales: np.ndarray  # [features]
    bias: np.ndarray  # [dimensions]
    centre: np.ndarray  # [encoder width] the mean training picture
    axes: np.ndarray  # [encoder width, dimensions]

    def vectors(self, sentences: Sequence[Tokens]) -> np.ndarray:
        """As `of_stretches`, for any number of sentences."""
        starts = range(0, len(sentences), _BATCH)
        return np.concatenate([self.of_stretches(Stretches(sentences[n : n + _BATCH])) for n in starts])

    def of_stretches(self, stretches: Stretches) -> np.ndarray:
        """Unit vectors [sentences, dimensions]; zeros for a sentence with no stretch that the map knows."""
        rows = self.usage.vectors(stretches, _LENGTHS, self.features)
        known = np.diff(rows.indptr) > 0
        return unit_length((rows * self.scales).tocsr() @ self.weights + self.bias) * known[:, None]

    def of_pictures(self, pooled: np.ndarray) -> np.ndarray:
        """Unit vectors [pictures, dimensions], from the encoder's pooled vectors."""
        if pooled.shape[1] != len(self.centre):
            raise SeesayError(f"The model's {MEANING_FILE} was fitted for another encoder. Train it again.")
        return unit_length((unit_length(pooled).astype(np.float64) - self.centre) @ self.axes)

    def knows(self, phone: str) -> bool:
        return bool(self.usage.count(Stretches([[phone]]).keys[0, 1:2])[0])

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.weights.tobytes()).hexdigest()[:8]

    def save(self, folder: Path) -> None:
        arrays = {name: getattr(self, name) for name in ("features", "weights", "scales", "bias", "centre", "axes")}
        arrays |= {"keys": self.usage.keys, "counts": self.usage.counts}
        arrays["totals"] = np.array([self.usage.sentences, self.usage.usual_surprise])
        write_bytes(folder / MEANING_FILE, save({n: np.ascontiguousarray(a) for n, a in arrays.items()}))

    @classmethod
    def load(cls, folder: Path) -> "MeaningMap":
        path = folder / MEANING_FILE
        try:
            arrays = load_file(path)
            sound = all(array.size and np.isfinite(array).all() for array in arrays.values())
            sentences, surprise = arrays.pop("totals").tolist()
            usage = Usage(arrays.pop("keys"), arrays.pop("counts"), int(sentences), float(surprise))
            found = cls(usage, **arrays)
            if sound and found._shapes_agree():
                return found
        except (OSError, SafetensorError, KeyError, TypeError, ValueError, OverflowError):
            pass
        raise SeesayError(f"{path} is damaged. Copy, download or train the model again.")

    def _shapes_agree(self) -> bool:
        features, dimensions = self.weights.shape
        return (
            self.usage.keys.shape == self.usage.counts.shape == (len(self.usage.keys),)
            and self.features.shape == self.scales.shape == (features,)
            and self.bias.shape == (dimensions,)
            and self.axes.shape == (self.centre.size, dimensions)
        )


def fit_meaning_map(captions: Sequence[Tokens], pooled: np.ndarray) -> MeaningMap:
    """Ridge regression from the captions' stretches to their pictures' `pooled` vectors [captions, width]."""
    pictures = unit_length(pooled.astype(np.float32))
    centre = pictures.mean(axis=0)
    pictures -= centre
    axes = _principal_axes(pictures).astype(np.float16)

    stretches = Stretches(captions)
    usage = Usage.of(stretches, _COUNTED)
    keys, counts = np.unique(stretches.distinct(_LENGTHS)[0], return_counts=True)
    room = (_MAP_BYTES - axes.nbytes) // (_DIMENSIONS + 8)
    features = np.sort(keys[np.argsort(-counts, kind="stable")[:room]])
    rows = usage.vectors(stretches, _LENGTHS, features).astype(np.float32)

    weights = _ridge(rows, pictures @ axes.astype(np.float32))
    scales = np.abs(weights).max(axis=1) / 127
    quantised = np.rint(divide(weights, scales[:, None])).astype(np.int8)
    return MeaningMap(usage, features, quantised, scales, -(rows.mean(axis=0) @ weights), centre, axes)


def _principal_axes(centred: np.ndarray) -> np.ndarray:
    from scipy.linalg import eigh

    width = centred.shape[1]
    variances, axes = eigh(centred.T @ centred, subset_by_index=(max(width - _DIMENSIONS, 0), width - 1))
    # A small corpus has axes that hold next to nothing, and those must not be blown up.
    shares = np.maximum(divide(variances, variances[-1]), 1e-3)
    return (axes * shares**-_WHITENING)[:, ::-1]


def _ridge(rows: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Conjugate gradients on the normal equations of the centred rows, for all targets at once."""
    mean, transposed = rows.mean(axis=0), rows.T.tocsr()
    residual = transposed @ targets
    weights, direction, size = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0)
    for _ in range(_ITERATIONS):
        applied = transposed @ (rows @ direction - mean @ direction) + _RIDGE * direction
        step = divide(size, (direction * applied).sum(axis=0))
        weights += step * direction
        residual -= step * applied
        size, before = (residual**2).sum(axis=0), size
        direction = residual + divide(size, before) * direction
    return weights
