"""What our own recipes share: the transformer decoder, its optimiser, and its search."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
import torch
from pydantic import Field

from seesay.errors import UsageError, note
from seesay.language.identify import is_english
from seesay.language.vocabulary import Vocabulary
from seesay.metrics.chair import chair
from seesay.metrics.cider import cider
from seesay.models.english import SIZES
from seesay.models.info import has_word_breaks
from seesay.search.beam import rank
from seesay.search.graphs import Candidate, Graphs
from seesay.search.guards import learn_guards
from seesay.search.real_words import RealWords
from seesay.search.settings import SearchSettings
from seesay.training.networks.base import FeatureStatistics, Network
from seesay.training.networks.dev import DevSet
from seesay.training.networks.english_start import PIECE_ROWS
from seesay.training.networks.plan import Examples, NetworkSettings, Plan, with_defaults
from seesay.training.networks.transformer import HEAD_SIZE, Target, TransformerDecoder
from seesay.training.recipes.network import NetworkRecipe
from seesay.training.selection import SMALL_CORPUS
from seesay.vision.settings import DEFAULT_ENCODER

_SMALLEST_TUNING_SET = 100  # dev pictures; fewer would choose by noise
_SAMPLES, _NEIGHBOURS_WEIGHT = 32, 5.0  # the search of a network that starts from `en`
_WARM_UP = 0.05
_TYPICALITIES = (0.0, 1.0, 2.0, 3.0)
_CONSENSUS = (0.0, 1.0, 3.0)
_CHECK = (0.0, 0.03, 0.1, 0.3)

_Run = Callable[[SearchSettings], list[list[Candidate]]]


class DecoderSettings(NetworkSettings):
    average: float = Field(1.0, ge=0)
    mixed_precision: bool = True
    width: int = Field(256, ge=HEAD_SIZE, le=2048, multiple_of=HEAD_SIZE)
    layers: int = Field(3, ge=1, le=24)
    dropout: float = Field(0.15, ge=0, lt=1)
    feature_noise: float = Field(0.5, ge=0)  # in standard deviations of each feature
    grid_dropout: float = Field(0.3, ge=0, le=1)  # the share of examples whose grid is hidden
    smoothing: float = Field(0.1, ge=0, lt=1)
    weight_decay: float = Field(0.1, ge=0)
    beam: int = Field(8, ge=1, le=100)
    new_words: bool = False  # the search setting that the model is saved with
    text_map: Literal["siglip", "ngrams"] | None = None  # for --text; SigLIP's text side serves English only
    text_noise: float = Field(0.8, ge=0)
    start: Literal["en", "none"] | None = None  # by default `en`, for a small corpus
    kept_rate: float = Field(3e-4, ge=0)  # of the weights that come from `en`; `rate` is that of the pieces' rows


D = TypeVar("D", bound=DecoderSettings)


def typicalities(sentences: Sequence[list[str]], pictures: Sequence[int]) -> np.ndarray:
    """Each caption's CIDEr against the others of its picture, less their mean, in deviations. It takes three."""
    by_picture: dict[int, list[int]] = {}
    for n, picture in enumerate(pictures):
        by_picture.setdefault(picture, []).append(n)
    groups = [group for group in by_picture.values() if len(group) >= 3]
    values = np.zeros(len(sentences))
    if len(groups) > 1:
        judged = [n for group in groups for n in group]
        others = [[sentences[m] for m in group[:10] if m != n] for group in groups for n in group]
        values[judged] = cider([sentences[n] for n in judged], others)
        for group in groups:
            values[group] -= values[group].mean()
        values /= values[judged].std() + 1e-6
    return values.clip(-3, 3)


class DecoderRecipe(NetworkRecipe[D]):
    needs_dev = False
    learns_doubt = True

    @classmethod
    def read_settings(cls, values: Mapping[str, str], encoder: str) -> NetworkSettings:
        settings = super().read_settings(values, encoder)
        named = settings.model_dump(include=settings.model_fields_set & SIZES.keys())
        if encoder == DEFAULT_ENCODER and named.items() <= SIZES.items():
            return settings
        if values.get("start") == "en":
            sizes = ", ".join(f"{key}={value}" for key, value in SIZES.items())
            raise UsageError(f"start=en needs its encoder, SigLIP, and its sizes: {sizes}. Leave one or the other out.")
        return with_defaults(settings, start="none")

    def entries(self, examples: Examples, settings: D) -> Sequence[list[str]]:
        """Each sentence as the vocabulary's entries."""
        return examples.sentences

    def plan(self, examples: Examples) -> Plan[D]:
        settings = self.fitted_settings(len(examples.sentences))
        entries = self.entries(examples, settings)
        vocabulary = Vocabulary.count(entries, settings.min_count)
        targets = [vocabulary.encode(sentence) for sentence in entries]
        usual = int(np.quantile([len(target) for target in targets], 0.995))
        typicality = typicalities(examples.sentences, examples.pictures)
        search = SearchSettings(
            beam=3,
            max_length=min(usual + 2, 1000),
            typicality=float(typicality.any()),
            guards=learn_guards(targets),
            new_words=settings.new_words,
        )
        words = RealWords.learn(targets, vocabulary, has_word_breaks(self.kind, self.writing))
        learnt = list(map(Target, targets, typicality.tolist()))
        return Plan(settings, vocabulary, learnt, search, from_english=settings.start == "en", words=words)

    def fitted_settings(self, captions: int) -> D:
        """A small corpus starts from `en`. Without that, it needs a smaller network and more passes."""
        small = captions < SMALL_CORPUS
        settings = with_defaults(self.settings, start="en" if small else "none")
        if small:
            settings = with_defaults(settings, min_count=1 if captions < SMALL_CORPUS / 3 else 2)
        if settings.start == "en":
            epochs, batch = (10, 16) if captions < 1000 else (6, 32)
            return with_defaults(settings, **SIZES, epochs=epochs, batch=batch, rate=2e-3, average=0)
        if small:
            epochs = min(60, round(12 * math.sqrt(SMALL_CORPUS / captions)))
            settings = with_defaults(settings, epochs=epochs, batch=32, layers=2, feature_noise=1.0)
        if captions < SMALL_CORPUS / 3:
            settings = with_defaults(settings, rate=1.5e-3, grid_dropout=0.7)
        return settings

    def build_network(self, plan: Plan[D], features: FeatureStatistics) -> Network:
        names = {"width", "layers", "dropout", "feature_noise", "grid_dropout", "smoothing"}
        sizes = plan.settings.model_dump(include=names)
        return TransformerDecoder(len(plan.vocabulary), features, longest=max(map(len, plan.targets)), **sizes)

    def build_optimizer(self, plan: Plan[D], network: Network) -> torch.optim.Optimizer:
        settings = plan.settings
        alike: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name, weights in network.named_parameters():
            rate = settings.kept_rate if plan.from_english and name not in PIECE_ROWS else settings.rate
            alike.setdefault((rate, settings.weight_decay * (weights.ndim > 1)), []).append(weights)
        groups = [{"params": own, "lr": rate, "weight_decay": decay} for (rate, decay), own in alike.items()]
        fused = next(network.parameters()).device.type in ("cpu", "cuda")
        return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=fused)

    def rate_factor(self, progress: float) -> float:
        return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))

    def untuned_search(self, plan: Plan[D]) -> SearchSettings:
        changes: dict[str, float] = {"beam": plan.settings.beam, "consensus": 1.0, "check": 0.03}
        if plan.from_english:
            changes = {"samples": _SAMPLES, "consensus": _NEIGHBOURS_WEIGHT}
        elif self.kind in ("phones", "units") and len(plan.targets) < SMALL_CORPUS:
            changes |= {"length_penalty": 1.3, "consensus": 3.0}  # such a network stops short
        return plan.search.model_copy(update=changes)

    def tune_search(self, search: SearchSettings, graphs: Graphs, dev: DevSet, folder: Path) -> SearchSettings:
        """Choose typicality, then the weights that rank the candidates, then what else changes the search."""
        if search.samples or len(dev.rows) < _SMALLEST_TUNING_SET:
            return search

        def best(start: SearchSettings, changes: Sequence[dict[str, float]], run: _Run) -> SearchSettings:
            trials = [start.model_copy(update=change) for change in changes]
            merits = [self._merit(dev.tokens(run(trial)), dev) for trial in trials]
            winner = merits.index(max(merits))
            tried = f"{merits[0]:.1f} with {changes[0] or 'no change'}"
            note(f"Dev merit is {merits[winner]:.1f} with {changes[winner] or 'no change'}, and {tried}.")
            return trials[winner]

        decode = partial(dev.decode, graphs)
        search = search.model_copy(update={"length_penalty": 1.0})
        if search.typicality:
            quick = search.model_copy(update={"beam": 3, "consensus": 0.0, "check": 0.0})
            chosen = best(quick, [{"typicality": value} for value in _TYPICALITIES], decode)
            search = search.model_copy(update={"typicality": chosen.typicality})
        found = decode(search)
        weights = [{"consensus": a, "check": b} for a, b in itertools.product(_CONSENSUS, _CHECK)]
        search = best(search, weights, lambda trial: [rank(candidates, trial) for candidates in found])
        changes = [{}, {"steer": 0.3, "check": search.check / 2}, {"length_penalty": 1.3}]
        return best(search, changes, decode)

    def _merit(self, captions: list[list[str]], dev: DevSet) -> float:
        """CIDEr, less one point for each percent of English captions that invent an object."""
        merit = dev.each_cider(captions)
        if self.kind == "words" and is_english(self.language):
            merit -= 100 * chair(captions, dev.references)
        return dev.mean(merit)
