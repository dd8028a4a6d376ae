"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Unit = Annotated[str, typer.Option(metavar="words|phones|chars", help="What a token is.")]
Metrics = Annotated[
    str | None,
    typer.Option(
        metavar="A,B",
        help="From bleu1 to bleu8, meteor, rouge_l, cider, chrf, wer, per, cer, chair, phonesim, picturesim, default.",
    ),
]
MapModel = Annotated[str | None, typer.Option(help="The model whose meaning map phonesim and picturesim use.")]
OtherCaptions = Annotated[Path | None, typer.Option(help="Other captions for the corpus's pictures and splits.")]
Map = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="ROLE=NAME",
        help="Which column or tier to read, as in caption=Mboshi; NAME may be none. Can be repeated.",
    ),
]
Language = Annotated[
    str | None,
    typer.Option(help="The language of spelled captions, for their tokens, for pronouncing them and for METEOR."),
]
Fold = Annotated[
    bool | None,
    typer.Option(
        "--fold/--no-fold", help="Fold ARPABET to CMU's 39 phones. By default: if the two sides use different sets."
    ),
]
Inventory = Annotated[Path | None, typer.Option(help="A list of phones, for splitting unspaced IPA.")]
OneAtATime = Annotated[
    bool, typer.Option("--one-at-a-time", help="Score against each reference alone, and pool the counts.")
]
ErrorRule = Annotated[
    str,
    typer.Option(
        help="The references that an error rate uses: lowest-rate, fewest-edits, first, all, "
        "mean-lowest-rate or mean-all."
    ),
]
Idf = Annotated[Path | None, typer.Option(help="A corpus or caption file for CIDEr's n-gram frequencies.")]
MeteorData = Annotated[Path | None, typer.Option(help="A folder with METEOR 1.5's jar and paraphrase table.")]
PerCaption = Annotated[Path | None, typer.Option(help="Write each caption's scores to this table, such as a .csv.")]
Intervals = Annotated[bool, typer.Option("--intervals", help="Add 95% bootstrap intervals.")]
Markdown = Annotated[bool, typer.Option("--markdown", help="Print a Markdown table.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
