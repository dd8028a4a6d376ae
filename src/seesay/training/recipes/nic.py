"""Recipe `nic`: phi-LSTM's baseline."""

from pathlib import Path

from seesay.language.vocabulary import Vocabulary
from seesay.search.graphs import Graphs
from seesay.search.settings import SearchSettings
from seesay.training.dev import DevSet
from seesay.training.networks.base import FeatureStatistics, Network
from seesay.training.networks.nic import NIC
from seesay.training.recipes.base import Examples, Plan
from seesay.training.recipes.lstm_shared import LstmRecipe, NicSettings, best_by_dev_bleu, known_ids

_LENGTH_PENALTIES = (0.4, 0.5, 0.6, 0.7, 0.85, 1.0)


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


RECIPE = NicRecipe
