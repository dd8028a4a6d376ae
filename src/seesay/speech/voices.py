"""Choosing and loading a voice."""

from seesay.errors import SeesayError, warn
from seesay.language import espeak
from seesay.language.pronounce import is_english
from seesay.speech.espeak_voice import EspeakVoice
from seesay.speech.piper import PiperVoice
from seesay.speech.voice_names import DEFAULT_VOICE, ESPEAK, ESPEAK_NAMES

_PIPER_VOICES = {"de": "de_DE-thorsten-medium", "es": "es_ES-davefx-medium", "fr": "fr_FR-siwis-medium"}

# Piper's noise, length and duration noise. With less noise than their configs give, Whisper mishears a third less.
_CLEAREST_SCALES = {DEFAULT_VOICE: (0.333, 1.1, 0.333), "en_US-john-medium": (0.333, 1.0, 0.333)}

Voice = PiperVoice | EspeakVoice


def default_voice(language: str) -> str:
    """A Piper voice for the language, or espeak-ng's; for a language that has neither, the English one."""
    if is_english(language):
        return DEFAULT_VOICE
    if voice := _PIPER_VOICES.get(language.lower().replace("_", "-").split("-")[0]):
        return voice
    return ESPEAK if espeak.is_installed() and espeak.knows(language) else DEFAULT_VOICE


def load_voice(name: str, language: str) -> Voice:
    """If a default voice cannot be had, espeak-ng stands in. A voice that the user chose has no stand-in."""
    if name in ESPEAK_NAMES:
        return EspeakVoice(language)
    try:
        return PiperVoice(name, _CLEAREST_SCALES.get(name))
    except SeesayError as error:
        if name != default_voice(language) or not espeak.is_installed():
            raise
        warn(f"{error} Until then, espeak-ng speaks instead.")
        return EspeakVoice(language)
