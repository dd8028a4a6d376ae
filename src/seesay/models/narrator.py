"""The narrator that uses a model folder's lexicon and voice."""

from seesay.errors import warn
from seesay.language.identify import language_code
from seesay.language.inventories import Inventory
from seesay.language.spelling import Writing
from seesay.models.folder import ModelFolder
from seesay.speech.narrator import Narrator
from seesay.speech.voice_names import is_voice_name


def narrator_of(
    model: ModelFolder,
    voice: str | None = None,
    language: str | None = None,
    inventory: Inventory | None = None,
) -> Narrator:
    """Each argument takes the place of the model's own. For another `language`, the model is not used."""
    info = model.info
    writing = Writing.learn([], language or info.language, inventory) if inventory else info.writing
    if language and language_code(language) != language_code(info.language):
        return Narrator(None, "words", language, voice, writing if inventory else None)
    # The model's voice must be a name: a folder may point to no file outside.
    own = info.voice if is_voice_name(info.voice) else None
    if not (voice or own):
        warn(
            f"{model.path} names a file as its voice, so the default one speaks. Or give --voice {info.voice}",
        )
    return Narrator(model.path, info.kind, info.language, voice or own, writing)
