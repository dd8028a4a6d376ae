"""`seesay app`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import seesay
from seesay.cli.options import Map
from seesay.cli.page_options import Prompts, WordingFile, print_wording_option


def phone_app(
    model: Annotated[str, Argument(metavar="MODEL", help="A model of stored descriptions (recipe nearest).")],
    out: Annotated[
        Path,
        Option(metavar="FILE.html|FOLDER", help="A file for Android and laptops, or a site, which iPhones need."),
    ],
    corpus: Annotated[
        list[Path] | None, Option(help="The corpus that it learnt from, for pictures and translations. Repeat it.")
    ] = None,
    title: Annotated[str | None, Option(help="The app's name.")] = None,
    roles: Map = None,
    wording: WordingFile = None,
    prompts: Prompts = None,
    _print: Annotated[bool, print_wording_option("seesay.fieldwork.app", "app.toml")] = False,
) -> None:
    """Put a model on a phone: a page that says what a photo shows, and a talking dictionary. It needs no network.

    Example: seesay app model --corpus fieldwork --out app.html
    """
    seesay.app(model, out, corpus=corpus or (), title=title, wording=wording, prompts=prompts, map=roles)
