"""Recipe `nic`. `phi-lstm` shares its base, so that the baseline is trained and searched alike."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import torch
from pydantic import Field

from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import SeesayError, note
from seesay.language.identify import guess_language
from seesay.language.inventories import load_inventory
from seesay.language.spelling import Writing
from seesay.language.vocabulary import UNKNOWN, Vocabulary
from seesay.metrics.bleu import corpus_bleu
from seesay.papers.nic.network import NIC
from seesay.papers.phi_lstm.chunks import split_words
from seesay.search.graphs import Graphs
from seesay.search.settings import SearchSettings
from seesay.training.networks.base import FeatureStatistics, Network
from seesay.training.networks.dev import DevSet
from seesay.training.networks.plan import Examples, NetworkSettings, Plan, with_defaults
from seesay.training.recipes.network import NetworkRecipe
from seesay.training.transcription import sample_texts

_BEAMS = (2, 3, 5, 10)
_WARM_UP = 0.03  # of the training; RMSprop's first steps are ten times too long

_LENGTH_PENALTIES = (0.4, 0.5, 0.6, 0.7, 0.85, 1.0)


class NicSettings(NetworkSettings):
    epochs: int = Field(20, ge=1)
    batch: int = Field(100, ge=1)
    bucket: bool = False
    rate: float = Field(2e-3, gt=0)
    clip: float = Field(5.0, gt=0)
    grid: int = Field(0, ge=0, le=0)  # these networks see one vector
    size: int = Field(256, ge=1, le=4096)  # of picture, word and hidden vectors alike
    dropout: float = Field(0.5, ge=0, lt=1)
    decay: float = Field(0.99, gt=0, lt=1)  # of RMSprop's mean square
    l2: float = Field(1e-8, ge=0)  # weight decay
    beam: int | None = Field(None, ge=1, le=100)  # by default chosen on dev


N = TypeVar("N", bound=NicSettings)


class LstmRecipe(NetworkRecipe[N]):
    default_encoder = "microsoft/resnet-50"

    def __init__(self, settings: N, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        texts = sample_texts(corpora)
        if not texts:
            raise SeesayError(f"Recipe {self.name} needs written captions. For phones, use --recipe phones.")
        self.language = settings.language or guess_language(texts)
        if settings.inventory:
            self.writing = Writing.learn(texts, self.language, load_inventory(settings.inventory))
        self.flickr30k = any("flickr30k" in f"{corpus.layout} {corpus.name}".lower() for corpus in corpora)
        if self.flickr30k:
            self.settings = with_defaults(self.settings, min_count=8)

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        return [split_words(caption.text or "") for caption in captions]

    def build_optimizer(self, plan: Plan[N], network: Network) -> torch.optim.Optimizer:
        settings = plan.settings
        return torch.optim.RMSprop(network.parameters(), settings.rate, settings.decay, weight_decay=settings.l2)

    def rate_factor(self, progress: float) -> float:
        return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))

    def search_settings(self) -> SearchSettings:
        """At most 20 units, ranked by perplexity."""
        return SearchSettings(beam=self.settings.beam or 3, max_length=20, length_penalty=1)

    def tune_search(self, search: SearchSettings, graphs: Graphs, dev: DevSet, folder: Path) -> SearchSettings:
        """The paper leaves the beam's width open. It is chosen like T and K, by BLEU-4."""
        return search if self.settings.beam else best_by_dev_bleu("beam", _BEAMS, search, graphs, dev)


def best_by_dev_bleu(
    setting: str, values: Sequence[float], search: SearchSettings, graphs: Graphs, dev: DevSet
) -> SearchSettings:
    choices = [search.model_copy(update={setting: value}) for value in values]
    scores = [corpus_bleu(dev.captions(graphs, choice), dev.references) for choice in choices]
    results = (f"{value:g}: {100 * score:.1f}" for value, score in zip(values, scores, strict=True))
    note(f"Dev BLEU-4 by {setting}: " + ", ".join(results))
    return choices[scores.index(max(scores))]


def known_ids(vocabulary: Vocabulary, words: Sequence[str]) -> list[int]:
    """The paper drops rare words from its captions; it has no token for an unknown word."""
    return [number for number in vocabulary.encode(words) if number != UNKNOWN]


class NicRecipe(LstmRecipe[NicSettings]):
    name = "nic"
    summary = "NIC (Vinyals et al. 2015): one LSTM that reads the picture's vector, then writes the caption."
    settings_type = NicSettings

    def plan(self, examples: Examples) -> Plan[NicSettings]:
        vocabulary = Vocabulary.count(examples.sentences, self.settings.min_count)
        targets = [known_ids(vocabulary, sentence) for sentence in examples.sentences]
        return Plan(self.settings, vocabulary, targets, self.search_settings())

    def build_network(self, plan: Plan[NicSettings], features: FeatureStatistics) -> Network:
        return NIC(len(plan.vocabulary), features, size=self.settings.size, dropout=self.settings.dropout)

    def tune_search(self, search: SearchSettings, graphs: Graphs, dev: DevSet, folder: Path) -> SearchSettings:
        """T and K let phi-LSTM fit its captions' length to dev. A fair baseline needs a like freedom."""
        search = best_by_dev_bleu("length_penalty", _LENGTH_PENALTIES, search, graphs, dev)
        return super().tune_search(search, graphs, dev, folder)
