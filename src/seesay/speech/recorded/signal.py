"""The signal processing of a recorded voice: what a cut sounds like, smooth joins, and speaking rate."""

from collections.abc import Sequence
from functools import cache

import numpy as np

_BANDS = 40
_LOWEST_PITCH, _HIGHEST_PITCH = 60, 450  # Hz
JOIN_MARGIN = 0.02  # seconds of sound that `splice` needs on each side of a stretch


def _windows(samples: np.ndarray, centres: np.ndarray, width: int) -> np.ndarray:
    padded = np.pad(samples, width)
    return padded[np.clip(centres, 0, len(samples))[:, None] + np.arange(width) + width - width // 2]


@cache
def _cepstral_basis(rate: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Mel filters up to 8 kHz [bins, bands], and the cosine transform [bands, 13]."""
    mels = np.linspace(np.log1p(50 / 700), np.log1p(min(rate / 2, 8000) / 700), _BANDS + 2)
    edges, hertz = 700 * np.expm1(mels), np.fft.rfftfreq(size, 1 / rate)
    filters = np.stack([np.interp(hertz, edges[i : i + 3], [0, 1, 0]) for i in range(_BANDS)], axis=1)
    cosines = np.cos(np.pi / _BANDS * np.outer(np.arange(_BANDS) + 0.5, np.arange(13)))
    return filters, cosines * np.sqrt(2 / _BANDS)


def mfcc(samples: np.ndarray, rate: int, centres: np.ndarray) -> np.ndarray:
    """Mel-frequency cepstra [centres, 13] of 25 ms around each given sample. The first is the level."""
    width = rate // 40
    size = 1 << (width - 1).bit_length()
    emphasised = np.append(samples[:1], samples[1:] - 0.97 * samples[:-1])
    power = np.abs(np.fft.rfft(_windows(emphasised, centres, width) * np.hamming(width), size)) ** 2
    filters, cosines = _cepstral_basis(rate, size)
    return (np.log(power @ filters + 1e-4) @ cosines).astype(np.float32)


def pitch(samples: np.ndarray, rate: int, centres: np.ndarray) -> np.ndarray:
    """The pitch in octaves above 1 Hz around each given sample, by autocorrelation; NaN where unvoiced."""
    width = rate // 20
    taper, frames = np.hanning(width), _windows(samples, centres, width)
    frames = (frames - frames.mean(axis=1, keepdims=True)) * taper
    power = np.abs(np.fft.rfft(np.vstack([frames, taper]), 2 * width)) ** 2
    correlation = np.fft.irfft(power)[:, : rate // _LOWEST_PITCH]
    correlation /= correlation[:, :1] + 1e-9
    lags = np.arange(rate // _HIGHEST_PITCH, correlation.shape[1])
    # Undo the taper's own decay; of two equal peaks take the shorter period, or the pitch drops an octave.
    strength = correlation[:-1, lags] / correlation[-1, lags] - 0.03 * np.log2(lags / lags[0])
    octaves, voiced = np.log2(rate / lags), strength.max(axis=1) > 0.5
    if voiced.any():  # a peak far from the speaker's usual pitch is a formant, or two periods
        usual = np.median(octaves[strength[voiced].argmax(axis=1)])
        strength -= 0.8 * np.square((np.abs(octaves - usual) - 0.4).clip(0))
    return np.where(strength.max(axis=1) > 0.45, octaves[strength.argmax(axis=1)], np.nan)


def running_median(values: np.ndarray, width: int) -> np.ndarray:
    padded = np.pad(values, width // 2, "edge")
    return np.median(np.lib.stride_tricks.sliding_window_view(padded, width), axis=1)


def best_shift(model: np.ndarray, region: np.ndarray) -> int:
    """Where in `region` the waveform is most like `model`."""
    energy = np.convolve(np.square(region), np.ones(len(model)), "valid")
    return int(np.argmax(np.correlate(region, model, "valid") / np.sqrt(energy + 1e-9)))


def splice(stretches: Sequence[np.ndarray], rate: int) -> np.ndarray:
    """Cross-fade stretches that each have `JOIN_MARGIN` to spare at both ends.

    Each may start up to 5 ms early or late, so that its pitch periods line up with those before it.
    It ends as much earlier or later, so the result is as long as the stretches without their margins.
    """
    margin, half, slack = round(JOIN_MARGIN * rate), rate // 160, rate // 200
    fade = np.sin(np.linspace(0, np.pi / 2, 2 * half, dtype=np.float32)) ** 2
    out = np.zeros(sum(len(stretch) - 2 * margin for stretch in stretches) + 2 * half, np.float32)
    at = 0
    for stretch in stretches:
        first, length, tail = margin - half, len(stretch) - 2 * margin, out[at : at + 2 * half]
        if at:
            first += best_shift(tail, stretch[first - slack : first + slack + 2 * half]) - slack
        body = stretch[first : first + length + 2 * half].copy()
        body[: 2 * half] = body[: 2 * half] * fade + tail * fade[::-1]
        out[at : at + len(body)] = body
        at += length
    out[at:] *= fade[::-1]
    return out


def change_speed(samples: np.ndarray, rate: int, speed: float) -> np.ndarray:
    """Speak `speed` times as fast at the same pitch: waveform-similarity overlap-add (WSOLA)."""
    if speed == 1:
        return samples
    hop, slack = rate // 70, rate // 120
    length = round(len(samples) / speed)
    padded = np.pad(samples, (hop + slack, int((4 + 2 * speed) * hop) + slack))
    window, out = np.hanning(2 * hop + 1)[:-1], np.zeros(length + 4 * hop, np.float32)
    at = slack
    for target in range(0, length + hop, hop):
        if target:
            near = round(target * speed)
            at = near + best_shift(padded[at + hop : at + 3 * hop], padded[near : near + 2 * (slack + hop)])
        out[target : target + 2 * hop] += window * padded[at : at + 2 * hop]
    return out[hop : hop + length]
