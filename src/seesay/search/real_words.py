"""Keeping a search to the words that the speakers said.

A network writes in pieces, and may join them into a form that is no word. Where the corpus has word breaks, a word
must be one of its words. Where it has none, every short stretch of a caption must be somewhere in the corpus.
A beam is steered by that. Drawn captions are only sifted, since forcing them on gives worse ones.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from seesay.language.vocabulary import END, START, Vocabulary, continues_word

Run = tuple[int, ...]

_OVERLAP_BITS = 15  # that a stretch holds: about three phones, or two Chinese characters


class RealWords:
    """With an `overlap` of 0, the `runs` are words. Otherwise each is a piece after at least that many tokens."""

    def __init__(self, runs: Iterable[Run], overlap: int, vocabulary: Vocabulary) -> None:
        self.runs, self.overlap = set(runs), overlap
        self._vocabulary = vocabulary
        self._sizes = [entry.count(" ") + 1 for entry in vocabulary.entries]
        self._joins = list(map(continues_word, vocabulary.entries))
        self._next: dict[Run, set[int]] = defaultdict(set)
        for run in self.runs:
            for at in [len(run) - 1] if overlap else range(len(run)):
                self._next[run[:at]].add(run[at])
        self._after_word = np.array([END, *self._next.get((), ())])

    @classmethod
    def learn(cls, sentences: Sequence[Sequence[int]], vocabulary: Vocabulary, word_breaks: bool) -> "RealWords | None":
        """None if every piece is a whole word."""
        if word_breaks and not any(map(continues_word, vocabulary.entries)):
            return None
        empty = cls((), 0 if word_breaks else _overlap(sentences, vocabulary), vocabulary)
        return cls((run for ids in sentences for run in empty._runs_of(ids)), empty.overlap, vocabulary)

    def _runs_of(self, ids: Sequence[int]) -> list[Run]:
        if self.overlap:
            return [(*self._context(ids[:at]), piece) for at, piece in enumerate([*ids, END])]
        starts = [at for at, piece in enumerate(ids) if not self._joins[piece]]
        return [tuple(ids[first:last]) for first, last in pairwise([*starts, len(ids)])]

    def _context(self, ids: Sequence[int]) -> Run:
        """The last pieces, on which the next one depends."""
        size = 0
        for at in reversed(range(len(ids))):
            size += self._sizes[ids[at]]
            if (size >= self.overlap) if self.overlap else not self._joins[ids[at]]:
                return tuple(ids[at:])
        return (START, *ids) if self.overlap else ()

    def _stretches_of(self, ids: Sequence[int]) -> set[tuple[str, ...]]:
        tokens = self._vocabulary.tokens(ids)
        return set(zip(*(tokens[at:] for at in range(self.overlap)), strict=False))

    @cached_property
    def _stretches(self) -> set[tuple[str, ...]]:
        return {stretch for run in self.runs for stretch in self._stretches_of(run)}

    def allows(self, ids: Sequence[int]) -> bool:
        """Whether the corpus has every word of a whole caption, or every stretch of `overlap` tokens."""
        if self.overlap:
            return self._stretches_of([START, *ids, END]) <= self._stretches
        return self.runs.issuperset(self._runs_of(ids))

    def apply(self, log_probs: np.ndarray, history: np.ndarray) -> None:
        """Rule out, in `log_probs` [rows, vocabulary], what may not follow `history` [rows, length]."""
        allowed = np.zeros(log_probs.shape, bool)
        for row, context in zip(allowed, map(self._context, history.tolist()), strict=True):
            row[list(self._next.get(context, ()))] = True
            if not self.overlap and context in self.runs:
                row[self._after_word] = True
        log_probs[~allowed] = -np.inf


def _overlap(sentences: Sequence[Sequence[int]], vocabulary: Vocabulary) -> int:
    """In tokens. The fewer sounds a language has, the longer a stretch must be to tell one word from another."""
    counts = np.array(list(Counter(token for ids in sentences for token in vocabulary.tokens(ids)).values()))
    shares = counts / counts.sum()
    return round(_OVERLAP_BITS / max(-float(shares @ np.log2(shares)), 1))
