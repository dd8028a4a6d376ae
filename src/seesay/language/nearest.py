"""The nearest sound, by where two letters stand on the IPA's chart."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from seesay.language.inventories import packaged_table

# Letters that are not on the chart: espeak-ng's own, older IPA, and look-alikes in practical orthographies.
_EQUIVALENTS = dict(zip("gɚɝᵻᵿɩɷεωαιυογφδλɫıłđɂþǝ", "ɡəɜɪʊɪʊɛɔɑɪʊoɣɸðllɯɬdʔθə", strict=True))
# Manners as points, so that alike ones lie close: closure, then nasal, lateral and r-like, then hiss.
_MANNERS = {
    "stop": (0, 0, 0, 0, 0),
    "implosive": (0.3, 0, 0, 0, 0),
    "click": (0.4, 0, 0, 0, 0),
    "nasal": (0, 5, 0, 0, 0),
    "fricative": (2, 0, 0, 0, 0),
    "sibilant": (2, 0, 0, 0, 2),
    "lateral fricative": (2.5, 0, 2.5, 0, 1),
    "approximant": (4, 0, 0, 0, 0),
    "lateral": (4, 0, 3, 0, 0),
    "r": (4, 0, 0, 9, 0),
}
_GLIDES = {"j": "i", "w": "u"}
_THROAT = 11  # the first place behind the tongue


class _Sound(NamedTuple):
    is_vowel: bool
    point: tuple[float, ...]


@cache
def _chart() -> dict[str, _Sound]:
    """A vowel has its height, backness and rounding; a consonant its manner, place and voicing."""
    chart = {}
    for letter, manner, place, marked in packaged_table("ipa_chart"):
        if manner.replace(".", "").isdecimal():
            chart[letter] = _Sound(True, (float(manner), 1.2 * float(place), 1.3 * int(marked)))
        else:
            at = float(place)
            point = (*_MANNERS[manner], 0.8 * at, 2 * (at < 2), 3 * (at >= _THROAT), 1.5 * int(marked))
            chart[letter] = _Sound(False, point)
    return chart


def nearest_letter(letter: str, available: Collection[str]) -> str:
    """The available letter that is most like this one. For a sign that is not IPA, the one most like ə."""
    if letter in available:
        return letter
    if _GLIDES.get(letter, letter) in available:
        return _GLIDES[letter]
    wanted = _sound(letter) or _chart()["ə"]

    def distance(other: str) -> tuple[bool, float]:
        sound = _sound(other)
        if sound is None or sound.is_vowel != wanted.is_vowel:
            return sound is None, 1000.0
        return False, sum(abs(a - b) for a, b in zip(sound.point, wanted.point, strict=True))

    return min(sorted(available), key=distance, default=letter)


def _sound(letter: str) -> _Sound | None:
    return _chart().get(_EQUIVALENTS.get(letter.lower(), letter.lower()))
