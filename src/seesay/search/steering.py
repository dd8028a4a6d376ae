"""Steering an English search towards the things that a picture shows, and away from those that it lacks."""

from collections.abc import Sequence

import numpy as np

from seesay.vision.things import known_things, word_forms

# Chosen on the dev splits of Flickr8k and COCO. The first two are in nats.
_TOWARDS = 1.0  # for a word that is surely the picture's main thing
_AWAY = 1.0  # for each `_STEP` by which its best match falls short of `_ABSENT`
_ABSENT, _STEP = 0.0, 0.02

# What looks cannot tell.
NEVER_SAID = frozenset(["edible", "safe", "healthy", "tasty", "delicious", "yummy", "real", "fake", "dollar"])


class Steering:
    def __init__(self, words: Sequence[str]) -> None:
        things, ids = known_things(), {word: number for number, word in enumerate(words)}
        # The network knows people better than the list does, and kinds of picture are no objects.
        steered = things.named & ~things.under("person") & ~things.pictures
        pairs = [
            (ids[form], thing)
            for thing in np.flatnonzero(steered)
            for form in word_forms(things.names[thing])
            if form in ids
        ]
        self._words, self._things = np.array(pairs).T
        self._never = [ids[word] for word in NEVER_SAID if word in ids]
        self._size = len(words)

    def favour(self, pooled: np.ndarray) -> np.ndarray:
        """[words]: what to add to each one's log probability, for one picture."""
        things = known_things()
        matches = things.matches(pooled)
        shortfall = np.clip((_ABSENT - things.gathered(matches, np.maximum)) / _STEP, 0, 2)
        merits = _TOWARDS * things.chances(matches) - _AWAY * shortfall
        favour = np.full(self._size, -np.inf, np.float32)
        np.maximum.at(favour, self._words, merits[self._things])  # a word takes its likeliest sense
        favour[np.isinf(favour)] = 0
        favour[self._never] = -np.inf
        return favour
