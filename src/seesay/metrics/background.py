"""What a run's own references tell about stretches of phones, for scoring with no model."""

from collections.abc import Sequence

import numpy as np

from seesay.arrays import look_up
from seesay.metrics.statistics import References
from seesay.metrics.stretches import Stretches, Usage

_USUAL_AGREEMENT, _PRIOR_PAIRS = 0.15, 6  # what is assumed of a stretch that is seldom seen
_LEAST_AGREEMENT = 0.02
_PRIOR_REFERENCES = 50  # with fewer than these, the mean reference would be mostly the picture's own


class Background:
    """The usage, the mean reference, and each stretch's emphasis.

    A stretch acts as a content word if the references of one picture agree on it more than chance has it
    (Cohen's kappa). Stretches across word breaks, and those of function words, do not.
    """

    def __init__(self, references: References, lengths: Sequence[int]) -> None:
        groups = list(dict.fromkeys(tuple(map(tuple, group)) for group in references))
        stretches = Stretches([tokens for group in groups for tokens in group])
        self.usage = Usage.of(stretches)
        keys, positions = stretches.distinct(lengths)
        self._keys, columns = np.unique(keys, return_inverse=True)

        sizes, width = np.array([len(group) for group in groups]), len(self._keys)
        picture = np.repeat(np.arange(len(groups)), sizes)[stretches.sentence[positions]]
        cells, holders = np.unique(picture * width + columns, return_counts=True)
        agreeing = np.bincount(cells % width, holders * (holders - 1))
        pairs = np.bincount(columns, sizes[picture] - 1)
        chance = np.bincount(columns) / (stretches.size + _PRIOR_REFERENCES)
        beyond_chance = (agreeing - pairs * chance) / (1 - chance)
        self._emphasis = _emphasis((beyond_chance + _PRIOR_PAIRS * _USUAL_AGREEMENT) / (pairs + _PRIOR_PAIRS))

        vectors = self.usage.vectors(stretches, lengths, self._keys, self._emphasis)
        self._mean = np.bincount(vectors.columns, vectors.values, width) / (stretches.size + _PRIOR_REFERENCES)

    def at(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """The emphasis and the mean for these keys, and the whole mean's squared length."""
        places, found = look_up(self._keys, keys)
        emphasis = np.where(found, self._emphasis[places], _emphasis(np.array(_USUAL_AGREEMENT)))
        return emphasis, self._mean[places] * found, float(self._mean @ self._mean)


def _emphasis(agreement: np.ndarray) -> np.ndarray:
    return np.sqrt(np.clip(agreement, 0, 1) + _LEAST_AGREEMENT)
