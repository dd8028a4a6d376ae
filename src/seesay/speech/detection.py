"""Finding where somebody speaks.

In one utterance, whose noise is steady, each frame is judged by its `loudness`. Saved recognisers and voices
depend on that rule. In a long recording the noise changes, so `find_sounds` follows it, band by band.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seesay.files.audio import Audio, read_pieces
from seesay.speech.recorded.signal import running_median

Span = tuple[float, float]  # seconds

_RATE = 16_000
_FRAMES = 100  # a second
_WINDOW = 512  # samples
_BAND_EDGES = (120, 300, 550, 900, 1400, 2200, 3400, 5000, 7500)  # hertz

_NOISE_AROUND = 15  # seconds to each side, from which the noise at one moment is judged
_NOISE_PERCENTILE = 10
_MOST_RANGE = 1e-5  # noise is taken to be at most 50 dB under the speech

# Decibels. A sound lasts while it is above the first level, and must reach the second.
_ABOVE_NOISE = 4.0, 7.0
_BELOW_SPEECH = 32.0, 20.0
_SHORTEST_SOUND = 0.09  # seconds; a click is shorter

_LEAST_DEPTH, _MOST_DEPTH = 12, 55  # decibels from loud speech down to what counts as the background
_QUIET = 0.35  # of `loudness`
_SILENCE = 0.05  # of a recording's peak


def loudness(audio: Audio) -> np.ndarray:
    """For each 10 ms, from 0 at the level of the background to 1 at that of loud speech. Clicks do not count."""
    width = audio.rate // 250
    rumble = np.convolve(audio.samples, np.ones(width) / width)[width // 2 :][: len(audio.samples)]
    starts = np.arange(0, len(audio.samples) - 0.5, audio.rate / 100).astype(int)
    power = np.add.reduceat(np.square(audio.samples - rumble), starts)
    decibels = running_median(10 * np.log10(power + 1e-12), 11)
    loud = np.percentile(decibels, 97)
    depth = np.clip(loud - np.percentile(decibels, 5), _LEAST_DEPTH, _MOST_DEPTH)
    return 1 + (decibels - loud) / depth


def near_speech(audio: Audio, seconds: float) -> np.ndarray:
    """For each 10 ms, whether there is speech within so many seconds."""
    reach = round(100 * seconds)
    counts = np.convolve(loudness(audio) > _QUIET, np.ones(2 * reach + 1))
    return counts[reach : len(counts) - reach] > 0


def without_long_pauses(audio: Audio) -> np.ndarray:
    """The samples, with 0.15 s left of the quiet on each side of speech."""
    kept = near_speech(audio, 0.15)
    return audio.samples[kept.take(np.arange(len(audio.samples)) * 100 // audio.rate, mode="clip")]


def spoken_seconds(audio: Audio) -> float:
    """The length without the silence at both ends."""
    heard = np.flatnonzero(np.abs(audio.samples) >= _SILENCE * np.abs(audio.samples).max())
    return float(heard[-1] - heard[0] + 1) / audio.rate


def find_sounds(path: Path) -> list[Span]:
    """Every stretch that stands out from the noise, however short the pauses between them."""
    power = _band_power(path)
    if len(power) < _FRAMES // 4 or not power.any():
        return []
    ratio = (power / _noise(power)).mean(axis=1)
    level = 10 * np.log10(np.convolve(ratio, np.ones(3) / 3, "same") + 1e-9)
    audible = level[level > _ABOVE_NOISE[1]]
    if not len(audible):
        return []
    speech = np.percentile(audible, 75)
    lasts, reaches = np.maximum(_ABOVE_NOISE, speech - np.array(_BELOW_SPEECH))
    edges = np.flatnonzero(np.diff(level > lasts, prepend=False, append=False))
    return [
        (first / _FRAMES, last / _FRAMES)
        for first, last in edges.reshape(-1, 2).tolist()
        if last - first >= _SHORTEST_SOUND * _FRAMES and level[first:last].max() > reaches
    ]


def _band_power(path: Path) -> np.ndarray:
    """[frames, bands]. The recording is read a minute at a time, so it may be of any length."""
    hop = _RATE // _FRAMES
    bins = [round(edge * _WINDOW / _RATE) for edge in _BAND_EDGES]
    blocks = []
    for _, piece in read_pieces(path, _RATE, 60):
        padded = np.pad(piece.samples, _WINDOW // 2, mode="reflect")
        frames = sliding_window_view(padded, _WINDOW)[::hop][: len(piece.samples) // hop]
        spectrum = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW))) ** 2
        blocks.append(np.stack([spectrum[:, a:b].sum(axis=1) for a, b in pairwise(bins)], axis=1))
    return np.concatenate(blocks)


def _noise(power: np.ndarray) -> np.ndarray:
    """[frames, bands]: the power in the pauses nearby. It follows rain or a generator that starts."""
    smooth = np.stack([np.convolve(band, np.ones(15) / 15, "same") for band in power.T], axis=1)
    reach = _NOISE_AROUND * _FRAMES
    last_start = max(len(power) - reach, 0)

    def quietest(start: int) -> np.ndarray:
        start = min(max(start, 0), last_start)
        return np.percentile(smooth[start : start + reach : 3], _NOISE_PERCENTILE, axis=0)

    # Of the two sides the louder counts, or noise that sets in would pass for speech.
    seconds = [np.maximum(quietest(at - reach), quietest(at)) for at in range(0, len(power), _FRAMES)]
    least = _MOST_RANGE * np.percentile(smooth.mean(axis=1), 99) + 1e-12
    return np.maximum(np.repeat(seconds, _FRAMES, axis=0)[: len(power)], least)
