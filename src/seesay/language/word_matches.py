"""Which words of a lexicon could stand for which stretch of a phone string, exactly or with one slip."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

# Pairs that dictionaries and accents of English exchange freely: the reduced vowels, and "cot" and "caught".
_NEAR = {"IH": "AH", "AO": "AA"}
_FOREIGN = " "  # stands for any symbol that no word has
_MOST_MATCHES = 12  # for one stretch of phones


@dataclass(frozen=True)
class EditCosts:
    """Costs in nats, as the word model's are."""

    near: float = 4.0  # one phone of a near pair for the other
    missing: float = 7.0
    wrong: float = 10.0
    extra: float = 10.0


class Entry(NamedTuple):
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

    def __init__(self, entries: Iterable[Entry], edits: EditCosts | None) -> None:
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
