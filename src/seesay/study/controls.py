"""Very good and very bad captions: choosing them as controls and examples, and judging a rater by them."""

import math
import random
import statistics
from collections import defaultdict

from seesay.corpus.corpus import Caption
from seesay.study.records import Item, Pair, Ratings, Role
from seesay.study.settings import StudySettings
from seesay.study.style import Style

_CANDIDATES = 40  # captions tried for a very bad control


class ControlMaker:
    """Makes controls that look like the captions under study.

    A very good one is the reference that agrees most with the picture's other references. A very bad one is
    a caption under study, shown with a picture whose own captions have the least in common with it.
    Controls that the owner chose take the place of both.
    """

    def __init__(
        self,
        pairs: list[Pair],
        references: dict[str, list[Caption]],
        chosen: list[Pair],
        chance: random.Random,
    ) -> None:
        self._pairs, self._references, self._chosen, self._chance = pairs, references, chosen, chance
        self._captions: dict[str, list[Caption]] = defaultdict(list)
        for pair in pairs:
            self._captions[pair.picture].append(pair.caption)
        self._pictures: dict[str, list[str]] = {"good": list(references), "bad": list(self._captions)}
        self._length = statistics.median(len(_spelling(pair.caption)) for pair in pairs)
        self._style = Style.of(pairs)

    def can_make(self, role: Role, barred: set[str]) -> bool:
        if any(pair.role == role for pair in self._chosen):
            return True
        if role == "good":
            return not barred.issuperset(self._references)
        return len(self._captions) > 1 and not barred.issuperset([*self._captions, *self._references])

    def make(self, role: Role, avoid: set[str], barred: set[str]) -> Pair:
        """A control, on a picture outside `avoid` if there is one, and never on one that is `barred`."""
        avoid = avoid | barred
        if chosen := [pair for pair in self._chosen if pair.role == role]:
            return self._chance.choice([pair for pair in chosen if pair.picture not in avoid] or chosen)
        pictures = self._pictures[role]
        if role == "bad" and avoid.issuperset(pictures):
            pictures = list(dict.fromkeys([*pictures, *self._references]))
        drawn = self._chance.sample(pictures, min(len(pictures), len(avoid) + 1))
        picture = min(drawn, key=lambda picture: (picture in barred, picture in avoid))
        return Pair(picture, self._good(picture) if role == "good" else self._bad(picture), role=role)

    def _good(self, picture: str) -> Caption:
        references = self._references[picture]
        grams = [_grams(reference) for reference in references]

        def merit(index: int) -> float:
            others = set().union(*grams[:index], *grams[index + 1 :])
            oddness = abs(len(_spelling(references[index])) - self._length) / max(self._length, 1)
            return _share(grams[index], others) - 0.3 * oddness

        return self._style.apply(references[max(range(len(references)), key=merit)])

    def _bad(self, picture: str) -> Caption:
        about = self._about(picture).union(*map(_grams, self._captions.get(picture, [])))
        drawn = self._chance.sample(self._pairs, min(len(self._pairs), _CANDIDATES))
        others = [p for p in drawn if p.picture != picture] or [p for p in self._pairs if p.picture != picture]

        def likeness(pair: Pair) -> float:
            """A vague caption can fit with no word in common, so its own picture should be unlike this one too."""
            return _share(_grams(pair.caption), about) + _share(self._about(pair.picture), about)

        return min(others, key=likeness).caption

    def _about(self, picture: str) -> set[str]:
        return set().union(*map(_grams, self._references.get(picture) or self._captions[picture]))


def strayed(items: list[Item], ratings: Ratings, settings: StudySettings) -> str:
    """Why the controls reject these ratings, or "" if they do not.

    A control is judged on the first question that was answered for it. The later ones are poor checks:
    a very bad caption may still name an object that is there, and a very good one may have no action.
    """
    faults = []
    for item in items:
        question = next((q for q in settings.questions if (item.key, q.name) in ratings), None)
        if item.role == "pair" or question is None:
            continue
        rating = ratings[item.key, question.name]
        slack = math.floor(settings.tolerance * (question.points - 1) + 1e-9)
        gave = f"gave the very {item.role} control {rating} of {question.points} for {question.name}"
        if item.role == "good" and rating < question.points - slack:
            faults.append(f"{gave} (needs at least {question.points - slack})")
        if item.role == "bad" and rating > 1 + slack:
            faults.append(f"{gave} (needs at most {1 + slack})")
    return "; ".join(faults)


def _spelling(caption: Caption) -> str:
    return (caption.text or caption.phones or "").lower()


def _grams(caption: Caption) -> set[str]:
    """Runs of letters, which need no word breaks: long in a script with spaces, short in one without."""
    text = _spelling(caption)
    size = 4 if " " in text else 2
    return {text[start : start + size] for start in range(len(text) - size + 1)}


def _share(grams: set[str], among: set[str]) -> float:
    return len(grams & among) / max(len(grams), 1)
