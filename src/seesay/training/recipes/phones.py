"""Recipe `phones`: our decoder on word-like pieces learnt from the phone strings alone."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import Field

from seesay.corpus.corpus import Caption, Corpus
from seesay.language.pieces import Pieces, phone_entries
from seesay.language.vocabulary import Vocabulary
from seesay.training.networks.plan import Examples, with_defaults
from seesay.training.recipes.decoder import DecoderRecipe, DecoderSettings
from seesay.training.transcription import Transcription, transcription_of


class PiecesSettings(DecoderSettings):
    min_count: int = Field(1, ge=1)
    pieces: int = Field(1500, ge=1)  # at most; a small corpus gives fewer
    piece_length: int = Field(10, ge=2)
    piece_count: int = Field(6, ge=1)  # a piece must be seen this often


P = TypeVar("P", bound=PiecesSettings)


class PiecesRecipe(DecoderRecipe[P]):
    """For any tokens that come without word breaks."""

    def fitted_settings(self, captions: int) -> P:
        settings = super().fitted_settings(captions)
        return with_defaults(settings, min_count=1, piece_count=3 if captions < 1000 else 6)

    def entries(self, examples: Examples, settings: P) -> Sequence[list[str]]:
        sentences = examples.sentences
        return Pieces(sentences, settings.pieces, settings.piece_length, settings.piece_count).split(sentences)


class PhonesRecipe(PiecesRecipe[PiecesSettings]):
    name = "phones"
    summary = "A small transformer decoder that gives phones, in word-like pieces learnt from the phone strings alone."
    settings_type = PiecesSettings
    kind = "phones"
    transcription: Transcription

    def __init__(self, settings: PiecesSettings, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        self.transcription = transcription_of(corpora, "phones", settings.language, settings.inventory)
        self.language, self.writing = self.transcription.language, self.transcription.writing

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        return list(map(self.transcription.tokens, captions))

    def entries(self, examples: Examples, settings: PiecesSettings) -> Sequence[list[str]]:
        if not (self.writing and self.writing.word_breaks):
            return super().entries(examples, settings)
        sentences = list(map(self.transcription.pieces, examples.captions))
        return phone_entries(sentences, settings.pieces, settings.piece_length, settings.piece_count)

    def spelled_sentences(self, examples: Examples, vocabulary: Vocabulary) -> list[list[str]]:
        return self.transcription.spelled(examples.captions)
