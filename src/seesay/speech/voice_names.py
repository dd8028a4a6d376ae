"""The names of voices. Unlike a path, a name may stand in a model folder."""

import re

DEFAULT_VOICE = "en_US-ljspeech-medium"
ESPEAK = "espeak"
ESPEAK_NAMES = (ESPEAK, "espeak-ng")
RECORDED = "recorded"  # the voice that a model folder holds, made from its own recordings
PACKED_VOICES = "piper"  # in a packed model folder: the files of its Piper voice

PIPER_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")


def is_voice_name(name: str) -> bool:
    return name in (RECORDED, *ESPEAK_NAMES) or bool(PIPER_NAME.fullmatch(name))
