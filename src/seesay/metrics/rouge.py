"""ROUGE-L (Lin 2004): an F-measure of the longest common subsequence."""

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from seesay.arrays import divide
from seesay.metrics.ngrams import Sentences

_BETA = 1.2


def rouge_l(sentences: Sentences) -> np.ndarray:
    """Each caption's score, from 0 to 1. The best precision and recall may come from different references."""
    common = cpdist(*sentences.pair_strings, scorer=LCSseq.similarity, dtype=np.int32)  # [pairs]
    longest = np.maximum.reduceat(common, sentences.first_pair)
    precision = divide(longest, sentences.lengths[sentences.hypothesis])
    recall = np.maximum.reduceat(divide(common, sentences.lengths[sentences.reference]), sentences.first_pair)
    return divide((1 + _BETA**2) * precision * recall, recall + _BETA**2 * precision)
