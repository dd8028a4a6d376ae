"""Which English words a new language's pieces stand for: IBM model 1, with a mild preference for the diagonal."""

from collections.abc import Sequence

import numpy as np

_ROUNDS = 6
_DIAGONAL = 2.0  # a word at the other end of the sentence is e to this power less likely
_SMOOTHING = 0.01  # keeps a rare word from taking every piece of its sentence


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
