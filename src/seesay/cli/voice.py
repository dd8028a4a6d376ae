"""`seesay voice`."""

from pathlib import Path
from typing import Annotated

import typer

import seesay
from seesay.cli.options import Map


def voice(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="TRANSCRIPTION",
            help="Recordings with their spelling or phones: a table, a corpus, TextGrids or ELAN files. "
            "Times are not needed. For a units model, any recordings.",
        ),
    ],
    model: Annotated[Path, typer.Option(help="The model folder that gets the voice.")],
    speaker: Annotated[
        str | None, typer.Option(help="Whose speech it holds, or 'all'. By default the one who agreed and said most.")
    ] = None,
    minutes: Annotated[float, typer.Option(help="Keep at most this much speech.")] = 120.0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model's recorded voice.")] = False,
    roles: Map = None,
) -> None:
    """Give a model a voice made from recordings. The model then holds that person's speech.

    Example: seesay voice draft.tsv --model my-model --speaker Ana
    """
    seesay.voice(sources, model, speaker=speaker, minutes=minutes, overwrite=overwrite, map=roles)
