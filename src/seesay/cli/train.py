"""`seesay train`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from seesay.cli.options import OtherCaptions


def train(
    corpora: Annotated[list[Path], typer.Argument(metavar="CORPUS", help="Folders or tables of captioned pictures.")],
    recipe: Annotated[str, typer.Option(help="words, phones, units; or a paper's: nic, phi-lstm, image2speech.")],
    out: Annotated[Path, typer.Option(help="The model folder to make.")],
    encoder: Annotated[str | None, typer.Option(help="siglip, vgg16, resnet-50 or dinov2-small.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Passes over the captions; the best on dev is kept.")] = None,
    language: Annotated[str | None, typer.Option(help="The captions' language, as espeak-ng names it: de.")] = None,
    captions: OtherCaptions = None,
    text: Annotated[list[Path] | None, typer.Option(help="Captions without pictures, to learn from too.")] = None,
    assignments: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting.")] = None,
    terms: Annotated[list[str] | None, typer.Option(help="The data's credit and terms, for the model card.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a finished model or another run.")] = False,
) -> None:
    """Train a model. If it is stopped, the same command goes on from the last checkpoint.

    Example: seesay train captions.csv --recipe phones --out my-model
    """
    from seesay.model.overrides import parse_assignments
    from seesay.training import api

    named: dict[str, Any] = {"recipe": recipe, "encoder": encoder, "epochs": epochs, "language": language}
    named |= {"captions": captions, "text": text or [], "terms": terms or [], "overwrite": overwrite}
    if api.train(corpora, out, settings=parse_assignments(assignments or []), **named).written:
        print(f"Wrote {out}. Try: seesay describe PICTURE --model {out} --speak out.wav")
