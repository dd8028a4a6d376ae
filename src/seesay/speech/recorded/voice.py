"""A voice that speaks by joining stretches of a person's recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from seesay.consent import Ids, ids_in, require
from seesay.consent.decide import refusal
from seesay.consent.made import refused_by_notice
from seesay.errors import SeesayError, warn
from seesay.files.audio import Audio
from seesay.language.phones import strip_stress, to_ipa
from seesay.language.vocabulary import are_units
from seesay.speech.detection import without_long_pauses
from seesay.speech.effects import at_rate
from seesay.speech.recorded.melody import Tones, shape_melody, tones_of
from seesay.speech.recorded.selection import Fallbacks, Segments, SelectionCosts, TargetUnit
from seesay.speech.recorded.signal import JOIN_MARGIN, pitch, splice

FOLDER = "voice"  # inside a model folder
INFO, SEGMENTS, SOUND = "voice.json", "segments.safetensors", "speech.flac"
LONGEST = 5000  # labels at once: some five minutes of speech
_LEAST_SPREAD = 0.06  # octaves between tones; marks that move the pitch less are no tones
_LEEWAY = 0.25  # of that spread: how far the pitch may stray from a tone's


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
    costs: SelectionCosts = field(default_factory=SelectionCosts)
    ids: Ids = frozenset()  # of its speakers
    _told: set[str] = field(default_factory=set)  # the stand-ins that the user was told of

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
            and segments.sounds.shape[-1] > 2  # a level, a pitch and voicing
            and np.array_equal(np.unique(segments.labels), np.arange(len(info.labels)))
            and (segments.begins_word is None or segments.begins_word.shape == (count,))
            and (np.diff(segments.cuts) > 0).all()
        ):
            raise _damaged(folder)
        voice = cls(folder, info, segments, ids=ids_in(folder))
        voice._ask()
        return voice

    def _ask(self) -> None:
        again = "seesay voice CORPUS --model MODEL --overwrite"
        require(self.ids, "voice", self.folder, again)
        if self.folder.name == FOLDER and "voice" in refused_by_notice(self.folder.parent):
            raise refusal("voice", self.folder, again)

    def speak_phones(self, words: Sequence[Sequence[str]], rate: float = 1.0) -> Audio:
        return self.speak([label for word in words for label in (*word, "|")], rate)

    def speak(self, labels: Sequence[str], rate: float = 1.0) -> Audio:
        """Say phones or units, with "|" between words, `rate` times as fast as the speaker did."""
        self._ask()
        target, spread = self._target(labels)
        chosen = self.segments.select(target, self.costs)
        stretches = _joined(self._halves(chosen))
        audio = self._play(stretches)
        samples = audio.samples
        if stretches:
            joins = np.cumsum([last - first for first, last in stretches])[:-1]
            tones = None if target.melody is None else self._tone_points(audio, chosen, target.melody)
            samples = shape_melody(samples, audio.rate, joins, tones, _LEEWAY * spread)
            if self._is_of_units:  # some units are silence
                samples = without_long_pauses(Audio(samples, audio.rate))
        return at_rate(Audio(np.pad(samples, audio.rate // 10), audio.rate), rate)

    def select(self, labels: Sequence[str]) -> list[tuple[int, int]]:
        """The first and last sample of each stretch of the sound file that says these labels."""
        target, _ = self._target(labels)
        return _joined(self._halves(self.segments.select(target, self.costs)))

    def missing(self, labels: Sequence[str]) -> list[str]:
        """Those of the labels that were recorded in no tone and with no other marks."""
        plain = strip_stress(labels)
        return [
            label
            for label, sound in zip(plain, to_ipa(plain), strict=True)
            if label not in self._index and (self._is_of_units or not self._fallbacks.has_letters(sound))
        ]

    def _target(self, labels: Sequence[str]) -> tuple[TargetUnit, float]:
        """What the search is to find, and how many octaves its tones lie apart."""
        plain = strip_stress(label for label in labels if label != "|")
        if len(plain) > LONGEST:
            raise SeesayError(f"A recorded voice says up to {LONGEST:,} sounds at once. Split the text.")
        sounds = to_ipa(plain)
        ways = self._ways(dict(zip(plain, sounds, strict=True)))
        firsts = [before == "|" for before, label in pairwise(["|", *labels]) if label != "|"]
        choices, begins_word, tones = [], [], []
        for label, tone, first in zip(plain, tones_of(sounds), firsts, strict=True):
            for number, choice in enumerate(ways[label]):
                choices.append(choice)
                begins_word.append(first and not number)
                tones.append(None if self._is_of_units else tone)
        spread = self._tones.spread(tones) if set(tones) - {None} else 0.0
        melody = self._tones.melody(tones) if spread > _LEAST_SPREAD else None
        return TargetUnit(choices, np.array(begins_word) if any(firsts[1:]) else None, melody), spread

    def _ways(self, sounds: dict[str, str]) -> dict[str, list[list[int]]]:
        """For each label, given with its IPA: the sounds that say it, each as the labels that may serve."""
        ways: dict[str, list[list[int]]] = {}
        changes = []
        # In a voice with tone digits, u55 is a vowel and its tone, and no unit.
        has_digits = any(label[-1:].isdigit() for label in self.info.labels)
        no_stand_ins = self._is_of_units or (are_units(list(sounds)) and not has_digits)
        for label, sound in sounds.items():
            own = self._index.get(label, self._index.get(sound))
            if no_stand_ins:
                ways[label] = [] if own is None else [[own]]
            elif own is not None:
                ways[label] = [[own, *self._fallbacks.helpers(own)]]
            elif same := self._fallbacks.in_any_tone(sound):
                ways[label] = [same]
            else:
                ways[label] = [[number] for number in self._fallbacks.nearest(sound)]
                changes.append(f"{label} as {' '.join(self.info.labels[n] for (n,) in ways[label])}")
        if lost := " ".join([label for label, way in ways.items() if not way][:20]):
            if not any(ways.values()):
                raise SeesayError(
                    f"The recorded voice has none of these sounds: {lost}. "
                    f"Use its own, such as {' '.join(self.info.labels[:8])}."
                )
            warn(f"The recorded voice has no {lost}, so it is left out. Add recordings that have it.")
        if changes := [change for change in changes if change not in self._told]:
            self._told.update(changes)
            warn(f"The recorded voice lacks some sounds, and says the nearest that it has: {', '.join(changes)}.")
        return ways

    def _halves(self, chosen: np.ndarray) -> np.ndarray:
        """[sounds * 2, 2] the first and last sample of each chosen half."""
        cuts = self.segments.cuts
        return np.stack([cuts[chosen[:, 0], :2], cuts[chosen[:, 1], 1:]], axis=1).reshape(-1, 2)

    def _play(self, stretches: list[tuple[int, int]]) -> Audio:
        import soundfile

        try:
            with (self.folder / SOUND).open("rb") as stream, soundfile.SoundFile(stream) as file:
                if self.segments.cuts.min() < 0 or self.segments.cuts.max() > file.frames:
                    raise _damaged(self.folder)
                rate, margin, parts = file.samplerate, round(JOIN_MARGIN * file.samplerate), []
                for first, last in stretches:
                    file.seek(first - margin)
                    parts.append(file.read(last - first + 2 * margin, dtype="float32", fill_value=0))
        except (OSError, soundfile.SoundFileError) as error:
            raise _damaged(self.folder) from error
        return Audio(splice(parts, rate), rate)

    def _tone_points(self, audio: Audio, chosen: np.ndarray, melody: np.ndarray) -> np.ndarray | None:
        """The melody as (sample, octaves above 1 Hz). None if nothing is voiced."""
        lengths = np.diff(self._halves(chosen)).reshape(-1, 2)
        middles = np.cumsum(lengths).reshape(-1, 2)[:, 0]
        # Stored pitch is relative to the speaker's median. So measured less stored is that median.
        stored = self.segments.pitches[chosen, 1].mean(axis=1)
        medians = pitch(audio.samples, audio.rate, middles) - stored
        if np.isnan(medians).all():
            return None
        times = np.column_stack([middles - 0.7 * lengths[:, 0], middles, middles + 0.7 * lengths[:, 1]])
        points = np.column_stack([times.ravel(), melody.ravel() + np.nanmedian(medians)])
        return points[~np.isnan(points[:, 1])]

    @cached_property
    def _index(self) -> dict[str, int]:
        """Each label's number. A phone is found in ARPABET or in IPA."""
        own = {label: number for number, label in enumerate(self.info.labels)}
        near = {label: own[other] for label, other in self.info.stand_ins.items() if other in own}
        return {sound: number for number, sound in enumerate(to_ipa(self.info.labels))} | near | own

    @cached_property
    def _is_of_units(self) -> bool:
        return are_units(self.info.labels)

    @cached_property
    def _fallbacks(self) -> Fallbacks:
        return Fallbacks(self.info.labels, np.bincount(self.segments.labels).tolist())

    @cached_property
    def _tones(self) -> Tones:
        sounds, pitches = to_ipa(self.info.labels), self.segments.pitches
        marks = tones_of([sounds[label] for label in self.segments.labels.tolist()])
        heard = np.array([mark is not None for mark in marks]) & ~np.isnan(pitches[:, 1])
        pitches = np.where(np.isnan(pitches), pitches[:, 1:2], pitches)
        tones = np.array([mark or "" for mark in marks])
        return Tones(tones[heard], pitches[heard], self.segments.places[heard])


def _joined(halves: np.ndarray) -> list[tuple[int, int]]:
    """Halves that followed each other in a recording become one stretch."""
    stretches: list[tuple[int, int]] = []
    for first, last in halves.tolist():
        if stretches and stretches[-1][1] == first:
            first = stretches.pop()[0]
        stretches.append((first, last))
    return stretches


def _damaged(folder: Path) -> SeesayError:
    return SeesayError(f"The voice in {folder} is damaged. Copy it again, or rebuild it with seesay voice.")
