"""The metrics that align a caption with each reference: error rates, and ROUGE-L (Lin 2004)."""

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cpdist

from seesay.arrays import divide
from seesay.metrics.ngrams import Sentences
from seesay.metrics.statistics import Statistics, f_score

# There is no standard for several references. A "mean-" rule averages rates; the others pool the counts.
ERROR_RULES = ("lowest-rate", "fewest-edits", "first", "all", "mean-lowest-rate", "mean-all")

_BETA = 1.2  # of ROUGE-L


def error_rate_statistics(sentences: Sentences, rule: str = "lowest-rate") -> Statistics:
    """Edits over reference length, which can exceed 1. Among equally good references the first one counts."""
    edits = cpdist(*sentences.pair_strings, scorer=Levenshtein.distance, dtype=np.int32)  # [pairs]
    lengths = sentences.lengths[sentences.reference]
    rates = edits / lengths
    pairs = Statistics.of_mean(rates) if rule.startswith("mean-") else Statistics.of_ratio(edits, lengths)
    if rule.endswith("all"):
        return pairs.pooled(sentences.reference_counts.tolist())
    cost = {"fewest-edits": edits, "first": np.zeros(len(edits))}.get(rule, rates)
    chosen = np.lexsort((cost, sentences.reference_item))[sentences.first_pair]
    return Statistics(pairs.rows[chosen], pairs.formula)


def rouge_l(sentences: Sentences) -> np.ndarray:
    """An F-measure of the longest common subsequence. Precision and recall each take their best reference."""
    common = cpdist(*sentences.pair_strings, scorer=LCSseq.similarity, dtype=np.int32)  # [pairs]
    longest = np.maximum.reduceat(common, sentences.first_pair)
    precision = divide(longest, sentences.lengths[sentences.hypothesis])
    recalls = divide(common, sentences.lengths[sentences.reference])
    return f_score(precision, np.maximum.reduceat(recalls, sentences.first_pair), _BETA)
