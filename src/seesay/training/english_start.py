"""Starting a small corpus's network from `en`'s, which already knows how to describe a picture."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from seesay.language.vocabulary import SPECIALS
from seesay.model.english import english_weights
from seesay.training.networks.base import Network
from seesay.training.recipes.base import Plan
from seesay.training.word_alignment import align

PIECE_ROWS = ("embedding.weight", "output_bias", "presence.weight", "presence.bias")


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
