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
from seesay.vision.things import known_things

_FILE = "viewer.safetensors"
_THINGS = "things"
_LAYERS = ("to_presence.0", "to_presence.3", "presence")
_PRESENCE = (
    "standardise_pooled.mean",
    "standardise_pooled.scale",
    *(f"{layer}.{part}" for layer in _LAYERS for part in ("weight", "bias")),
)
_SHARPNESS = 100  # from cosines to logits


@dataclass(frozen=True)
class Viewer:
    """It holds the vectors of the things that seesay can name, and may hold `en`'s presence head.

    A model keeps its own copy of both, so that it answers alike when the bundled ones change.
    """

    arrays: dict[str, np.ndarray]

    @classmethod
    def bundled(cls, with_english: bool) -> "Viewer":
        weights = english_weights() if with_english else {}
        arrays = {name: weights[name] for name in _PRESENCE if with_english} | {_THINGS: known_things().vectors}
        return cls({name: array.astype(np.float16).astype(np.float32) for name, array in arrays.items()})

    @classmethod
    def load(cls, folder: Path, width: int) -> "Viewer":
        (has_english,) = read_arrays(folder, _FILE, "english")
        names = [_THINGS, *(_PRESENCE if has_english.any() else ())]
        arrays = (array.astype(np.float32) for array in read_arrays(folder, _FILE, *names))
        viewer = cls(dict(zip(names, arrays, strict=True)))
        try:
            fits = all(view.ndim == 2 for view in viewer.views(np.ones((1, width), np.float32)))
        except ValueError:
            fits = False
        if not fits:
            raise damaged(folder, f"{_FILE} does not fit the encoder")
        return viewer

    @property
    def has_english(self) -> bool:
        return _PRESENCE[0] in self.arrays

    def save(self, folder: Path) -> None:
        halves = {name: array.astype(np.float16) for name, array in self.arrays.items()}
        write_bytes(folder / _FILE, save(halves | {"english": np.array([self.has_english])}))

    def views(self, pooled: np.ndarray) -> list[np.ndarray]:
        """Unit vectors for each picture: of the things that it shows, of its looks, and of words that suit it."""
        return [self.things(pooled), unit_length(pooled), *([self._words(pooled)] if self.has_english else ())]

    def things(self, pooled: np.ndarray) -> np.ndarray:
        """[pictures, things]: the root of each one's chance."""
        logits = _SHARPNESS * unit_length(pooled) @ self.arrays[_THINGS].T
        return unit_length(np.exp((logits - logits.max(axis=1, keepdims=True)) / 2))

    def _words(self, pooled: np.ndarray) -> np.ndarray:
        """[pictures, words]: the root of the chance that a description holds each."""
        mean, scale = (self.arrays[name] for name in _PRESENCE[:2])
        hidden = self._layer(_LAYERS[0], (pooled - mean) * scale)
        hidden *= sigmoid(1.702 * hidden)  # GELU, nearly
        return unit_length(np.sqrt(sigmoid(self._layer(_LAYERS[2], self._layer(_LAYERS[1], hidden)))))

    def _layer(self, name: str, x: np.ndarray) -> np.ndarray:
        return x @ self.arrays[f"{name}.weight"].T + self.arrays[f"{name}.bias"]
