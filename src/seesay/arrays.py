"""Small NumPy helpers that several floors share."""

from collections.abc import Iterable, Sized
from itertools import islice
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def divide(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """The quotients, with 0 where a denominator is 0."""
    return np.where(denominators != 0, numerators / np.where(denominators != 0, denominators, 1), 0.0)


def run_starts(values: np.ndarray) -> np.ndarray:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def look_up(known: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key's place among the sorted known ones, and whether it is there at all."""
    places = np.searchsorted(known, keys) % len(known)
    return places, known[places] == keys


def regrouped(flat: Iterable[T], groups: Iterable[Sized]) -> list[list[T]]:
    """Undo a flattening: cut the items into lists as long as the groups."""
    remaining = iter(flat)
    return [list(islice(remaining, len(group))) for group in groups]


def group_means(rows: np.ndarray, groups: Iterable[Sized]) -> np.ndarray:
    """The mean of each run of rows that is as long as one of the groups. No group is empty."""
    sizes = np.array([len(group) for group in groups])
    return np.add.reduceat(rows, np.cumsum(sizes) - sizes) / sizes[:, None]


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 * (1 + np.tanh(x / 2))
