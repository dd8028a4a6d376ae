"""Training examples, in seeded batches on the training device."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from seesay.training.networks.base import Batch, FeatureStatistics
from seesay.training.networks.pseudo_features import PseudoFeatures
from seesay.vision.cache import FeatureSet

_CHUNK = 128
_SORTED_BATCHES = 8  # lengths are sorted within this many batches, so that batches still differ each epoch
_STATISTICS_SAMPLE = 2048
_SAMPLED_CELLS = 17  # of a picture, at most


def feature_statistics(features: FeatureSet, rows: Sequence[int]) -> FeatureStatistics:
    """From an evenly spread sample of the training pictures."""
    rows = rows[:: 1 + len(rows) // _STATISTICS_SAMPLE]
    pooled, cells = [], []
    for first in range(0, len(rows), _CHUNK):
        chunk = features.take(rows[first : first + _CHUNK])
        pooled.append(chunk.pooled)
        _, count, width = chunk.grid.shape
        cells.append(chunk.grid[:, :: 1 + count // _SAMPLED_CELLS].reshape(-1, width).copy())
    all_pooled = torch.from_numpy(np.concatenate(pooled))
    all_cells = torch.from_numpy(np.concatenate(cells))
    if not len(all_cells):
        all_cells = torch.zeros(1, all_cells.shape[1])
    return FeatureStatistics(
        all_pooled.mean(0),
        all_pooled.std(0, correction=0),
        all_cells.mean(0),
        all_cells.std(0, correction=0),
        cells=count,
    )


class Batches:
    """`sources` gives each target's row in `features`, or -1 - n for the n-th pseudo-feature."""

    def __init__(
        self,
        features: FeatureSet,
        pseudo: PseudoFeatures | None,
        sources: Sequence[int],
        targets: Sequence[Any],
        device: torch.device,
    ) -> None:
        self._features, self._targets, self._device = features, targets, device
        self._pseudo = pseudo.to(device) if pseudo else None
        self._sources = np.array(sources)
        self._lengths = np.array([len(target) for target in targets])
        self._on_device = self._preload() if device.type == "cuda" else None

    def __len__(self) -> int:
        return len(self._targets)

    def pieces(self, examples: np.ndarray | slice = slice(None)) -> int:
        """In those examples together: a measure of the work that they take."""
        return int(self._lengths[examples].sum())

    def _preload(self) -> tuple[Tensor, Tensor] | None:
        """All features on the GPU, when they take under a third of its free memory."""
        one, count = self._features.take([0]), len(self._features)
        if 2 * count * (one.pooled.size + one.grid.size) > torch.cuda.mem_get_info(self._device)[0] / 3:
            return None
        pooled = torch.zeros(count, *one.pooled.shape[1:], dtype=torch.float16, device=self._device)
        grid = torch.zeros(count, *one.grid.shape[1:], dtype=torch.float16, device=self._device)
        used = np.unique(self._sources[self._sources >= 0])
        for first in range(0, len(used), _CHUNK):
            rows = used[first : first + _CHUNK]
            pooled[rows], grid[rows] = (part.half() for part in self._read(rows))
        return pooled, grid

    def _read(self, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        chunk = self._features.take(rows)
        return torch.from_numpy(chunk.pooled).to(self._device), torch.from_numpy(chunk.grid).to(self._device)

    def plan(self, size: int, bucket: bool, seed: int, epoch: int) -> list[np.ndarray]:
        """One epoch's batches of example numbers: the same in every process, and after a restart."""
        random = np.random.default_rng([seed, epoch])
        order = random.permutation(len(self))
        if bucket:
            pools = np.arange(len(order)) // (size * _SORTED_BATCHES)
            order = order[np.lexsort((self._lengths[order], pools))]
        batches = [order[first : first + size] for first in range(0, len(order), size)]
        return [batches[n] for n in random.permutation(len(batches))]

    def load(self, examples: np.ndarray) -> Batch:
        sources = torch.from_numpy(self._sources[examples]).to(self._device, non_blocking=True)
        has_grid = sources >= 0
        if self._on_device:
            pooled, grid = (part[sources.clamp(min=0)].float() for part in self._on_device)
        else:
            rows = self._sources[examples]  # a bare caption reads any real row, which is then hidden
            pooled, grid = self._read(np.where(rows < 0, self._sources[0], rows))
        if self._pseudo:
            drawn = self._pseudo.draw((-1 - sources).clamp(min=0))
            pooled = torch.where(has_grid[:, None], pooled, drawn)
        return Batch(pooled, grid, has_grid, [self._targets[n] for n in examples])
