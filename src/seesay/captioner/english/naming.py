"""Choosing which names to say for a picture, from how well it fits each known thing."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from seesay.vision.things import known_things, word_forms

# Chosen on real/things.
_SURE, _PERHAPS = 0.8, 0.3
_FIRST_GUESS, _SECOND_GUESS = 0.25, 0.12
_LISTED, _MOST_LISTED = 0.05, 5

# True of too much to be worth saying alone.
_BROAD = (
    "animal, plant, food, container, vehicle, building, clothing, electronic device, machine, tool, "
    "furniture, appliance, kitchen utensil, ornament, room, monument, game, weapon, sea creature, "
    "shellfish, wild dog, reptile, amphibian, rodent, aircraft"
)
_AMBIGUOUS = {
    "plane",
    "file",
    "crane",
    "kite",
    "roller",
    "bunting",
    "cardinal",
    "kiwi",
    "boxer",
    "pointer",
    "bass",
    "ray",
}


@dataclass(frozen=True)
class Naming:
    """A name, with a guess at its kind or, if it is not sure, with another guess."""

    names: tuple[int, ...]
    confidence: float
    sure: bool

    @property
    def phrase(self) -> str:
        things = known_things()
        name, *general = things.lineage(self.names[0])
        if len(self.names) == 1 and general and things.names[name] in _AMBIGUOUS:
            return f"{things.phrase(name)}, a kind of {things.names[general[0]]}"
        is_kind = name in things.lineage(self.names[-1])
        return (", perhaps " if is_kind else " or ").join(map(things.phrase, self.names))

    @property
    def plural(self) -> bool:
        return bool(known_things().plural[self.names[0]])

    def is_said(self, words: list[str]) -> bool:
        """Whether the words have one of the names, or a name that lies between the two."""
        below = known_things().lineage(self.names[-1])
        between = below[: below.index(self.names[0])] if self.names[0] in below else []
        return any(is_in(name, words) for name in (*self.names, *between))

    def fits(self, words: list[str]) -> bool:
        """Whether the words have one of the names, or a more general word that is worth saying."""
        general = [above for name in self.names for above in known_things().lineage(name)]
        return any(is_in(above, words) for above in general if _sayable()[above])


def is_in(thing: int, words: list[str]) -> bool:
    """Its last word is enough, unless that names something else: a wild cat is no cat."""
    things = known_things()
    name = things.names[thing]
    *first, last = name.lower().split()
    is_other = first and last in things.names and last not in (things.names[one] for one in things.lineage(thing))
    return not word_forms(name).isdisjoint(words) and (not is_other or first[-1] in words)


def is_supported(words: list[str], chances: np.ndarray) -> bool:
    """Whether the words name something that is likely enough to be a guess."""
    return any(is_in(int(thing), words) for thing in np.flatnonzero(chances * _sayable() > _SECOND_GUESS))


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
    likely = [kind for kind in np.flatnonzero(chances >= _PERHAPS).tolist() if general in things.lineage(kind)[1:]]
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
