"""What a page says, in writing and aloud, and how a user replaces it."""

import hashlib
import threading
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seesay.errors import SeesayError, UsageError, first_fault, first_few, warn
from seesay.files.audio import AUDIO_SUFFIXES, Audio, read_audio
from seesay.files.text import read_text
from seesay.language import espeak
from seesay.language.identify import is_english

LanguageTag = Annotated[str, Field(pattern=r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*$")]
Speak = Callable[[str], Audio]

_LONGEST_FILE = 1_000_000  # characters


class _WordingFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    language: LanguageTag = "en"
    direction: Literal["ltr", "rtl"] = "ltr"
    wording: dict[str, str] = {}


@dataclass(frozen=True)
class Wording:
    """A page's texts by key. A text is heard as its recording, or else as `speak` says it."""

    texts: dict[str, str]
    language: str = "en"
    direction: str = "ltr"
    recordings: dict[str, bytes] = field(default_factory=dict)  # WAV files
    speak: Speak | None = None
    speakable: frozenset[str] = frozenset()
    _said: dict[str, bytes] = field(default_factory=dict, init=False)
    _turn: threading.Lock = field(default_factory=threading.Lock, init=False)

    def say(self, key: str, **blanks: object) -> str:
        return fill(self.texts[key], **blanks)

    @property
    def heard(self) -> frozenset[str]:
        """The keys that have a sound."""
        return self.speakable.union(self.recordings)

    def prompt_address(self, key: str) -> str:
        """Where the text can be heard. It changes with the sound, so browsers may keep that."""
        source = self.recordings.get(key) or f"{self.language} {self.texts[key]}".encode()
        return f"prompts/{key}.wav?v={hashlib.sha256(source).hexdigest()[:8]}"

    def prompt(self, key: str) -> bytes | None:
        """The text as a WAV file, or None if it cannot be heard."""
        if key in self.recordings or key not in self.speakable or self.speak is None:
            return self.recordings.get(key)
        with self._turn:
            if key not in self._said:
                self._said[key] = self.speak(self.texts[key]).to_wav_bytes()
            return self._said[key]

    def changed(self, file: Path | None = None, prompts: Path | None = None) -> "Wording":
        """With the texts of a user's TOML `file`, and the recordings in their folder of `prompts`."""
        wording = self
        if file is not None:
            own = _read_wording_file(file, self.texts)
            facts = own.model_dump(exclude_unset=True, exclude={"wording"})
            wording = replace(self, texts=self.texts | own.wording, **facts)
        if prompts is not None:
            wording = replace(
                wording,
                recordings=self.recordings | _read_prompts(prompts, self.texts),
            )
        return wording

    def voiced(
        self,
        english: dict[str, str],
        speak: Speak | None = None,
        pack: Path | None = None,
    ) -> "Wording":
        """With synthetic speech for the texts that have no recording, if the language has a voice.

        Another language's voice gets no text that is still as in `english`. None gets blanks.
        `pack` is a model's folder, which may hold the voice for a computer that is offline.
        """
        speak = speak or _voice_of(self.language, pack)
        if speak is None:
            return self
        in_english = is_english(self.language)
        speakable = (
            key
            for key, text in self.texts.items()
            if text.strip() and "{" not in text and (in_english or text != english.get(key))
        )
        return replace(self, speak=speak, speakable=frozenset(speakable))


def fill(text: str, **blanks: object) -> str:
    """The text with its {blanks} filled. Other braces stay as they are."""
    for name, value in blanks.items():
        text = text.replace(f"{{{name}}}", str(value))
    return text


def defaults_text(package: str, name: str) -> str:
    """A page's own TOML file, which ends in its [wording] table, and then the wording of all pages."""
    files = (resources.files(package) / name, resources.files(__package__) / "wording.toml")
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def default_wording(package: str, name: str) -> Wording:
    return Wording(tomllib.loads(defaults_text(package, name))["wording"])


def read_toml(path: Path, advice: str) -> dict[str, Any]:
    """A user's file of settings or wording. `advice` ends the message if it cannot be read."""
    text = read_text(path)
    if len(text) > _LONGEST_FILE:
        raise UsageError(f"{path} is too long to be a settings file. {advice}")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f'{path} is not TOML: {error}. Text goes in straight "quotes". {advice}',
        ) from error


def _read_wording_file(path: Path, known: dict[str, str]) -> _WordingFile:
    advice = "--print-wording prints a file to start from."
    try:
        own = _WordingFile.model_validate(read_toml(path, advice))
    except ValidationError as error:
        place, problem = first_fault(error)
        raise UsageError(
            f"{path}, '{place}': {problem}. Texts go below the line [wording]. {advice}",
        ) from error
    if unknown := sorted(own.wording.keys() - known.keys()):
        raise UsageError(f"{path}: this page has no wording called {first_few(unknown)}. {advice}")
    return own


def _read_prompts(folder: Path, known: dict[str, str]) -> dict[str, bytes]:
    """A recording is named after its key: start.wav, or Next person.m4a for next_person."""
    if not folder.is_dir():
        raise SeesayError(
            f"{folder} is not a folder. Give --prompts a folder of recordings, such as start.wav.",
        )
    found: dict[str, Path] = {}
    strays = []
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith(".")):
        key = path.stem.strip().lower().replace(" ", "_").replace("-", "_")
        if key not in known or path.suffix.lower() not in AUDIO_SUFFIXES:
            strays.append(path.name)
        elif found.setdefault(key, path) != path:
            raise SeesayError(
                f"{found[key]} and {path.name} are both the prompt '{key}'. Keep one.",
            )
    advice = "Name each recording after a key that --print-wording prints."
    if not found:
        raise SeesayError(f"{folder} has no prompt of this page. {advice}")
    if strays:
        warn(f"{folder}: left out {first_few(strays)}. {advice}")
    return {key: read_audio(path).to_wav_bytes() for key, path in found.items()}


def _voice_of(language: str, pack: Path | None) -> Speak | None:
    """It loads when it first speaks."""
    from seesay.models.folder import DEFAULT_MODEL, open_model
    from seesay.models.narrator import narrator_of
    from seesay.speech.narrator import Narrator
    from seesay.speech.voice_names import PACKED_VOICES
    from seesay.speech.voices import default_voice

    packed = pack and pack / PACKED_VOICES / f"{default_voice(language)}.onnx"
    voice = str(packed) if packed and packed.is_file() else None
    if is_english(language):
        return narrator_of(open_model(DEFAULT_MODEL), voice).speak_text
    if espeak.is_installed() and espeak.knows(language):
        return Narrator(None, "words", language, voice).speak_text
    return None
