"""What every recipe can set, and the steps that it may do in its own way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import torch
from pydantic import Field

from seesay.consent import ALL_SPEAKERS, choose_voice
from seesay.corpus.corpus import Caption, Corpus
from seesay.language.vocabulary import SPECIALS, TokenKind, Vocabulary
from seesay.language.writing import Writing
from seesay.listening.voice import corpus_voice
from seesay.model.learnt import Said
from seesay.model.overrides import checked
from seesay.search.graphs import Graphs
from seesay.search.settings import SearchSettings
from seesay.speech.recorded.build import DEFAULT_MINUTES, MOST_MINUTES
from seesay.speech.voice_names import RECORDED
from seesay.speech.voices import default_voice
from seesay.training.networks.base import FeatureStatistics, Network
from seesay.training.selection import FOLDS, all_captions
from seesay.training.settings import SPEAKER_OPTION, SharedSettings
from seesay.training.transcription import Transcription
from seesay.vision.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from seesay.training.dev import DevSet


class Settings(SharedSettings):
    """The keys of `--set` for a network. A recipe's subclass adds its own and changes the defaults."""

    seed: int = Field(0, ge=0, lt=2**31)
    epochs: int = Field(12, ge=1)
    batch: int = Field(64, ge=1)  # captions a step, over all processes
    rate: float = Field(1e-3, gt=0)
    clip: float = Field(1.0, gt=0)  # the longest gradient
    average: float = Field(0.0, ge=0)  # score and keep a moving average of the weights, over this many epochs
    bucket: bool = True  # batch captions of like length together
    mixed_precision: bool = False  # bfloat16, on a GPU only
    min_count: int = Field(5, ge=1)  # rarer words are unknown
    longest: int = Field(400, ge=1)  # training captions with more tokens are left out
    dev_pictures: int | None = Field(None, ge=1)  # choose on a seeded sample of this many
    folds: int | None = Field(None, ge=0, le=FOLDS)  # how many are tried, where there is no dev split
    grid: int = Field(4, ge=0, le=16)  # cells along each side
    voice_minutes: float = Field(DEFAULT_MINUTES, gt=0, le=MOST_MINUTES)


S = TypeVar("S", bound=Settings)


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

    def as_said(self) -> list[list[Said]]:
        """Each picture's captions."""
        groups = self.by_picture().values()
        return [[Said(pieces=[[token] for token in tokens]) for tokens in group] for group in groups]


@dataclass(frozen=True)
class Plan(Generic[S]):
    """What a recipe makes of its training captions."""

    settings: S  # fitted to the corpus's size
    vocabulary: Vocabulary
    targets: list[Any]  # one a caption, for `Network.forward`; each has a `len`
    search: SearchSettings  # the one that scores each epoch on dev
    from_english: bool = False  # the network starts as `en`'s


def with_defaults(settings: S, **values: Any) -> S:
    """Change the settings that the user left alone."""
    unset = {key: value for key, value in values.items() if key not in settings.model_fields_set}
    return settings.model_copy(update=unset)


class Recipe(Generic[S]):
    """No step changes the recipe: what a later step needs of an earlier one is among its arguments."""

    name: ClassVar[str]
    summary: ClassVar[str]  # one sentence for the model card
    settings_type: ClassVar[type[Settings]]
    advice_on_loss: ClassVar[str] = "The warnings above say why. `--recipe nearest` needs no transcription."
    default_encoder: ClassVar[str] = DEFAULT_ENCODER
    kind: TokenKind = "words"
    language: str = "und"
    transcription: Transcription | None = None  # with it, the model can get its speaker's voice
    writing: Writing | None = None  # how a language other than English is written

    def __init__(self, settings: S, corpora: Sequence[Corpus]) -> None:
        """Settle `kind` and `language`, and refuse corpora that cannot serve, before any long work."""
        self.settings = settings
        self.corpora = corpora
        if settings.speaker:  # a wrong name should not wait for the end of training
            choose_voice(all_captions(corpora), settings.speaker, SPEAKER_OPTION)

    @classmethod
    def read_settings(cls, values: Mapping[str, str], encoder: str) -> Settings:
        return checked(cls.settings_type, values)

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        """Words, characters, phones or units; none for a caption that lacks them."""
        raise NotImplementedError

    def plan(self, examples: Examples) -> Plan[S]:
        raise NotImplementedError

    def build_network(self, plan: Plan[S], features: FeatureStatistics) -> Network:
        raise NotImplementedError

    def build_optimizer(self, plan: Plan[S], network: Network) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), lr=plan.settings.rate)

    def rate_factor(self, progress: float) -> float:
        """What the learning rate is multiplied by, as training goes from 0 to 1."""
        return 1.0

    def untuned_search(self, plan: Plan[S]) -> SearchSettings:
        """The search that the model ships with, unless dev chooses a better one."""
        return plan.search

    def tune_search(self, search: SearchSettings, graphs: Graphs, dev: "DevSet", folder: Path) -> SearchSettings:
        """The search that the model ships with, chosen on dev. `folder` is the model's, for a record of that."""
        return search

    def voice(self) -> str:
        return self.settings.voice or default_voice(self.language)

    def spelled_sentences(self, examples: Examples, vocabulary: Vocabulary) -> list[list[str]]:
        """The word tokens that the model's lexicon and word model are made from."""
        if self.kind not in ("words", "chars"):
            return []
        return [*examples.sentences, vocabulary.entries[len(SPECIALS) :]]

    def write_parts(self, folder: Path, examples: Examples) -> list[str]:
        """Add files of the recipe's own to the model folder. Returns paragraphs for the model card."""
        settings = self.settings
        if self.transcription is None or settings.voice not in (None, RECORDED):
            return []
        captions, speaker = [c for c in examples.captions if c.audio], settings.speaker
        # Several speakers and no choice among them is no error here: `corpus_voice` warns of it.
        if speaker or all(caption.consent is not None for caption in captions):
            captions, speaker = choose_voice(captions, speaker, SPEAKER_OPTION, one=True), ALL_SPEAKERS
        return corpus_voice(captions, self.transcription.phones, folder, speaker, settings.voice_minutes)
