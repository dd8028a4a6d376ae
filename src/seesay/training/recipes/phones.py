"""Recipe `phones`: our decoder on word-like pieces learnt from the phone strings alone."""

from collections.abc import Sequence

from seesay.corpus.corpus import Caption, Corpus
from seesay.language.pieces import phone_entries
from seesay.language.vocabulary import Vocabulary
from seesay.training.recipes.base import Examples
from seesay.training.recipes.pieces import PiecesRecipe, PiecesSettings
from seesay.training.transcription import Transcription, transcription_of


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


RECIPE = PhonesRecipe
