"""The dev pictures, on which epochs and search settings are chosen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seesay.language.vocabulary import Vocabulary
from seesay.metrics.bleu import corpus_bleu
from seesay.metrics.cider import cider
from seesay.models.consensus import Consensus
from seesay.search.beam import decode
from seesay.search.graphs import Candidate, Graphs
from seesay.search.real_words import RealWords
from seesay.search.settings import SearchSettings
from seesay.training.card import table
from seesay.vision.cache import FeatureSet

_BATCH = 200


@dataclass
class DevSet:
    features: FeatureSet
    rows: list[int]  # each dev picture's row in `features`
    references: list[list[list[str]]]
    corpus_names: list[str]  # for each picture
    vocabulary: Vocabulary
    words: RealWords | None = None
    consensus: Consensus | None = None  # for a search that draws samples

    def decode(self, graphs: Graphs, search: SearchSettings) -> list[list[Candidate]]:
        found = []
        for first in range(0, len(self.rows), _BATCH):
            features = self.features.take(self.rows[first : first + _BATCH])
            if self.consensus and search.samples:
                found += self.consensus.decode(graphs, features, search, self.words)
            else:
                found += decode(graphs, features, self.vocabulary, search, words=self.words)
        return found

    def tokens(self, found: Sequence[Sequence[Candidate]]) -> list[list[str]]:
        """The best caption of each picture."""
        return [self.vocabulary.tokens(candidates[0].ids) if candidates else [] for candidates in found]

    def captions(self, graphs: Graphs, search: SearchSettings) -> list[list[str]]:
        return self.tokens(self.decode(graphs, search))

    def by_corpus(self) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = {}
        for picture, name in enumerate(self.corpus_names):
            groups.setdefault(name, []).append(picture)
        return groups

    def each_cider(self, captions: Sequence[list[str]]) -> np.ndarray:
        """CIDEr x100 of each caption, among those of its own corpus, as `seesay evaluate` gives it."""
        scores = np.zeros(len(captions))
        for group in self.by_corpus().values():
            if len(group) > 1:
                scores[group] = 100 * cider([captions[n] for n in group], [self.references[n] for n in group])
        return scores

    def mean(self, values: np.ndarray) -> float:
        """Each corpus weighs as the root of its size, so that a small one counts but its noise does not rule."""
        groups = self.by_corpus().values()
        weights = [math.sqrt(len(group)) for group in groups]
        return float(np.average([values[group].mean() for group in groups], weights=weights))

    def cider(self, captions: Sequence[list[str]]) -> float:
        return self.mean(self.each_cider(captions))

    def scores_table(self, captions: list[list[str]]) -> str:
        """For the model card."""
        scores, rows = self.each_cider(captions), []
        for name, group in self.by_corpus().items():
            bleu = corpus_bleu([captions[n] for n in group], [self.references[n] for n in group])
            mean = f"{scores[group].mean():.1f}" if len(group) > 1 else "n/a"
            rows.append([name, len(group), f"{100 * bleu:.1f}", mean])
        return table(["Dev split of", "Pictures", "BLEU-4", "CIDEr"], rows)
