"""How well a metric's scores agree with ratings."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from seesay.arrays import run_starts
from seesay.metrics.t_distribution import correlation_p, t_for_95_percent

COEFFICIENTS = ("pearson", "spearman", "tau_b", "tau_c")

_JACKKNIFE_GROUPS = 30
_FEWEST_GROUPS = 5
# Each coefficient's variance on Fisher's z scale, for n independent captions, is a / (n - b).
# Those of the rank coefficients are by Fieller, Hartley and Pearson (1957).
_TEXTBOOK_A, _TEXTBOOK_B = np.array([1, 1.06, 0.437, 0.437]), np.array([3, 3, 4, 4])


def mid_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1. Equal values share the mean of theirs."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[which]


def kendall_taus(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Tau-b and tau-c. Neither side may be constant."""
    x, y = (np.unique(side, return_inverse=True)[1] for side in (x, y))
    pairs, levels = math.comb(len(x), 2), int(min(x.max(), y.max())) + 1
    tied_in_x, tied_in_y, tied_in_both = map(_tied_pairs, (x, y, x * (y.max() + 1) + y))
    discordant = _inversions(y[np.lexsort((y, x))])
    excess = pairs - tied_in_x - tied_in_y + tied_in_both - 2 * discordant  # concordant less discordant
    tau_b = excess / math.sqrt((pairs - tied_in_x) * (pairs - tied_in_y))
    return tau_b, 2 * excess * levels / (len(x) ** 2 * (levels - 1))


def _tied_pairs(values: np.ndarray) -> int:
    counts = np.unique(values, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2


def _inversions(numbers: np.ndarray) -> int:
    """The pairs in which the greater number comes first, each counted at the highest bit where they differ."""
    total = 0
    for bit in reversed(range(int(numbers.max()).bit_length())):
        ones = numbers >> bit & 1
        before = np.cumsum(ones) - ones
        before -= np.maximum.accumulate(before * run_starts(numbers >> bit + 1))  # among those alike in higher bits
        total += int(before @ (1 - ones))
        numbers = numbers[np.argsort(numbers >> bit, kind="stable")]
    return total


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

    Pearson and Spearman use a caption's mean rating; Kendall pairs its score with each rating.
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
        left_out = np.array([coefficients(group != g) for g in range(groups)])
        intervals = _intervals(whole, np.nan_to_num(left_out), len(x))  # what does not vary agrees with nothing
    pearson, spearman, tau_b, tau_c = whole.tolist()
    return Correlation(pearson, spearman, tau_b, tau_c, correlation_p(pearson, len(x)), intervals)


def _fisher_z(coefficients: np.ndarray) -> np.ndarray:
    return np.arctanh(np.clip(coefficients, -1 + 1e-12, 1 - 1e-12))


def _pearson(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.corrcoef(x / np.ptp(x), y / np.ptp(y))[0, 1])


def _intervals(whole: np.ndarray, left_out: np.ndarray, captions: int) -> dict[str, tuple[float, float]]:
    """The wider of two intervals on Fisher's z scale. `left_out` has the coefficients without each group of pictures.

    The textbook's is too narrow where captions share pictures, or scatter more at one end of the scale.
    The jackknife's is too narrow where a few captions carry the metric.
    """
    groups = len(left_out)
    jackknife = t_for_95_percent(groups - 1) * np.sqrt((groups - 1) * _fisher_z(left_out).var(axis=0))
    textbook = NormalDist().inv_cdf(0.975) * np.sqrt(_TEXTBOOK_A / (captions - _TEXTBOOK_B))
    z, margin = _fisher_z(whole), np.maximum(jackknife, textbook)
    bounds = zip(np.tanh(z - margin).tolist(), np.tanh(z + margin).tolist(), strict=True)
    return dict(zip(COEFFICIENTS, bounds, strict=True))
