"""`seesay evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from seesay.cli import options as shared
from seesay.cli.outputs import keywords, show_scores


def evaluate(
    context: typer.Context,
    corpus: Annotated[Path, typer.Argument(help="A corpus's folder or table.")],
    model: Annotated[str, typer.Option(help="A bundled name, a folder or a Hugging Face repository.")] = "en",
    split: Annotated[str, typer.Option(help="train, dev, test or all.")] = "test",
    references: Annotated[
        list[Path] | None, typer.Option(help="Score against this file's captions instead. Can be repeated.")
    ] = None,
    captions: shared.OtherCaptions = None,
    map: shared.Map = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a search setting: beam=3.")
    ] = None,
    fixed_caption: Annotated[
        bool,
        typer.Option(
            "--fixed-caption",
            help="A baseline: give every picture the training caption that agrees best with the others.",
        ),
    ] = False,
    fixed_by: Annotated[
        str | None,
        typer.Option(metavar="bleu|cider", help="The same baseline, agreeing by this metric (default: bleu)."),
    ] = None,
    metrics: shared.Metrics = None,
    fold: shared.Fold = None,
    inventory: shared.Inventory = None,
    one_at_a_time: shared.OneAtATime = False,
    error_rule: shared.ErrorRule = "lowest-rate",
    idf: shared.Idf = None,
    meteor_data: shared.MeteorData = None,
    intervals: shared.Intervals = False,
    save_captions: Annotated[
        Path | None, typer.Option(help="Write the captions as COCO results (.json) or a table (.csv, .tsv).")
    ] = None,
    per_caption: shared.PerCaption = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML page with the best and worst captions.")] = None,
    markdown: shared.Markdown = False,
    as_json: shared.Json = False,
) -> None:
    """Describe a corpus's test pictures with a model, and score the descriptions. Scores are times 100.

    Example: seesay evaluate flickr8k --model en --report report.html
    """
    from seesay.reports import evaluation_files

    result = evaluation_files.evaluate(references=references, **keywords(context, "references"))
    show_scores(result.scores, intervals, markdown, as_json, record=result.to_json())
    if result.failed:
        raise typer.Exit(1)
