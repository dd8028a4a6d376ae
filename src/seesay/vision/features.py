"""What an encoder sees in pictures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Features:
    """The features of N pictures, in float32 and not normalised."""

    pooled: np.ndarray  # [N, D]
    grid: np.ndarray  # [N, G*G, Dg], row by row

    def __len__(self) -> int:
        return len(self.pooled)

    def take(self, indices: Sequence[int] | np.ndarray) -> "Features":
        rows = np.asarray(indices, np.intp)
        return Features(self.pooled[rows], self.grid[rows])


def pooling_matrix(cells: int, grid: int) -> np.ndarray:
    """[G*G, cells]: averages a square map down to G x G, in the windows of adaptive average pooling."""
    side = math.isqrt(cells)
    windows = np.zeros((grid, side), np.float32)
    for index in range(grid):
        start, end = index * side // grid, math.ceil((index + 1) * side / grid)
        windows[index, start:end] = 1 / (end - start)
    return np.kron(windows, windows)
