"""Turning the captions of a run into tokens that can be compared."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from seesay.corpus.corpus import Caption
from seesay.errors import UsageError, first_few, note, warn
from seesay.language.identify import is_english, looks_english
from seesay.language.inventories import Inventory
from seesay.language.letters import is_in_sounds
from seesay.language.phones import phone_set
from seesay.language.pronounce import pronounce_all
from seesay.language.words import looks_unspaced, tokenize_chars, tokenize_words
from seesay.scoring.phone_tokens import (
    Side,
    in_one_set,
    is_spelling,
    notations_of,
    read_side,
    rewriting,
    warn_if_strangers,
)

UNITS = ("words", "phones", "chars")

_SIDE_NAMES = ("hypotheses", "references", "captions for CIDEr's frequencies")
_MARKER = re.compile(r"[<\[][|/]?(?i:start|end|s|[bes]os|pad|cls|sep|(?:start|end)oftext)\|?[>\]]")
_LONG_WORD = re.compile(r"[A-Za-z]\S+[A-Za-z]")
_BARE_MARKERS = ("startseq", "endseq")


class _Part(NamedTuple):
    texts: list[str]
    side: str
    labelled: bool  # whether the texts were given as phones


@dataclass(frozen=True)
class Tokenizer:
    unit: str = "words"
    tokenize: bool = True  # False: split at white space and change nothing
    language: str | None = None
    inventory: Inventory | None = None
    fold: bool | None = None  # to CMU's 39 phones; None: when the sides use different ARPABET sets

    def sides(self, *sides: Sequence[Any]) -> tuple[list[Side], str]:
        """The tokens of each side, and the signature's name for how they were made.

        The hypotheses come first. The references, second, show what the language and its letters are.
        """
        texts = [[caption_text(caption, self.unit) for caption in side] for side in sides]
        names = [*_SIDE_NAMES, *["compared captions"] * len(sides)][: len(sides)]
        if self.unit == "phones" and self.tokenize:
            return self._phones(sides, texts, names)
        for side, name in zip(texts, names, strict=True):
            _warn_of_markers(side, name)
        if self.tokenize:
            return self._spelled(texts)
        split = [list(map(_split, side)) for side in texts]
        tokens, ending = in_one_set(split, True) if self.fold else (split, "")
        return tokens, "none" + ending

    def is_english(self, texts: Sequence[str]) -> bool:
        """Captions too short to tell by count as English."""
        if self.language not in (None, "und"):
            return is_english(self.language or "")
        return looks_english(texts) or not any(not t.isascii() or _LONG_WORD.search(t) for t in texts)

    def _spelled(self, texts: list[list[str]]) -> tuple[list[Side], str]:
        in_words = self.unit == "words"
        if in_words and any(map(looks_unspaced, texts)):
            warn("These captions have no spaces between words, so each counts as one word. Use --unit chars.")
        elif in_words and any(phone_set([t.split() for t in side[:50]]) in ("cmu", "janus") for side in texts):
            warn("These captions look like phones, and are being scored as words. Use --unit phones.")
        known = texts[1] if any(texts[1:2]) else texts[0]
        if not self.inventory and self.is_english(known):
            split, name = (tokenize_words, "ptb") if in_words else (tokenize_chars, "chars")
        else:
            if in_words and not self.inventory:
                self._tell_of_language(known)
            from seesay.language.spelling import Spelling  # English does without pydantic

            spelling = Spelling.learn(known, self.language or "und", self.inventory)
            split = spelling.compared if in_words else spelling.compared_chars
            name = ("spelling" if in_words else "chars+spelling") + "+dotless-i" * spelling.dotless_i
        return [list(map(split, side)) for side in texts], name

    def _tell_of_language(self, references: list[str]) -> None:
        """For words that do not follow the English rules."""
        if not self.language:
            note(
                "The references do not look English, so words follow their own spelling. "
                "For the COCO evaluation's English rules, give --language en."
            )
        elif looks_english(references):
            warn(f"The references look English, and are scored as language '{self.language}'. Check --language.")

    def _phones(
        self, sides: Sequence[Sequence[Any]], texts: list[list[str]], names: list[str]
    ) -> tuple[list[Side], str]:
        """A side may have captions with phones and captions with text alone. Each kind is read by itself."""
        kinds = [[bool(getattr(caption, "phones", None)) for caption in side] for side in sides]
        parts = [
            _Part([text for text, own in zip(side, kind, strict=True) if own == labelled], name, labelled)
            for side, kind, name in zip(texts, kinds, names, strict=True)
            for labelled in (False, True)
        ]
        read, how = self._read(parts)
        read, ending = in_one_set(read, self.fold)
        left = list(map(iter, read))
        tokens = [[next(left[2 * n + own]) for own in kind] for n, kind in enumerate(kinds)]
        if len(tokens) > 1:
            warn_if_strangers(tokens[0], tokens[1])
        return tokens, f"phones{ending}" + (f"|read:{how}" if how else "")

    def _read(self, parts: list[_Part]) -> tuple[list[Side], str]:
        """Each part's phones, and the signature's words for what reading them changed."""
        if self.inventory:
            # What a model wrote is in the inventory's sounds already, and not in its letters.
            tables = [None if is_in_sounds(part.texts, self.inventory) else self.inventory for part in parts]
            read = [read_side(part.texts, None, own) for part, own in zip(parts, tables, strict=True)]
            return read, "inventory"
        spelled = [not part.labelled and is_spelling(part.texts, self.language) for part in parts]
        notations = notations_of([part.texts for part in parts], spelled)
        read, changes = [], set()
        for (texts, name, _), say, notation in zip(parts, spelled, notations, strict=True):
            if say:
                read.append(self._pronounced(texts, name))
                changes.add(f"said-{self.language or 'en'}")
            else:
                read.append(read_side(texts, notation, None))
                changes.add(rewriting(texts, notation, name) or "")
        return read, "+".join(sorted(filter(None, changes)))

    def _pronounced(self, texts: list[str], name: str) -> Side:
        language = self.language or "en"
        note(f"The {name} are spelled words, so they were pronounced (language {language}).")
        distinct = list(dict.fromkeys(texts))
        said = dict(zip(distinct, pronounce_all(distinct, language), strict=True))
        return [said[text] for text in texts]


def caption_text(caption: Any, unit: str) -> str:
    """The string to score, from a string, a COCO record, a corpus's Caption or a model's Description."""
    if isinstance(caption, str):
        return caption
    if isinstance(caption, Mapping) and isinstance(caption.get("caption"), str):
        return caption["caption"]
    if not hasattr(caption, "phones"):
        raise UsageError(f"A caption must be a string, not {caption!r:.60}. Join tokens with spaces.")
    if getattr(caption, "unsure", False) and getattr(caption, "declined", False):
        return ""  # its text only says why there is no description
    forms = (caption.phones, caption.text) if unit == "phones" else (caption.text, caption.phones)
    return forms[0] or forms[1] or " ".join(getattr(caption, "tokens", None) or ())


def says_the_same(reference: Caption, caption: Caption) -> bool:
    """Case, spacing and punctuation aside."""
    if caption.text:
        return tokenize_chars(reference.text or "") == tokenize_chars(caption.text)
    return (reference.phones or "").split() == (caption.phones or "").split()


def _warn_of_markers(texts: list[str], name: str) -> None:
    """A model's own tokens for start and end stay, as in the COCO evaluation, and spoil every score."""
    text = " ".join(texts)
    if markers := [*dict.fromkeys(_MARKER.findall(text)), *(word for word in _BARE_MARKERS if word in text)]:
        warn(f"The {name} hold {first_few(markers)}, which are scored as part of the caption. Remove them.")


def _split(text: str) -> list[str]:
    return list(map(sys.intern, text.split()))  # one string for each symbol, not for each of millions of tokens
