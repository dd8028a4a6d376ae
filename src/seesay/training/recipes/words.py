"""Recipe `words`: our decoder on written captions."""

from collections.abc import Sequence
from typing import Literal

from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import SeesayError, note, warn
from seesay.language.words import BRACKET, looks_unspaced, tokenize_chars, tokenize_words
from seesay.training.recipes.decoder import DecoderRecipe, DecoderSettings
from seesay.training.recipes.written import guess_language, sample_texts


class WordsSettings(DecoderSettings):
    unit: Literal["words", "chars"] | None = None  # by default characters, for a script without spaces


class WordsRecipe(DecoderRecipe[WordsSettings]):
    name = "words"
    summary = "A small transformer decoder that writes captions from a frozen encoder's features."
    settings_type = WordsSettings

    def __init__(self, settings: WordsSettings, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        texts = sample_texts(corpora)
        if not texts:
            raise SeesayError("The corpus has no written captions. Use --recipe phones for phones, or units for audio.")
        self.kind = settings.unit or ("chars" if looks_unspaced(texts) else "words")
        self.language = settings.language or guess_language(texts)
        if self.kind == "chars" and not settings.unit:
            note("This script has no spaces between words, so the model will write characters.")
        if self.language == "und":
            warn("The captions do not look English. For the model to speak, name the language: --language de.")

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        split = tokenize_chars if self.kind == "chars" else tokenize_words
        return [[token for token in split(caption.text or "") if not BRACKET.fullmatch(token)] for caption in captions]


RECIPE = WordsRecipe
