"""The subcommands of `seesay`."""

from typing import Annotated

import typer

from seesay.cli.analyse import analyse
from seesay.cli.app import phone_app
from seesay.cli.book import book
from seesay.cli.check import check
from seesay.cli.chunk import chunk
from seesay.cli.correlate import correlate
from seesay.cli.cut import cut
from seesay.cli.describe import describe
from seesay.cli.evaluate import evaluate
from seesay.cli.pack import pack
from seesay.cli.phones import phones
from seesay.cli.record import record
from seesay.cli.score import score
from seesay.cli.serve import serve
from seesay.cli.speak import speak
from seesay.cli.study import study
from seesay.cli.train import train
from seesay.cli.transcribe import transcribe
from seesay.cli.voice import voice
from seesay.cli.words import words
from seesay.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for _command in (
    describe,
    speak,
    phones,
    words,
    chunk,
    record,
    cut,
    check,
    train,
    transcribe,
    voice,
    evaluate,
    score,
    correlate,
    serve,
    book,
    pack,
):
    app.command()(_command)
app.command("app")(phone_app)
app.add_typer(analyse, name="analyse")
app.add_typer(study, name="study")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"seesay {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Describe pictures in words, in phones and aloud, and measure how good descriptions are.

    Example: seesay describe photo.jpg --speak out.wav
    """
