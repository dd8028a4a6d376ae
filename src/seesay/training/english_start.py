"""Starting a small corpus's network from `en`'s, which already knows how to describe a picture."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from seesay.files.progress import track
from seesay.language.vocabulary import SPECIALS, Vocabulary
from seesay.model.english import english_model, english_weights
from seesay.model.graphs import OnnxGraphs
from seesay.search.decode import decode
from seesay.training.networks.base import Network
from seesay.training.recipes.base import Plan
from seesay.training.word_alignment import align
from seesay.vision.cache import FeatureSet

PIECE_ROWS = ("embedding.weight", "output_bias", "presence.weight", "presence.bias")

_BATCH = 32
_CAPTIONS = 4  # that `en` gives of each picture


def english_captions(features: FeatureSet, rows: Sequence[int]) -> dict[int, list[list[int]]]:
    """A few of `en`'s captions for each picture, as its word ids."""
    info, graphs = english_model().info, OnnxGraphs(english_model())
    search = info.search.model_copy(update={"beam": _CAPTIONS, "steer": 0.3, "consensus": 0.0})
    found = []
    for first in track(range(0, len(rows), _BATCH), "Describing the pictures in English"):
        found += decode(graphs, features.take(rows[first : first + _BATCH]), Vocabulary(info.vocabulary), search)
    return {row: [candidate.ids for candidate in own] for row, own in zip(rows, found, strict=True)}


def start_from_english(
    network: Network, plan: Plan[Any], pictures: Sequence[int], english: Mapping[int, list[list[int]]]
) -> None:
    """Give the network `en`'s weights. Each piece starts as the mean of the English words that it stands for.

    `pictures` has the picture of each of the plan's targets, and `english` has `en`'s captions of those.
    """
    captions = zip(plan.targets, pictures, strict=True)
    pairs = [(target.ids, words) for target, row in captions for words in english.get(row, ())]
    weights = {name: torch.tensor(array) for name, array in english_weights().items()}
    own = network.state_dict()
    counts = torch.from_numpy(align(pairs, (len(own["output_bias"]), len(weights["output_bias"]))))
    counts[: len(SPECIALS)] = torch.eye(len(SPECIALS), counts.shape[1])
    shares = counts / counts.sum(dim=1, keepdim=True).clamp(min=1e-9)
    for name in PIECE_ROWS:
        weights[name] = shares @ weights[name]
    known = weights["positions.weight"]
    weights["positions.weight"] = known[np.arange(len(own["positions.weight"])).clip(max=len(known) - 1)]
    network.load_state_dict(weights)
