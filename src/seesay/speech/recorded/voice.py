"""A voice that speaks by joining stretches of a person's recordings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from seesay.errors import SeesayError, UsageError, warn
from seesay.files.audio import Audio
from seesay.language.phones import strip_stress, to_ipa
from seesay.speech.recorded.selection import Costs, Segments
from seesay.speech.recorded.signal import JOIN_MARGIN, change_speed, splice

FOLDER = "voice"  # inside a model folder
INFO, SEGMENTS, SOUND = "voice.json", "segments.safetensors", "speech.flac"
LONGEST = 5000  # labels at once: some five minutes of speech


class VoiceInfo(BaseModel):
    format: Literal[1] = 1
    labels: list[str]
    stand_ins: dict[str, str] = {}  # for a unit that this speaker never made, the nearest that they did
    minutes: float


def has_voice(folder: Path) -> bool:
    """Whether this is a recorded voice's folder, or a model folder with one."""
    return (folder / FOLDER / INFO).is_file() or (folder / INFO).is_file()


@dataclass
class RecordedVoice:
    folder: Path
    info: VoiceInfo
    segments: Segments
    costs: Costs = field(default_factory=Costs)

    @classmethod
    def load(cls, folder: Path) -> "RecordedVoice":
        """Open a voice's folder, or the voice of a model folder."""
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        folder = Path(folder)
        if not has_voice(folder):
            raise SeesayError(f"{folder} has no recorded voice. Add one: seesay voice CORPUS --model {folder}")
        folder = folder if (folder / INFO).is_file() else folder / FOLDER
        try:
            info = VoiceInfo.model_validate_json((folder / INFO).read_bytes())
            segments = Segments(**load_file(folder / SEGMENTS))
        except (OSError, ValidationError, SafetensorError, TypeError) as error:
            raise _damaged(folder) from error
        count = segments.labels.size
        if not (
            segments.labels.ndim == 1
            and count
            and segments.cuts.shape == segments.sounds.shape[:-1] == (count, 3)
            and np.array_equal(np.unique(segments.labels), np.arange(len(info.labels)))
            and (np.diff(segments.cuts) > 0).all()
        ):
            raise _damaged(folder)
        return cls(folder, info, segments)

    def speak_phones(self, words: Sequence[Sequence[str]], rate: float = 1.0) -> Audio:
        return self.speak([label for word in words for label in (*word, "|")], rate)

    def speak(self, labels: Sequence[str], rate: float = 1.0) -> Audio:
        """Say phones or units, `rate` times as fast as the speaker did."""
        import soundfile

        if not (math.isfinite(rate) and 0.1 <= rate <= 10):
            raise UsageError(f"The speaking rate is {rate:g}. Choose one from 0.1 to 10; 1 is normal.")
        stretches = self.select(labels)
        try:
            with (self.folder / SOUND).open("rb") as stream, soundfile.SoundFile(stream) as file:
                if self.segments.cuts.min() < 0 or self.segments.cuts.max() > file.frames:
                    raise _damaged(self.folder)
                hertz, margin, parts = file.samplerate, round(JOIN_MARGIN * file.samplerate), []
                for first, last in stretches:
                    file.seek(first - margin)
                    parts.append(file.read(last - first + 2 * margin, dtype="float32", fill_value=0))
        except (OSError, soundfile.SoundFileError) as error:
            raise _damaged(self.folder) from error
        samples = change_speed(splice(parts, hertz), hertz, rate) if parts else np.zeros(0, np.float32)
        return Audio(np.pad(samples, hertz // 10), hertz)

    def select(self, labels: Sequence[str]) -> list[tuple[int, int]]:
        """The stretches of the voice's sound file that say these labels, as (first sample, last sample)."""
        labels = [label for label in labels if label != "|"]
        if len(labels) > LONGEST:
            raise SeesayError(f"A recorded voice says up to {LONGEST:,} sounds at once. Split the text.")
        numbers = self._numbers(labels)
        if missing := " ".join(sorted({a for a, n in zip(labels, numbers, strict=True) if n is None})[:20]):
            if all(number is None for number in numbers):
                raise SeesayError(
                    f"The recorded voice has none of these sounds: {missing}. "
                    f"Use its own, such as {' '.join(self.info.labels[:8])}."
                )
            warn(f"The recorded voice has no {missing}, so it is left out. Add recordings that have it.")
        return self.segments.select([n for n in numbers if n is not None], self.costs) if labels else []

    def missing(self, labels: Sequence[str]) -> list[str]:
        """Those of the labels that this voice cannot say."""
        return [label for label, n in zip(labels, self._numbers(labels), strict=True) if n is None]

    def _numbers(self, labels: Sequence[str]) -> list[int | None]:
        """Each label's number in this voice. A phone is found in ARPABET or in IPA."""
        plain = strip_stress(labels)
        return [
            self._index.get(label, self._index.get(sound)) for label, sound in zip(plain, to_ipa(plain), strict=True)
        ]

    @cached_property
    def _index(self) -> dict[str, int]:
        own = {label: number for number, label in enumerate(self.info.labels)}
        near = {label: own[other] for label, other in self.info.stand_ins.items() if other in own}
        return {sound: number for number, sound in enumerate(to_ipa(self.info.labels))} | near | own


def _damaged(folder: Path) -> SeesayError:
    return SeesayError(f"The voice in {folder} is damaged. Copy it again, or rebuild it with seesay voice.")
