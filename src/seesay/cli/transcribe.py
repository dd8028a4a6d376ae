"""`seesay transcribe`."""

from pathlib import Path
from typing import Annotated

import typer

import seesay
from seesay.cli.options import Map, OtherCaptions


def transcribe(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="AUDIO|CORPUS", help="Recordings, folders or tables of them, or corpora."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A .tsv, .csv, .xlsx, .jsonl, .TextGrid or .eaf file; or a folder.")
    ] = None,
    tier_format: Annotated[
        str | None, typer.Option("--format", help="textgrid or eaf: one file a recording, in the folder --out.")
    ] = None,
    learn: Annotated[
        Path | None,
        typer.Option(metavar="CORPUS", help="Learn from these transcribed recordings, and write in their symbols."),
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep what --learn learns in this folder, for --recogniser.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="The English words of a single recording.")] = None,
    recogniser: Annotated[
        str | None,
        typer.Option(
            "--recogniser",
            "--recognizer",
            "--model",
            help="A folder that --save wrote, or a CTC model on the hub or in a folder. "
            "[default: facebook/wav2vec2-lv-60-espeak-cv-ft]",
        ),
    ] = None,
    units: Annotated[int | None, typer.Option(help="Discover this many sound units instead of phones.")] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="speech_model, speech_layer, seed; with --units, steadiness."),
    ] = None,
    codebook: Annotated[Path | None, typer.Option(help="Write the units of this model or codebook file.")] = None,
    captions: OtherCaptions = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that are there.")] = False,
    roles: Map = None,
) -> None:
    """Turn recordings into timed phones, to correct and to train on.

    English speech with its text is aligned to it. Other speech goes to a phone recogniser,
    or with --learn to one that is learnt from your own transcriptions.

    Example: seesay transcribe corpus.tsv --out draft.tsv
    """
    from seesay.overrides import parse_assignments

    skipped = seesay.transcribe(
        sources or (),
        out,
        format=tier_format,
        learn=learn,
        save=save,
        text=text,
        recogniser=recogniser,
        units=units,
        settings=parse_assignments(assignments or []),
        codebook=codebook,
        captions=captions,
        overwrite=overwrite,
        map=roles,
    )
    if skipped:
        raise seesay.SeesayError(
            f"Skipped {skipped} of the utterances; the others are in {out}. Mend those named above."
        )
