"""The n-gram weights by which a model's search finds a consensus."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save

from seesay.files.atomic import write_bytes
from seesay.metrics.pairwise import Rarity
from seesay.model.folder import damaged, read_arrays

_FILE = "rarity.safetensors"


def save_rarity(folder: Path, rarity: Rarity) -> None:
    write_bytes(folder / _FILE, save({"grams": rarity.grams, "weights": rarity.weights}))


def load_rarity(folder: Path) -> Rarity:
    grams, weights = read_arrays(folder, _FILE, "grams", "weights")
    if grams.dtype != np.uint64 or grams.ndim != 1 or weights.shape != (len(grams) + 1,):
        raise damaged(folder, f"{_FILE} does not hold one weight for each n-gram")
    return Rarity(grams, weights)
