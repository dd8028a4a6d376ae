"""`seesay train`"""

from pathlib import Path
from typing import Annotated

import typer

from seesay.cli.options import Map, OtherCaptions


def train(
    corpora: Annotated[list[Path], typer.Argument(metavar="CORPUS", help="Folders or tables of captioned pictures.")],
    out: Annotated[Path, typer.Option(help="The model folder to make.")],
    recipe: Annotated[
        str | None,
        typer.Option(help="nearest, words, phones, units, nic, phi-lstm or image2speech. By default it chooses."),
    ] = None,
    encoder: Annotated[str | None, typer.Option(help="siglip, vgg16, resnet-50 or dinov2-small.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Passes over the captions.")] = None,
    language: Annotated[str | None, typer.Option(help="The captions' language, as espeak-ng names it: de.")] = None,
    captions: OtherCaptions = None,
    text: Annotated[list[Path] | None, typer.Option(help="Captions without pictures, to learn from too.")] = None,
    assignments: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting.")] = None,
    terms: Annotated[list[str] | None, typer.Option(help="The data's credit and terms, for the model card.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a finished model or another run.")] = False,
    allow_loss: Annotated[
        bool,
        typer.Option("--allow-loss", help="Go on if most captions are left out, or the voice is lost."),
    ] = False,
    shareable: Annotated[bool, typer.Option("--shareable", help="Learn only from speakers who allow sharing.")] = False,
    roles: Map = None,
) -> None:
    """Train a model. If it is stopped, the same command goes on from the last checkpoint.

    Example: seesay train captions.csv --out my-model
    """
    from seesay.overrides import parse_assignments
    from seesay.training import pipeline as api

    trained = api.train(
        corpora,
        out,
        recipe=recipe,
        encoder=encoder,
        epochs=epochs,
        language=language,
        captions=captions,
        text=text or [],
        settings=parse_assignments(assignments or []),
        terms=terms or [],
        overwrite=overwrite,
        allow_loss=allow_loss,
        shareable=shareable,
        map=roles,
    )
    if trained.written:
        print(f"Wrote {out}. Try: seesay describe PICTURE --model {out} --speak out.wav")
