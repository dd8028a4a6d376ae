"""How a description is spoken."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from seesay.files.audio import Audio, read_audio
from seesay.speech.effects import advice_sound, after_doubt, at_rate, check_rate, joined
from seesay.speech.language_files import DOUBT
from seesay.speech.narrator import Narrator
from seesay.speech.phrasing import Words


@dataclass(frozen=True)
class Speech:
    """A description's pieces or its recording, and then seesay's own remarks in English."""

    narrator: Narrator
    pieces: Words = ()
    recording: Path | None = None
    unsure: bool = False
    remarks: str = ""
    advice: str | None = None  # it has a sound, for a model that cannot say the remarks

    def __call__(self, rate: float) -> Audio:
        return joined(self.phrases(rate))

    def phrases(self, rate: float) -> Iterator[Audio]:
        check_rate(rate)
        if self.recording:
            audio = at_rate(read_audio(self.recording), rate)
            yield after_doubt(audio, rate) if self.unsure else audio
        elif self.pieces or not self.remarks:
            yield self.narrator.speak(self.pieces, rate, self.unsure)
        if self.remarks:
            yield from self.narrator.stream_text(self.remarks, rate)
        elif self.advice:
            yield advice_sound(self.advice, rate)


def with_doubt(sentence: str, english: bool) -> str:
    """In other languages than English, the speech has a tone in the place of these words."""
    return f"{DOUBT} {sentence[:1].lower()}{sentence[1:]}" if english else f"(not sure) {sentence}"
