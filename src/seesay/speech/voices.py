"""Choosing and loading a voice."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from seesay.errors import SeesayError, UsageError, warn
from seesay.files.audio import Audio
from seesay.language import espeak
from seesay.language.identify import base_language, is_english
from seesay.speech.espeak_voice import EspeakVoice
from seesay.speech.phrasing import Words
from seesay.speech.piper import PiperVoice
from seesay.speech.reader import Reader
from seesay.speech.recorded.voice import RecordedVoice, has_voice
from seesay.speech.voice_names import DEFAULT_VOICE, ESPEAK, ESPEAK_NAMES, RECORDED

_PIPER_VOICES = {
    "de": "de_DE-thorsten-medium",
    "es": "es_ES-davefx-medium",
    "fr": "fr_FR-siwis-medium",
}

# Piper's noise, length and duration noise. With less noise than their configs give, Whisper mishears a third less.
_CLEAREST_SCALES = {DEFAULT_VOICE: (0.333, 1.1, 0.333), "en_US-john-medium": (0.333, 1.0, 0.333)}


class Voice(Protocol):
    def speak_phones(self, words: Words, rate: float) -> Audio: ...


@runtime_checkable
class TextVoice(Protocol):
    """A voice that can also read: a whole text, or those words of phones whose spelling is given."""

    def speak_phones(self, words: Words, rate: float, spellings: Sequence[str] = ()) -> Audio: ...

    def speak_text(self, text: str, rate: float) -> Audio: ...


def default_voice(language: str) -> str:
    """A Piper voice for the language, or espeak-ng's; for a language that has neither, the English one."""
    if is_english(language):
        return DEFAULT_VOICE
    if voice := _PIPER_VOICES.get(base_language(language)):
        return voice
    return ESPEAK if espeak.is_installed() and espeak.knows(language) else DEFAULT_VOICE


def load_voice(name: str, reader: Reader) -> Voice:
    """If a default voice cannot be had, espeak-ng stands in. A voice that the user chose has no stand-in."""
    if name == RECORDED or has_voice(Path(name)):
        return RecordedVoice.load(
            reader.folder if reader.folder and name == RECORDED else Path(name),
        )
    if reader.kind == "units":
        raise UsageError(
            "A model of sound units speaks only in its recorded voice. Leave out --voice.",
        )
    if name in ESPEAK_NAMES:
        return EspeakVoice(reader.language)
    try:
        voice = PiperVoice(name, _CLEAREST_SCALES.get(name), reader.lexicon, reader.folder)
    except SeesayError as error:
        if name != default_voice(reader.language) or not espeak.is_installed():
            raise
        warn(f"{error} Until then, espeak-ng speaks instead.")
        return EspeakVoice(reader.language)
    voice.preload()
    return voice
