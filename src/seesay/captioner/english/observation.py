"""From an answerer's sentences to what is said of a picture: the sentence, a name in its place, or advice."""

import functools
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from seesay.captioner.english.naming import Naming, choose_names, is_in, is_supported, listed_things
from seesay.language.words import tokenize_words, written_words
from seesay.models.kinds import Answer
from seesay.speech.language_files import DOUBT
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

# Chosen on real/ and the dev photos.
_WORTHLESS = 0.1  # a sentence's confidence under which even a guess at a name is better
_SHAKY, _TRUSTED = 0.35, 0.5  # and under which a clear name is, if the sentence fits it or does not
_RIVAL = 0.3  # how much likelier than a person a thing must be to cast doubt on a sentence that lacks it
_LIKELY = 0.55  # the chance from which a guess is worth adding to a sentence
_CLEAR_MATCH = 0.1  # the cosine of a thing that fills the picture
_WRITING_CUE = 0.04
_ART_LEAD = 0.02  # of the cue for a painting or a drawing, over that for a photo

# What a sentence loses to follow "a drawing of".
_FRAMING = re.compile(r"^.*?\b(photo|photograph|picture|image|painting|drawing|view) of |\b(there |that )?(is|are) ")

_PAGES = ("screenshot", "document", "chart")
_WRITTEN = (
    "document, screenshot, chart, diagram, map, poster, label, sign, plaque, book, card, packet, carton, "
    "box of food, cereal box, can of food, medicine bottle, medicine box, banknote, computer screen, whiteboard"
)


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
    photographed = pixels is not None and not is_flat(pixels)
    advice = _advice(observation, pooled, pixels)
    if observation.kind == "dark" or (observation.kind == "blank" and advice in (None, "blurred")):
        remedy = ADVICE[advice][1:] if advice else ()
        return replace(out_of_kind(observation, any_kind), advice=advice, remarks=remedy)
    things = known_things()
    matches = things.matches(pooled)
    if photographed:
        matches[_under("screenshot")] = -1
    chances = things.chances(matches)
    observation = replace(observation, things=listed_things(chances))
    if advice:
        return _advised(observation, advice, choose_names(chances), any_kind)
    if medium := _medium(observation, pooled, chances):
        observation = replace(observation, kind="drawing")
    elif observation.kind in _PAGES or _seems_written(pooled, chances):
        observation = replace(observation, has_writing=True)
    if observation.kind != "photo" and any_kind:
        return out_of_kind(observation, any_kind)
    if medium:
        return _named_artwork(observation, medium, things.chances(matches, ~things.pictures))
    if observation.kind != "photo" and not (photographed and observation.kind in _PAGES):
        return _named_page(observation, choose_names(chances), matches)
    naming = _written_names(matches, chances) if observation.has_writing else choose_names(chances)
    if naming is None:
        return observation if observation.kind == "photo" else out_of_kind(observation, any_kind)
    clear = matches.max() > _CLEAR_MATCH
    return _named_photo(replace(observation, kind="photo"), naming, chances, clear)


def _seems_written(pooled: np.ndarray, chances: np.ndarray) -> bool:
    is_written_thing = (chances * _under(_WRITTEN)).max() > 0.5
    return bool(is_written_thing or known_things().cue("writing", pooled) > _WRITING_CUE)


def _written_names(matches: np.ndarray, chances: np.ndarray) -> Naming | None:
    """SigLIP reads, and takes a word for its thing. So a guess is made among things that bear writing."""
    naming = choose_names(chances)
    guess = choose_names(known_things().chances(matches, _under(_WRITTEN)))
    if guess is None or (naming and naming.sure):
        return naming
    return replace(guess, sure=bool(guess.sure and chances[guess.names[0]] > _LIKELY))


@functools.cache
def _under(names: str) -> np.ndarray:
    return known_things().under(*names.split(", "))


def _advised(observation: Observation, advice: str, naming: Naming | None, any_kind: bool) -> Observation:
    """No scene is described. A blurred thing may still be named."""
    fault, remedy = ADVICE[advice]
    observation = replace(observation, kind="photo", advice=advice, remarks=(fault, remedy))
    if any_kind:
        return out_of_kind(observation, any_kind)
    if advice == "blurred" and naming and naming.sure:
        return replace(observation, answers=[_answer(naming.phrase, naming.confidence, sure=False)])
    return replace(observation, answers=[], things=[], refusal=fault, remarks=(remedy,))


def _medium(observation: Observation, pooled: np.ndarray, chances: np.ndarray) -> str | None:
    """Whether it is a "painting" or a "drawing", and is no map, logo or diagram."""
    things = known_things()
    cues = {medium: things.cue(medium, pooled) for medium in ("painting", "drawing")}
    medium = max(cues, key=cues.__getitem__)
    if observation.kind in _PAGES or (chances * (things.pictures & ~_under("drawing, painting"))).max() > 0.5:
        return None
    return medium if observation.kind == "drawing" or cues[medium] > things.cue("photo", pooled) + _ART_LEAD else None


def _named_artwork(observation: Observation, medium: str, chances: np.ndarray) -> Observation:
    """A thing by its name, and people as the network describes them."""
    subject = choose_names(chances)
    scene = " ".join(written_words(_words(observation.answers[0]))) if observation.answers else ""
    has_people = 3 * (chances * _under("person")).max() > chances.max()
    if scene and has_people:
        answer = _answer(f"a {medium} of {_FRAMING.sub('', scene)}", observation.answers[0].confidence, sure=False)
    elif subject:
        answer = _answer(f"a {medium} of {subject.phrase}", subject.confidence, subject.sure)
    else:
        return replace(observation, answers=[], refusal=f"This seems to be a {medium}.")
    return replace(observation, answers=[answer, *_doubted(observation.answers)], things=listed_things(chances))


def _named_page(observation: Observation, naming: Naming | None, matches: np.ndarray) -> Observation:
    """A screenshot, a scan or a chart gets the sure name of what it shows, or else its kind of picture."""
    things = known_things()
    if not (naming and naming.sure) or _under("electronic device")[naming.names[0]]:
        naming = choose_names(things.chances(matches, things.pictures))
    if naming is None:
        return out_of_kind(observation, any_kind=False)
    if observation.kind == "screenshot" and things.names[naming.names[0]] != "screenshot":
        return replace(
            observation, answers=[_answer(f"a screenshot of {naming.phrase}", naming.confidence, naming.sure)]
        )
    return replace(observation, answers=[_named(naming)])


def _named_photo(observation: Observation, naming: Naming, chances: np.ndarray, clear: bool) -> Observation:
    """The name takes the place of a doubtful sentence, and follows a better one that lacks it."""
    best = observation.answers[0] if observation.answers else Answer([], 0.0, unsure=True)
    words, confidence = _words(best), best.confidence or 0.0
    last = naming.names[-1]
    worth_keeping = confidence >= _WORTHLESS or not (naming.sure or observation.has_writing)
    if worth_keeping and naming.is_said(words):
        is_news = naming.sure and not is_in(last, words) and chances[last] > _LIKELY
        return _remarked(observation, f"It may be {known_things().phrase(last)}.") if is_news else observation
    fits = naming.fits(words)
    if naming.sure:
        outweighed = best.unsure or (clear and confidence < (_SHAKY if fits else _TRUSTED))
    else:
        outweighed = confidence < _WORTHLESS * naming.confidence / _LIKELY
    if outweighed:
        return replace(observation, answers=[_named(naming), *_doubted(observation.answers)])
    if naming.sure:
        return _remarked(observation, f"It seems to show {naming.phrase}.")
    # A second opinion that differs is a reason for doubt.
    rival = naming.confidence > _RIVAL + (chances * _under("person")).max() and not is_supported(words, chances)
    guess = f"It may show {naming.phrase.split(' or ')[0]}."  # the sentence is a guess already
    if confidence < _WORTHLESS or (rival and not fits):
        return _remarked(replace(observation, answers=_doubted(observation.answers)), guess)
    return _remarked(observation, guess) if naming.confidence > _LIKELY else observation


def _remarked(observation: Observation, remark: str) -> Observation:
    return replace(observation, remarks=(*observation.remarks, remark))


def _words(answer: Answer) -> list[str]:
    return [word for (word,) in answer.pieces]


def _named(naming: Naming) -> Answer:
    return _answer(naming.phrase, naming.confidence, naming.sure, naming.plural)


def _answer(phrase: str, confidence: float | None, sure: bool, plural: bool = False) -> Answer:
    """The text is a plain caption, as the network's are. The speech adds how sure it is."""
    seems = "These seem to be" if plural else "This seems to be"
    text, spoken = f"{phrase[0].upper()}{phrase[1:]}.", f"{seems if sure else f'{DOUBT} this may be'} {phrase}."
    pieces = [[word] for word in tokenize_words(text)]
    return Answer(pieces, confidence, unsure=not sure, spoken=spoken, text=text)


def _doubted(answers: list[Answer]) -> list[Answer]:
    return [replace(answer, unsure=True) for answer in answers]
