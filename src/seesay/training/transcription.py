"""A corpus's captions as the words, characters or phones that a model learns. This needs no PyTorch."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import SeesayError, counted, note, warn
from seesay.language import espeak
from seesay.language.identify import guess_language, is_english
from seesay.language.inventories import Inventory, load_inventory
from seesay.language.letters import is_in_sounds
from seesay.language.notations import Notation, notation_of, read_phone_words
from seesay.language.phones import strip_stress
from seesay.language.pronounce import pronounce_words
from seesay.language.spelling import Writing
from seesay.language.vocabulary import TokenKind, are_units
from seesay.language.words import BRACKET, looks_unspaced, tokenize_chars, tokenize_words
from seesay.training.selection import all_captions

_SHARE_WITH_BREAKS = 0.05  # of the captions; fewer are taken for stray marks


def given_units(caption: Caption) -> list[str]:
    """The sound units that a caption is written in, if it is."""
    labels = (caption.phones or "").split()
    return labels if are_units(labels) else []


def sample_texts(corpora: Sequence[Corpus], most: int = 2000) -> list[str]:
    return [caption.text for caption in all_captions(corpora) if caption.text][:most]


class Transcription:
    """What both kinds of transcription give. Make one with `transcription_of`."""

    kind: TokenKind
    language: str
    writing: Writing | None  # None for English

    def pieces(self, caption: Caption) -> list[list[str]]:
        """The caption as a narrator takes it: a list for each word. Empty if it lacks this kind."""
        raise NotImplementedError

    def tokens(self, caption: Caption) -> list[str]:
        return [token for piece in self.pieces(caption) for token in piece]

    def phones(self, caption: Caption) -> list[list[str]]:
        """The phones of each word, as the model's narrator will ask a recorded voice for them."""
        raise NotImplementedError

    def spelled(self, captions: Sequence[Caption]) -> list[list[str]]:
        """The sentences that the model's lexicon and word model are made from."""
        raise NotImplementedError

    def _pronounced(self, text: str) -> list[list[str]]:
        try:
            if self.writing:
                return self.writing.phones(text, self.language)
            return pronounce_words(text, self.language)
        except espeak.UnreadableScriptError as error:
            warn(f"Skipped: {error}")
            return []


class Written(Transcription):
    def __init__(
        self, corpora: Sequence[Corpus], kind: TokenKind | None, language: str | None, inventory: Path | None
    ) -> None:
        texts = sample_texts(corpora, 50_000)
        if not texts:
            raise SeesayError("The corpus has no written captions. Use --recipe phones for phones, or units for audio.")
        self.kind = kind or ("chars" if looks_unspaced(texts) else "words")
        self.language = language or ("und" if inventory else guess_language(texts))
        if self.kind == "chars" and not kind:
            note("This script has no spaces between words, so the model will write characters.")
        self.writing = None
        if inventory or not is_english(self.language):
            letters = load_inventory(inventory) if inventory else {}
            self.writing = Writing.learn(texts, self.language, letters)

    def pieces(self, caption: Caption) -> list[list[str]]:
        text = caption.text or ""
        if self.kind == "chars":
            tokens = tokenize_chars(text)
        elif self.writing:
            tokens = self.writing.spelling.tokens(text)
        else:
            tokens = [token for token in tokenize_words(text) if not BRACKET.fullmatch(token)]
        return [[token] for token in tokens]

    def phones(self, caption: Caption) -> list[list[str]]:
        return self._pronounced(caption.text or "")

    def spelled(self, captions: Sequence[Caption]) -> list[list[str]]:
        return list(map(self.tokens, captions))


class Phonetic(Transcription):
    """A corpus's own phones, or else its text, pronounced."""

    kind = "phones"

    def __init__(self, corpora: Sequence[Corpus], language: str | None, inventory: Path | None) -> None:
        self._letters = letters = load_inventory(inventory) if inventory else {}
        # For each cell of phones, how its corpus is read.
        self._readings: dict[str, tuple[Notation, Inventory]] = {}
        self._translations: set[Caption] = set()
        unphoned = []
        for corpus in corpora:
            captions = corpus.captions
            given = [caption.phones for caption in captions if caption.phones]
            # A table that `describe` wrote has the inventory's sounds already, and not its letters.
            reading = (notation_of(given), {} if is_in_sounds(given, letters) else letters)
            self._readings |= dict.fromkeys(given, reading)
            if given:
                self._translations |= {caption for caption in captions if not caption.phones}
            else:
                unphoned.append(corpus)
        # Beside phones, a corpus's text is often a translation. Only an inventory lets the two be mixed.
        # Corrections are in phones because the model's output is, whatever its corpus was in.
        has_phones = any(c.phones and not c.corrected for c in all_captions(corpora))
        self._reads_text = bool(letters) or not has_phones
        texts = sample_texts(unphoned, 50_000) if self._reads_text else []
        if not (texts or self._readings):
            raise SeesayError("The corpus has no phones and no text. Run `seesay transcribe`, or use --recipe units.")
        notations = {notation for notation, _ in self._readings.values()}
        self._arpabet = bool(notations) and notations <= {"arpabet", "timit"} and not letters
        self.language = language or ("en" if self._arpabet else "und" if letters else guess_language(texts))
        if self.language == "und" and not (letters or self._readings):
            raise SeesayError(
                "The captions are neither English nor in a phones column. If they are IPA, name their column "
                "'phones'. If they are spelled, name their language (--language de), or list its letters' "
                "sounds (--set inventory=FILE)."
            )
        if texts and not letters:
            pronounce_words(texts[0], self.language)  # an unknown language or script stops the work here
        self.writing = None
        if letters or not (is_english(self.language) and (self._arpabet or texts)):
            self.writing = Writing.learn(texts, self.language, letters)  # `_has_breaks` uses it
            self.writing = self.writing.model_copy(update={"word_breaks": self._has_breaks(corpora)})
        self._report_unread_spelling(corpora)

    def _report_unread_spelling(self, corpora: Sequence[Corpus]) -> None:
        """A caption's phones come before its spelling, so mending the spelling alone does nothing."""
        both = [c for c in all_captions(corpora) if c.text and c.phones and c.text != c.phones]
        if self._letters:  # the inventory shows where the two agree
            both = [c for c in both if list(chain(*self._pronounced(c.text or ""))) != self.tokens(c)]
        if both:
            tell = warn if self._letters or any(c.corrected for c in both) else note
            tell(
                f"Learning the phones, and not the text, of {counted(len(both), 'caption')}, such as "
                f"{both[0].text!r}. To learn from the text, add --map phones=none."
            )

    def _has_breaks(self, corpora: Sequence[Corpus]) -> bool:
        captions = all_captions(corpora)
        counts = [len(self.pieces(caption)) for caption in captions[:: len(captions) // 200 + 1]]
        return sum(count > 1 for count in counts) > _SHARE_WITH_BREAKS * sum(map(bool, counts))

    def pieces(self, caption: Caption) -> list[list[str]]:
        if caption.phones:
            reading = self._readings.get(caption.phones) or (notation_of([caption.phones]), self._letters)
            words = read_phone_words(caption.phones, *reading)
            return list(map(strip_stress, words)) if self._arpabet else words
        is_spelled = self._reads_text and caption not in self._translations
        return self._pronounced(caption.text or "") if is_spelled else []

    def phones(self, caption: Caption) -> list[list[str]]:
        return self.pieces(caption)

    def spelled(self, captions: Sequence[Caption]) -> list[list[str]]:
        if self.writing is None:
            return [tokenize_words(caption.text) for caption in captions if caption.text]
        if not self.writing.inventory:
            return []
        own = (c.text for c in captions if c.text and self._pronounced(c.text) == self.pieces(c))
        return list(map(self.writing.spelling.words, own))


def transcription_of(
    corpora: Sequence[Corpus], kind: TokenKind | None, language: str | None = None, inventory: Path | None = None
) -> Transcription:
    """With no `kind`: words, or characters for a script without spaces."""
    if kind == "phones":
        return Phonetic(corpora, language, inventory)
    return Written(corpora, kind, language, inventory)
