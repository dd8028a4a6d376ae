"""`seesay speak`"""

from pathlib import Path
from typing import Annotated

import typer

from seesay.cli.options import Map


def speak(
    text: Annotated[str | None, typer.Option(help="Words to say.")] = None,
    phones: Annotated[
        str | None, typer.Option(help="ARPABET, IPA, X-SAMPA or a model's units. A | marks a word break.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.wav", help="Save the speech.")] = None,
    play: Annotated[bool, typer.Option("--play", help="Say it through the loudspeaker.")] = False,
    model: Annotated[str, typer.Option(help="The model whose lexicon and voice are used.")] = "en",
    voice: Annotated[str | None, typer.Option(help="A Piper voice's name or file, or espeak.")] = None,
    language: Annotated[str | None, typer.Option(help="The language, if it is not the model's.")] = None,
    inventory: Annotated[
        Path | None, typer.Option(help="Your own letters or phones, one a line, with their IPA.")
    ] = None,
    rate: Annotated[float, typer.Option(min=0.25, max=4, help="Speed of speech; 2 is twice as fast.")] = 1.0,
    roles: Map = None,
) -> None:
    """Say words or phones.

    Example: seesay speak --phones "AH D AO G R AH N Z" --out dog.wav
    """
    from seesay.errors import UsageError
    from seesay.files.roles import mapped
    from seesay.language.inventories import load_inventory
    from seesay.language.notations import notation_of, read_phone_words
    from seesay.models.folder import open_model
    from seesay.models.narrator import narrator_of
    from seesay.speech import playback

    if (text is None) == (phones is None):
        raise UsageError("Give either --text or --phones.")
    if out is None and not play:
        raise UsageError("Give --out FILE.wav, or --play.")
    if out and (out.suffix.lower() != ".wav" or out.is_dir()):
        raise UsageError(f"--out names a WAV file, such as speech.wav, not {out}.")
    with mapped(roles):
        letters = load_inventory(inventory) if inventory else None
    words = read_phone_words(phones, notation_of([phones]), letters) if phones else []
    if not words and not any(map(str.isalnum, text or "")):
        raise UsageError("There is nothing to say. Give some words or phones.")

    folder = open_model(model)
    narrator = narrator_of(folder, voice, language, letters if text else None)
    pieces = folder.info.vocabulary if narrator.kind == "phones" else ()
    speech = narrator.stream_text(text, rate) if text else [narrator.speak_phones(words, rate, pieces)]
    playback.deliver(speech, out, play)
