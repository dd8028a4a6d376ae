"""METEOR's beam search for an alignment, run for many sentence pairs at once.

It keeps the Java program's oddities, because published scores depend on them: a one-word match
that is not exact gains nothing, and a match's distance is charged to the choices listed after it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from seesay.arrays import run_starts
from seesay.metrics.meteor.english import EnglishTables
from seesay.metrics.meteor.paraphrases import Paraphrases, Span

EXACT, STEM, SYNONYM, PARAPHRASE = range(4)
MATCHERS = ("exact", "stem", "synonym", "paraphrase")

Match = tuple[int, int, int, int, int]  # reference start and length, hypothesis start and length, matcher

_BEAM = 40
_NO_CHUNK = -1


class Matcher:
    """Finds matches among a run's distinct sentences, which are named by their place in the list."""

    def __init__(
        self, sentences: Sequence[Sequence[str]], tables: EnglishTables | None, matchers: Collection[str]
    ) -> None:
        self._sentences, self._tables, self._matchers = sentences, tables, matchers
        self._paraphrases = Paraphrases([[] for _ in sentences], {})
        if tables and "paraphrase" in matchers:
            self._paraphrases = tables.paraphrases.among(sentences)

    def matches(self, hypothesis: int, references: Sequence[int]) -> Iterator[list[Match]]:
        """For each reference, its candidates."""
        words = self._sentences[hypothesis]
        places: dict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(words):
            places[word].append(place)
        partners: dict[str, list[tuple[int, int]]] = {}
        for reference in references:
            other = self._sentences[reference]
            if reference == hypothesis:
                yield [(j, 1, i, 1, EXACT) for j, word in enumerate(other) for i in places[word]]
                continue
            for word in set(other).difference(partners):
                partners[word] = [(i, EXACT) for i in places.get(word, ())] + self._related(word, words)
            found = [(j, 1, i, 1, kind) for j, word in enumerate(other) for i, kind in partners[word]]
            if self._paraphrases.targets:
                found += [(*key, *target, PARAPHRASE) for key, target in self._reworded(reference, hypothesis)]
                found += [(*target, *key, PARAPHRASE) for key, target in self._reworded(hypothesis, reference)]
            yield found

    def _related(self, word: str, words: Sequence[str]) -> list[tuple[int, int]]:
        """The places of other words with this word's stem, then of its synonyms."""
        related: list[tuple[int, int]] = []
        if self._tables and "stem" in self._matchers:
            stem = self._tables.stem
            own = stem(word)
            related += [(i, STEM) for i, other in enumerate(words) if stem(other) == own and other != word]
        if self._tables and "synonym" in self._matchers and (senses := self._tables.synsets(word)):
            synsets, apart = self._tables.synsets, senses.isdisjoint
            related += [(i, SYNONYM) for i, other in enumerate(words) if other != word and not apart(synsets(other))]
        return related

    def _reworded(self, keys_in: int, targets_in: int) -> Iterator[tuple[Span, Span]]:
        others = self._paraphrases.found[targets_in]
        present = {phrase for phrase, _ in others}
        for key, span in self._paraphrases.found[keys_in]:
            targets = self._paraphrases.targets.get(key)
            if targets and not targets.keys().isdisjoint(present):
                hits = [(rank, at) for phrase, at in others if phrase in targets for rank in targets[phrase]]
                yield from ((span, at) for _, at in sorted(hits))


def align(pair: np.ndarray, matches: np.ndarray, pairs: int) -> tuple[np.ndarray, np.ndarray]:
    """Choose among `matches` [candidates, 5], each of which belongs to the sentence pair in `pair`.

    Returns the chosen candidates' indices, and each pair's number of chunks.
    """
    if not len(matches):
        return np.zeros(0, np.int64), np.zeros(pairs, np.int64)
    positions = int((matches[:, 0] + matches[:, 1]).max()) + 1  # one more, to close the last chunk
    order = np.argsort(pair * positions + matches[:, 0], kind="stable")
    pair, (r_start, r_length, h_start, h_length, matcher) = pair[order], matches[order].T
    r_end, h_end, offset = r_start + r_length, h_start + h_length, np.abs(r_start - h_start)
    match_gain = np.where(matcher == EXACT, 2, h_length // 2 + r_length // 2)
    match_bits = _bit_masks(h_start, h_length)  # [candidates, words]

    slot = pair * positions + r_start
    listed = np.bincount(slot, minlength=pairs * positions)
    first_listed = (np.cumsum(listed) - listed).reshape(pairs, positions)
    listed = listed.reshape(pairs, positions)
    can_skip = np.ones((pairs, positions), bool)
    can_skip.flat[slot[_alone(pair, r_start, r_end) & _alone(pair, h_start, h_end)]] = False

    # The states of all the beams, each beam in order of merit.
    owner = np.arange(pairs)
    gain, chunks, distance, resume = np.zeros((4, pairs), np.int64)
    open_at = np.full(pairs, _NO_CHUNK)
    used = np.zeros((pairs, match_bits.shape[1]), np.uint64)
    history = []
    for position in range(positions):
        inside = resume > position
        options = np.where(inside, 0, listed[owner, position])
        sizes = options + can_skip[owner, position]  # the last successor takes no match
        starts = np.cumsum(sizes) - sizes
        parent = np.repeat(np.arange(len(owner)), sizes)
        number = np.arange(len(parent)) - starts[parent]
        takes = number < options[parent]
        match = np.where(takes, first_listed[owner, position][parent] + number, 0)
        usable = ~takes | ~(used[parent] & match_bits[match]).any(axis=1)
        charge = offset[match] * (takes & usable)
        charged = np.cumsum(charge) - charge
        late = (charged - charged[starts][parent])[usable]
        parent, takes, match = parent[usable], takes[usable], match[usable]

        was_open = open_at[parent]
        goes_on = np.where(takes, h_start[match] == was_open, inside[parent])
        owner, distance = owner[parent], distance[parent] + late
        gain = gain[parent] + match_gain[match] * takes
        chunks = chunks[parent] + ((was_open != _NO_CHUNK) & ~goes_on)

        kept = _best_of_each_beam(owner, gain, chunks, distance)
        owner, gain, chunks, distance = owner[kept], gain[kept], chunks[kept], distance[kept]
        parent, takes, match = parent[kept], takes[kept], match[kept]
        open_at = np.where(takes, h_end[match], np.where(inside[parent], open_at[parent], _NO_CHUNK))
        resume = np.where(takes, r_end[match], resume[parent])
        used = used[parent] | (match_bits[match] * takes[:, None])
        history.append((parent, np.where(takes, match, -1)))

    state = best = np.flatnonzero(run_starts(owner))
    taken = []
    for parent, match in reversed(history):
        taken.append(match[state])
        state = parent[state]
    chosen = np.concatenate(taken)
    return order[chosen[chosen >= 0]], chunks[best]


def _best_of_each_beam(owner: np.ndarray, gain: np.ndarray, chunks: np.ndarray, distance: np.ndarray) -> np.ndarray:
    key = owner
    for part in (gain.max() - gain, chunks, distance):
        key = key * (part.max() + 1) + part
    sizes = np.bincount(owner)
    rank = np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner]  # `owner` is in order already
    return np.argsort(key, kind="stable")[rank < _BEAM]


def _alone(pair: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Whether no other candidate touches a candidate's tokens on this side."""
    width = end.max() + 1
    first, last, size = pair * width + start, pair * width + end, (pair.max() + 1) * width
    cover = np.cumsum(np.bincount(first, minlength=size) - np.bincount(last, minlength=size))
    total = np.concatenate([[0], np.cumsum(cover)])
    return total[last] - total[first] == end - start


def _bit_masks(start: np.ndarray, length: np.ndarray) -> np.ndarray:
    masks = np.zeros((len(start), (start + length).max() // 64 + 1), np.uint64)
    for step in range(length.max()):
        rows = np.flatnonzero(length > step)
        word, bit = np.divmod(start[rows] + step, 64)
        masks[rows, word] |= np.uint64(1) << bit.astype(np.uint64)
    return masks
