"""Ranks, and Kendall's rank correlation. The tests compare both with SciPy's."""

import math

import numpy as np

from seesay.arrays import run_starts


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
