"""A model folder's lexicon and voice, at work."""

from seesay.model.folder import ModelFolder
from seesay.speech.speaker import Speaker


def speaker_of(model: ModelFolder, voice: str | None = None) -> Speaker:
    """`voice` takes the place of the model's own."""
    return Speaker(model.path, model.info.kind, model.info.language, voice or model.info.voice)
