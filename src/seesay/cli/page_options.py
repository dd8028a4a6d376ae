"""The options of the commands that serve a page."""

from pathlib import Path
from typing import Annotated, Any

import typer

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]
WordingFile = Annotated[
    Path | None,
    typer.Option("--wording", metavar="FILE", help="The page's words in your language, as TOML."),
]
Prompts = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER",
        help="Recordings of those words, each named after its key, such as title.wav.",
    ),
]


def print_wording_option(package: str, name: str) -> Any:
    """--print-wording, for the page whose defaults are that TOML file. It needs no other argument."""

    def show(asked: bool) -> None:
        if asked:
            from seesay.reports.kit.wording import defaults_text

            print(defaults_text(package, name), end="")
            raise typer.Exit

    return typer.Option(
        "--print-wording",
        callback=show,
        is_eager=True,
        help="Print the page's words, to translate.",
    )
