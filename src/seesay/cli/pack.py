"""`seesay pack`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def pack(
    model: Annotated[str, Argument(help="A bundled name, a folder or a Hugging Face repo id.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="Give this folder to --model on the other computer.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier pack.")] = False,
) -> None:
    """Make a folder in which a model runs with no network and no cache.

    Example: seesay pack en --out en-offline
    """
    from seesay.fieldwork.pack import pack_model

    pack_model(model, out, overwrite)
