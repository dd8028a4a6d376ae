"""How well a metric's scores agree with ratings."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from seesay.metrics.ranks import kendall_taus, mid_ranks
from seesay.metrics.t_distribution import correlation_p, t_for_95_percent

COEFFICIENTS = ("pearson", "spearman", "tau_b", "tau_c")

_JACKKNIFE_GROUPS = 30
_FEWEST_GROUPS = 5


@dataclass(frozen=True)
class Correlation:
    """Coefficients from -1 to 1. They are None where the scores or the ratings do not vary."""

    pearson: float | None
    spearman: float | None
    tau_b: float | None
    tau_c: float | None
    pearson_p: float | None
    intervals: dict[str, tuple[float, float]]  # 95%, by coefficient; empty for very few captions

    def coefficients(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in COEFFICIENTS}


def correlation(
    scores: Sequence[float] | np.ndarray,
    ratings: Sequence[Sequence[float]],
    pictures: Sequence[Hashable] | None = None,
) -> Correlation:
    """Correlate one score a caption with that caption's ratings, of which there may be several.

    Pearson and Spearman use a caption's mean rating; Kendall pairs its score with each rating. The intervals
    come from a jackknife that leaves out whole pictures, since captions of one picture are not independent.
    """
    x = np.asarray(scores, float)
    owner = np.repeat(np.arange(len(x)), [len(own) for own in ratings])  # [ratings]
    single = np.array([rating for own in ratings for rating in own], float)
    mean = np.bincount(owner, single, len(x)) / np.bincount(owner, minlength=len(x))

    def coefficients(kept: np.ndarray) -> np.ndarray:
        if kept.sum() < 3 or np.ptp(x[kept]) == 0 or np.ptp(mean[kept]) == 0:
            return np.full(len(COEFFICIENTS), math.nan)
        taus = kendall_taus(x[owner][kept[owner]], single[kept[owner]])
        ranks = mid_ranks(x[kept]), mid_ranks(mean[kept])
        return np.array([_pearson(x[kept], mean[kept]), _pearson(*ranks), *taus])

    whole = coefficients(np.ones(len(x), bool))
    if np.isnan(whole).any():
        return Correlation(None, None, None, None, None, {})
    pictures = pictures or range(len(x))
    numbers = {picture: n for n, picture in enumerate(dict.fromkeys(pictures))}
    groups = min(len(numbers), _JACKKNIFE_GROUPS)
    group = np.array([numbers[picture] % groups for picture in pictures])
    intervals = {}
    if groups >= _FEWEST_GROUPS:
        intervals = _intervals(whole, np.array([coefficients(group != g) for g in range(groups)]))
    pearson, spearman, tau_b, tau_c = whole.tolist()
    return Correlation(pearson, spearman, tau_b, tau_c, correlation_p(pearson, len(x)), intervals)


def fisher_interval(pearson: float, pairs: int) -> tuple[float, float]:
    """The textbook 95% interval of Pearson's coefficient, which supposes that the pairs are independent."""
    if pairs <= 3:
        return -1.0, 1.0
    margin = NormalDist().inv_cdf(0.975) / math.sqrt(pairs - 3)
    return math.tanh(_fisher_z(pearson) - margin), math.tanh(_fisher_z(pearson) + margin)


def _fisher_z(coefficients: float | np.ndarray) -> Any:
    return np.arctanh(np.clip(coefficients, -1 + 1e-12, 1 - 1e-12))


def _pearson(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.corrcoef(x / np.ptp(x), y / np.ptp(y))[0, 1])


def _intervals(whole: np.ndarray, left_out: np.ndarray) -> dict[str, tuple[float, float]]:
    """Jackknife intervals on Fisher's z scale, from the coefficients with each group left out."""
    groups = len(left_out)
    z, z_left_out = _fisher_z(whole), _fisher_z(left_out)
    margin = t_for_95_percent(groups - 1) * np.sqrt((groups - 1) * z_left_out.var(axis=0))
    bounds = zip(COEFFICIENTS, np.tanh(z - margin).tolist(), np.tanh(z + margin).tolist(), strict=True)
    return {name: (low, high) for name, low, high in bounds if not math.isnan(low)}
