"""From an answerer's answers to what is said of a picture: those, advice, or what kind of picture it is."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from seesay.models.kinds import Answer
from seesay.models.named import name_alone
from seesay.vision.naming import PAGES, SURE, Sight, listed_things, look, main_thing, under
from seesay.vision.quality import is_flat, spoilt_by
from seesay.vision.things import known_things

# What is wrong with a photo, and what to do.
ADVICE = {
    "blurred": ("The photo is blurred.", "Hold the camera still, a little further away, and take it again."),
    "glare": ("The photo has too much glare.", "Turn off the flash or turn away from the light, and take it again."),
    "dark": ("The photo is too dark.", "Turn on a light, check that the lens is clear, and take it again."),
    "covered": ("Something covers the lens.", "Move your fingers away from it, and take the photo again."),
}
KIND_NAMES = {"blank": "blank picture", "dark": "very dark picture"}


@dataclass(frozen=True)
class Observation:
    kind: str | None
    answers: list[Answer]
    refusal: str = "I cannot describe this picture."  # said if there is no answer
    things: list[dict[str, Any]] = field(default_factory=list)
    advice: str | None = None
    remarks: tuple[str, ...] = ()
    has_writing: bool = False


def out_of_kind(observation: Observation, any_kind: bool) -> Observation:
    """For a kind of picture that the model has not learnt to describe."""
    if any_kind:
        return replace(observation, answers=[replace(answer, unsure=True) for answer in observation.answers])
    return replace(
        observation,
        answers=[],
        refusal=f"This seems to be a {KIND_NAMES.get(observation.kind or '', observation.kind)}.",
    )


def screened(
    observation: Observation, pooled: np.ndarray, pixels: np.ndarray | None, kinds: set[str], any_kind: bool
) -> Observation:
    """What a user's own model makes of its answers. `kinds` are those that it learnt, if its encoder tells kinds."""
    advice = _advice(observation, pooled if kinds else None, pixels)
    if not advice:
        return out_of_kind(observation, any_kind) if kinds and observation.kind not in kinds else observation
    # As a bundled model may name a blurred thing, this one may say what it would be sure of.
    keeps_answer = (
        advice == "blurred"
        and observation.kind in (None, *kinds)
        and not any(a.unsure for a in observation.answers[:1])
    )
    return replace(_advised(observation, advice, None, any_kind or keeps_answer), kind=observation.kind)


def _advice(observation: Observation, pooled: np.ndarray | None, pixels: np.ndarray | None) -> str | None:
    if observation.kind == "dark":
        return "dark"
    if pixels is None or (observation.kind in ("screenshot", "chart", "drawing") and is_flat(pixels)):
        return None
    return spoilt_by(pooled, pixels)


def observe(observation: Observation, pooled: np.ndarray, pixels: np.ndarray | None, any_kind: bool) -> Observation:
    """What a bundled model makes of its own answers, which are in words."""
    advice = _advice(observation, pooled, pixels)
    if observation.kind == "dark" or (observation.kind == "blank" and advice in (None, "blurred")):
        remedy = ADVICE[advice][1:] if advice else ()
        return replace(out_of_kind(observation, any_kind), advice=advice, remarks=remedy)
    sight = look(pooled)
    observation = replace(observation, things=listed_things(sight.chances))
    if advice:
        return _advised(observation, advice, sight, any_kind)
    kind = "drawing" if sight.medium else observation.kind
    observation = replace(observation, kind=kind, has_writing=sight.has_writing or kind in PAGES)
    if kind == "photo" or sight.medium:
        return observation
    if any_kind:
        return out_of_kind(observation, any_kind)
    if kind in PAGES and pixels is not None and not is_flat(pixels):  # a photo of a page, or of a screen
        return out_of_kind(observation, any_kind) if sight.thing is None else replace(observation, kind="photo")
    return _named_page(observation, sight.matches)


def _advised(observation: Observation, advice: str, sight: Sight | None, any_kind: bool) -> Observation:
    """No scene is described. A blurred thing may still be named."""
    fault, remedy = ADVICE[advice]
    observation = replace(observation, kind="photo", advice=advice, remarks=(fault, remedy))
    if any_kind:
        return out_of_kind(observation, any_kind)
    if advice == "blurred" and sight and sight.thing is not None and sight.chance >= SURE:
        return replace(observation, answers=[name_alone(sight.thing, sight.chance, sure=False)])
    return replace(observation, answers=[], things=[], refusal=fault, remarks=(remedy,))


def _named_page(observation: Observation, matches: np.ndarray) -> Observation:
    """A screenshot, a scan or a chart gets the sure name of what it shows, or else its kind of picture."""
    things = known_things()
    chances = things.chances(matches)
    observation, thing = replace(observation, things=listed_things(chances)), main_thing(chances)
    if thing is None or chances[thing] < SURE or under("electronic device")[thing]:
        chances = things.chances(matches, things.pictures)
        thing = main_thing(chances)
    if thing is None:
        return out_of_kind(observation, any_kind=False)
    within = "screenshot" if observation.kind == "screenshot" and things.names[thing] != "screenshot" else None
    chance = float(chances[thing])
    return replace(observation, answers=[name_alone(thing, chance, chance >= SURE, within)])
