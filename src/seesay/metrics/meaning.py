"""A small linear map from strings of phones into a picture encoder's space, fitted on a train split."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from seesay.arrays import unit_length
from seesay.errors import SeesayError
from seesay.files.atomic import write_bytes
from seesay.metrics.statistics import Tokens
from seesay.metrics.stretches import Stretches, Usage

MEANING_FILE = "meaning.safetensors"

# Chosen on Flickr8k's dev split; docs/phone-metrics.md says how.
STRETCH_LENGTHS = (2, 3, 4)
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
        rows = self.usage.vectors(stretches, STRETCH_LENGTHS, self.features)
        known = rows.row_sums() > 0
        return unit_length(rows.times(self.scales[rows.columns]) @ self.weights + self.bias) * known[:, None]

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
            if sound and found._shapes_agree() and usage.sentences > 0 and usage.counts.min() > 0:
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
