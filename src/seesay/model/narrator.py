"""The narrator that uses a model folder's lexicon and voice."""

from seesay.errors import warn
from seesay.model.folder import ModelFolder
from seesay.speech.narrator import Narrator
from seesay.speech.voice_names import is_voice_name


def narrator_of(model: ModelFolder, voice: str | None = None) -> Narrator:
    """`voice` takes the place of the model's own, which must be a name: a folder may point to no file outside."""
    own = model.info.voice if is_voice_name(model.info.voice) else None
    if not (voice or own):
        warn(f"{model.path} names a file as its voice, so the default one speaks. Or give --voice {model.info.voice}")
    return Narrator(model.path, model.info.kind, model.info.language, voice or own, model.info.writing)
