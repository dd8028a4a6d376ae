"""`seesay correlate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from seesay.cli import options as shared
from seesay.cli.outputs import check_outputs, scorer_options


def correlate(
    context: typer.Context,
    ratings: Annotated[Path, typer.Argument(help="A table of image, caption and rating, or a Flickr8k rating file.")],
    corpus: Annotated[Path, typer.Option(help="The corpus with the rated pictures and their references.")],
    captions: shared.OtherCaptions = None,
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
    from seesay.corpus.read import read_corpus
    from seesay.files.tables import check_table_suffix, write_table
    from seesay.reports.score_tables import correlation_rows, format_table
    from seesay.scoring import Scorer, agreement
    from seesay.scoring.ratings import read_ratings
    from seesay.scoring.registry import default_metrics

    check_outputs([per_caption], [ratings, corpus, captions, inventory], markdown and as_json)
    if per_caption:
        check_table_suffix(per_caption)
    rated, pictures = read_ratings(ratings, column, question), read_corpus(corpus, captions)
    names = metrics or (default_metrics(unit) if references else "picturesim")
    images = {picture.id: picture.path for picture in pictures.pictures}
    scorer = Scorer(metrics=names, images=images, **scorer_options(context, "metrics"))
    result = agreement.correlate(rated, pictures, scorer, references)
    remarks = [f"Rated captions: {result.scores.count:,}.", f"Signature: {result.scores.signature}"]
    table = format_table(correlation_rows(result.correlations, result.scores), remarks, markdown)
    print(json.dumps(result.to_json()) if as_json else table)
    if per_caption:
        write_table(per_caption, ["id", "caption", "rating", *result.scores.scores], result.rows())
