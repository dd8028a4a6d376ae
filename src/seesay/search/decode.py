"""From pictures' features to ranked captions, by whichever search the settings name."""

import numpy as np

from seesay.language.vocabulary import Vocabulary
from seesay.search.beam import beam_search
from seesay.search.choice import measure_agreement, rank
from seesay.search.graphs import Candidate, Graphs
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features


def decode(
    graphs: Graphs,
    features: Features,
    vocabulary: Vocabulary,
    settings: SearchSettings,
    favour: np.ndarray | None = None,
) -> list[list[Candidate]]:
    """Each picture's candidates, best first. The list is empty only if the network ended no sentence."""
    if settings.method == "phrases":
        from seesay.search.phrases import search_phrases

        return search_phrases(graphs, features, vocabulary, settings)
    wishes = {} if settings.typicality is None else {"typicality": np.full(len(features), settings.typicality, "f")}
    started = graphs.run("start", pooled=features.pooled, grid=features.grid, **wishes)
    found = beam_search(graphs, started, settings, favour)
    if settings.consensus:
        for candidates in found:
            measure_agreement(candidates)
    return [rank(candidates, settings) for candidates in found]
