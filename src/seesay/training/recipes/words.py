"""Recipe `words`: our decoder on written captions."""

from collections.abc import Sequence
from typing import Literal

from seesay.corpus.corpus import Caption, Corpus
from seesay.language.pieces import word_entries
from seesay.language.vocabulary import Vocabulary
from seesay.training.networks.plan import Examples
from seesay.training.recipes.decoder import DecoderRecipe, DecoderSettings
from seesay.training.transcription import Transcription, transcription_of


class WordsSettings(DecoderSettings):
    unit: Literal["words", "chars"] | None = None  # by default characters, for a script without spaces


class WordsRecipe(DecoderRecipe[WordsSettings]):
    name = "words"
    summary = "A small transformer decoder that writes captions from a frozen encoder's features."
    settings_type = WordsSettings
    transcription: Transcription

    def __init__(self, settings: WordsSettings, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        found = transcription_of(corpora, settings.unit, settings.language, settings.inventory)
        self.transcription = found
        self.kind, self.language, self.writing = found.kind, found.language, found.writing
        self._cuts_words = self.kind == "words" and self.writing is not None

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        return list(map(self.transcription.tokens, captions))

    def fitted_settings(self, captions: int) -> WordsSettings:
        """Where rare words are cut into pieces, every piece is kept."""
        settings = super().fitted_settings(captions)
        return settings.model_copy(update={"min_count": 1}) if self._cuts_words else settings

    def entries(self, examples: Examples, settings: WordsSettings) -> Sequence[list[str]]:
        if not self._cuts_words:
            return examples.sentences
        return word_entries(examples.sentences, super().fitted_settings(len(examples.sentences)).min_count)

    def spelled_sentences(self, examples: Examples, vocabulary: Vocabulary) -> list[list[str]]:
        return examples.sentences if self._cuts_words else super().spelled_sentences(examples, vocabulary)
