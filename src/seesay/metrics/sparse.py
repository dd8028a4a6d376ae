"""The little of sparse matrices that scoring needs. SciPy would be the largest part of the base install."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from seesay.arrays import look_up


@dataclass(frozen=True)
class Sparse:
    """The cells of a matrix that are not 0: each once, by row and then by column."""

    values: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def summed(cls, values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> "Sparse":
        """From cells in any order. The values for one cell add up."""
        cells, which = np.unique(rows * shape[1] + columns, return_inverse=True)
        return cls(np.bincount(which, values, len(cells)), cells // shape[1], cells % shape[1], shape)

    @cached_property
    def _cells(self) -> np.ndarray:
        return self.rows * self.shape[1] + self.columns

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if not len(self.values):
            return np.zeros(len(rows))
        places, found = look_up(self._cells, rows * self.shape[1] + columns)
        return self.values[places] * found

    def times(self, factors: np.ndarray) -> "Sparse":
        """Each cell times its own factor."""
        return replace(self, values=self.values * factors)

    def row_sums(self) -> np.ndarray:
        return np.bincount(self.rows, self.values, self.shape[0])

    def __matmul__(self, dense: np.ndarray) -> np.ndarray:
        if dense.ndim == 1:
            return self.times(dense[self.columns]).row_sums()
        product = np.zeros((self.shape[0], dense.shape[1]))
        bounds = np.searchsorted(self.rows, np.arange(self.shape[0] + 1)).tolist()
        for row, (first, last) in enumerate(pairwise(bounds)):
            product[row] = self.values[first:last] @ dense[self.columns[first:last]].astype(np.float64)
        return product
