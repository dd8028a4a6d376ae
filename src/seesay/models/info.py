"""`model.json`: all that a model folder says about itself."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from seesay.language.spelling import Writing
from seesay.language.vocabulary import SPECIALS, TokenKind
from seesay.search.settings import SearchSettings
from seesay.vision.settings import EncoderSettings

FORMAT = 3
INFO_FILE = "model.json"
CARD_FILE = "README.md"

# A name, never a path: a model folder may point to no file outside itself.
PlainName = Annotated[str, StringConstraints(pattern=r"^[\w:+-]+$", max_length=100)]


class Calibration(BaseModel):
    """How `model.confidence` turns its signals into a probability. Fitted on dev."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    unfamiliar_below: float  # likeness to the training pictures under which a picture is strange
    spread: float = Field(gt=0)  # how fast confidence falls around that point
    weights: tuple[float, float, float, float] | None = None  # fluency, doubt, likeness, 1; None if dev was small
    unsure_below: float = 0.0
    by_agreement: bool = False  # a candidate's agreement stands in for its fluency
    by_votes: bool = False  # the nearest pictures' votes for it do


class SureFrom(BaseModel):
    """What a new picture must reach for an answer without doubt."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    familiarity: float = -1.0  # its likeness to the nearest training picture, which is at most 1
    overlap: float = 0.0  # of its things with those of the picture that a stored answer was given for


def has_word_breaks(kind: TokenKind, writing: Writing | None) -> bool:
    return kind == "words" or (kind == "phones" and writing is not None and writing.word_breaks)


class ModelInfo(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: int = 2  # training gives FORMAT. Fingerprints leave out defaults, so this one stays
    recipe: PlainName
    answerer: str = Field("network", pattern="^[a-z]+$")  # the kind of model: see kinds.py
    kind: TokenKind
    language: PlainName
    writing: Writing | None = None  # None for English, for units, and in format 1
    voice: PlainName
    encoder: EncoderSettings
    search: SearchSettings
    picture_kinds: tuple[str, ...] | None = None  # the kinds it has learnt to describe; None if it cannot tell
    things: bool = False  # whether it names things, steers by them and gives advice; only the bundled models do
    speakers: Literal["none", "named"] | None = None  # whose speech the user let it hold; never their names
    shareable: bool | None = None  # whether all its speakers let it be shared; None where no consent is recorded
    calibration: Calibration | None = None
    sure_from: SureFrom = SureFrom()
    graphs: dict[PlainName, str]  # NAME.onnx -> its SHA-256
    files: tuple[str, ...] = ()  # what training wrote, so that `train --overwrite` deletes nothing else
    vocabulary: tuple[str, ...]

    @property
    def holds_captions(self) -> bool:
        """Whether it answers with its speakers' own words."""
        return self.answerer in ("nearest", "consensus")

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.vocabulary[: len(SPECIALS)] != SPECIALS:
            raise ValueError("the vocabulary must begin with " + ", ".join(SPECIALS))
        if self.search.guards and not all(0 <= piece < len(self.vocabulary) for piece in self.search.guards.pieces()):
            raise ValueError("the search's guards name a piece that the vocabulary lacks")
        return self
