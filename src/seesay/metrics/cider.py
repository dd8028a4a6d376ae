"""CIDEr-D (Vedantam et al. 2015): clipped TF-IDF cosines of n-grams, with a penalty for unlike lengths."""

from collections.abc import Iterator

import numpy as np

from seesay.arrays import divide, run_starts
from seesay.metrics.ngrams import NgramCounts, Sentences
from seesay.metrics.statistics import Hypotheses, References

ORDERS = (1, 2, 3, 4)

_SIGMA = 6.0
_BLOCK = 4096  # n-grams at a time


def cider(hypotheses: Hypotheses, references: References, documents: References | None = None) -> np.ndarray:
    """Each caption's score, from 0 to 10.

    N-grams are weighted by their rarity among the references, or among `documents` (the captions
    of other pictures, a group for each) where those are given.
    """
    if documents is None:
        return cider_of(Sentences(hypotheses, references))
    sentences = Sentences([*hypotheses, *[()] * len(documents)], [*references, *documents])
    return cider_of(sentences, first_document=len(hypotheses))[: len(hypotheses)]


def cider_of(sentences: Sentences, first_document: int = 0) -> np.ndarray:
    """Each item's score, with frequencies from the references of the items from `first_document` on."""
    if not sentences.items:
        return np.zeros(0)
    size, hypothesis = len(sentences.lengths), sentences.hypothesis[sentences.item]  # [sentences]
    similarity = np.zeros(size)
    for order in ORDERS:
        overlap, squares = np.zeros((2, size))
        for grams, weight in _weighted(sentences, order, first_document):
            theirs = weight[grams.shared]
            clipped = np.minimum(weight[grams.partner], theirs)
            np.add.at(overlap, grams.sentence[grams.shared], clipped * theirs)
            np.add.at(squares, grams.sentence, weight * weight)
        similarity += divide(overlap, np.sqrt(squares * squares[hypothesis]))
    similarity *= length_penalty(sentences.lengths - sentences.lengths[hypothesis])
    totals = np.bincount(sentences.item, similarity, sentences.items)
    return 10 * divide(totals, len(ORDERS) * sentences.reference_counts)


def best_by_cider(groups: References) -> int:
    """The caption with the best mean CIDEr against all the others, by its place in the flattened groups.

    A group is one picture's captions. Summing the captions of each length first makes this linear in time.
    """
    sentences = Sentences([()] * len(groups), groups)
    lengths, length = np.unique(sentences.lengths, return_inverse=True)
    penalty = length_penalty(lengths[:, None] - lengths)
    size = len(length)
    agreement = np.zeros(size)
    for order in ORDERS:
        parts = list(_weighted(sentences, order, 0))
        norm = np.sqrt(sum(np.bincount(grams.sentence, weight * weight, size) for grams, weight in parts))
        for grams, weight in parts:
            share = divide(weight, norm[grams.sentence])
            # The lesser of two counts is the number of levels that both reach.
            for level in range(grams.count.max()):
                rows = grams.count > level
                sentence, gram = grams.sentence[rows], grams.gram[rows]
                theirs = _penalised_sums(gram, length[sentence], share[rows], penalty)
                agreement += np.bincount(sentence, share[rows] / grams.count[rows] * theirs, size)
        agreement -= norm > 0  # its agreement with itself
    return int(np.argmax(agreement[sentences.reference]))


def _penalised_sums(gram: np.ndarray, length: np.ndarray, share: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """For each row, the sum of the shares of its n-gram's rows, each times the penalty between their lengths."""
    sums = share.copy()  # right for an n-gram that one caption alone has, as most are
    shared = np.flatnonzero(np.bincount(gram)[gram] > 1)
    number = np.cumsum(run_starts(gram[shared])) - 1
    cuts = np.flatnonzero(run_starts(number // _BLOCK))[1:]
    for rows, place in zip(np.split(shared, cuts), np.split(number % _BLOCK, cuts), strict=True):
        by_length = np.zeros((place.max(initial=0) + 1, len(penalty)))
        np.add.at(by_length, (place, length[rows]), share[rows])
        sums[rows] = (by_length @ penalty)[place, length[rows]]
    return sums


def _weighted(sentences: Sentences, order: int, first_document: int) -> Iterator[tuple[NgramCounts, np.ndarray]]:
    """Each part of the counts, with its rows' TF-IDF weights."""
    documents = sentences.items - first_document
    idf_of_frequency = np.log(documents) - np.log(np.maximum(np.arange(documents + 1), 1))
    for grams in sentences.ngrams(order):
        counted = grams.first_reference & (grams.sentence >= sentences.hypothesis[first_document])
        frequency = np.bincount(grams.gram[counted], minlength=grams.gram[-1] + 1)
        yield grams, grams.count * idf_of_frequency[frequency][grams.gram]


def length_penalty(difference: np.ndarray) -> np.ndarray:
    return np.exp(-(difference**2) / (2 * _SIGMA**2))
