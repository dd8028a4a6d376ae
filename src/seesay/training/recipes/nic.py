"""Recipe `nic`: phi-LSTM's baseline."""

from collections.abc import Sequence
from typing import Any

from seesay.corpus.corpus import Caption
from seesay.language.vocabulary import Vocabulary
from seesay.search.graphs import Graphs
from seesay.search.settings import SearchSettings
from seesay.training.dev import DevSet
from seesay.training.networks.base import FeatureStatistics, Network
from seesay.training.networks.nic import NIC
from seesay.training.recipes.lstm_shared import LstmRecipe, NicSettings, best_by_dev_bleu, known_ids

_LENGTH_PENALTIES = (0.4, 0.5, 0.6, 0.7, 0.85, 1.0)


class NicRecipe(LstmRecipe[NicSettings]):
    name = "nic"
    summary = "NIC (Vinyals et al. 2015): one LSTM that reads the picture's vector, then writes the caption."
    settings_type = NicSettings

    def prepare(
        self, captions: Sequence[Caption], sentences: Sequence[list[str]], pictures: Sequence[int]
    ) -> tuple[Vocabulary, list[Any]]:
        vocabulary = Vocabulary.count(sentences, self.settings.min_count)
        return vocabulary, [known_ids(vocabulary, sentence) for sentence in sentences]

    def build_network(self, vocabulary: Vocabulary, features: FeatureStatistics) -> Network:
        return NIC(len(vocabulary), features, size=self.settings.size, dropout=self.settings.dropout)

    def tune_search(self, search: SearchSettings, graphs: Graphs, dev: DevSet) -> SearchSettings:
        """T and K let phi-LSTM fit its captions' length to dev. A fair baseline needs a like freedom."""
        return super().tune_search(
            best_by_dev_bleu("length_penalty", _LENGTH_PENALTIES, search, graphs, dev), graphs, dev
        )


RECIPE = NicRecipe
