"""Recipe `phi-lstm`: Tan and Chan's phrase-based hierarchical LSTM."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from seesay.corpus.corpus import Corpus
from seesay.errors import SeesayError, note
from seesay.language.identify import is_english
from seesay.language.parses import DEFAULT_PARSER
from seesay.language.vocabulary import Vocabulary
from seesay.papers.nic.recipe import LstmRecipe, NicSettings, known_ids
from seesay.papers.phi_lstm.chunks import chunk_all
from seesay.papers.phi_lstm.network import PhiLSTM
from seesay.papers.phi_lstm.sweep import COUNTS, SWEEP_FILE, THRESHOLDS, sweep, write_sweep
from seesay.search.graphs import Graphs
from seesay.search.settings import SearchSettings
from seesay.training.networks.base import FeatureStatistics, Network
from seesay.training.networks.dev import DevSet
from seesay.training.networks.plan import Examples, Plan, with_defaults
from seesay.training.selection import training_captions


class PhiLstmSettings(NicSettings):
    wrong_phrases: int = Field(2, ge=0, le=50)  # the paper's H; 0 does without phrase selection
    warm_up: int = Field(1500, ge=0)  # steps before phrase selection takes the paper's cost
    threshold: float | None = Field(None, gt=0)  # the paper's T; by default chosen on dev
    phrases: int | None = Field(None, ge=1, le=100)  # the paper's K; likewise
    parser: str = DEFAULT_PARSER  # an installed spaCy pipeline
    parses: Path | None = None  # a CoNLL-U file with the training captions, in place of spaCy


class PhiLstmRecipe(LstmRecipe[PhiLstmSettings]):
    name = "phi-lstm"
    summary = "phi-LSTM (Tan and Chan 2016): one LSTM writes noun phrases, and a second makes a sentence of them."
    settings_type = PhiLstmSettings

    def __init__(self, settings: PhiLstmSettings, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        if self.flickr30k:
            self.settings = with_defaults(self.settings, threshold=5.2, phrases=5)
        if not is_english(self.language) and not settings.parses and "parser" not in settings.model_fields_set:
            raise SeesayError(
                "The captions do not look English, and the default parser knows only English. Name another spaCy "
                "pipeline (--set parser=de_core_news_sm) or a CoNLL-U file (--set parses=FILE), or say --language en."
            )
        # A missing parser or a wrong file should stop the run before the pictures are encoded.
        first = next((caption.text for caption in training_captions(corpora) if caption.text), "")
        chunk_all([first], settings.parses, settings.parser)

    def plan(self, examples: Examples) -> Plan[PhiLstmSettings]:
        texts = [caption.text or "" for caption in examples.captions]
        chunked = chunk_all(texts, self.settings.parses, self.settings.parser)
        words = ([word for unit in units for word in unit] for units in chunked)
        vocabulary = Vocabulary.count(words, self.settings.min_count)
        targets = [[ids for unit in units if (ids := tuple(known_ids(vocabulary, unit)))] for units in chunked]
        if not any(len(unit) > 1 for units in targets for unit in units):
            raise SeesayError(
                "No training caption has a phrase of two known words. Look at `seesay chunk --corpus`; for a small "
                "corpus, try --set min_count=1."
            )
        return Plan(self.settings, vocabulary, targets, self.search_settings())

    def build_network(self, plan: Plan[PhiLstmSettings], features: FeatureStatistics) -> Network:
        sizes = plan.settings.model_dump(include={"size", "dropout", "wrong_phrases", "warm_up"})
        return PhiLSTM(len(plan.vocabulary), features, **sizes)

    def search_settings(self) -> SearchSettings:
        """Until dev has chosen them, T and K are the paper's for Flickr8k."""
        changes = {
            "method": "phrases",
            "threshold": self.settings.threshold or 6.5,
            "phrases": self.settings.phrases or 6,
            "phrase_length": 10,
            "selection": self.settings.wrong_phrases > 0,
        }
        return super().search_settings().model_copy(update=changes)

    def tune_search(self, search: SearchSettings, graphs: Graphs, dev: DevSet, folder: Path) -> SearchSettings:
        thresholds = [self.settings.threshold] if self.settings.threshold else THRESHOLDS
        counts = [self.settings.phrases] if self.settings.phrases else COUNTS
        features = dev.features.take(dev.rows)
        points = sweep(graphs, features, dev.references, dev.vocabulary, search, thresholds, counts)
        write_sweep(folder / SWEEP_FILE, points)
        best = max(points, key=lambda point: point.bleu4)
        note(f"Dev BLEU-4 is best, {best.bleu4:.1f}, with T = {best.threshold:g} and K = {best.phrases}.")
        search = search.model_copy(update={"threshold": best.threshold, "phrases": best.phrases})
        return super().tune_search(search, graphs, dev, folder)

    def write_parts(self, folder: Path, examples: Examples) -> list[str]:
        return [f"`{SWEEP_FILE}` has dev BLEU for each T and K that was tried. `seesay analyse sweep` plots it."]
