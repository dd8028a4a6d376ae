"""The pitch that a speaker gives each tone, and shaping joined speech so that its tones are heard."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from seesay.language import ipa
from seesay.speech.recorded.signal import best_shift, pitch, running_median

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

_STEPS_A_SECOND = 200
_BLOCK = 3000  # steps whose pitch is measured at once, which bounds the memory
_GLIDE = 8  # steps on each side of a join, over which a jump in pitch is spread
_MOST_CHANGE, _LEAST_CHANGE = 0.45, 0.03  # octaves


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


def shape_melody(
    samples: np.ndarray, rate: int, joins: np.ndarray, tones: np.ndarray | None = None, leeway: float = 0.0
) -> np.ndarray:
    """Smooth the pitch at the samples `joins`, and bring it within `leeway` octaves of the tones.

    `tones` has a row for each point of the wanted melody: its sample, and its pitch in octaves above 1 Hz.
    """
    centres = np.arange(0, len(samples), rate / _STEPS_A_SECOND).astype(int)
    blocks = np.array_split(centres, len(centres) // _BLOCK + 1)
    measured = np.concatenate([pitch(samples, rate, block) for block in blocks])
    voiced = running_median(~np.isnan(measured), 5) > 0
    if not voiced.any():
        return samples
    known = ~np.isnan(measured)
    actual = running_median(np.interp(centres, centres[known], measured[known]), 5)
    smooth = _blurred(np.where(voiced, actual, 0)) / (_blurred(voiced) + 1e-9)
    near_join = _blurred(np.isin(np.arange(len(centres)), np.searchsorted(centres, joins)))
    wanted = actual + np.minimum(1.5 * near_join, 1) * (smooth - actual)
    if tones is not None:
        melody = np.interp(centres, tones[:, 0], tones[:, 1])
        wanted = wanted.clip(melody - leeway, melody + leeway)
    change = running_median(wanted - actual, 5).clip(-_MOST_CHANGE, _MOST_CHANGE)

    shaped = samples.copy()
    for first, last in np.flatnonzero(np.diff(voiced, prepend=False, append=False)).reshape(-1, 2):
        if last - first > _GLIDE and np.abs(change[first:last]).max() > _LEAST_CHANGE:
            run = slice(first, last)
            _repitch(samples, shaped, centres[run], rate / 2 ** actual[run], 2 ** change[run])
    return shaped


def _blurred(values: np.ndarray) -> np.ndarray:
    return np.convolve(values, np.hanning(2 * _GLIDE + 1))[_GLIDE:-_GLIDE]


def _repitch(samples: np.ndarray, out: np.ndarray, times: np.ndarray, periods: np.ndarray, factors: np.ndarray) -> None:
    """Pitch-synchronous overlap-add (Moulines and Charpentier, 1990) of one voiced run, into `out`.

    Each period is cut out around its pulse, and the pulses are laid closer or further apart.
    """
    marks = _pulses(samples, times, periods)
    if len(marks) < 4:
        return
    gaps = np.diff(marks)
    places = [float(marks[0])]
    while places[-1] < marks[-1]:
        gap = gaps[np.searchsorted(marks, places[-1], "right") - 1]
        places.append(places[-1] + gap / np.interp(places[-1], times, factors))
    if places[-1] - marks[-1] > marks[-1] - places[-2] and len(places) > 2:
        places.pop()
    # The last pulse stays where it was, so that the run still joins what follows.
    new = np.interp(places, [places[0], places[-1]], [marks[0], marks[-1]]).round().astype(int)
    sources = np.interp(new, marks, np.arange(len(marks))).round().astype(int)
    out[marks[0] : marks[-1]] = 0
    for number in range(len(new) - 1):
        start, end = new[number : number + 2]
        left, right = sources[number : number + 2]
        fall = min(end - start, gaps[min(left, len(gaps) - 1)], len(samples) - marks[left])
        rise = min(end - start, gaps[max(right - 1, 0)], marks[right])
        out[start : start + fall] += samples[marks[left] : marks[left] + fall] * (1 - _fade_in(fall))
        out[end - rise : end] += samples[marks[right] - rise : marks[right]] * _fade_in(rise)


def _fade_in(length: int) -> np.ndarray:
    return np.sin(np.pi / 2 * np.arange(length) / length) ** 2


def _pulses(samples: np.ndarray, times: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """A sample in each period: the run's highest peak, and the like points before and after it."""
    marks = [int(times[0] + np.abs(samples[times[0] : times[-1]]).argmax())]
    for way in (-1, 1):
        at = marks[0]
        while True:
            period = round(float(np.interp(at, times, periods)))
            half, slack, near = period // 2, period // 8, at + way * period
            reach = half + slack
            if not max(times[0], 2 * period) <= near <= min(times[-1], len(samples) - 2 * period):
                break
            model, region = samples[at - half : at + half], samples[near - reach : near + reach]
            at = near - slack + best_shift(model, region)
            marks.append(at)
    return np.sort(marks)
