"""The descriptions that a `nearest` model holds, and how it chooses among them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError
from safetensors.numpy import save

from seesay.arrays import unit_length
from seesay.errors import SeesayError
from seesay.files.atomic import write_bytes
from seesay.files.text import read_json
from seesay.model.folder import damaged, read_arrays
from seesay.model.learnt import Said
from seesay.model.viewer import Viewer

RECORDINGS = "recordings"

_DESCRIPTIONS_FILE = "descriptions.json"
_CHOOSER_FILE = "chooser.safetensors"
_CLOSE = 0.35  # the overlap of two pictures' things under which they are unlike
_SAME_PICTURE = 0.95  # the cosine from which a picture is taken for a stored one


class Stored(Said):
    source: str  # the name of its picture
    picture: int = Field(ge=0)  # that picture's row in the chooser


_ALL_STORED = TypeAdapter(list[Stored])


def recording_path(folder: Path, number: int) -> Path:
    return folder / RECORDINGS / f"{number}.flac"


def save_descriptions(folder: Path, descriptions: list[Stored]) -> None:
    write_bytes(folder / _DESCRIPTIONS_FILE, _ALL_STORED.dump_json(descriptions, exclude_defaults=True))


def load_descriptions(folder: Path) -> list[Stored]:
    try:
        return _ALL_STORED.validate_python(read_json(folder / _DESCRIPTIONS_FILE))
    except (SeesayError, ValidationError) as error:
        raise damaged(folder, f"{_DESCRIPTIONS_FILE} cannot be read") from error


@dataclass(frozen=True)
class Gallery:
    """The stored pictures, and how like each of them a new picture is."""

    pooled: np.ndarray  # [pictures, width]
    viewer: Viewer

    @cached_property
    def _things(self) -> np.ndarray:
        return self.viewer.things(self.pooled)

    @cached_property
    def _own(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each view, the stored pictures' centre, and their directions from it."""
        views = self.viewer.views(self.pooled)
        return [(view.mean(axis=0), unit_length(view - view.mean(axis=0))) for view in views]

    def likeness(self, pooled: np.ndarray) -> np.ndarray:
        """[new, stored], from -1 to 1. What all the stored pictures share does not count."""
        views = zip(self.viewer.views(pooled), self._own, strict=True)
        return np.mean([unit_length(view - centre) @ own.T for view, (centre, own) in views], axis=0)

    def is_strange(self, pooled: np.ndarray) -> np.ndarray:
        """For each new picture, whether nothing stored is close."""
        return (self.viewer.things(pooled) @ self._things.T).max(axis=1) < _CLOSE


@dataclass(frozen=True)
class Chooser:
    """Predicts, from a picture, how well each stored description would agree with a new one of it."""

    gallery: Gallery
    weights: np.ndarray  # [pictures, descriptions]
    base: np.ndarray  # [descriptions]
    owners: np.ndarray  # [descriptions] each one's picture

    def ranking(self, pooled: np.ndarray) -> np.ndarray:
        """For each picture, the descriptions' numbers from best to worst. A stored picture gets its own first."""
        agreement = self.gallery.likeness(pooled) @ self.weights + self.base
        cosines = unit_length(pooled) @ unit_length(self.gallery.pooled).T
        is_same = cosines >= np.maximum(cosines.max(axis=1, keepdims=True) - 1e-4, _SAME_PICTURE)
        return np.lexsort((-agreement, ~is_same[:, self.owners]))

    def save(self, folder: Path) -> None:
        arrays = {"pooled": self.gallery.pooled, "weights": self.weights, "base": self.base}
        halves = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
        write_bytes(folder / _CHOOSER_FILE, save(halves))
        self.gallery.viewer.save(folder)

    @classmethod
    def load(cls, folder: Path, descriptions: list[Stored], width: int) -> "Chooser":
        arrays = read_arrays(folder, _CHOOSER_FILE, "pooled", "weights", "base")
        pooled, weights, base = (array.astype(np.float32) for array in arrays)
        owners = np.array([description.picture for description in descriptions], int)
        pictures, count = pooled.size // width, len(owners)
        fits = (pooled.shape, weights.shape, base.shape) == ((pictures, width), (pictures, count), (count,))
        if not (fits and count and owners.max() < pictures):
            raise damaged(folder, f"{_CHOOSER_FILE} does not fit {_DESCRIPTIONS_FILE}")
        return cls(Gallery(pooled, Viewer.load(folder, width)), weights, base, owners)
