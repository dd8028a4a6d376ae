"""Recipe `phones`: our decoder on word-like pieces learnt from the phone strings alone."""

from collections.abc import Sequence

from seesay.corpus.corpus import Caption, Corpus
from seesay.language.vocabulary import Vocabulary
from seesay.training.recipes.base import Examples
from seesay.training.recipes.pieces import PiecesRecipe, PiecesSettings
from seesay.training.recipes.transcription import Transcription


class PhonesRecipe(PiecesRecipe[PiecesSettings]):
    name = "phones"
    summary = "A small transformer decoder that gives phones, in word-like pieces learnt from the phone strings alone."
    settings_type = PiecesSettings
    kind = "phones"

    def __init__(self, settings: PiecesSettings, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        self._transcription = Transcription(settings, corpora)
        self.language = self._transcription.language

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        return self._transcription.phones(captions)

    def spelled_sentences(self, examples: Examples, vocabulary: Vocabulary) -> list[list[str]]:
        return self._transcription.spelled(examples.captions)


RECIPE = PhonesRecipe
