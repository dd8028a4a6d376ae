"""A model folder's lexicon and voice, at work."""

from seesay.errors import warn
from seesay.model.folder import ModelFolder
from seesay.speech.speaker import Speaker
from seesay.speech.voice_names import is_voice_name


def speaker_of(model: ModelFolder, voice: str | None = None) -> Speaker:
    """`voice` takes the place of the model's own, which must be a name: a folder may point to no file outside."""
    own = model.info.voice if is_voice_name(model.info.voice) else None
    if not (voice or own):
        warn(f"{model.path} names a file as its voice, so the default one speaks. Or give --voice {model.info.voice}")
    return Speaker(model.path, model.info.kind, model.info.language, voice or own)
