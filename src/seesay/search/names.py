"""Giving `en`'s network a name to build its sentence around.

The network is told which thing a picture shows, by SigLIP's vector of its name. Where it wants that name it writes
a slot, which is filled afterwards. So it can say a name that it has never read.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seesay.language.vocabulary import Vocabulary

SLOTS = ("<name>", "<names>")  # for one such thing, and for several
_TAKES_AN = re.compile("a|e(?!u)|i|o(?!ne)")


@dataclass(frozen=True)
class Prompt:
    """What a search is told of each picture, and the rules that follow from it."""

    gist: np.ndarray  # [pictures, width], added to the network's own
    usable: np.ndarray  # [pictures, slots]
    slots: list[int]
    alike: np.ndarray  # [pictures, vocabulary]: a number that words for one thing share, or -1

    @classmethod
    def without_names(cls, vocabulary: Vocabulary, pictures: int) -> "Prompt":
        nothing = np.zeros((pictures, 1), np.float32)
        return cls(nothing, nothing > 0, slot_ids(vocabulary), np.full((pictures, len(vocabulary)), -1))

    def apply(self, log_probs: np.ndarray, history: np.ndarray, pictures: np.ndarray) -> None:
        """Change `log_probs` [rows, vocabulary], given each row's pieces so far and its picture."""
        log_probs[:, self.slots] += np.where(self.usable[pictures], 0, -np.inf)
        # A thing gets no second name. Two words in a row, as in "laptop computer", are one name.
        said = self.alike[pictures[:, None], history]
        for row, place in zip(*np.nonzero(said >= 0), strict=True):
            piece = history[row, place]
            ruled_out = self.alike[pictures[row]] == said[row, place]
            if piece not in self.slots:
                ruled_out[piece] = False  # "a brown dog and a black dog" is for the guards to judge
                if place == history.shape[1] - 1:
                    ruled_out[: self.slots[0]] = False
            log_probs[row, ruled_out] = -np.inf


def slot_ids(vocabulary: Vocabulary) -> list[int]:
    """They are the vocabulary's last entries."""
    return [vocabulary.ids[slot] for slot in SLOTS]


def filled(entries: Sequence[str], names: Sequence[str], article: str) -> list[str]:
    """The entries, with the singular and plural `names` in the slots. One that must go is left empty."""
    words = [names[SLOTS.index(entry)] if entry in SLOTS else entry for entry in entries]
    for place, entry in enumerate(entries):
        before = place - 1
        if entry in SLOTS and place and words[before] == words[place].split()[0]:  # "a brown brown bear"
            words[before], before = "", before - 1
        if before < 0 or words[before] not in ("a", "an"):
            continue
        if entry in SLOTS:
            words[before] = article if entry == SLOTS[0] else ""
        elif _TAKES_AN.match(entry):
            words[before] = "an"
    return words
