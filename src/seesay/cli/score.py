"""`seesay score`."""

from pathlib import Path
from typing import Annotated

import typer

from seesay.cli import options as shared
from seesay.cli.outputs import keywords, show_scores


def score(
    context: typer.Context,
    hypotheses: Annotated[Path, typer.Argument(help="A file with one caption for each picture.")],
    references: Annotated[list[Path] | None, typer.Argument(help="Files of references, or a corpus's folder.")] = None,
    unit: shared.Unit = "words",
    metrics: shared.Metrics = None,
    model: shared.MapModel = None,
    images: Annotated[Path | None, typer.Option(help="The folder of pictures, for picturesim.")] = None,
    language: shared.Language = None,
    tokenize: Annotated[bool, typer.Option(help="With --no-tokenize, captions are only split at spaces.")] = True,
    fold: shared.Fold = None,
    inventory: shared.Inventory = None,
    parallel: Annotated[bool, typer.Option("--parallel", help="Read all files as plain lines, without ids.")] = False,
    one_at_a_time: shared.OneAtATime = False,
    error_rule: shared.ErrorRule = "lowest-rate",
    idf: shared.Idf = None,
    meteor_data: shared.MeteorData = None,
    map: shared.Map = None,
    compare: Annotated[
        list[Path] | None, typer.Option(help="Another system's captions, for a paired test. Can be repeated.")
    ] = None,
    intervals: shared.Intervals = False,
    per_caption: shared.PerCaption = None,
    markdown: shared.Markdown = False,
    as_json: shared.Json = False,
) -> None:
    """Score captions against references, in words, phones or characters. Scores are times 100.

    Files may be COCO or Karpathy JSON, Flickr token files, tables, JSON Lines, or parallel lines of text.

    Example: seesay score results.json annotations.json --intervals
    """
    from seesay.scoring import Scorer
    from seesay.scoring.outputs import check_outputs

    options = keywords(context, "hypotheses", "references", "parallel", "map", "compare", "per_caption")
    rivals = list(dict.fromkeys(compare or []))
    check_outputs([], [hypotheses, references, rivals, idf, inventory], per_caption)
    scores, *others = Scorer(**options).score_systems([hypotheses, *rivals], references or None, parallel, map)
    if per_caption:
        scores.write_per_caption(per_caption)
    named = {str(path): other for path, other in zip(rivals, others, strict=True)}
    show_scores(scores, intervals, markdown, as_json, str(hypotheses), named)
