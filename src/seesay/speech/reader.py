"""A model's tokens as text, phones and IPA, and as the script that a voice is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from seesay.errors import warn
from seesay.language import espeak
from seesay.language.arpabet import is_english_ipa
from seesay.language.letters import letter_phones, spell
from seesay.language.lexicon import LEXICON_FILE, Lexicon, read_lexicon
from seesay.language.phones import fold_to_cmu, strip_stress, to_ipa
from seesay.language.pronounce import pronounce_words, spoken_words
from seesay.language.spelling import Writing
from seesay.language.word_model import word_model_beside
from seesay.language.words import as_sentence, written_words
from seesay.speech.phrasing import Words, ipa_words

if TYPE_CHECKING:  # only phones need the transducer's libraries
    from seesay.language.transducer import Segment, Transducer


@dataclass(frozen=True)
class Reading:
    text: str | None
    phones: str | None
    ipa: str | None
    phone_words: Words = field(default=(), compare=False)  # only if the breaks are the corpus's own

    @property
    def marked_phones(self) -> str | None:
        """The phones, with | between the words where the model knows them."""
        return " | ".join(map(" ".join, self.phone_words)) or self.phones


class SpelledPhones(NamedTuple):
    """Words of phones, each with its spelling or with ""."""

    phones: Words
    spellings: Sequence[str]


class Reader:
    """For English, for units, and for models of format 1."""

    def __init__(self, folder: Path | None, kind: str, language: str) -> None:
        self.folder, self.kind, self.language = folder, kind, language

    @cached_property
    def lexicon(self) -> Lexicon | None:
        path = self.folder and self.folder / LEXICON_FILE
        return read_lexicon(path) if path and path.is_file() else None

    @cached_property
    def _transducer(self) -> "Transducer | None":
        from seesay.language.transducer import Transducer

        if self.folder is None or self.lexicon is None:
            return None
        return Transducer(self.lexicon, word_model_beside(self.folder / LEXICON_FILE))

    def read(self, pieces: Words) -> Reading:
        tokens = [token for piece in pieces for token in piece]
        if self.kind == "words":
            return self._read_words(written_words(tokens))
        if self.kind == "phones":
            return self._read_phones(pieces, tokens)
        return Reading(self.text(pieces), None, None)

    def _read_words(self, words: list[str]) -> Reading:
        text = as_sentence(words, self.language)
        ways = [self.lexicon.variants(word) if self.lexicon else [] for word in words]
        if not all(ways):
            return Reading(text, None, None)
        phones = [variants[0] for variants in ways]
        return Reading(text, " ".join(strip_stress(p for word in phones for p in word)), _ipa(phones))

    def _read_phones(self, pieces: Words, tokens: list[str]) -> Reading:
        from seesay.language.transducer import show

        if self._transducer is None:
            return Reading(None, " ".join(tokens), _ipa(pieces))
        segments = self._transducer.words(tokens)
        text = as_sentence(show(segments), self.language)
        return Reading(text, " ".join(tokens), _ipa(self._script(segments).phones))

    def text(self, pieces: Words) -> str | None:
        """What a model that writes gives a voice to read. None for phones and units."""
        tokens = [token for piece in pieces for token in piece]
        if self.kind == "words":
            return " ".join(written_words(tokens))
        return "".join(tokens) if self.kind == "chars" else None

    def phones_of(self, text: str) -> Words:
        """The phones of each word of a written text."""
        if self.reads_letters:
            return letter_phones(text)
        return self._without_espeak(spoken_words(text)) or pronounce_words(text, self.language)

    def _without_espeak(self, words: Sequence[str]) -> Words:
        """In the base install, the lexicon pronounces a text if it has all the words."""
        if self.lexicon is None or espeak.is_installed():
            return []
        ways = [self.lexicon.variants(word) or self.lexicon.variants(word.lower()) for word in words]
        return [strip_stress(variants[0]) for variants in ways] if all(ways) else []

    @cached_property
    def reads_letters(self) -> bool:
        """Whether spelling is read letter by letter, where otherwise a voice may pronounce it itself."""
        if not (known := espeak.has_language(self.language)):
            warn(f"espeak-ng has no language '{self.language}', so the letters are read as IPA.")
        return not known

    def script(self, pieces: Words) -> SpelledPhones | None:
        """A model's phones, with the word breaks, stress and spelling that its lexicon finds."""
        phones = [phone for piece in pieces for phone in piece]
        return self._script(self._transducer.words(phones)) if self._transducer else None

    def exact_script(self, phones: list[str], is_arpabet: bool) -> SpelledPhones | None:
        """As `script`, but no slip is mended. None for foreign sounds and an English lexicon."""
        if not (self.lexicon and self._transducer):
            return None
        segments = [s._replace(word=None) if s.slips else s for s in self._transducer.words(phones)]
        is_english = is_english_ipa(to_ipa(phones)) and all(segment.word for segment in segments)
        return self._script(segments) if is_arpabet or is_english or not self.lexicon.is_arpabet else None

    def _script(self, segments: Sequence["Segment"]) -> SpelledPhones:
        return SpelledPhones(list(map(self._stressed, segments)), [segment.word or "" for segment in segments])

    def _stressed(self, segment: "Segment") -> Sequence[str]:
        """The segment's phones, with the lexicon's stress if they are exactly a word."""
        ways = self.lexicon.variants(segment.word) if self.lexicon and segment.word else []
        return next((way for way in ways if tuple(fold_to_cmu(way)) == segment.phones), segment.phones)


class OrthographyReader(Reader):
    """For a model that learnt its language's own spelling and word breaks."""

    def __init__(self, folder: Path | None, kind: str, language: str, writing: Writing) -> None:
        super().__init__(folder, kind, language)
        self._writing = writing
        self.reads_letters = writing.by_letters

    def read(self, pieces: Words) -> Reading:
        text, writing = self.text(pieces), self._writing
        if text is None:
            words = pieces if writing.word_breaks else [[phone for piece in pieces for phone in piece]]
            text = self._spelled(words)
        else:
            words = self._phone_words(pieces)
        if not (words and all(words)):
            return Reading(text, None, None)
        phones = " ".join(phone for word in words for phone in word)
        shown = _ipa(words) if phones.isupper() else " ".join(map("".join, words))
        return Reading(text, phones, shown, words)

    def text(self, pieces: Words) -> str | None:
        if self.kind != "words":
            return super().text(pieces)
        return self._writing.spelling.sentence([token for piece in pieces for token in piece])

    def _phone_words(self, pieces: Words) -> Words:
        """Letters with no inventory give only a guess, which is good for speech and not for print."""
        if self._writing.inventory:
            return self.phones_of(self.text(pieces) or "")
        if self.lexicon is None:
            return []
        words = filter(self._writing.spelling.is_word, (word for (word,) in pieces))
        return [self._look_up(self.lexicon, word) for word in words]

    def _look_up(self, lexicon: Lexicon, word: str) -> Sequence[str]:
        if ways := lexicon.variants(word):
            return ways[0]
        is_readable = espeak.is_installed() and espeak.can_read(word, self.language)
        return self._writing.word_phones(word, self.language) if is_readable else []

    def _spelled(self, words: Words) -> str | None:
        """Each word as the corpus spelled it, or else by the inventory read backwards."""
        inventory = self._writing.inventory
        if self.lexicon is None and all(letter == sound for letter, sound in inventory.items()):
            return None
        spelled = [self._spellings.get(" ".join(word)) or spell(word, inventory) for word in words]
        return self._writing.spelling.sentence(list(filter(None, spelled)))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Phones -> word. Of two words that sound alike, the commoner."""
        if self.folder is None or self.lexicon is None:
            return {}
        model, entries = word_model_beside(self.folder / LEXICON_FILE), self.lexicon.entries
        words = [*(model.words if model else ()), *entries]
        return {phones: word for word in reversed(words) for phones in entries.get(word, ())}

    def phones_of(self, text: str) -> Words:
        known = [] if self.reads_letters else self._without_espeak(self._writing.spelling.words(text))
        return known or self._writing.phones(text, self.language)

    def script(self, pieces: Words) -> SpelledPhones | None:
        return None

    def exact_script(self, phones: list[str], is_arpabet: bool) -> SpelledPhones | None:
        return None if self.reads_letters else super().exact_script(phones, is_arpabet)


def _ipa(words: Words) -> str:
    return " ".join(map("".join, ipa_words(words)))
