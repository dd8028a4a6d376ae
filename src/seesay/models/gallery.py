"""The training pictures that a model keeps, and which of them a new picture is like.

Pictures are compared by what they show, so that a drawing can match a photo of the same thing.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from seesay.arrays import sigmoid, unit_length
from seesay.files.atomic import write_bytes
from seesay.models.english import english_weights
from seesay.models.folder import damaged, read_arrays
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

OWN_AGREEMENT = 0.6  # a description's with itself: another one of the same picture would not be the same

_RIDGE = 2.0
_SAME_PICTURE = 0.95  # the cosine from which a picture is taken for a stored one


@dataclass(frozen=True)
class PictureEmbedder:
    """It holds the vectors of the things that seesay can name, and may hold `en`'s presence head.

    A model keeps its own copy of both, so that it answers alike when the bundled ones change.
    """

    arrays: dict[str, np.ndarray]

    @classmethod
    def bundled(cls, with_english: bool) -> "PictureEmbedder":
        weights = english_weights() if with_english else {}
        arrays = {name: weights[name] for name in _PRESENCE if with_english} | {_THINGS: known_things().vectors}
        return cls({name: array.astype(np.float16).astype(np.float32) for name, array in arrays.items()})

    @classmethod
    def load(cls, folder: Path, width: int) -> "PictureEmbedder":
        (has_english,) = read_arrays(folder, _FILE, "english")
        names = [_THINGS, *(_PRESENCE if has_english.any() else ())]
        arrays = (array.astype(np.float32) for array in read_arrays(folder, _FILE, *names))
        embedder = cls(dict(zip(names, arrays, strict=True)))
        try:
            fits = all(view.ndim == 2 for view in embedder.views(np.ones((1, width), np.float32)))
        except ValueError:
            fits = False
        if not fits:
            raise damaged(folder, f"{_FILE} does not fit the encoder")
        return embedder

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


@dataclass(frozen=True)
class Gallery:
    pooled: np.ndarray  # [pictures, width]
    embedder: PictureEmbedder

    @cached_property
    def _things(self) -> np.ndarray:
        return self.embedder.things(self.pooled)

    @cached_property
    def _own(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each view, the stored pictures' centre, and their directions from it."""
        views = self.embedder.views(self.pooled)
        return [(view.mean(axis=0), unit_length(view - view.mean(axis=0))) for view in views]

    def likeness(self, pooled: np.ndarray) -> np.ndarray:
        """[new, stored], from -1 to 1. What all the stored pictures share does not count."""
        views = zip(self.embedder.views(pooled), self._own, strict=True)
        return np.mean([unit_length(view - centre) @ own.T for view, (centre, own) in views], axis=0)

    @cached_property
    def inverse(self) -> np.ndarray:
        """[stored, stored], of the kernel ridge regression."""
        return np.linalg.inv(self.likeness(self.pooled) + _RIDGE * np.eye(len(self.pooled), dtype=np.float32))

    def shares(self, pooled: np.ndarray) -> np.ndarray:
        """[new, stored]: the regression's weights. They add up to 1, and like pictures divide theirs."""
        weights = self.likeness(pooled) @ self.inverse
        return weights + (1 - weights.sum(axis=1, keepdims=True)) / len(self.pooled)

    def overlap(self, pooled: np.ndarray) -> np.ndarray:
        """[new, stored], from 0 to 1: how far they show the same things."""
        return self.embedder.things(pooled) @ self._things.T

    def closeness(self, pooled: np.ndarray) -> np.ndarray:
        """The most that each new picture's things overlap with a stored one's."""
        return self.overlap(pooled).max(axis=1)

    def is_same(self, pooled: np.ndarray) -> np.ndarray:
        """[new, stored]: whether the one is taken for the other."""
        cosines = unit_length(pooled) @ unit_length(self.pooled).T
        return cosines >= np.maximum(cosines.max(axis=1, keepdims=True) - 1e-4, _SAME_PICTURE)

    def familiarity(self, pooled: np.ndarray) -> np.ndarray:
        """Each picture's likeness to the nearest stored one. It is infinite for a stored picture."""
        return np.where(self.is_same(pooled), np.inf, self.likeness(pooled)).max(axis=1)
