"""What the pipeline needs of a recipe, and the keys of `--set` that every recipe has."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from seesay.corpus.corpus import Caption, Corpus
from seesay.language.spelling import Writing
from seesay.language.vocabulary import TokenKind
from seesay.models.info import FORMAT, ModelInfo, PlainName
from seesay.speech.voice_names import is_voice_name
from seesay.training.card import Card
from seesay.training.request import Request
from seesay.training.selection import Selection
from seesay.vision.kinds import picture_kind
from seesay.vision.settings import DEFAULT_ENCODER, EncoderSettings

SPEAKER_OPTION = "--set speaker="

_LEARNT_KIND_SHARE = 0.05


def _voice_name(name: str) -> str:
    if not is_voice_name(name):
        raise ValueError("a model's voice is recorded, espeak, or a Piper voice's name, such as en_US-john-medium")
    return name


class SharedSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_assignment=True, allow_inf_nan=False)

    pictures: int | None = Field(None, ge=1)  # train on a seeded sample of this many
    precision: Literal["float32", "int8"] | None = None  # of the encoder; by default its own
    language: PlainName | None = None  # an espeak-ng or ISO 639-3 code; English and Chinese are recognised
    voice: Annotated[str, AfterValidator(_voice_name)] | None = None
    inventory: Path | None = None  # the language's letters, each with its sound
    speaker: str | None = Field(None, exclude=True)  # whose speech the model may hold; never written down


S = TypeVar("S", bound=SharedSettings)


@dataclass(frozen=True)
class Job:
    """What the pipeline gives a recipe to learn from."""

    request: Request
    selection: Selection
    bare: list[list[Caption]]  # captions without a picture, grouped by the picture that they describe
    encoder: EncoderSettings


# Writes a model's own files into a folder, and says what the pipeline should write of it.
Writer = Callable[[Path], tuple[ModelInfo, Card]]


class Recipe(Generic[S]):
    name: ClassVar[str]
    summary: ClassVar[str]  # one sentence for the model card
    kind: TokenKind = "words"
    language: str = "und"
    writing: Writing | None = None  # how a language other than English is written

    def __init__(self, settings: S, corpora: Sequence[Corpus]) -> None:
        """Settle `kind` and `language`, and refuse corpora that cannot serve, before any long work."""
        self.settings = settings
        self.corpora = corpora

    @classmethod
    def prepare(cls, request: Request, corpora: Sequence[Corpus]) -> tuple[S, EncoderSettings, Selection]:
        """Check the user's settings, and choose the pictures."""
        raise NotImplementedError

    def fitted(self, job: Job) -> AbstractContextManager[Writer | None]:
        """Learn, and hold the model's place while it is written. None in all but the first of several processes."""
        raise NotImplementedError

    def model_info(self, job: Job, pooled: np.ndarray, **own: Any) -> ModelInfo:
        """`pooled` has the training pictures' vectors, and `own` what only the recipe knows."""
        return ModelInfo(
            format=FORMAT,
            recipe=self.name,
            kind=self.kind,
            language=self.language,
            writing=self.writing,
            encoder=job.encoder,
            picture_kinds=_learnt_kinds(pooled) if job.encoder.name == DEFAULT_ENCODER else None,
            **own,
        )


def _learnt_kinds(pooled: np.ndarray) -> tuple[str, ...]:
    """Photos, and any other kind that training saw enough of: elicitation often uses drawings."""
    counts = Counter(picture_kind(row) for row in pooled)
    common = {kind for kind, n in counts.items() if n >= _LEARNT_KIND_SHARE * len(pooled)}
    return tuple(sorted({"photo", *common}))


def count_sources(names: Sequence[str], rows: Sequence[int]) -> list[tuple[str, int | str, int]]:
    """For the card. `names` has each picture's corpus, and `rows` each caption's picture."""
    pictures, captions = Counter(names[row] for row in set(rows)), Counter(names[row] for row in rows)
    return [(name, pictures[name], count) for name, count in captions.items()]
