"""What the recipes `phones` and `units` share: our decoder on pieces learnt from the token strings alone."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import Field

from seesay.language.pieces import Pieces
from seesay.training.recipes.base import Examples, with_defaults
from seesay.training.recipes.decoder import DecoderRecipe, DecoderSettings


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
