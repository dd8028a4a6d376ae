"""Stretches of recorded speech, with whatever is known of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from seesay.arrays import regrouped
from seesay.consent import Consent, Ids
from seesay.corpus.corpus import Caption, Recording
from seesay.errors import warn
from seesay.files.audio import Audio, AudioError, read_pieces
from seesay.files.progress import track
from seesay.files.tiers import Interval

_SHORTEST, _LONGEST = 0.005, 5.0  # seconds; other intervals are not one sound
_PAUSE, _STRETCH = 0.3, 30.0  # seconds; an utterance is cut at such a pause, and at such a length

T = TypeVar("T")
Words = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Utterance:
    """The intervals' times count from the start of the audio file."""

    recording: Recording
    speaker: str | None = None
    text: str | None = None
    picture: Path | None = None
    split: str | None = None
    sounds: tuple[Interval, ...] = ()  # phones or units; a gap between two is a pause
    words: tuple[Interval, ...] = ()
    phones: str | None = None  # as they were typed
    said: Words = ()  # the symbols to be aligned, which have no times yet
    consent: Consent = None
    auto_split: bool = False  # seesay chose its split, and not the user
    is_draft: bool = False  # a learnt recogniser wrote its transcription
    given: str | None = None  # the transcription that it had before that
    heard: str | None = None  # the draft of a dev row, which keeps its own transcription
    ids: Ids = frozenset()  # of the speakers whose takes went into it

    @classmethod
    def of(cls, caption: Caption) -> "Utterance":
        """The caption must have a recording."""
        assert caption.audio
        return cls(
            caption.audio,
            caption.speaker,
            caption.text,
            phones=caption.phones,
            consent=caption.consent,
            ids=caption.ids,
        )

    @property
    def audio_path(self) -> Path:
        return self.recording.path

    @property
    def labels(self) -> list[str]:
        return [sound.label for sound in self.sounds]

    @property
    def marked_labels(self) -> str:
        """The labels, with | between words."""
        starts = {word.start for word in self.words}
        marked = (f"| {sound.label}" if sound.start in starts else sound.label for sound in self.sounds)
        return " ".join(marked).removeprefix("| ")

    @property
    def held_out(self) -> bool:
        """What the user marks dev or test is not learnt from, and goes into no voice."""
        return self.split in ("dev", "test") and not self.auto_split

    @property
    def name(self) -> str:
        """For messages: the file, and the stretch of it."""
        path, start, end = self.recording.path, self.recording.start, self.recording.end
        return f"{path} from {start or 0:g} to {end:g} s" if end else str(path)

    def timed(self, spans: Sequence[Sequence[float]]) -> "Utterance":
        """With what it `said` as its sounds and words, given a start and an end for each symbol."""
        symbols = [symbol for word in self.said for symbol in word]
        sounds = [Interval(start, end, symbol) for (start, end), symbol in zip(spans, symbols, strict=True)]
        words = [
            Interval(word[0].start, word[-1].end, "".join(sound.label for sound in word))
            for word in regrouped(sounds, self.said)
        ]
        return replace(self, sounds=tuple(sounds), words=tuple(words) if len(words) > 1 else ())

    def pieces(self, rate: int, longest: float) -> Iterator[tuple[float, Audio]]:
        """(start time, sound) of each piece that is not silent."""
        path, start, end = self.recording.path, self.recording.start, self.recording.end
        heard = False
        for at, audio in read_pieces(path, rate, longest, start, end):
            if not audio.silent:
                heard = True
                yield at, audio
        if not heard:
            raise AudioError(f"{self.name} is silent. Check the recording.")


def each_usable(
    utterances: Sequence[Utterance], label: str, work: Callable[[Utterance], T]
) -> Iterator[tuple[Utterance, T]]:
    """Do the work on each utterance. One whose recording is silent, empty or broken is named and skipped."""
    for utterance in track(utterances, label):
        try:
            result = work(utterance)
        except AudioError as error:
            warn(f"Skipped: {error}")
        else:
            yield utterance, result


def unbroken(utterance: Utterance) -> Iterator[Utterance]:
    """The utterance in stretches without long pauses, so that a long recording is never held whole."""
    groups: list[list[Interval]] = []
    for sound in sorted(utterance.sounds, key=lambda sound: sound.start):
        if not _SHORTEST <= sound.end - sound.start <= _LONGEST:
            continue
        last = groups[-1] if groups else None
        if not last or sound.start - last[-1].end > _PAUSE or sound.end - last[0].start > _STRETCH:
            groups.append([])
        groups[-1].append(sound)
    for group in groups:
        recording = Recording(utterance.recording.path, group[0].start, max(sound.end for sound in group))
        yield replace(utterance, recording=recording, sounds=tuple(group))
