"""Bootstrap intervals and the paired bootstrap test (Koehn 2004), from each caption's statistics."""

from dataclasses import dataclass

import numpy as np

from seesay.metrics.statistics import Statistics

RESAMPLES = 1000

_SEED = 0
_ROUNDING = 1e-9  # equal systems differ by less than this when their sums run in another order


@dataclass(frozen=True)
class Difference:
    """The first system's score minus the second's."""

    difference: float
    interval: tuple[float, float]  # 95%
    p: float  # two-sided


def resampled_scores(statistics: list[Statistics], resamples: int = RESAMPLES) -> np.ndarray:
    """Corpus scores [statistics, resamples]. All the statistics get the same draws of captions."""
    rng, size = np.random.default_rng(_SEED), len(statistics[0].rows)
    rows = np.concatenate([one.rows for one in statistics], axis=1)
    draws = (rng.integers(size, size=size) for _ in range(resamples))
    sums = np.array([np.bincount(draw, minlength=size) @ rows for draw in draws])
    parts = np.split(sums, np.cumsum([one.rows.shape[1] for one in statistics])[:-1], axis=1)
    return np.array([one.formula(part) for one, part in zip(statistics, parts, strict=True)])


def interval(resampled: np.ndarray) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return low, high


def paired_test(observed: float, resampled: np.ndarray) -> Difference:
    """How often the resampled differences, moved to a mean of 0, are as large as the observed one."""
    as_large = int((np.abs(resampled - resampled.mean()) >= abs(observed) - _ROUNDING).sum())
    return Difference(observed, interval(resampled), (as_large + 1) / (len(resampled) + 1))
