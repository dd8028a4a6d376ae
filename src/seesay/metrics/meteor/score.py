"""METEOR's statistics and formula."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from seesay.arrays import divide
from seesay.errors import SeesayError
from seesay.metrics.meteor.alignment import MATCHERS, Match, Matcher, align
from seesay.metrics.meteor.english import EnglishTables
from seesay.metrics.statistics import Hypotheses, References, Statistics, Tokens

_MATCHER_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])
_BATCH_MATCHES = 6_000
_MOST_MATCHES = 250_000  # in one pair; two captions of 2,000 phones have about 200,000


@dataclass(frozen=True)
class _Parameters:
    alpha: float  # recall's share of the mean
    beta: float  # the shape of the fragmentation penalty
    gamma: float  # its greatest size
    delta: float  # a content word's mass; a function word has the rest

    def formula(self, counts: np.ndarray) -> np.ndarray:
        matched_h, mass_h, matched_r, mass_r, chunks, tokens = np.moveaxis(counts, -1, 0)
        precision, recall = divide(matched_h, mass_h), divide(matched_r, mass_r)
        mean = divide(precision * recall, self.alpha * precision + (1 - self.alpha) * recall)
        return mean * (1 - self.gamma * divide(chunks, tokens / 2) ** self.beta)


_ENGLISH = _Parameters(0.85, 0.2, 0.6, 0.75)
_NEUTRAL = _Parameters(0.75, 1.4, 0.7, 0.5)


def meteor_statistics(
    hypotheses: Hypotheses,
    references: References,
    tables: EnglishTables | None,
    matchers: Collection[str] = MATCHERS,
) -> Statistics:
    """Each caption against its best reference. Without tables: the language-neutral form, on whole tokens."""
    parameters = _ENGLISH if tables else _NEUTRAL
    numbers: dict[tuple[str, ...], int] = {}

    def number(tokens: Tokens) -> int:
        return numbers.setdefault(tables.normalise(tokens) if tables else tuple(tokens), len(numbers))

    items = [(number(h), [number(r) for r in group]) for h, group in zip(hypotheses, references, strict=True)]
    sentences = list(numbers)
    pairs = np.array([(h, r) for h, group in items for r in group])  # [pairs, 2]
    _refuse_too_many_matches(sentences, pairs)

    function_words = tables.function_words if tables else frozenset()
    is_function = np.fromiter(map(function_words.__contains__, chain.from_iterable(sentences)), bool)
    running_mass = np.concatenate([[0], np.cumsum(np.where(is_function, 1 - parameters.delta, parameters.delta))])
    bounds = np.concatenate([[0], np.cumsum([len(sentence) for sentence in sentences])])

    matcher = Matcher(sentences, tables, matchers)
    rows, done = [], 0
    for batch in _batches(chain.from_iterable(matcher.matches(*item) for item in items)):
        rows.append(_count(batch, pairs[done : done + len(batch)], bounds, running_mass))
        done += len(batch)
    counts = np.concatenate(rows)
    sizes = np.array([len(group) for group in references])
    ranked = np.lexsort((-parameters.formula(counts), np.repeat(np.arange(len(sizes)), sizes)))
    return Statistics(counts[ranked[np.cumsum(sizes) - sizes]], parameters.formula)


def _refuse_too_many_matches(sentences: Sequence[Tokens], pairs: np.ndarray) -> None:
    lengths = np.array([len(sentence) for sentence in sentences])
    for h, r in pairs[lengths[pairs].prod(axis=1) > _MOST_MATCHES]:
        if sum(map(Counter(sentences[h]).__getitem__, sentences[r])) > _MOST_MATCHES:
            raise SeesayError(
                f"The caption that starts {' '.join(sentences[h][:8])!r} is too long and repetitive for METEOR "
                f"(over {_MOST_MATCHES:,} candidate matches). Leave meteor out of the metrics."
            )


def _batches(pairs: Iterator[list[Match]]) -> Iterator[list[list[Match]]]:
    batch, size = [], 0
    for matches in pairs:
        batch.append(matches)
        size += len(matches) + 1
        if size > _BATCH_MATCHES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _count(batch: list[list[Match]], pairs: np.ndarray, bounds: np.ndarray, running_mass: np.ndarray) -> np.ndarray:
    """The row of statistics for each pair. `bounds` gives each sentence's place in `running_mass`."""
    size = len(batch)
    pair = np.repeat(np.arange(size), [len(matches) for matches in batch])
    matches = np.fromiter(chain.from_iterable(chain.from_iterable(batch)), np.int64).reshape(-1, 5)
    chosen, chunks = align(pair, matches, size)
    pair, (r_start, r_length, h_start, h_length, matcher) = pair[chosen], matches[chosen].T
    columns = []
    for sentence, start, length in ((pairs[:, 0], h_start, h_length), (pairs[:, 1], r_start, r_length)):
        first = bounds[sentence[pair]] + start
        weighted = _MATCHER_WEIGHTS[matcher] * (running_mass[first + length] - running_mass[first])
        columns.append(np.bincount(pair, weighted, size))
        columns.append(running_mass[bounds[sentence + 1]] - running_mass[bounds[sentence]])
    tokens = np.bincount(pair, h_length + r_length, size)
    perfect = (chunks == 1) & (tokens == (bounds[pairs + 1] - bounds[pairs]).sum(axis=1))
    return np.stack([*columns, np.where(perfect, 0, chunks), tokens], axis=1)
