"""Pictures with their captions, whatever layout they were read from."""

from dataclasses import dataclass, field
from pathlib import Path

SPLITS = ("train", "dev", "test")
NO_PICTURE = Path()  # the path of speech that describes no picture, which only `check` reads


@dataclass(frozen=True)
class Recording:
    """An audio file, or the stretch of it between two times in seconds."""

    path: Path
    start: float | None = None
    end: float | None = None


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
