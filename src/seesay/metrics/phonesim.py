"""phonesim and picturesim: how well a string of phones agrees with its references, and with its picture.

Each is a weighted mean of cosines (what the caption says) times a factor for its form (how it says it).
Neither needs spelling, a lexicon or word breaks. docs/phone-metrics.md says how the constants were chosen.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from seesay.arrays import divide, look_up, unit_length
from seesay.metrics.meaning import MeaningMap
from seesay.metrics.sparse import Sparse
from seesay.metrics.statistics import Hypotheses, References
from seesay.metrics.stretches import Stretches, Usage

_USUAL_AGREEMENT, _PRIOR_PAIRS = 0.15, 6  # what is assumed of a stretch that is seldom seen
_LEAST_AGREEMENT = 0.02
_PRIOR_REFERENCES = 50  # with fewer than these, the mean reference would be mostly the picture's own

_WEIGHTS = {"stretches": 0.35, "meaning": 0.65, "picture": 0.75, "text": 0.5}
_SHARED_LENGTHS = (2, 3)
_WORD_LENGTHS = (3, 4)
_SURPRISE_COST = 0.06  # for each bit a phone above the usual
_DISPLACEMENT_COST = 0.3
_REPETITION_COST = 0.5
_SOFTNESS = 0.1  # of the floor at 0
_TEXT_SCALE = 0.25  # brings SigLIP's small cosines to the range of the others
_BATCH = 2000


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


def phonesim(hypotheses: Hypotheses, references: References, meaning: MeaningMap | None) -> np.ndarray:
    """Each caption's score, from 0 to 1. Without a map, the run's references tell what is common."""
    if meaning:
        batches = _batches(hypotheses, references, meaning.usage)
        return np.concatenate([batch.score(batch.with_references(meaning)) for _, batch in batches])
    background = Background(references, _SHARED_LENGTHS)
    batches = _batches(hypotheses, references, background.usage)
    return np.concatenate([batch.score({"stretches": batch.shared(background)}) for _, batch in batches])


def picturesim(
    hypotheses: Hypotheses, references: References, meaning: MeaningMap, pooled: np.ndarray, text: np.ndarray | None
) -> np.ndarray:
    """Each caption's score, from 0 to 1. The groups of references may all be empty.

    `pooled` [captions, width] is from the map's encoder, and `text` [captions] from `text_match`.
    """
    scores = []
    for rows, batch in _batches(hypotheses, references, meaning.usage):
        cosines = batch.with_references(meaning) if any(references) else {}
        cosines["picture"] = (meaning.of_stretches(batch.own) * meaning.of_pictures(pooled[rows])).sum(axis=1)
        scores.append(batch.score(cosines if text is None else cosines | {"text": text[rows]}))
    return np.concatenate(scores)


def text_match(texts: np.ndarray, pooled: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """SigLIP's cosine of each text with what sets its picture apart from the mean picture, `centre`."""
    return (texts * unit_length(unit_length(pooled) - centre)).sum(axis=1) / _TEXT_SCALE


class _Batch:
    def __init__(self, hypotheses: Hypotheses, references: References, usage: Usage) -> None:
        self.own = Stretches(hypotheses)
        self.others = Stretches([tokens for group in references for tokens in group])
        self._usage = usage
        self._owner = np.repeat(np.arange(len(references)), [len(group) for group in references])  # [references]
        pairs = np.arange(len(self._owner))
        shares = 1 / np.bincount(self._owner)[self._owner]
        self._mean = Sparse(shares, self._owner, pairs, (len(references), len(pairs)))

    def with_references(self, meaning: MeaningMap) -> dict[str, np.ndarray]:
        theirs = unit_length(self._mean @ meaning.of_stretches(self.others))
        return {"stretches": self.shared(), "meaning": (meaning.of_stretches(self.own) * theirs).sum(axis=1)}

    def shared(self, background: Background | None = None) -> np.ndarray:
        """The cosine of a caption's stretches with the mean of its references', less the background's mean."""
        keys = self._keys(_SHARED_LENGTHS)
        emphasis, mean, square = background.at(keys) if background else (1.0, np.zeros(len(keys)), 0.0)
        own = self._usage.vectors(self.own, _SHARED_LENGTHS, keys, emphasis)
        each = self._usage.vectors(self.others, _SHARED_LENGTHS, keys, emphasis)
        shares = each.values * self._mean.values[each.rows]
        theirs = Sparse.summed(shares, self._owner[each.rows], each.columns, own.shape)

        def dot(a: Sparse, b: Sparse) -> np.ndarray:
            """Of each row less the mean, multiplied out so that the rows stay sparse."""
            products = a.times(b.values if a is b else b.at(a.rows, a.columns))
            return products.row_sums() - a @ mean - b @ mean + square

        return divide(dot(own, theirs), np.sqrt(dot(own, own) * dot(theirs, theirs)))

    def score(self, cosines: dict[str, np.ndarray]) -> np.ndarray:
        content = np.average(list(cosines.values()), axis=0, weights=[_WEIGHTS[name] for name in cosines])
        floored = _SOFTNESS * np.logaddexp(0, content / _SOFTNESS)  # keeps unrelated captions in order
        return np.minimum(floored, 1) * self._form() * (self.own.lengths > 2)

    def _form(self) -> np.ndarray:
        """1 for a caption that runs as the language does, says nothing twice, and keeps its references' order."""
        surprise = np.maximum(self._usage.surprise(self.own) - self._usage.usual_surprise, 0)
        length = min(_WORD_LENGTHS)
        distinct = np.bincount(self.own.sentence[self.own.distinct([length])[1]], minlength=self.own.size)
        repeated = 1 - distinct / np.maximum(self.own.lengths - length + 1, 1)
        # Without references, surprise is the only sign of a wrong order, so it counts twice.
        disorder = _DISPLACEMENT_COST * self._displacement() if self.others.size else _SURPRISE_COST * surprise
        return np.exp(-_SURPRISE_COST * surprise - _REPETITION_COST * repeated - disorder)

    def _displacement(self) -> np.ndarray:
        """How far shared stretches stand from their places in the references, as a share of the length."""
        keys = self._keys(_WORD_LENGTHS)
        weights, places = [], []
        for stretches in (self.own, self.others):
            found, positions = stretches.distinct(_WORD_LENGTHS)
            place = stretches.place[positions] / stretches.lengths[stretches.sentence[positions]]
            places.append(stretches.matrix(place, positions, np.searchsorted(keys, found), len(keys)))
            weights.append(self._usage.vectors(stretches, _WORD_LENGTHS, keys))
        in_caption = self._owner[weights[1].rows], weights[1].columns  # for each stretch of each reference
        shared = weights[1].times(weights[0].at(*in_caption))
        moved = shared.times(np.abs(places[0].at(*in_caption) - places[1].values))
        return divide(self._mean @ moved.row_sums(), self._mean @ shared.row_sums())

    def _keys(self, lengths: tuple[int, ...]) -> np.ndarray:
        return np.unique(np.concatenate([side.distinct(lengths)[0] for side in (self.own, self.others)]))


def _batches(hypotheses: Hypotheses, references: References, usage: Usage) -> Iterator[tuple[slice, _Batch]]:
    for start in range(0, len(hypotheses), _BATCH):
        rows = slice(start, start + _BATCH)
        yield rows, _Batch(hypotheses[rows], references[rows], usage)
