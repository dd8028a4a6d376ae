"""chrF++ (Popović 2017) as sacreBLEU computes it: an F-score of character and word n-grams.

It takes captions as they were typed, with their case and punctuation.
"""

import string
from collections.abc import Sequence

import numpy as np

from seesay.arrays import divide
from seesay.metrics.ngrams import Sentences
from seesay.metrics.statistics import Statistics, f_score

CHARACTER_ORDERS = 6
WORD_ORDERS = 2
BETA = 2


def chrf(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> np.ndarray:
    """Each caption's score against the best of its references, from 0 to 1."""
    return chrf_statistics(hypotheses, references).per_caption()


def chrf_statistics(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> Statistics:
    """Rows of: for each order, the n-grams of the caption, of its best reference, and of both."""
    columns = []
    for split, orders in ((_characters, CHARACTER_ORDERS), (_words, WORD_ORDERS)):
        groups = [list(map(split, group)) for group in references]
        sentences = Sentences(list(map(split, hypotheses)), groups)
        for order in range(1, orders + 1):
            columns += _pair_counts(sentences, order)
    pairs = np.stack(columns, axis=1).astype(np.float64)
    ranked = np.lexsort((-_chrf(pairs), sentences.reference_item))
    return Statistics(pairs[ranked[sentences.first_pair]], _chrf)


def _characters(text: str) -> Sequence[str]:
    return "".join(text.split())


def _words(text: str) -> Sequence[str]:
    """A word loses one ASCII punctuation mark, from its end or else from its start."""
    words = []
    for word in text.split():
        if len(word) > 1 and word[-1] in string.punctuation:
            words += [word[:-1], word[-1]]
        elif len(word) > 1 and word[0] in string.punctuation:
            words += [word[0], word[1:]]
        else:
            words.append(word)
    return words


def _pair_counts(sentences: Sentences, order: int) -> list[np.ndarray]:
    totals = np.maximum(sentences.lengths - order + 1, 0)
    matches = np.zeros(len(totals))
    for grams in sentences.ngrams(order):
        both = np.minimum(grams.count[grams.shared], grams.count[grams.partner])
        np.add.at(matches, grams.sentence[grams.shared], both)
    theirs = totals[sentences.reference]
    own = totals[sentences.hypothesis[sentences.reference_item]]
    # An order for which the reference is too short counts against nobody.
    return [own * (theirs > 0), theirs, matches[sentences.reference]]


def _chrf(counts: np.ndarray) -> np.ndarray:
    own, theirs, matches = counts[..., 0::3], counts[..., 1::3], counts[..., 2::3]
    orders = (own > 0).sum(axis=-1)
    precision = divide(divide(matches, own).sum(axis=-1), orders)
    recall = divide(divide(matches, theirs).sum(axis=-1), orders)
    return f_score(precision, recall, BETA)
