"""The descriptions that a `nearest` model holds, and how it chooses among them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError
from safetensors.numpy import save

from seesay.arrays import unit_length
from seesay.errors import SeesayError
from seesay.files.atomic import write_bytes
from seesay.files.text import read_json
from seesay.model.folder import damaged, read_arrays
from seesay.model.gallery import Gallery
from seesay.model.learnt import Said
from seesay.model.viewer import Viewer

RECORDINGS = "recordings"

_DESCRIPTIONS_FILE = "descriptions.json"
_CHOOSER_FILE = "chooser.safetensors"
_SAME_PICTURE = 0.95  # the cosine from which a picture is taken for a stored one


class Stored(Said):
    source: str  # the name of its picture
    picture: int = Field(ge=0, lt=2**31)  # that picture's row in the chooser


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
