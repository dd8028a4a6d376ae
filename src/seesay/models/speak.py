"""`seesay speak`: saying a user's words or phones with a model's lexicon and voice."""

from pathlib import Path

from seesay.errors import UsageError
from seesay.files.audio import Audio
from seesay.files.roles import RoleMap, mapped
from seesay.language.inventories import load_inventory
from seesay.language.notations import notation_of, read_phone_words
from seesay.models.folder import open_model
from seesay.models.narrator import narrator_of
from seesay.speech import playback
from seesay.speech.effects import joined


def speak(
    text: str | None = None,
    *,
    phones: str | None = None,
    out: str | Path | None = None,
    play: bool = False,
    model: str | Path = "en",
    voice: str | None = None,
    language: str | None = None,
    inventory: str | Path | None = None,
    rate: float = 1.0,
    map: RoleMap = None,
) -> Audio | None:
    """The speech. With `out` or `play` it goes there instead, a phrase at a time."""
    if (text is None) == (phones is None):
        raise UsageError("Give either --text or --phones.")
    out = Path(out) if out else None
    if out and (out.suffix.lower() != ".wav" or out.is_dir()):
        raise UsageError(f"--out names a WAV file, such as speech.wav, not {out}.")
    with mapped(map) as roles:
        letters = load_inventory(Path(inventory), roles) if inventory else None
    words = read_phone_words(phones, notation_of([phones]), letters) if phones else []
    if not words and not any(letter.isalnum() for letter in text or ""):
        raise UsageError("There is nothing to say. Give some words or phones.")

    folder = open_model(model)
    narrator = narrator_of(folder, voice, language, letters if text else None)
    pieces = folder.info.vocabulary if narrator.kind == "phones" else ()
    speech = narrator.stream_text(text, rate) if text else [narrator.speak_phones(words, rate, pieces)]
    if not (out or play):
        return joined(speech)
    playback.deliver(speech, out, play)
    return None
