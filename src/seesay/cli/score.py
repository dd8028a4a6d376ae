"""`seesay score`."""

from pathlib import Path
from typing import Annotated

import typer

from seesay.cli import options as shared
from seesay.cli.outputs import check_outputs, scorer_options, show_scores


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
    compare: Annotated[Path | None, typer.Option(help="Another system's captions, for a paired test.")] = None,
    intervals: shared.Intervals = False,
    per_caption: shared.PerCaption = None,
    markdown: shared.Markdown = False,
    as_json: shared.Json = False,
) -> None:
    """Score captions against references, in words, phones or characters. Scores are times 100.

    Files may be COCO or Karpathy JSON, Flickr token files, tables, JSON Lines, or parallel lines of text.

    Example: seesay score results.json annotations.json --intervals
    """
    from seesay.files.tables import check_table_suffix
    from seesay.scoring import Scorer
    from seesay.scoring.joining import on_shared_ids
    from seesay.scoring.score_files import merged, read_score_files

    paths = [hypotheses, *filter(None, [compare]), *(references or [])]
    check_outputs([per_caption], [*paths, idf, inventory], markdown and as_json)
    if per_caption:
        check_table_suffix(per_caption)
    scorer = Scorer(**scorer_options(context))
    first, *rest = read_score_files(paths, parallel)
    first, second = on_shared_ids(first, rest.pop(0)) if compare else (first, None)
    known = merged(rest) if references else None
    scores = scorer.score(first, known)
    other = scorer.score(second, known) if second else None
    show_scores(scores, per_caption, intervals, markdown, as_json, other)
