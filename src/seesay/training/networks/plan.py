"""What a network's recipe can set, and what it makes of its training captions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import torch
from pydantic import Field

from seesay.corpus.corpus import Caption
from seesay.language.vocabulary import Vocabulary
from seesay.models.validation import Transcript
from seesay.search.real_words import RealWords
from seesay.search.settings import SearchSettings
from seesay.training.recipes.base import SharedSettings
from seesay.training.selection import FOLDS
from seesay.training.voice.build import DEFAULT_MINUTES, MOST_MINUTES


class NetworkSettings(SharedSettings):
    """The keys of `--set` for a network. A recipe's subclass adds its own and changes the defaults."""

    seed: int = Field(0, ge=0, lt=2**31)
    epochs: int = Field(12, ge=1)
    batch: int = Field(64, ge=1)  # captions a step, over all processes
    rate: float = Field(1e-3, gt=0)
    clip: float = Field(1.0, gt=0)  # the longest gradient
    average: float = Field(0.0, ge=0)  # score and keep a moving average of the weights, over this many epochs
    bucket: bool = True  # batch captions of like length together
    # bfloat16, where the processor is quick at it. On a GPU, cuDNN would run an LSTM in float16 instead.
    mixed_precision: bool = Field(default_factory=lambda: not torch.cuda.is_available())
    min_count: int = Field(5, ge=1)  # rarer words are unknown
    longest: int = Field(400, ge=1)  # training captions with more tokens are left out
    dev_pictures: int | None = Field(None, ge=1)  # choose on a seeded sample of this many
    folds: int | None = Field(None, ge=0, le=FOLDS)  # how many are tried, where there is no dev split
    grid: int = Field(4, ge=0, le=16)  # cells along each side
    voice_minutes: float = Field(DEFAULT_MINUTES, gt=0, le=MOST_MINUTES)


N = TypeVar("N", bound=NetworkSettings)


@dataclass
class Examples:
    """Training captions, in every form."""

    captions: list[Caption]
    sentences: list[list[str]]
    pictures: list[int]  # for each caption, the number of its picture; below 0 if it has none

    def __add__(self, other: "Examples") -> "Examples":
        captions, sentences = self.captions + other.captions, self.sentences + other.sentences
        return Examples(captions, sentences, self.pictures + other.pictures)

    def where(self, wanted: Callable[[int], bool]) -> "Examples":
        """Those of the wanted pictures."""
        kept = [n for n, picture in enumerate(self.pictures) if wanted(picture)]
        captions, sentences = [self.captions[n] for n in kept], [self.sentences[n] for n in kept]
        return Examples(captions, sentences, [self.pictures[n] for n in kept])

    def by_picture(self) -> dict[int, list[list[str]]]:
        groups: dict[int, list[list[str]]] = {}
        for picture, sentence in zip(self.pictures, self.sentences, strict=True):
            groups.setdefault(picture, []).append(sentence)
        return groups

    def as_said(self) -> list[list[Transcript]]:
        """Each picture's captions."""
        groups = self.by_picture().values()
        return [[Transcript(pieces=[[token] for token in tokens]) for tokens in group] for group in groups]


@dataclass(frozen=True)
class Plan(Generic[N]):
    """What a recipe makes of its training captions."""

    settings: N  # fitted to the corpus's size
    vocabulary: Vocabulary
    targets: list[Any]  # one a caption, for `Network.forward`; each has a `len`
    search: SearchSettings  # the one that scores each epoch on dev
    from_english: bool = False  # the network starts as `en`'s
    words: RealWords | None = None  # what the search may say


def with_defaults(settings: N, **values: Any) -> N:
    """Change the settings that the user left alone."""
    unset = {key: value for key, value in values.items() if key not in settings.model_fields_set}
    return settings.model_copy(update=unset)
