"""Comparing pictures by what they show, so that a drawing can match a photo of the same thing."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from seesay.arrays import unit_length
from seesay.files.atomic import write_bytes
from seesay.model.confidence import sigmoid
from seesay.model.english import english_weights
from seesay.model.folder import damaged, read_arrays

_FILE = "viewer.safetensors"
_LAYERS = ("to_presence.0", "to_presence.3", "presence")
_NAMES = (
    "standardise_pooled.mean",
    "standardise_pooled.scale",
    *(f"{layer}.{part}" for layer in _LAYERS for part in ("weight", "bias")),
)


@dataclass(frozen=True)
class Viewer:
    """A copy of `en`'s presence head, which tells which words a description of a picture would hold."""

    arrays: dict[str, np.ndarray]

    @classmethod
    def from_english(cls) -> "Viewer":
        weights = english_weights()
        return cls({name: weights[name].astype(np.float16).astype(np.float32) for name in _NAMES})

    @classmethod
    def load(cls, folder: Path, width: int) -> "Viewer":
        arrays = read_arrays(folder, _FILE, *_NAMES)
        viewer = cls({name: array.astype(np.float32) for name, array in zip(_NAMES, arrays, strict=True)})
        try:
            viewer.words(np.zeros((1, width), np.float32))
        except ValueError as error:
            raise damaged(folder, f"{_FILE} does not fit the encoder") from error
        return viewer

    def save(self, folder: Path) -> None:
        write_bytes(folder / _FILE, save({name: array.astype(np.float16) for name, array in self.arrays.items()}))

    def words(self, pooled: np.ndarray) -> np.ndarray:
        """[pictures, words]: the root of each word's chance, as a unit vector."""
        mean, scale = (self.arrays[name] for name in _NAMES[:2])
        hidden = self._layer(_LAYERS[0], (pooled - mean) * scale)
        hidden *= sigmoid(1.702 * hidden)  # GELU, nearly
        return unit_length(np.sqrt(sigmoid(self._layer(_LAYERS[2], self._layer(_LAYERS[1], hidden)))))

    def _layer(self, name: str, x: np.ndarray) -> np.ndarray:
        return x @ self.arrays[f"{name}.weight"].T + self.arrays[f"{name}.bias"]
