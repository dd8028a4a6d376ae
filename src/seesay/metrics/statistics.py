"""What every metric yields: counts for each caption that add up, and a formula that makes them a score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from seesay.arrays import divide

Tokens = Sequence[str]
Hypotheses = Sequence[Tokens]
References = Sequence[Sequence[Tokens]]  # one or more for each hypothesis


@dataclass(frozen=True)
class Statistics:
    """A caption's score is the formula of its row. A corpus's score is the formula of the rows' sum."""

    rows: np.ndarray  # [captions, counts]
    formula: Callable[[np.ndarray], np.ndarray]  # [..., counts] -> [...]

    @classmethod
    def of_ratio(cls, numerators: np.ndarray, denominators: np.ndarray) -> "Statistics":
        return cls(np.stack([numerators, denominators], axis=1).astype(np.float64), _ratio)

    @classmethod
    def of_mean(cls, scores: np.ndarray) -> "Statistics":
        return cls.of_ratio(scores, np.ones(len(scores)))

    def per_caption(self) -> np.ndarray:
        return self.formula(self.rows)

    def corpus(self) -> float:
        return float(self.formula(self.rows.sum(axis=0)))

    def pooled(self, sizes: Sequence[int]) -> "Statistics":
        """Add up each run of neighbouring rows; `sizes` gives the runs' lengths."""
        starts = np.cumsum(sizes) - sizes
        return Statistics(np.add.reduceat(self.rows, starts, axis=0), self.formula)


def f_score(precision: np.ndarray, recall: np.ndarray, beta: float) -> np.ndarray:
    """Recall counts `beta` times as much as precision."""
    return divide((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def _ratio(counts: np.ndarray) -> np.ndarray:
    return divide(counts[..., 0], counts[..., 1])
