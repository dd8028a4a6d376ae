"""The kind `named`, which `en` is: a network that builds its sentence around the name that SigLIP finds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from seesay.arrays import sigmoid
from seesay.files.text import read_json
from seesay.language.vocabulary import Vocabulary
from seesay.language.words import as_sentence, tokenize_words, written_words
from seesay.models.folder import ModelFolder, read_arrays
from seesay.models.kinds import Answer
from seesay.models.network import OnnxGraphs, PictureClusters, check_search
from seesay.search.beam import decode
from seesay.search.graphs import Candidate
from seesay.search.names import Prompt, filled, slot_ids
from seesay.search.settings import SearchSettings
from seesay.speech.language_files import DOUBT
from seesay.vision.features import Features
from seesay.vision.naming import SURE, Sight, further_guess, look, things_by_name, under
from seesay.vision.things import known_things

NAMES_FILE, SENSES_FILE, CONFIDENCE_FILE = "names.safetensors", "senses.json", "confidence.safetensors"

SIGNS = (
    "sentence",
    "log probability",
    "fluency",
    "doubt",
    "other things",
    "unseen person",
    "weakest match",
    "named",
    "name's chance",
    "drawn",
    "constant",
)

# The confidence from which an answer is said without doubt. Chosen on half of real/, and on the dev photos.
# On a photo like the network's own, confidence tells right from wrong poorly, and most errors are in a detail.
_STRANGE_AND_FAMILIAR, _SURE_SENTENCE = (0.72, 0.77), (0.8, 0.3)  # likenesses to those photos, and the level at each
_SURE_NAME = 0.95
_WORTHLESS = 0.3  # under this, a sentence gives way even to a doubtful name

_FACT_WEIGHT = 8.0  # so that a few facts are learnt as fast as a long vector
_PEOPLE = re.compile(r"person|people|(wo)?m[ae]n|boys?|girls?|child(ren)?")
_AMBIGUOUS = re.compile("plane|file|crane|kite|roller|bunting|cardinal|kiwi|boxer|pointer|bass|ray")


def hint(thing: int | None, chance: float, drawn: bool) -> np.ndarray:
    """What the network is told: the name's vector, its chance and its grammar, and whether the picture is drawn."""
    things = known_things()
    vector = np.zeros(things.width) if thing is None else things.standardised(thing)
    facts = [0, 0, 0, 0] if thing is None else [1, chance, things.is_mass(thing), things.plural[thing]]
    return np.concatenate([vector, _FACT_WEIGHT * np.array([*facts, drawn])], dtype=np.float32)


def name_alone(thing: int, confidence: float, sure: bool, within: str | None = None) -> Answer:
    """The text is a plain caption, as the network's are. The speech adds how sure it is."""
    things = known_things()
    phrase, general = things.phrase(thing), things.lineage(thing)[1:]
    if general and _AMBIGUOUS.fullmatch(things.names[thing]):
        phrase += f", a kind of {things.names[general[0]]}"
    if within:
        phrase = f"a {within} of {phrase}"
    seems = "These seem to be" if things.plural[thing] and not within else "This seems to be"
    spoken = f"{seems if sure else f'{DOUBT} this may be'} {phrase}."
    pieces = [[word] for word in tokenize_words(phrase)]
    return Answer(pieces, confidence, unsure=not sure, spoken=spoken, text=as_sentence([phrase], "en"))


@dataclass(frozen=True)
class Option:
    """Something that could be said of a picture."""

    answer: Answer
    things: list[int]  # that it names
    signs: np.ndarray  # that it is right, in the order of SIGNS


class NamedModel:
    def __init__(self, model: ModelFolder, search: SearchSettings) -> None:
        check_search(model.info, search)
        self.graphs, self._search = OnnxGraphs(model), search
        self._vocabulary = Vocabulary(model.info.vocabulary)
        self._slots = slot_ids(self._vocabulary)
        self._clusters = PictureClusters.load(model.path, model.info.encoder.backbone.pooled_width)
        senses = read_json(model.path / SENSES_FILE)  # the name of the thing that a word stands for
        self._senses = np.array([things_by_name().get(senses.get(word), -1) for word in self._vocabulary.entries])
        (to_gist,) = read_arrays(model.path, NAMES_FILE, "to_gist")
        self._to_gist = to_gist.astype(np.float32)
        (self._weights,) = read_arrays(model.path, CONFIDENCE_FILE, "weights")
        self._once = set(search.guards.once if search.guards else ())

    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        sights = list(map(look, features.pooled))
        found = zip(sights, self.options(features, sights, best), strict=True)
        return [[_with_guess(one, sight) for one in _ranked(own, sight)[:best]] for sight, own in found]

    def options(self, features: Features, sights: Sequence[Sight], best: int = 1) -> list[list[Option]]:
        """For each picture, its best sentences, and then its name alone if it has one."""
        search = self._search.model_copy(update={"beam": max(self._search.beam, best)})
        found = decode(self.graphs, features, self._vocabulary, search, prompt=self._prompt(sights))
        options = []
        for sight, candidates, likeness in zip(sights, found, self._clusters.likeness(features.pooled), strict=True):
            own = [self._sentence(candidate, sight, likeness) for candidate in candidates[:best]]
            if sight.thing is not None:
                own.append(self._name(sight.thing, sight))
            options.append(own)
        return options

    def _prompt(self, sights: Sequence[Sight]) -> Prompt:
        things = known_things()
        usable = np.zeros((len(sights), len(self._slots)), bool)
        alike = np.tile(self._senses, (len(sights), 1))
        for row, sight in enumerate(sights):
            if sight.thing is None:
                continue
            usable[row] = not things.plural[sight.thing], not things.is_mass(sight.thing)
            alike[row, np.isin(self._senses, things.lineage(sight.thing))] = sight.thing
            alike[row, self._slots] = sight.thing
            name = things.names[sight.thing]
            if word := self._vocabulary.ids.get(name.split()[-1]):  # people say some words twice, such as "dog"
                alike[row, word] = sight.thing if word in self._once or " " in name else -1
        hints = np.stack([hint(sight.thing, sight.chance, bool(sight.medium)) for sight in sights])
        return Prompt(np.einsum("nh,hw->nw", hints, self._to_gist), usable, self._slots, alike)

    def _sentence(self, candidate: Candidate, sight: Sight, likeness: float) -> Option:
        things, entries = known_things(), [self._vocabulary.entries[piece] for piece in candidate.ids]
        said = [int(thing) for thing in self._senses[candidate.ids] if thing >= 0]
        thing = sight.thing or 0  # without one, the sentence has no slot
        names = things.names[thing], things.plurals[thing]
        entries = filled(entries, names, things.article(thing))
        if sight.thing is not None and any(f" {name} " in f" {' '.join(entries)} " for name in names):
            said.append(thing)
        if sight.medium:  # "a drawing of a cat sitting"
            entries = ["" if entry in ("is", "are") else entry for entry in entries]
            entries[0] = f"a {sight.medium} of {entries[0]}"
        words, attention = [entry.split() for entry in entries], candidate.attention
        answer = Answer(
            [[word.lower()] for own in words for word in own],
            text=as_sentence(written_words([word for own in words for word in own]), "en"),
            attention=None if attention is None else attention.repeat(list(map(len, words)), axis=0),
        )
        matches = things.gathered(sight.matches, np.maximum)
        others = matches[[other for other in said if other != sight.thing]]
        steps = len(candidate.ids) + 1
        own = {
            "sentence": 1,
            "log probability": candidate.log_prob,
            "fluency": candidate.log_prob / steps,
            "doubt": candidate.doubt / steps,
            "other things": len(others),
            "unseen person": any(map(_PEOPLE.fullmatch, entries)) * (matches.max() - matches[under("person")].max()),
            "weakest match": others.min(initial=0.05),
        }
        signs = _signs(sight, sight.thing in said, own)
        confidence = self._confidence(signs)
        sure_from = float(np.interp(likeness, _STRANGE_AND_FAMILIAR, _SURE_SENTENCE))
        return Option(replace(answer, confidence=confidence, unsure=confidence < sure_from), said, signs)

    def _name(self, thing: int, sight: Sight) -> Option:
        signs = _signs(sight, named=True)
        confidence = self._confidence(signs)
        return Option(name_alone(thing, confidence, confidence >= _SURE_NAME, sight.medium), [thing], signs)

    def _confidence(self, signs: np.ndarray) -> float:
        return float(sigmoid(signs @ self._weights))


def _ranked(options: list[Option], sight: Sight) -> list[Option]:
    """The name alone may take the place of a doubtful sentence. Otherwise it is left out."""
    if sight.thing is None or len(options) == 1:
        return options
    *sentences, name = options
    best = sentences[0]
    if not best.answer.unsure:
        return sentences
    # Around writing the network makes up a scene, so there even a doubtful name is better.
    is_worthless = sight.has_writing or (best.answer.confidence or 0) < _WORTHLESS
    clashes = sight.chance >= SURE and sight.thing not in best.things
    return [name, *sentences] if is_worthless or clashes or not name.answer.unsure else sentences


def _with_guess(option: Option, sight: Sight) -> Answer:
    things, answer = known_things(), option.answer
    guess = further_guess(sight.chances, option.things, sure=not answer.unsure)
    if guess is None or things.names[guess] in (answer.text or ""):
        return answer
    return replace(answer, remark=f"It may show {things.phrase(guess)}.")


def _signs(sight: Sight, named: bool, of_sentence: dict[str, float] | None = None) -> np.ndarray:
    signs = (of_sentence or {}) | {
        "named": named,
        "name's chance": named * sight.chance,
        "drawn": bool(sight.medium),
        "constant": 1,
    }
    return np.array([signs.get(sign, 0) for sign in SIGNS], float)
