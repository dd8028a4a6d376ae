"""Recipe `image2speech`: van der Hout et al.'s network, which writes one phone a step."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import note
from seesay.language.vocabulary import Vocabulary
from seesay.papers.image2speech.network import Image2Speech
from seesay.search.graphs import Graphs
from seesay.search.settings import SearchSettings
from seesay.training.networks.base import FeatureStatistics, Network
from seesay.training.networks.dev import DevSet
from seesay.training.networks.plan import Examples, NetworkSettings, Plan, with_defaults
from seesay.training.recipes.network import NetworkRecipe
from seesay.training.transcription import transcription_of

_SEARCHES = ((1, 1.0), (3, 0.5), (3, 1.0), (5, 0.7))  # beam, length penalty


class Image2SpeechSettings(NetworkSettings):
    epochs: int = Field(10, ge=1)
    batch: int = Field(128, ge=1)
    rate: float = Field(1.5e-3, gt=0)
    min_count: int = Field(1, ge=1)
    grid: int = Field(14, ge=1, le=16)
    encoder_layers: int = Field(3, ge=1, le=6)  # 1 gives the earlier system, with its attention state of 128
    encoder_size: int = Field(128, ge=2, le=4096, multiple_of=2)  # both directions together
    attention_state: int = Field(512, ge=1, le=4096)
    attention_hidden: int = Field(128, ge=1, le=4096)
    decoder_layers: int = Field(3, ge=1, le=8)
    decoder_size: int = Field(512, ge=1, le=4096)
    embedding_size: int = Field(128, ge=1, le=4096)
    output_size: int = Field(1024, ge=1, le=8192)
    dropout: float = Field(1 / 3, ge=0, lt=1)
    smoothing: float = Field(0.1, ge=0, lt=1)


class Image2SpeechRecipe(NetworkRecipe[Image2SpeechSettings]):
    name = "image2speech"
    summary = "Image2Speech (van der Hout et al. 2020): a pyramidal LSTM encoder, and an LSTM that writes phones."
    settings_type = Image2SpeechSettings
    default_encoder = "microsoft/resnet-50"
    kind = "phones"

    def __init__(self, settings: Image2SpeechSettings, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        self._transcription = transcription_of(corpora, "phones", settings.language, settings.inventory)
        self.language = self._transcription.language
        if writing := self._transcription.writing:  # the paper's network learns no word breaks
            self.writing = writing.model_copy(update={"word_breaks": False})
        if settings.encoder_layers == 1:
            self.settings = with_defaults(self.settings, attention_state=128)

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        return list(map(self._transcription.tokens, captions))

    def plan(self, examples: Examples) -> Plan[Image2SpeechSettings]:
        vocabulary = Vocabulary.count(examples.sentences, self.settings.min_count)
        lengths = sorted(map(len, examples.sentences))
        search = SearchSettings(beam=1, max_length=min(lengths[len(lengths) * 99 // 100], 1000))
        return Plan(self.settings, vocabulary, list(map(vocabulary.encode, examples.sentences)), search)

    def build_network(self, plan: Plan[Image2SpeechSettings], features: FeatureStatistics) -> Network:
        own = Image2SpeechSettings.model_fields.keys() - NetworkSettings.model_fields.keys()
        return Image2Speech(len(plan.vocabulary), features, **self.settings.model_dump(include=own))

    def rate_factor(self, progress: float) -> float:
        """A short warm-up, the full rate until half way, then down to nothing."""
        return min(progress / 0.03, 1.0, 2 * (1 - progress))

    def tune_search(self, search: SearchSettings, graphs: Graphs, dev: DevSet, folder: Path) -> SearchSettings:
        choices = [search.model_copy(update={"beam": b, "length_penalty": p}) for b, p in _SEARCHES]
        scores = [dev.cider(dev.captions(graphs, choice)) for choice in choices]
        results = (f"{b} and {p}: {score:.1f}" for (b, p), score in zip(_SEARCHES, scores, strict=True))
        note("Dev CIDEr by beam and length penalty: " + ", ".join(results))
        return choices[scores.index(max(scores))]

    def spelled_sentences(self, examples: Examples, vocabulary: Vocabulary) -> list[list[str]]:
        return self._transcription.spelled(examples.captions)
