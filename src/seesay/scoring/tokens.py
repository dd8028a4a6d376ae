"""Turning the captions of a run into tokens that can be compared."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from seesay.errors import UsageError, note, warn
from seesay.language import ipa
from seesay.language.inventories import Inventory
from seesay.language.phones import fold_to_cmu, phone_set, split_phones, strip_stress, to_ipa
from seesay.language.pronounce import pronounce_all
from seesay.language.words import looks_unspaced, tokenize_chars, tokenize_words

UNITS = ("words", "phones", "chars")

_SIDE_NAMES = ("hypotheses", "references", "captions for CIDEr's frequencies")
_COMMON_ENGLISH = frozenset(["the", "of", "with", "and", "is", "are", "in", "on", "at", "two"])

Side = list[list[str]]  # the tokens of all hypotheses, or of all references


@dataclass(frozen=True)
class Tokenizer:
    unit: str = "words"
    tokenize: bool = True  # False: split at white space and change nothing
    language: str | None = None  # for pronouncing spelled captions when the unit is phones
    inventory: Inventory | None = None
    fold: bool | None = None  # to CMU's 39 phones; None: when the sides use different ARPABET sets

    def sides(self, *sides: Sequence[Any]) -> tuple[list[Side], str]:
        """The tokens of each side (hypotheses first), and a name for how they were made."""
        texts = [[caption_text(caption, self.unit) for caption in side] for side in sides]
        if not self.tokenize:
            return self._alike([list(map(_split, side)) for side in texts], "none")
        if self.unit == "phones":
            names = chain(_SIDE_NAMES, repeat("compared captions"))
            return self._alike(list(map(self._phones, sides, texts, names)), "phones")
        if self.unit == "chars":
            return [list(map(tokenize_chars, side)) for side in texts], "chars"
        if any(map(looks_unspaced, texts)):
            warn("These captions have no spaces between words, so each counts as one word. Use --unit chars.")
        elif any(phone_set([text.split() for text in side[:50]]) in ("cmu", "janus") for side in texts):
            warn("These captions look like phones, and are being scored as words. Use --unit phones.")
        return [list(map(tokenize_words, side)) for side in texts], "ptb"

    def _phones(self, captions: Sequence[Any], texts: list[str], name: str) -> Side:
        labelled = any(getattr(caption, "phones", None) for caption in captions[:200])
        if not labelled and not self.inventory and _is_spelling(texts, self.language):
            note(f"The {name} are spelled words, so they were pronounced (language {self.language or 'en'}).")
            distinct = list(dict.fromkeys(texts))
            said = dict(zip(distinct, pronounce_all(distinct, self.language or "en"), strict=True))
            return [said[text] for text in texts]
        spaced = list(map(_split, texts))
        phones = {token: split_phones(token, self.inventory) for token in _symbols(spaced)}
        if any(len(own) > 1 or _needs_context(token) for token, own in phones.items()):
            return [split_phones(text, self.inventory) for text in texts]
        return _mapped(spaced, phones)  # one phone a token: far quicker than caption by caption

    def _alike(self, sides: list[Side], name: str) -> tuple[list[Side], str]:
        """Bring all sides to one phone set."""
        if self.unit != "phones" or not (self.tokenize or self.fold):
            return sides, name
        symbols = list(map(_symbols, sides))
        sets = {phone_set([own]) for own in symbols if own}
        change: Callable[[list[str]], list[str]] | None = None
        if self.fold or (self.fold is None and sets == {"cmu", "janus"}):
            if not self.fold:
                note("The two sides use different ARPABET sets, so both were folded to CMU's 39 phones.")
            change, name = fold_to_cmu, name + "+cmu39"
        elif self.fold is None and "ipa" in sets and sets & {"cmu", "janus"}:
            warn("One side is in ARPABET and the other in IPA, so both were scored in IPA, without stress.")
            change, name = (lambda phones: strip_stress(to_ipa(phones))), name + "+ipa"
        elif self.fold is None and len({strip_stress(own) == own for own in symbols if own}) > 1:
            note("Only one side marks stress, so stress was left out.")
            change, name = strip_stress, name + "+unstressed"
        elif any(symbols[1:2]) and len(symbols[0]) > 9 and set(symbols[0]).isdisjoint(symbols[1]):
            warn("The hypotheses and the references share no phone. Check that they use one phone set.")
        if change:
            sides = [_mapped(side, {s: change([s]) for s in own}) for side, own in zip(sides, symbols, strict=True)]
        return sides, name


def caption_text(caption: Any, unit: str) -> str:
    """The string to score, from a string, a COCO record, a corpus's Caption or a model's Description."""
    if isinstance(caption, str):
        return caption
    if isinstance(caption, Mapping) and isinstance(caption.get("caption"), str):
        return caption["caption"]
    if not hasattr(caption, "phones"):
        raise UsageError(f"A caption must be a string, not {caption!r:.60}. Join tokens with spaces.")
    forms = (caption.phones, caption.text) if unit == "phones" else (caption.text, caption.phones)
    return forms[0] or forms[1] or " ".join(getattr(caption, "tokens", None) or ())


def _is_spelling(texts: list[str], language: str | None) -> bool:
    """Whether these are ordinary words and no phones. With no language given, only English is recognised."""
    sample = texts[:: len(texts) // 200 + 1]
    words = [word for text in sample for word in text.lower().split() if word.isalpha()]
    if 2 * sum(ipa.has_own_signs(text) for text in sample) >= len(sample) or not words:
        return False
    if language is None:
        return sum(word in _COMMON_ENGLISH for word in words) > 0.08 * len(words)
    return sum(len(word) > 2 and word not in ("sil", "axr", "garbage") for word in words) > 0.4 * len(words)


def _needs_context(token: str) -> bool:
    """Stress, length and tone marks may belong to a neighbouring token."""
    return not token.isascii() and (token[0] in ipa.STRESS_MARKS or ipa.is_modifier(token[0]))


def _split(text: str) -> list[str]:
    return list(map(sys.intern, text.split()))  # one string for each symbol, not for each of millions of tokens


def _symbols(side: Side) -> list[str]:
    return sorted(set(chain.from_iterable(side)))


def _mapped(side: Side, table: dict[str, list[str]]) -> Side:
    if all(new == [old] for old, new in table.items()):
        return side
    return [list(chain.from_iterable(map(table.__getitem__, tokens))) for tokens in side]
