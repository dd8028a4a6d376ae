"""Krippendorff's alpha: how far raters agree, beyond what chance would give."""

import math
from typing import Literal

import numpy as np

Level = Literal["ordinal", "interval"]

_RESAMPLES = 1000


def alpha(counts: np.ndarray, level: Level) -> float:
    """`counts` [items, points] holds how many raters gave each item each point. NaN if no two ratings differ."""
    return _from_coincidences(_coincidences(counts).sum(axis=0), level)


def alpha_interval(counts: np.ndarray, level: Level) -> tuple[float, float]:
    """A 95% interval for alpha, from a bootstrap over items."""
    each = _coincidences(counts)
    if len(each) < 2:
        return math.nan, math.nan
    chance = np.random.default_rng(0)
    draws = (chance.integers(len(each), size=len(each)) for _ in range(_RESAMPLES))
    weights = (np.bincount(draw, minlength=len(each)) for draw in draws)
    alphas = np.array([_from_coincidences(np.tensordot(own, each, 1), level) for own in weights])
    if np.isnan(alphas).all():
        return math.nan, math.nan
    low, high = np.nanpercentile(alphas, [2.5, 97.5])
    return float(low), float(high)


def _coincidences(counts: np.ndarray) -> np.ndarray:
    counts = counts[counts.sum(axis=1) > 1].astype(float)  # a lone rating has nothing to agree with
    pairs = counts[:, :, None] * (counts[:, None, :] - np.eye(counts.shape[1]))  # [items, points, points]
    return pairs / (counts.sum(axis=1) - 1)[:, None, None]


def _from_coincidences(coincidences: np.ndarray, level: Level) -> float:
    totals = coincidences.sum(axis=0)  # [points]
    places = np.cumsum(totals) - totals / 2 if level == "ordinal" else np.arange(len(totals))  # mid-ranks
    distances = np.subtract.outer(places, places) ** 2
    expected = (np.outer(totals, totals) * distances).sum()
    observed = (totals.sum() - 1) * (coincidences * distances).sum()
    return float(1 - observed / expected) if expected else math.nan
