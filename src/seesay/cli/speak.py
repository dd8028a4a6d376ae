"""`seesay speak`"""

from pathlib import Path
from typing import Annotated

import typer

import seesay
from seesay.cli.options import Map
from seesay.errors import UsageError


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
    if out is None and not play:
        raise UsageError("Give --out FILE.wav, or --play.")
    seesay.speak(
        text,
        phones=phones,
        out=out,
        play=play,
        model=model,
        voice=voice,
        language=language,
        inventory=inventory,
        rate=rate,
        map=roles,
    )
