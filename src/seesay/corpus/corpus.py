"""Pictures with their captions, whatever layout they were read from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from seesay.consent import Need, consenting

SPLITS = ("train", "dev", "test")
NO_PICTURE = Path()  # the path of speech that describes no picture, which only `check` reads


@dataclass(frozen=True)
class Recording:
    """An audio file, or the stretch of it between two times in seconds."""

    path: Path
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True)
class Feedback:
    """What a speaker found of a model's answer, before they said their own."""

    word: str  # "right" or "wrong"
    recorded: str  # when, in ISO 8601
    repeats: str  # the checksum of a right answer


@dataclass(frozen=True)
class Caption:
    """One description of a picture: written, transcribed, recorded, or several of these."""

    text: str | None = None
    phones: str | None = None
    audio: Recording | None = None
    speaker: str | None = None
    key: str | None = None  # the corpus's own name for it, such as "dog.jpg#2"
    translation: str | None = None
    consent: frozenset[str] | None = None  # the uses that its speaker allows; None if not recorded
    corrected: bool = False  # it comes from a table of corrections
    credit: str | None = None  # who made the picture or the words
    licence: str | None = None
    ids: frozenset[str] = frozenset()  # of the speakers whose takes went into it
    verdict: Feedback | None = None

    @property
    def audio_path(self) -> Path | None:
        return self.audio.path if self.audio else None


@dataclass(frozen=True)
class Picture:
    id: str
    path: Path
    split: str
    captions: tuple[Caption, ...]
    held_out: bool = False  # the user's files put it in dev or test, and not seesay


@dataclass(frozen=True)
class Corpus:
    name: str
    layout: str
    pictures: tuple[Picture, ...]
    warnings: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # each file that was named but not found, and where it was named
    writing_systems: dict[str, str] = field(default_factory=dict, compare=False)  # LIFT's tags, by role

    @property
    def captions(self) -> list[Caption]:
        return [caption for picture in self.pictures for caption in picture.captions]

    def split(self, name: str) -> list[Picture]:
        return [picture for picture in self.pictures if picture.split == name]

    def with_captions(self, captions: Iterable[Caption]) -> "Corpus":
        """With another caption in the place of each."""
        others = iter(captions)
        pictures = (replace(p, captions=tuple(next(others) for _ in p.captions)) for p in self.pictures)
        return replace(self, pictures=tuple(pictures))

    def keeping(self, choose: Callable[[list[Caption]], list[Caption]]) -> "Corpus":
        """With only the captions that are chosen, and without the pictures that lose all of theirs."""
        every = self.captions
        if len(chosen := choose(every)) == len(every):
            return self
        kept = set(chosen)
        pairs = ((p, tuple(caption for caption in p.captions if caption in kept)) for p in self.pictures)
        return replace(self, pictures=tuple(replace(p, captions=own) for p, own in pairs if own or not p.captions))

    def allowing(self, use: Need) -> "Corpus":
        """What its speakers allow to be used so."""
        return self.keeping(lambda captions: consenting(captions, use, self.name))
