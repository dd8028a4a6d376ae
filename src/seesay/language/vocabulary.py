"""The numbered tokens that a network reads and writes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

TokenKind = Literal["words", "chars", "phones", "units"]

START, END, UNKNOWN = 0, 1, 2
SPECIALS = ("<s>", "</s>", "<unk>")
JOIN = "‿"  # begins an entry that continues the word before it
_UNIT = re.compile(r"u\d{1,4}")


class Vocabulary:
    """The special tokens, then the entries from commonest to rarest.

    An entry is a *piece*: one word, one character, or a run of phones or units joined by spaces.
    Where a model knows its word breaks, an entry such as "‿ka" or "‿ k a" goes on with a word.
    """

    def __init__(self, entries: Sequence[str]) -> None:
        self.entries = list(entries)
        self.ids = {entry: number for number, entry in enumerate(self.entries)}

    @classmethod
    def count(
        cls, sentences: Iterable[Iterable[str]], min_count: int = 1, specials: Sequence[str] = SPECIALS
    ) -> "Vocabulary":
        counts = Counter(entry for sentence in sentences for entry in sentence)
        kept = [entry for entry, count in counts.items() if count >= min_count and entry not in specials]
        return cls([*specials, *sorted(kept, key=lambda entry: (-counts[entry], entry))])

    def __len__(self) -> int:
        return len(self.entries)

    def encode(self, entries: Iterable[str]) -> list[int]:
        # A caption that spells out a special token must not start or end a sentence.
        return [max(self.ids.get(entry, UNKNOWN), UNKNOWN) for entry in entries]

    def pieces(self, ids: Iterable[int]) -> list[list[str]]:
        """The tokens of each piece. An entry that continues a word is joined to it."""
        pieces: list[list[str]] = []
        for entry in (self.entries[number] for number in ids):
            if not continues_word(entry):
                pieces.append(entry.split(" "))
                continue
            letters, *phones = entry.removeprefix(JOIN).split(" ")
            if pieces:
                pieces[-1][-1] += letters
                pieces[-1] += phones
            else:
                pieces.append(phones or [letters])
        return pieces

    def tokens(self, ids: Iterable[int]) -> list[str]:
        """Words, characters, or single phones or units: what metrics compare."""
        return [token for piece in self.pieces(ids) for token in piece]


def continues_word(entry: str) -> bool:
    return entry.startswith(JOIN) and entry != JOIN


def are_units(labels: Sequence[str]) -> bool:
    return bool(labels) and all(map(_UNIT.fullmatch, labels))
