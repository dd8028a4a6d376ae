"""`seesay correlate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from seesay.cli import options as shared
from seesay.cli.outputs import keywords


def correlate(
    context: typer.Context,
    ratings: Annotated[Path, typer.Argument(help="A table of image, caption and rating, or a Flickr8k rating file.")],
    corpus: Annotated[Path, typer.Option(help="The corpus with the rated pictures and their references.")],
    captions: shared.OtherCaptions = None,
    map: shared.Map = None,
    unit: shared.Unit = "words",
    metrics: shared.Metrics = None,
    model: shared.MapModel = None,
    language: shared.Language = None,
    column: Annotated[str | None, typer.Option(help="The column that holds the ratings.")] = None,
    question: Annotated[str | None, typer.Option(help="Use the rows with this in their question column.")] = None,
    references: Annotated[bool, typer.Option(help="With --no-references, picturesim sees only the picture.")] = True,
    fold: shared.Fold = None,
    inventory: shared.Inventory = None,
    meteor_data: shared.MeteorData = None,
    per_caption: shared.PerCaption = None,
    markdown: shared.Markdown = False,
    as_json: shared.Json = False,
) -> None:
    """Show how well each metric agrees with people's ratings: Pearson, Spearman and Kendall, with 95% intervals.

    Example: seesay correlate ExpertAnnotations.txt --corpus flickr8k --unit phones
    """
    from seesay.reports.score_tables import correlation_rows, format_table
    from seesay.scoring import agreement

    result = agreement.correlate(**keywords(context))
    remarks = [f"Rated captions: {result.scores.count:,}.", f"Signature: {result.scores.signature}"]
    table = format_table(correlation_rows(result.correlations, result.scores), remarks, markdown)
    print(json.dumps(result.to_json()) if as_json else table)
