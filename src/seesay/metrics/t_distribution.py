"""Student's t distribution, for p-values and intervals. The tests compare it with SciPy's."""

import math
from functools import cache
from itertools import count

_PRECISION = 1e-14
_TINY = 1e-300


def t_test_p(t: float, freedom: int) -> float:
    """The two-sided p-value of a t statistic."""
    return _incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5)


def correlation_p(r: float, pairs: int) -> float:
    """The two-sided p-value of Pearson's or Spearman's coefficient, by the same test."""
    return _incomplete_beta((1 - r) * (1 + r), (pairs - 2) / 2, 0.5)


@cache
def t_for_95_percent(freedom: int) -> float:
    """How many standard errors a 95% interval reaches to each side. By bisection: it is 12.7 at most."""
    low, high = 1.0, 13.0
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if t_test_p(middle, freedom) > 0.05 else (low, middle)
    return low


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised function I_x(a, b), from its continued fraction by Lentz's method."""
    if not 0 < x < 1:
        return x if math.isnan(x) else float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # there the fraction converges slowly
        return 1 - _incomplete_beta(1 - x, b, a)
    fraction, above, below = 1.0, 1.0, 0.0
    for step in count(1):
        m = step // 2
        term = x * (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) / ((a + step - 1) * (a + step))
        above, below = 1 + term / above or _TINY, 1 / (1 + term * below or _TINY)
        fraction *= above * below
        if abs(above * below - 1) < _PRECISION:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
