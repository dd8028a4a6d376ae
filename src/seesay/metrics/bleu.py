"""BLEU (Papineni et al. 2002), with the conventions of the COCO caption evaluation."""

import numpy as np

from seesay.arrays import run_starts
from seesay.metrics.ngrams import Sentences
from seesay.metrics.statistics import Hypotheses, References, Statistics

# The only smoothing. It keeps captions with no match at some order in a meaningful rank order.
_ABOVE, _BELOW = 1e-15, 1e-9


def corpus_bleu(hypotheses: Hypotheses, references: References, order: int = 4) -> float:
    """BLEU of a whole corpus, from 0 to 1."""
    return bleu_statistics(Sentences(hypotheses, references), order).corpus()


def bleu_statistics(sentences: Sentences, order: int) -> Statistics:
    """Rows of: the length, the nearest reference length, then matches and totals for each order."""
    length = sentences.lengths[sentences.hypothesis]
    columns = [length, _nearest_reference_length(sentences, length)]
    for k in range(1, order + 1):
        columns += [_clipped_matches(sentences, k), np.maximum(length - k + 1, 0)]
    return Statistics(np.stack(columns, axis=1).astype(np.float64), _bleu)


def best_by_bleu(groups: References, order: int = 4) -> int:
    """The caption with the best corpus BLEU when it is given for every group, by its place among them all."""
    sentences = Sentences([()] * len(groups), groups)
    length, size = sentences.lengths, len(sentences.lengths)
    lengths, which = np.unique(length, return_inverse=True)
    nearest = np.array([_nearest_reference_length(sentences, np.full(len(groups), n)).mean() for n in lengths])
    columns = [length, nearest[which]]
    for k in range(1, order + 1):
        matches = np.zeros(size)
        for grams in sentences.ngrams(k):
            # An n-gram's clipped count is the number of levels that both the caption and a reference reach.
            for level in range(grams.count.max()):
                gram, sentence = grams.gram[grams.count > level], grams.sentence[grams.count > level]
                groups_with = np.bincount(gram, run_starts(gram) | run_starts(sentences.item[sentence]))
                matches += np.bincount(sentence, groups_with[gram], size)
        columns += [matches / len(groups), np.maximum(length - k + 1, 0)]
    return int(np.argmax(_bleu(len(groups) * np.stack(columns, axis=1))[sentences.reference]))


def _bleu(counts: np.ndarray) -> np.ndarray:
    precisions = (counts[..., 2::2] + _ABOVE) / (counts[..., 3::2] + _BELOW)
    length_ratio = (counts[..., 0] + _ABOVE) / (counts[..., 1] + _BELOW)
    brevity_penalty = np.exp(np.minimum(1 - 1 / length_ratio, 0))
    return brevity_penalty * precisions.prod(axis=-1) ** (1 / precisions.shape[-1])


def _nearest_reference_length(sentences: Sentences, length: np.ndarray) -> np.ndarray:
    excess = sentences.lengths[sentences.reference] - length[sentences.reference_item]
    # An odd rank is a longer reference, so the shorter one wins a tie.
    rank = np.minimum.reduceat(2 * np.abs(excess) + (excess > 0), sentences.first_pair)
    return length + np.where(rank % 2, rank // 2, -(rank // 2))


def _clipped_matches(sentences: Sentences, order: int) -> np.ndarray:
    matches = np.zeros(sentences.items)
    for grams in sentences.ngrams(order):
        firsts = np.flatnonzero(run_starts(grams.partner))
        own = grams.partner[firsts]
        most_in_a_reference = np.maximum.reduceat(grams.count[grams.shared], firsts)
        clipped = np.minimum(grams.count[own], most_in_a_reference)
        matches += np.bincount(sentences.item[grams.sentence[own]], clipped, sentences.items)
    return matches
