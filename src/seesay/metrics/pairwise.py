"""Every caption against every other, for choosing the one that agrees best with the rest."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seesay.arrays import divide, look_up, run_starts
from seesay.metrics.chrf import BETA, CHARACTER_ORDERS, WORD_ORDERS
from seesay.metrics.cider import ORDERS, length_penalty
from seesay.metrics.statistics import Tokens, f_score

_MIX = np.uint64(0x9E3779B97F4A7C15)  # an odd multiplier that spreads the bits of a hash
_CELLS = 1 << 24  # of one dense block


class _Occurrences(NamedTuple):
    """One row for each place where a sentence has an n-gram."""

    sentence: np.ndarray
    gram: np.ndarray  # its hash
    key: np.ndarray  # the hash of "the k-th time that it has this n-gram"
    times: np.ndarray  # how often it has the n-gram


def _occurrences(sentences: Sequence[Tokens], order: int) -> _Occurrences:
    tokens = [zlib.crc32(token.encode(errors="replace")) for sentence in sentences for token in sentence]
    codes = np.array(tokens, np.uint64)
    owner = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    starts = max(len(codes) - order + 1, 0)
    gram = np.full(starts, order, np.uint64)
    for offset in range(order):
        gram = (gram ^ codes[offset : offset + starts]) * _MIX
    whole = owner[:starts] == owner[order - 1 :]
    gram, owner = gram[whole], owner[:starts][whole]
    ranked = np.lexsort((gram, owner))
    gram, owner = gram[ranked], owner[ranked]
    firsts = np.flatnonzero(run_starts(gram) | run_starts(owner))
    counts = np.diff(firsts, append=len(gram))
    time = np.arange(len(gram)) - np.repeat(firsts, counts)
    return _Occurrences(owner, gram, gram + time.astype(np.uint64), np.repeat(counts, counts))


def _overlap(found: _Occurrences, weights: np.ndarray, size: int) -> np.ndarray:
    """[i, j]: the sum of sentence j's weights over the occurrences that sentence i has too."""
    _, column, holders = np.unique(found.key, return_inverse=True, return_counts=True)
    shared = holders[column] > 1
    total = np.zeros((size, size), np.float32)
    np.fill_diagonal(total, np.bincount(found.sentence[~shared], weights[~shared], size))
    row, weights = found.sentence[shared], weights[shared]
    kept, column = np.unique(column[shared], return_inverse=True)
    width = min(max(_CELLS // size, 1), max(len(kept), 1))
    for first in range(0, len(kept), width):
        inside = (first <= column) & (column < first + width)
        block = np.zeros((size, width), np.float32)
        block[row[inside], column[inside] - first] = weights[inside]
        total += (block != 0).astype(np.float32) @ block.T
    return total


@dataclass(frozen=True)
class Rarity:
    """CIDEr's weight of each n-gram. It lists, by their hashes, those that several pictures' captions have."""

    grams: np.ndarray  # sorted
    weights: np.ndarray  # theirs, and last that of any other

    @classmethod
    def count(cls, groups: Sequence[Sequence[Tokens]]) -> "Rarity":
        """A group is one picture's captions."""
        sentences = [sentence for group in groups for sentence in group]
        picture = np.repeat(np.arange(len(groups), dtype=np.uint64), [len(group) for group in groups])
        found = [_occurrences(sentences, order) for order in ORDERS]
        pairs = np.concatenate([np.column_stack([own.gram, picture[own.sentence]]) for own in found])
        grams, pictures = np.unique(np.unique(pairs, axis=0)[:, 0], return_counts=True)
        common = pictures > 1
        weights = np.log((len(groups) + 1) / np.append(pictures[common], 1))
        return cls(grams[common], weights.astype(np.float32))

    def of(self, grams: np.ndarray) -> np.ndarray:
        if not len(self.grams):
            return np.full(len(grams), self.weights[-1])
        places, known = look_up(self.grams, grams)
        return self.weights[np.where(known, places, -1)]


def pairwise_cider(sentences: Sequence[Tokens], rarity: Rarity) -> np.ndarray:
    """[i, j]: CIDEr-D of sentence i with j as its reference, from 0 to 1."""
    size = len(sentences)
    total = np.zeros((size, size), np.float32)
    for order in ORDERS:
        found = _occurrences(sentences, order)
        weights = found.times * rarity.of(found.gram) ** 2
        norms = np.sqrt(np.bincount(found.sentence, weights, size))
        scale = divide(np.ones(size), norms).astype(np.float32)
        total += _overlap(found, weights, size) * scale * scale[:, None]
    lengths = np.array([len(sentence) for sentence in sentences], np.float32)
    return total * length_penalty(lengths - lengths[:, None]) / len(ORDERS)


def pairwise_chrf(texts: Sequence[str]) -> np.ndarray:
    """[i, j]: chrF++ of text i with j as its reference, from 0 to 1. Punctuation stays on its word."""
    size = len(texts)
    words = [text.split() for text in texts]
    characters = [list("".join(own)) for own in words]
    kinds = [(characters, order + 1) for order in range(CHARACTER_ORDERS)]
    kinds += [(words, order + 1) for order in range(WORD_ORDERS)]
    precision, orders = np.zeros((2, size, size), np.float32)
    for sentences, order in kinds:
        found = _occurrences(sentences, order)
        totals = np.bincount(found.sentence, minlength=size)
        precision += _overlap(found, np.ones(len(found.key)), size) / np.maximum(totals, 1)[:, None]
        orders += np.outer(totals > 0, totals > 0)
    precision = divide(precision, orders)
    return f_score(precision, precision.T, BETA)
