"""Shaping the pitch of joined speech, so that its tones are heard and its joins are not."""

import numpy as np

from seesay.speech.recorded.signal import best_shift, pitch, running_median

_STEPS_A_SECOND = 200
_BLOCK = 3000  # steps whose pitch is measured at once, which bounds the memory
_GLIDE = 8  # steps on each side of a join, over which a jump in pitch is spread
_MOST_CHANGE, _LEAST_CHANGE = 0.45, 0.03  # octaves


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
