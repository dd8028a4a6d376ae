"""Hypotheses and references as integer arrays, and their n-gram counts from one sort for each order."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np

from seesay.arrays import run_starts
from seesay.metrics.statistics import Hypotheses, References

_KEY_BITS = 63
_PART_SIZE = 1 << 17  # n-grams worked on at once, so that the arrays stay in the processor's cache


@dataclass(frozen=True)
class NgramCounts:
    """Some of the n-grams of one order: a row for each sentence that holds one, by n-gram and then by sentence."""

    gram: np.ndarray  # [rows] numbered from 0
    sentence: np.ndarray  # [rows]
    count: np.ndarray  # [rows]
    first_reference: np.ndarray  # [rows] true for the first of an item's references to hold the n-gram
    shared: np.ndarray  # the rows of references whose hypothesis holds the n-gram too
    partner: np.ndarray  # for each of `shared`, that hypothesis's row


class Sentences:
    """All sentences of a run. An item is one hypothesis followed by its references."""

    def __init__(self, hypotheses: Hypotheses, references: References) -> None:
        sentences = [s for h, group in zip(hypotheses, references, strict=True) for s in (h, *group)]
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.items = len(hypotheses)
        self.lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))  # [sentences]
        self.tokens = np.fromiter(map(numbers.__getitem__, chain.from_iterable(sentences)), np.int32)
        self.reference_counts = np.fromiter(map(len, references), np.int64, self.items)  # [items]
        sizes = self.reference_counts + 1
        self.item = np.repeat(np.arange(self.items), sizes)  # [sentences]
        self.hypothesis = np.cumsum(sizes) - sizes  # [items] the hypothesis's place among the sentences
        self.is_reference = np.ones(len(sentences), bool)
        self.is_reference[self.hypothesis] = False
        self.reference = np.flatnonzero(self.is_reference)  # [pairs]
        self.reference_item = self.item[self.reference]  # [pairs]
        self.first_pair = self.hypothesis - np.arange(self.items)  # [items] where its pairs start
        self._types = max(len(numbers), 1)
        self._grams, self._gram_limit = np.zeros(len(self.tokens), np.int64), 1
        self._keys = np.empty(len(self.tokens), np.int64)
        self._counts: list[list[NgramCounts]] = []

    def ngrams(self, order: int) -> list[NgramCounts]:
        """The counts in parts. All the rows of one n-gram are in one part."""
        while len(self._counts) < order:
            self._counts.append(self._count_next_order())
        return self._counts[order - 1]

    @cached_property
    def pair_strings(self) -> tuple[list[str], list[str]]:
        """The hypothesis and the reference of each pair, one character a token, for RapidFuzz."""
        text = self.tokens.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        ends = np.cumsum(self.lengths).tolist()
        strings = [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        return (
            [strings[index] for index in self.hypothesis[self.reference_item].tolist()],
            [strings[index] for index in self.reference.tolist()],
        )

    @cached_property
    def _token_sentence(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    def _count_next_order(self) -> list[NgramCounts]:
        offset = len(self._counts)
        sentence_bits = len(self.lengths).bit_length()
        if (self._gram_limit * self._types).bit_length() + sentence_bits > _KEY_BITS:
            distinct, self._grams = np.unique(self._grams, return_inverse=True)
            self._gram_limit = len(distinct)
        # The n-gram that starts at each token, as a number in base `types`.
        starts = max(len(self.tokens) - offset, 0)
        self._grams = self._grams[:starts]
        self._grams *= self._types
        self._grams += self.tokens[offset:]
        self._gram_limit *= self._types
        owner, keys = self._token_sentence, self._keys[:starts]
        np.left_shift(self._grams, sentence_bits, out=keys)
        keys |= owner[:starts]
        keys[owner[:starts] != owner[offset:]] = -1  # it runs into the next sentence
        keys.sort()
        keys = keys[np.searchsorted(keys, 0) :]
        cuts = np.unique(np.searchsorted(keys, keys[::_PART_SIZE] >> sentence_bits << sentence_bits))
        return [self._count_part(part, sentence_bits) for part in np.split(keys, cuts[1:]) if len(part)]

    def _count_part(self, keys: np.ndarray, sentence_bits: int) -> NgramCounts:
        firsts = np.flatnonzero(run_starts(keys))
        counts = np.diff(firsts, append=len(keys)).astype(np.int32)
        keys = keys[firsts]
        sentence = keys & ((1 << sentence_bits) - 1)
        new_gram = run_starts(keys >> sentence_bits)
        # Rows of one n-gram and one item are neighbours, and the hypothesis's row leads them.
        new_group = new_gram | run_starts(self.item[sentence])
        is_reference = self.is_reference[sentence]
        leader = np.maximum.accumulate(np.arange(len(keys)) * new_group)
        shared = np.flatnonzero(is_reference & ~is_reference[leader])
        first_reference = is_reference & (new_group | ~np.roll(is_reference, 1))
        gram, owner, shared_rows, partner = (
            numbers.astype(np.int32) for numbers in (np.cumsum(new_gram) - 1, sentence, shared, leader[shared])
        )
        return NgramCounts(gram, owner, counts, first_reference, shared_rows, partner)
