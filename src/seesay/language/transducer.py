"""Phones to words, as the shortest path through a weighted finite-state transducer.

Van der Hout et al. give each word one loop, one step a phone, at a cost that falls with its length. The
default here adds loops for words with one slip, and composes the result with a trigram word model:

    phones o L o G

A whole L with edit arcs has millions of paths, so L and G are built for each phone string, from the loops
and n-grams that it can use.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import kaldifst
import numpy as np
from rapidfuzz.distance import Levenshtein

from seesay.errors import SeesayError
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.text import read_lines
from seesay.language.arpabet import english_phones
from seesay.language.identify import looks_english
from seesay.language.lexicon import Lexicon, read_lexicon
from seesay.language.phones import MAX_PHONES, fold_to_cmu, is_arpabet, strip_stress, to_ipa
from seesay.language.pronounce import spoken_words
from seesay.language.spelling import Spelling
from seesay.language.word_model import (
    BOUNDARY,
    MAX_WORDS,
    Ngrams,
    WordModel,
    train_word_model,
    word_model_beside,
)
from seesay.language.words import tokenize_words, written_words

# Pairs that dictionaries and accents of English exchange freely: the reduced vowels, and "cot" and "caught".
_NEAR = {"IH": "AH", "AO": "AA"}
_FOREIGN = " "  # stands for any symbol that no word has
_MOST_MATCHES = 12  # for one stretch of phones

_BEAM = 12.0  # a loop is left out if its best path, scored without context, is this much worse than the best
_FLAT_WORD_COST = 6.0  # of any word, when there is no word model
_PAPER_UNKNOWN = 10.0  # a word costs at most 1/e under the paper's weights


@dataclass(frozen=True)
class EditCosts:
    """Costs in nats, as the word model's are."""

    near: float = 4.0  # one phone of a near pair for the other
    missing: float = 7.0
    wrong: float = 10.0
    extra: float = 10.0


class LexiconEntry(NamedTuple):
    word: int
    phones: tuple[str, ...]
    cost: float  # of this pronunciation, given the word
    prior: float  # of the word, out of context


class Match(NamedTuple):
    word: int
    cost: float  # of the pronunciation and its edits
    prior: float
    slips: int  # missing, wrong or extra phones: 0 or 1


class WordIndex:
    """Finds entries by their phones. Two strings are one edit apart only if deleting a phone from either
    or both makes them equal, so each entry is filed under itself and under all its deletions."""

    def __init__(self, entries: Iterable[LexiconEntry], edits: EditCosts | None) -> None:
        self._edits = edits
        self._letters: dict[str, str] = {}  # each phone stands in as one character
        self._entries = [(self._spell(entry.phones, learn=True), entry) for entry in entries]
        near = {a: b for a, b in _NEAR.items() if edits and {a, b} <= self._letters.keys()}
        self._merge_near = str.maketrans({self._letters[a]: self._letters[b] for a, b in near.items()})
        self._index: dict[str, list[int]] = defaultdict(list)
        for number, (letters, _) in enumerate(self._entries):
            for key in self._keys(letters.translate(self._merge_near)):
                self._index[key].append(number)
        self._longest = max((len(letters) for letters, _ in self._entries), default=0) + 1
        self._look_up = lru_cache(maxsize=100_000)(self._matches)

    def _spell(self, phones: Sequence[str], learn: bool = False) -> str:
        if learn and not self._letters.keys() >= set(phones):
            for phone in phones:
                self._letters.setdefault(phone, chr(0x21 + len(self._letters)))
        return "".join([self._letters.get(phone, _FOREIGN) for phone in phones])

    def _keys(self, letters: str) -> set[str]:
        if self._edits is None or len(letters) < 2:
            return {letters}
        return {letters, *[letters[:at] + letters[at + 1 :] for at in range(len(letters))]}

    def find(self, phones: Sequence[str]) -> list[tuple[int, int, Match]]:
        """Every match with the start and end of its stretch, in order of start."""
        letters = self._spell(phones)
        return [
            (start, end, match)
            for start in range(len(letters))
            for end in range(start + 1, min(start + self._longest, len(letters)) + 1)
            for match in self._look_up(letters[start:end])
        ]

    def _matches(self, heard: str) -> list[Match]:
        merged = heard.translate(self._merge_near)
        best: dict[int, Match] = {}
        for number in sorted({n for key in self._keys(merged) for n in self._index.get(key, ())}):
            letters, entry = self._entries[number]
            cost, slips = entry.cost, 0
            if letters != heard:
                slips = Levenshtein.distance(merged, letters.translate(self._merge_near))
                is_stray = _FOREIGN in heard and len(heard) > len(letters)  # it is shown, not swallowed
                if slips > 1 or is_stray or self._edits is None:
                    continue
                by_length = {-1: self._edits.missing, 0: self._edits.wrong, 1: self._edits.extra}
                near = Levenshtein.distance(heard, letters) - slips
                cost += slips * by_length[len(heard) - len(letters)] + near * self._edits.near
            if entry.word not in best or cost < best[entry.word].cost:
                best[entry.word] = Match(entry.word, cost, entry.prior, slips)
        return sorted(best.values(), key=lambda match: match.cost + match.prior)[:_MOST_MATCHES]


Stretch = tuple[int, int, Match]


@dataclass(frozen=True)
class Weights:
    """Costs in nats. `benchmarks/speech/phones_to_words.py --tune` chooses them."""

    edits: EditCosts = field(default_factory=EditCosts)
    variant: float = 1.0  # any pronunciation but a word's usual one
    unknown_start: float = 8.0  # a stretch that is no word ...
    unknown_phone: float = 4.0  # ... and each of its phones


class Segment(NamedTuple):
    word: str | None  # None where the phones fit no word
    phones: tuple[str, ...]  # as they were given, in the lexicon's phone set
    slips: int  # 1 if the word has a phone more, less or other


def show(segments: Sequence[Segment]) -> list[str]:
    """The words, and in brackets the phones that fit none."""
    return [segment.word or f"[{' '.join(segment.phones)}]" for segment in segments]


def load_transducer(
    lexicon_path: Path, text_path: Path | None = None, paper: bool = False, roles: Roles = NO_ROLES
) -> "Transducer":
    """The word model is learnt from the text's lines, or else is the one in the lexicon's folder, if any."""
    lexicon = read_lexicon(lexicon_path, roles)
    if text_path is None:
        return Transducer(lexicon, word_model_beside(lexicon_path), paper)
    texts = read_lines(text_path)
    if lexicon.is_arpabet or looks_english(texts):
        lines = [written_words(tokenize_words(text)) for text in texts]
    else:
        lines = list(map(Spelling.learn(texts).words, texts))
    spellings = {word.lower(): word for word in lexicon.entries}
    spellings |= {word: word for word in lexicon.entries}
    sentences = [[spellings.get(w) or spellings.get(w.lower(), w) for w in line] for line in lines if line]
    counts = Counter(word for sentence in sentences for word in sentence if word in lexicon.entries)
    if not counts:
        raise SeesayError(f"No word of {text_path} is in {lexicon_path}. Give sentences in the lexicon's spelling.")
    commonest = [word for word, _ in counts.most_common(MAX_WORDS)]
    return Transducer(lexicon, train_word_model(sentences, commonest))


class Transducer:
    def __init__(
        self, lexicon: Lexicon, word_model: WordModel | None = None, paper: bool = False, weights: Weights | None = None
    ) -> None:
        """With `paper`, only the paper's length weights count: no word model, and no edits."""
        self._lexicon, self._weights = lexicon, weights or Weights()
        if paper:
            self._weights = Weights(unknown_start=0.0, unknown_phone=_PAPER_UNKNOWN)
        self._model = None if paper else word_model
        modelled = self._model.words if self._model else []
        self._words = ["", *dict.fromkeys([*modelled, *lexicon.entries])]  # by label; 0 is epsilon
        self._unknown = len(self._words)  # the label of phones that are no word
        priors = np.full(len(self._words), _FLAT_WORD_COST)
        if self._model:  # a word that was added to the lexicon later counts as one of the rarest
            priors[:] = self._model.unigrams.costs.max()
            priors[: len(modelled) + 1] = self._model.unigrams.costs
        self._priors: list[float] = priors.tolist()
        entries = []
        for label, word in enumerate(self._words):
            for number, variant in enumerate(lexicon.variants(word)):
                phones = tuple(self._plain(variant))
                if paper:
                    cost, prior = math.exp(-len(phones)), 0.0
                else:
                    cost, prior = self._weights.variant * (number > 0), self._priors[label]
                entries.append(LexiconEntry(label, phones, cost, prior))
        self._index = WordIndex(entries, None if paper else self._weights.edits)

    def _plain(self, phones: Sequence[str]) -> list[str]:
        """In the lexicon's phone set, without stress."""
        return fold_to_cmu(phones) if self._lexicon.is_arpabet else strip_stress(to_ipa(phones))

    def words(self, phones: Sequence[str]) -> list[Segment]:
        """Cut ARPABET, X-SAMPA or IPA phones into words."""
        if len(phones) > MAX_PHONES:
            raise SeesayError(f"A line has {len(phones):,} phones, over {MAX_PHONES:,}. Give one sentence a line.")
        if not phones:
            return []
        heard = self._plain(english_phones(phones) if self._lexicon.is_arpabet else phones)
        labels = {phone: label for label, phone in enumerate(dict.fromkeys(heard), 1)}
        string = [labels[phone] for phone in heard]
        stretches = self._within_beam(self._index.find(heard), len(heard))
        lattice = kaldifst.make_linear_acceptor(string)
        lattice = kaldifst.compose(lattice, self._loops(string, stretches), "right")
        if self._model:
            grammar = self._grammar(self._model, stretches, len(heard))
            lattice = kaldifst.compose(lattice, grammar, "right")
        slips = {(start, end, match.word): match.slips for start, end, match in stretches}
        starts = _word_starts(kaldifst.shortest_path(lattice))
        ends = [start for start, _ in starts[1:]] + [len(heard)]
        return [
            Segment(
                None if label == self._unknown else self._words[label],
                tuple(heard[start:end]),
                slips.get((start, end, label), 0),
            )
            for (start, label), end in zip(starts, ends, strict=True)
        ]

    def looks_spelled(self, text: str) -> bool:
        """Whether it is mostly the spellings of an English lexicon's words, where phones were expected."""
        words = [word for word in spoken_words(text) if len(word) > 2 and not is_arpabet([word.upper()])]
        known = sum(word in self._lexicon.entries for word in words)
        return self._lexicon.is_arpabet and text.isascii() and 2 * known > max(len(words), len(text.split()) / 2)

    def _within_beam(self, stretches: list[Stretch], length: int) -> list[Stretch]:
        skip = self._weights.unknown_start + self._weights.unknown_phone
        before = [skip * at for at in range(length + 1)]  # the best cost up to each position ...
        after = before[::-1]  # ... and from it on
        reached = 0
        for start, end, match in stretches:
            for at in range(reached + 1, start + 1):
                before[at] = min(before[at], before[at - 1] + skip)
            reached = start
            before[end] = min(before[end], before[start] + match.cost + match.prior)
        reached = length
        for start, end, match in reversed(stretches):
            for at in range(reached - 1, start, -1):
                after[at] = min(after[at], after[at + 1] + skip)
            reached = start + 1
            after[start] = min(after[start], after[end] + match.cost + match.prior)
        totals = [before[start] + match.cost + match.prior + after[end] for start, end, match in stretches]
        limit = min(totals, default=0.0) + _BEAM
        return [stretch for stretch, total in zip(stretches, totals, strict=True) if total <= limit]

    def _loops(self, string: list[int], stretches: list[Stretch]) -> kaldifst.StdVectorFst:
        """L: from the home state, one loop for each word, which writes the word on its first step."""
        fst = kaldifst.StdVectorFst()
        home, unknown = fst.add_state(), fst.add_state()
        fst.start = home
        fst.set_final(home, 0.0)
        for steps, match in dict.fromkeys((tuple(string[start:end]), match) for start, end, match in stretches):
            state, word, cost = home, match.word, match.cost + (0.0 if self._model else match.prior)
            for left, phone in zip(range(len(steps) - 1, -1, -1), steps, strict=True):
                target = fst.add_state() if left else home
                fst.add_arc(state, kaldifst.StdArc(phone, word, cost, target))
                state, word, cost = target, 0, 0.0
        start_cost, phone_cost = self._weights.unknown_start, self._weights.unknown_phone
        for phone in set(string):
            fst.add_arc(home, kaldifst.StdArc(phone, self._unknown, start_cost + phone_cost + 1e-3, unknown))
            fst.add_arc(unknown, kaldifst.StdArc(phone, 0, phone_cost, unknown))
        fst.add_arc(unknown, kaldifst.StdArc(0, 0, 0.0, home))
        kaldifst.arcsort(fst, "ilabel")
        return fst

    def _grammar(self, model: WordModel, stretches: list[Stretch], length: int) -> kaldifst.StdVectorFst:
        """G: a state for each history, an arc for each n-gram, and an epsilon arc to back off.

        An n-gram's key has 16 bits a word, with the last word lowest.
        """
        ending: dict[int, set[int]] = defaultdict(set, {0: {BOUNDARY}})
        starting: dict[int, set[int]] = defaultdict(set, {length: {BOUNDARY}})
        modelled = len(model.words)
        for start, end, match in stretches:
            if match.word <= modelled:
                starting[start].add(match.word)
                ending[end].add(match.word)
        neighbours = {a << 16 | b for at in ending for a in ending[at] for b in starting[at]}
        pairs = _seen(model.bigrams, neighbours)
        followers = defaultdict(list)
        for key, _, _ in pairs:
            followers[key >> 16].append(key & 0xFFFF)
        chains = {key << 16 | word for key, _, _ in pairs if key & 0xFFFF for word in followers[key & 0xFFFF]}

        fst = kaldifst.StdVectorFst()
        states: dict[int, int] = defaultdict(fst.add_state)  # by history: -1 - word, or a pair's key
        empty = fst.add_state()

        def step(state: int, word: int, cost: float, history: int) -> None:
            if word == BOUNDARY:
                fst.set_final(state, cost)
            else:
                fst.add_arc(state, kaldifst.StdArc(word, word, cost, states[history]))

        for word in sorted({BOUNDARY, *(match.word for _, _, match in stretches)}):
            step(empty, word, self._priors[word], -1 - word)
            backoff = float(model.unigrams.backoffs[word]) if word <= modelled else 0.0
            fst.add_arc(states[-1 - word], kaldifst.StdArc(0, 0, backoff, empty))
        for key, cost, backoff in pairs:
            step(states[-1 - (key >> 16)], key & 0xFFFF, cost, key)
            fst.add_arc(states[key], kaldifst.StdArc(0, 0, backoff, states[-1 - (key & 0xFFFF)]))
        for key, cost, _ in _seen(model.trigrams, chains):
            step(states[key >> 16], key & 0xFFFF, cost, key & 0xFFFFFFFF)
        fst.add_arc(empty, kaldifst.StdArc(self._unknown, self._unknown, 0.0, empty))
        fst.start = states[-1 - BOUNDARY]
        kaldifst.arcsort(fst, "ilabel")
        return fst


def _seen(ngrams: Ngrams, candidates: set[int]) -> list[tuple[int, float, float]]:
    """The key, cost and backoff cost of each candidate that the model has."""
    rows = ngrams.find(np.array(sorted(candidates), np.int64))
    rows = rows[rows >= 0]
    keys, costs, backoffs = ngrams.keys[rows], ngrams.costs[rows], ngrams.backoffs[rows]
    return list(zip(keys.tolist(), costs.tolist(), backoffs.tolist(), strict=True))


def _word_starts(path: kaldifst.StdVectorFst) -> list[tuple[int, int]]:
    """The position in the phone string at which each word of a linear transducer starts, and its label."""
    starts, position, state = [], 0, path.start
    while path.num_arcs(state):
        arc = kaldifst.ArcIterator(path, state).value
        if arc.olabel:
            starts.append((position, arc.olabel))
        position, state = position + bool(arc.ilabel), arc.nextstate
    return starts
