"""What SigLIP alone makes of a picture: its main thing, whether it is drawn, and whether it bears writing."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from seesay.vision.kinds import picture_kind
from seesay.vision.things import known_things

PAGES = ("screenshot", "document", "chart")
SURE = 0.8  # a chance

# Chosen on half of real/, and on the dev photos.
_LEAST_CHANCE, _LEAST_GUESS = 0.3, 0.1  # of a name that is given to the network, and of one that follows doubt
_KIND_SHARE = 0.6  # of its general word's chance, from which a kind stands for it
_LIKELY, _LIKELY_KIND = 0.55, 0.25  # the chances from which a guess is added to a sure answer
_LISTED, _MOST_LISTED = 0.05, 5
_WRITING_CUE = 0.04
_ART_LEAD = 0.02  # of the cue for a painting or a drawing, over that for a photo

# True of too much to be worth saying alone.
_BROAD = (
    "animal, plant, food, container, vehicle, building, clothing, electronic device, machine, tool, "
    "furniture, appliance, kitchen utensil, ornament, room, monument, game, weapon, sea creature, "
    "shellfish, wild dog, reptile, amphibian, rodent, aircraft"
)
_WRITTEN = (
    "document, screenshot, chart, diagram, map, poster, label, sign, plaque, book, card, packet, carton, "
    "box of food, cereal box, can of food, medicine bottle, medicine box, banknote, computer screen, whiteboard"
)


@dataclass(frozen=True)
class Sight:
    thing: int | None  # the main one, if any is likely
    chances: np.ndarray  # [things]
    matches: np.ndarray  # [things]
    medium: str | None = None  # "painting" or "drawing"
    has_writing: bool = False

    @property
    def chance(self) -> float:
        return 0.0 if self.thing is None else float(self.chances[self.thing])


def look(pooled: np.ndarray) -> Sight:
    things = known_things()
    matches = things.matches(pooled)
    chances = things.chances(matches)
    if medium := _medium(pooled, matches, chances):
        chances = things.chances(matches, ~things.pictures)
        return Sight(main_thing(chances), chances, matches, medium)
    has_writing = bool((chances * under(_WRITTEN)).max() > 0.5 or things.cue("writing", pooled) > _WRITING_CUE)
    chances = things.chances(matches, ~under("screenshot"))  # a photo of a screen is none
    thing = main_thing(chances)
    if has_writing and (thing is None or chances[thing] < SURE):
        # SigLIP reads, and takes a word for its thing. So a guess is made among things that bear writing.
        thing = main_thing(things.chances(matches, under(_WRITTEN) & ~under("screenshot")))
    return Sight(thing, chances, matches, has_writing=has_writing)


def _medium(pooled: np.ndarray, matches: np.ndarray, chances: np.ndarray) -> str | None:
    """Whether it is a "painting" or a "drawing", and is no map, logo or diagram."""
    things, kind = known_things(), picture_kind(pooled)
    cues = {medium: things.cue(medium, pooled) for medium in ("painting", "drawing")}
    medium = max(cues, key=cues.__getitem__)
    art = under("drawing, painting")
    if kind in (*PAGES, "drawing") and (things.chances(matches, things.pictures) * art).max() > 0.5:
        return medium
    if kind in PAGES or (chances * (things.pictures & ~art)).max() > 0.5:
        return None
    return medium if kind == "drawing" or cues[medium] > things.cue("photo", pooled) + _ART_LEAD else None


@functools.cache
def under(names: str) -> np.ndarray:
    return known_things().under(*names.split(", "))


@functools.cache
def sayable() -> np.ndarray:
    """People are left to the network: a list of trades and sports would only guess at them."""
    things = known_things()
    return things.named & ~np.isin(things.names, _BROAD.split(", ")) & ~under("person")


@functools.cache
def things_by_name() -> dict[str, int]:
    """Those that are sayable. Of two with one name, the first."""
    return {known_things().names[thing]: thing for thing in reversed(np.flatnonzero(sayable()).tolist())}


def main_thing(chances: np.ndarray, least: float = _LEAST_CHANCE) -> int | None:
    """The likeliest thing, by its closest name. Between two kinds, that is their general word."""
    thing = next(iter(_distinct(chances * sayable(), least)), None)
    # Most dogs are of no one breed, and people just say "dog".
    return things_by_name()["dog"] if thing is not None and under("dog")[thing] else thing


def further_guess(chances: np.ndarray, said: Iterable[int], sure: bool) -> int | None:
    """A kind of a thing that was said, or another thing. After a sure answer, only a likely one is worth hearing."""
    things = known_things()
    named = np.zeros(len(chances), bool)
    named[list(said)] = True
    is_news = sayable() & ~things.gathered(named, np.logical_or)
    is_likely = chances >= np.where(things.kinds_of(named), _LIKELY_KIND, _LIKELY if sure else _LEAST_GUESS)
    return next(iter(_distinct(chances * (is_news & is_likely), _LEAST_GUESS)), None)


def listed_things(chances: np.ndarray) -> list[dict[str, Any]]:
    """For `Description.things`."""
    things = known_things()
    worth = chances * (sayable() | under("person") & things.named)
    found = _distinct(worth, _LISTED)[:_MOST_LISTED]
    return [{"name": things.names[thing], "confidence": round(float(chances[thing]), 3)} for thing in found]


def _distinct(chances: np.ndarray, least: float) -> list[int]:
    """The likeliest things, none a kind of another."""
    things = known_things()
    likely = np.flatnonzero(chances >= least).tolist()
    lineages = {thing: things.lineage(thing) for thing in likely}
    tops = [top for top in likely if not any(above in lineages for above in lineages[top][1:])]
    # A kind is listed after its general word.
    found = [
        max(one for one in likely if top in lineages[one] and chances[one] > _KIND_SHARE * chances[top]) for top in tops
    ]
    return sorted(found, key=lambda thing: -chances[thing])
