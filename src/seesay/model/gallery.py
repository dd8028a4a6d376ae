"""The training pictures that a model keeps, as vectors, and which of them a new picture is like."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seesay.arrays import unit_length
from seesay.model.viewer import Viewer

CLOSE = 0.35  # under this closeness, a picture is unlike all the stored ones
OWN_AGREEMENT = 0.6  # a description's with itself: another one of the same picture would not be the same

_RIDGE = 2.0


@dataclass(frozen=True)
class Gallery:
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

    @cached_property
    def inverse(self) -> np.ndarray:
        """[stored, stored], of the kernel ridge regression."""
        return np.linalg.inv(self.likeness(self.pooled) + _RIDGE * np.eye(len(self.pooled), dtype=np.float32))

    def shares(self, pooled: np.ndarray) -> np.ndarray:
        """[new, stored]: the regression's weights. They add up to 1, and like pictures divide theirs."""
        weights = self.likeness(pooled) @ self.inverse
        return weights + (1 - weights.sum(axis=1, keepdims=True)) / len(self.pooled)

    def closeness(self, pooled: np.ndarray) -> np.ndarray:
        """From 0 to 1: the most that each new picture's things overlap with a stored one's."""
        return (self.viewer.things(pooled) @ self._things.T).max(axis=1)
