"""What a description's speech says, and playing a stored recording."""

from pathlib import Path

import numpy as np

from seesay.files.audio import Audio, read_audio
from seesay.speech.language_files import DOUBT
from seesay.speech.narrator import Narrator, check_rate
from seesay.speech.recorded.signal import change_speed


def with_doubt(sentence: str, english: bool) -> str:
    """The sentence after its doubt. In other languages the speech has a tone in that place."""
    return f"{DOUBT} {sentence[:1].lower()}{sentence[1:]}" if english else f"(not sure) {sentence}"


def play_recording(narrator: Narrator, path: Path, unsure: bool, rate: float) -> Audio:
    """A person's own recording, after the doubt signal if the model is unsure."""
    check_rate(rate)
    audio = read_audio(path)
    parts = [change_speed(audio.samples, audio.rate, rate)]
    if unsure:
        parts.insert(0, narrator.speak([], unsure=True).resample(audio.rate).samples)
    return Audio(np.concatenate(parts).astype(np.float32), audio.rate)
