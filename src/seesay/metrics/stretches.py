"""Stretches of phones, which stand in for words where there are no word breaks, and how common each is."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from seesay.arrays import look_up
from seesay.metrics.sparse import Sparse
from seesay.metrics.statistics import Tokens

_LONGEST = 6
_NO_STRETCH = 0
_EDGE = " "  # stands before and after each sentence; no token is white space
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BACKOFF = 4.0  # how many sightings a shorter context is worth
_MOST_BITS = 8.0  # for one phone, so that a rare word costs little more than an odd junction


class Stretches:
    """A 32-bit key for each stretch of each sentence. A stretch has the same key in every run."""

    def __init__(self, sentences: Sequence[Tokens]) -> None:
        tokens = list(chain.from_iterable((_EDGE, *sentence, _EDGE) for sentence in sentences))
        codes = {token: zlib.crc32(token.encode(errors="replace")) + 1 for token in set(tokens)}
        phones = np.fromiter(map(codes.__getitem__, tokens), np.uint64, len(tokens))
        self.size = len(sentences)
        self.lengths = np.array([len(sentence) + 2 for sentence in sentences], np.int64)  # with the edges
        self.sentence = np.repeat(np.arange(self.size), self.lengths)  # [positions]
        self.place = np.arange(len(tokens)) - (np.cumsum(self.lengths) - self.lengths)[self.sentence]
        self.keys = np.empty((_LONGEST, len(tokens)), np.uint32)  # [length - 1, position where it ends]
        running = np.zeros(len(tokens), np.uint64)
        for extra in range(_LONGEST):
            running = (np.roll(running ^ (running >> np.uint64(29)), 1) + phones) * _MIXER
            key = np.maximum(running >> np.uint64(32), 1)
            self.keys[extra] = np.where(self.place >= extra, key, _NO_STRETCH)

    def distinct(self, lengths: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The key and the first position of each distinct stretch of these lengths, by sentence and then by key."""
        keys = self.keys[np.array(lengths) - 1]
        rows, positions = np.nonzero(keys)
        keys = keys[rows, positions]
        _, first = np.unique((self.sentence[positions] << 32) | keys, return_index=True)
        return keys[first], positions[first]

    def matrix(self, values: np.ndarray, positions: np.ndarray, columns: np.ndarray, width: int) -> Sparse:
        """[sentences, width], with each value in its position's sentence. All are in the order of `distinct`."""
        return Sparse(values, self.sentence[positions], columns, (self.size, width))


@dataclass(frozen=True)
class Usage:
    """How often stretches occur in a body of captions. Rare ones may be left out."""

    keys: np.ndarray  # [stretches] sorted
    counts: np.ndarray  # [stretches]
    sentences: int
    usual_surprise: float = 0.0  # the median over those captions, each judged by the others

    @classmethod
    def of(cls, stretches: Stretches, most: int | None = None) -> "Usage":
        keys, counts = np.unique(stretches.keys[stretches.keys != _NO_STRETCH], return_counts=True)
        if most and len(keys) > most:
            common = counts > np.partition(counts, -most)[-most]
            keys, counts = keys[common], counts[common]
        usage = cls(keys, counts.astype(np.float32), stretches.size)
        return replace(usage, usual_surprise=float(np.median(usage.surprise(stretches, counted=True))))

    def count(self, keys: np.ndarray) -> np.ndarray:
        places, found = look_up(self.keys, keys)
        return self.counts[places].astype(np.float64) * found

    def weight(self, keys: np.ndarray) -> np.ndarray:
        """The root of an inverse frequency: rare stretches say more, but common ones name the main things."""
        return np.sqrt(np.log1p(self.sentences / np.maximum(self.count(keys), 1)))

    def surprise(self, stretches: Stretches, counted: bool = False) -> np.ndarray:
        """Each sentence's bits a phone under an interpolated n-gram model. `counted`: it is in these counts."""
        probability = np.full(len(stretches.place), 2**-_MOST_BITS)
        context = float(self.counts.sum()) / _LONGEST
        for keys in stretches.keys:
            count = np.maximum(self.count(keys) - counted, 0)
            estimate = (count + _BACKOFF * probability) / (context + _BACKOFF)
            probability = np.where(keys == _NO_STRETCH, probability, estimate)
            context = np.roll(count, 1)
        bits = np.clip(-np.log2(probability), 0, _MOST_BITS) * (stretches.place > 0)
        return np.bincount(stretches.sentence, bits) / (stretches.lengths - 1)

    def vectors(
        self, stretches: Stretches, lengths: Sequence[int], known: np.ndarray, emphasis: np.ndarray | float = 1.0
    ) -> Sparse:
        """Unit vectors [sentences, known keys] of weights. A stretch counts once in a sentence."""
        keys, positions = stretches.distinct(lengths)
        columns, found = look_up(known, keys)
        weights = (self.weight(known) * emphasis)[columns[found]]
        matrix = stretches.matrix(weights, positions[found], columns[found], len(known))
        return matrix.times(1 / np.sqrt(matrix.times(matrix.values).row_sums())[matrix.rows])
