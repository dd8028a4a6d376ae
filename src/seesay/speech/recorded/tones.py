"""Tone marks, and the pitch that a speaker gives each. Pitch is in octaves above their median."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from seesay.language import ipa

# The levels, from 1 (lowest) to 5, that the IPA gives each accent. Where accents are sparse, none means low.
_ACCENTS = {
    "\u030b": "5",
    "\u0301": "4",
    "\u0304": "3",
    "\u0300": "1",
    "\u030f": "1",
    "\u0302": "42",
    "\u030c": "24",
    "\u1dc4": "35",
    "\u1dc5": "13",
    "\u1dc6": "31",
    "\u1dc7": "53",
}
_LEVELS = str.maketrans(_ACCENTS | dict(zip("˩˨˧˦˥¹²³⁴⁵", "12345" * 2, strict=True)))
_UNMARKED = "2"
_OCTAVES_A_LEVEL = 0.12
_AFTER = re.compile(r"(?<=.)[˥-˩0-9⁰¹²³⁴-⁹]+")
_ON = re.compile(f"[{''.join(_ACCENTS)}]")
_PRIOR = 3  # with so many examples, a tone's measured pitch and the IPA's count equally


@lru_cache(maxsize=65536)
def split_tone(phone: str) -> tuple[str, str]:
    """The phone without its tone, and the marks of the tone. The accent of č or ś is no tone."""
    rest = unicodedata.normalize("NFD", phone)
    patterns = (_ON, _AFTER) if ipa.is_syllabic(phone) or rest[:1] in "mnŋ" else (_AFTER,)
    tone = ""
    for pattern in patterns:
        tone += "".join(pattern.findall(rest))
        rest = pattern.sub("", rest)
    return unicodedata.normalize("NFC", rest), tone


def tone_of(phone: str) -> str | None:
    """Its tone marks: empty for a vowel with none, and None for a consonant with none."""
    tone = split_tone(phone)[1]
    return tone if tone or ipa.is_syllabic(phone) else None


def tones_of(phones: Sequence[str]) -> list[str | None]:
    """As `tone_of`, but a tone that is written at its syllable's end, as in maŋ˧˥, goes to the vowel."""
    tones = list(map(tone_of, phones))
    for at in range(len(phones) - 1, 0, -1):
        tone = tones[at]
        if tone and tones[at - 1] == "" and not _ON.match(tone):
            tones[at - 1], tones[at] = (None, tone) if ipa.is_syllabic(phones[at]) else (tone, None)
    return tones


class Tones:
    """Each tone's pitch at the start, middle and end of its phone, and how pitch sinks along a phrase."""

    def __init__(self, tones: np.ndarray, pitches: np.ndarray, places: np.ndarray) -> None:
        """For each voiced segment that can bear a tone: its marks, pitch [3], and place from -0.5 to 0.5."""
        groups = {str(tone): tones == tone for tone in np.unique(tones)}
        apart = np.zeros(len(tones))
        for members in groups.values():
            apart[members] = pitches[members, 1] - pitches[members, 1].mean()
        self._slope = float(apart @ places / (places @ places + _PRIOR))
        level = pitches - self._slope * places[:, None]
        self._counts = {tone: int(members.sum()) for tone, members in groups.items()}
        self._means = {tone: level[members].mean(axis=0) for tone, members in groups.items()}
        by_the_book = [count * _conventional(tone).mean() for tone, count in self._counts.items()]
        self._middle = sum(by_the_book) / max(len(tones), 1)

    def contour(self, tone: str) -> np.ndarray:
        """[3] A tone that was seldom or never recorded is said as the IPA means its marks."""
        count = self._counts.get(tone, 0)
        usual = _conventional(tone) - self._middle
        return (count * self._means.get(tone, usual) + _PRIOR * usual) / (count + _PRIOR)

    def spread(self, wanted: Sequence[str | None]) -> float:
        """How far apart the recorded and the wanted tones lie; near 0 where the marks are no tones."""
        common = [tone for tone, count in self._counts.items() if count > _PRIOR]
        contours = [self.contour(tone) for tone in {*common, *wanted} if tone is not None]
        return float(np.ptp(contours, axis=0).max()) if contours else 0.0

    def melody(self, wanted: Sequence[str | None]) -> np.ndarray:
        """[phones, 3] the pitch of a phrase; NaN where a phone bears no tone."""
        places = (np.arange(len(wanted)) + 0.5) / len(wanted) - 0.5
        contours = [np.full(3, np.nan) if tone is None else self.contour(tone) for tone in wanted]
        return np.array(contours) + self._slope * places[:, None]


def _conventional(tone: str) -> np.ndarray:
    levels = [int(level) for level in tone.translate(_LEVELS) or _UNMARKED if level in "12345"] or [3]
    return _OCTAVES_A_LEVEL * np.interp([0, 0.5, 1], np.linspace(0, 1, len(levels)), levels)
