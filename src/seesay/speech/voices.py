"""Choosing and loading a voice."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from seesay.errors import SeesayError, UsageError, warn
from seesay.files.audio import Audio
from seesay.language import espeak
from seesay.language.identify import base_language, is_english
from seesay.speech.phrasing import Words
from seesay.speech.reader import Reader
from seesay.speech.voice_names import DEFAULT_VOICE, ESPEAK, ESPEAK_NAMES, RECORDED

_PIPER_VOICES = {
    "de": "de_DE-thorsten-medium",
    "es": "es_ES-davefx-medium",
    "fr": "fr_FR-siwis-medium",
}

# Piper's noise, length and duration noise. With less noise than in their configs, they are clearer.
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
    """Each kind of voice is imported only when it is chosen."""
    if name == RECORDED or Path(name).is_dir():
        from seesay.speech.recorded.voice import RecordedVoice, has_voice

        if name == RECORDED:
            return RecordedVoice.load(reader.folder or Path(name))
        if has_voice(Path(name)):
            return RecordedVoice.load(Path(name))
    if reader.kind == "units":
        raise UsageError("A model of sound units speaks only in its recorded voice. Leave out --voice.")
    return _espeak(reader.language) if name in ESPEAK_NAMES else _piper(name, reader)


def _espeak(language: str) -> Voice:
    from seesay.speech.espeak_voice import EspeakVoice

    return EspeakVoice(language)


def _piper(name: str, reader: Reader) -> Voice:
    """espeak-ng stands in for a default voice that cannot be had, but for no other."""
    from seesay.speech.piper import PiperVoice

    try:
        voice = PiperVoice(name, _CLEAREST_SCALES.get(name), reader.lexicon, reader.folder)
    except SeesayError as error:
        if name != default_voice(reader.language) or not espeak.is_installed():
            raise
        warn(f"{error} Until then, espeak-ng speaks instead.")
        return _espeak(reader.language)
    voice.preload()
    return voice
