"""`seesay book`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import seesay
from seesay.cli.options import Map
from seesay.cli.page_options import WordingFile, print_wording_option


def book(
    source: Annotated[Path, Argument(metavar="CORPUS|PICTURES", help="A corpus; with --model, a folder of pictures.")],
    out: Annotated[Path, Option(metavar="FILE.html", help="It holds the pictures and the sounds.")],
    model: Annotated[str | None, Option(help="Let this model describe the pictures.")] = None,
    title: Annotated[str | None, Option(help="The book's title.")] = None,
    language: Annotated[
        str | None, Option(help="A synthetic voice of this language reads the captions that have no recording.")
    ] = None,
    roles: Map = None,
    wording: WordingFile = None,
    _print: Annotated[bool, print_wording_option("seesay.fieldwork", "book.toml")] = False,
) -> None:
    """Make a talking picture book: one HTML file that works on a phone, with no network and no script.

    Example: seesay book fieldwork --out book.html
    """
    seesay.book(source, out, model=model, title=title, language=language, wording=wording, map=roles)
