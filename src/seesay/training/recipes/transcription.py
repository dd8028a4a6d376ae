"""Where a phone recipe's targets come from: the corpus's own phones, or else its text, pronounced."""

from collections.abc import Sequence

from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import SeesayError
from seesay.language.inventories import load_inventory
from seesay.language.phones import phone_set, split_phones, strip_stress
from seesay.language.pronounce import is_english, pronounce_all
from seesay.language.words import tokenize_words
from seesay.training.recipes.base import Settings
from seesay.training.recipes.written import guess_language, sample_texts


class Transcription:
    def __init__(self, settings: Settings, corpora: Sequence[Corpus]) -> None:
        self._inventory = load_inventory(settings.inventory) if settings.inventory else None
        given = [c.phones for corpus in corpora for p in corpus.pictures for c in p.captions if c.phones]
        # Beside phones, a corpus's text is often a translation, so the two are never mixed.
        self._given = bool(given)
        if given:
            sample = [split_phones(phones, self._inventory) for phones in given[:500]]
            self._arpabet = phone_set(sample) in ("cmu", "janus")
            self.language = settings.language or ("en" if self._arpabet else "und")
            return
        texts = sample_texts(corpora)
        if not texts:
            raise SeesayError("The corpus has no phones and no text. Run `seesay transcribe`, or use --recipe units.")
        self.language = settings.language or guess_language(texts)
        if self.language == "und":
            raise SeesayError(
                "The captions are neither English nor in a phones column. If they are IPA, name their column "
                "'phones'. If they are spelled, name their language: --language de."
            )

    def phones(self, captions: Sequence[Caption]) -> list[list[str]]:
        if not self._given:
            return pronounce_all([caption.text or "" for caption in captions], self.language)
        split = [split_phones(caption.phones or "", self._inventory) for caption in captions]
        return [strip_stress(phones) for phones in split] if self._arpabet else split

    def spelled(self, captions: Sequence[Caption]) -> list[list[str]]:
        """English words for a lexicon. The network never sees them."""
        english = is_english(self.language) and (not self._given or self._arpabet)
        return [tokenize_words(caption.text) for caption in captions if caption.text] if english else []
