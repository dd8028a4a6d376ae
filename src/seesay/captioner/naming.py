"""Choosing which names to say for a picture, from how well it fits each known thing."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from seesay.vision.things import known_things, word_forms

# Chosen on real/things.
_SURE, _PERHAPS = 0.82, 0.3
_FIRST_GUESS, _SECOND_GUESS = 0.25, 0.12
_LISTED, _MOST_LISTED = 0.05, 5

# True of too much to be worth saying alone.
_BROAD = (
    "animal, plant, food, container, vehicle, building, clothing, electronic device, machine, tool, "
    "furniture, appliance, kitchen utensil, ornament, room, monument, game, weapon, sea creature, "
    "shellfish, wild dog, reptile, amphibian, rodent, aircraft"
)


@dataclass(frozen=True)
class Naming:
    """A name, with a guess at its kind or, if it is not sure, with another guess."""

    names: tuple[int, ...]
    confidence: float
    sure: bool

    @property
    def phrase(self) -> str:
        things = known_things()
        is_kind = self.names[0] in things.lineage(self.names[-1])
        return (", perhaps " if is_kind else " or ").join(map(things.phrase, self.names))

    @property
    def plural(self) -> bool:
        return bool(known_things().plural[self.names[0]])

    def fits(self, words: list[str]) -> bool:
        """Whether the words have one of the names, or a more general word for one."""
        return any(is_in(above, words) for name in self.names for above in known_things().lineage(name))


def is_in(thing: int, words: list[str]) -> bool:
    return not word_forms(known_things().names[thing]).isdisjoint(words)


@functools.cache
def _sayable() -> np.ndarray:
    """People are left to the network: a list of trades and sports would only guess at them."""
    things = known_things()
    return things.named & ~np.isin(things.names, _BROAD.split(", ")) & ~things.under("person")


def choose_names(chances: np.ndarray) -> Naming | None:
    """The closest name that is sure. Between two kinds, that is their general word."""
    worth = chances * _sayable()
    if sure := np.flatnonzero(worth >= _SURE).tolist():
        name = sure[-1]  # they are one lineage, and a kind is listed after its general word
        return Naming((name, *_likely_kind(name, worth)), float(chances[name]), sure=True)
    guesses = _distinct(worth, _SECOND_GUESS)[:2]
    if not guesses or chances[guesses[0]] < _FIRST_GUESS:
        return None
    first, *others = guesses
    return Naming((first, *(others or _likely_kind(first, worth))), float(chances[first]), sure=False)


def _likely_kind(general: int, chances: np.ndarray) -> list[int]:
    """The one kind that stands out, if there is one."""
    things = known_things()
    likely = [kind for kind in np.flatnonzero(chances >= _PERHAPS) if general in things.lineage(kind)[1:]]
    among = np.zeros_like(chances)
    among[likely] = chances[likely]
    return _distinct(among, _PERHAPS)[:1]


def listed_things(chances: np.ndarray) -> list[dict[str, Any]]:
    """For `Description.things`."""
    things = known_things()
    worth = chances * (_sayable() | things.under("person") & things.named)
    found = _distinct(worth, _LISTED)[:_MOST_LISTED]
    return [{"name": things.names[thing], "confidence": round(float(chances[thing]), 3)} for thing in found]


def _distinct(chances: np.ndarray, least: float) -> list[int]:
    """The likeliest things, none a kind of another. A kind stands for its general word if it has most of its chance."""
    things = known_things()
    likely = np.flatnonzero(chances >= least).tolist()
    lineages = {thing: things.lineage(thing) for thing in likely}
    found = []
    for top in likely:
        if not any(above in lineages for above in lineages[top][1:]):
            found.append(max(one for one in likely if top in lineages[one] and chances[one] > 0.6 * chances[top]))
    return sorted(found, key=lambda thing: -chances[thing])
