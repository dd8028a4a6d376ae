"""What is done to any speech, whoever says it: its rate, the signals of doubt and advice, joining and saving."""

import wave
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from seesay.errors import UsageError
from seesay.files.atomic import atomic_path
from seesay.files.audio import Audio
from seesay.speech.recorded.signal import change_speed

SLOWEST, FASTEST = 0.25, 4.0

_RATE = 22_050
# Notes as hertz and seconds. Blur shakes, glare is high, darkness is low, and a covered lens knocks.
_ADVICE_NOTES = {
    "blurred": [(520, 0.07), (590, 0.07)] * 4,
    "glare": [(1760, 0.6)],
    "dark": [(262, 0.6)],
    "covered": [(350, 0.05), (0, 0.15)] * 3,
}


def check_rate(rate: float, slowest: float = SLOWEST, fastest: float = FASTEST) -> None:
    if not slowest <= rate <= fastest:
        span = f"from {slowest:g} to {fastest:g} (1 is the usual speed)"
        raise UsageError(f"The rate must be {span}, not {rate:g}.")


def at_rate(audio: Audio, rate: float) -> Audio:
    """`rate` times as fast, at the same pitch."""
    check_rate(rate, 0.1, 10)  # as wide as `RecordedVoice.speak` allows; a narrator keeps to less
    return Audio(change_speed(audio.samples, audio.rate, rate), audio.rate)


def after_doubt(audio: Audio, rate: float = 1.0) -> Audio:
    """Two soft falling notes, and then the speech, which is already at `rate`."""
    return joined([_notes([(660, 0.14), (440, 0.14), (0, 0.14)], rate, audio.rate), audio])


def advice_sound(advice: str, rate: float = 1.0) -> Audio:
    """What spoilt a photo, in no language."""
    return _notes(_ADVICE_NOTES[advice], rate, _RATE)


def _notes(notes: Iterable[tuple[int, float]], rate: float, sampling_rate: int) -> Audio:
    samples = []
    for pitch, seconds in notes:
        time = np.arange(round(seconds * sampling_rate / rate)) / sampling_rate
        samples.append(0.25 * np.hanning(len(time)) * np.sin(2 * np.pi * pitch * time))
    return Audio(np.concatenate(samples).astype(np.float32), sampling_rate)


def joined(parts: Iterable[Audio]) -> Audio:
    """One after the other, at the first one's sampling rate. No parts give a short silence."""
    first, *others = list(parts) or [Audio(np.zeros(_RATE // 10, np.float32), _RATE)]
    samples = [first.samples, *(part.resample(first.rate).samples for part in others)]
    return Audio(np.concatenate(samples), first.rate)


def saving(parts: Iterable[Audio], path: Path) -> Iterator[Audio]:
    """Pass on the parts of one voice's speech, and write them to a WAV file without keeping them."""
    parts = iter(parts)
    first = next(parts, None) or joined([])
    with atomic_path(path) as draft, wave.open(str(draft), "wb") as file:
        file.setparams((1, 2, first.rate, 0, "NONE", ""))
        for part in chain([first], parts):
            file.writeframes(part.pcm())
            yield part
