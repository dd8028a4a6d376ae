"""Starting a small corpus's network from `en`'s, which already knows how to describe a picture."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from seesay.language.vocabulary import SPECIALS
from seesay.models.english import english_weights
from seesay.training.networks.base import Network
from seesay.training.networks.plan import Plan

_ROUNDS = 6
_DIAGONAL = 2.0  # a word at the other end of the sentence is e to this power less likely
_SMOOTHING = 0.01  # keeps a rare word from taking every piece of its sentence

PIECE_ROWS = ("embedding.weight", "output_bias", "presence.weight", "presence.bias")


def align(pairs: Sequence[tuple[Sequence[int], Sequence[int]]], shape: tuple[int, int]) -> np.ndarray:
    """[pieces, words]: how often each piece is expected to stand for each word.

    A pair is the pieces of a caption, and the words of an English caption of the same picture.
    """
    links, priors, sizes = [], [], []
    for pieces, words in pairs:
        places = [(np.arange(len(side)) + 0.5) / len(side) for side in (pieces, words)]
        links.append(np.add.outer(np.array(pieces) * shape[1], words).ravel())
        priors.append(np.exp(-_DIAGONAL * np.abs(np.subtract.outer(*places))).ravel())
        sizes += [len(words)] * len(pieces)
    cells, cell = np.unique(np.concatenate(links), return_inverse=True)
    word, prior = cells % shape[1], np.concatenate(priors)
    slot = np.repeat(np.arange(len(sizes)), sizes)  # for each link, its piece's place in the corpus

    chance = np.ones(len(cells))  # of the piece, given the word
    for _ in range(_ROUNDS):
        weight = chance[cell] * prior
        counts = np.bincount(cell, weight / np.bincount(slot, weight)[slot])
        chance = counts / (np.bincount(word, counts)[word] + _SMOOTHING * shape[0])
    table = np.zeros(shape, np.float32)
    table.flat[cells] = counts
    return table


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
