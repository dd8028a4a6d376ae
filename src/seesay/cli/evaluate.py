"""`seesay evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from seesay.cli import options as shared
from seesay.cli.outputs import check_outputs, scorer_options, show_scores


def evaluate(
    context: typer.Context,
    corpus: Annotated[Path, typer.Argument(help="A corpus's folder or table.")],
    model: Annotated[str, typer.Option(help="A bundled name, a folder or a Hugging Face repository.")] = "en",
    split: Annotated[str, typer.Option(help="train, dev, test or all.")] = "test",
    references: Annotated[Path | None, typer.Option(help="Score against this file's captions instead.")] = None,
    captions: shared.OtherCaptions = None,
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
    from seesay.captioner import Captioner
    from seesay.corpus.caption_files import read_captions
    from seesay.corpus.read import read_corpus
    from seesay.files.tables import check_table_suffix
    from seesay.model.overrides import parse_assignments
    from seesay.reports.evaluation_page import write_evaluation_page
    from seesay.reports.saved_captions import check_captions_path, write_captions
    from seesay.scoring import evaluation

    inputs = [corpus, references, captions, idf, inventory]
    check_outputs([save_captions, per_caption, report], inputs, markdown and as_json)
    if per_caption:
        check_table_suffix(per_caption)
    if save_captions:
        check_captions_path(save_captions)
    captioner = Captioner(model, search=parse_assignments(settings or []))
    pictures = read_corpus(corpus, captions)
    scorer = evaluation.scorer_for(captioner.folder, pictures, **scorer_options(context, "model"))
    known = read_captions(references) if references else None
    by = fixed_by or ("bleu" if fixed_caption else None)
    result = evaluation.evaluate(captioner, pictures, scorer, split, known, by)
    show_scores(result.scores, per_caption, intervals, markdown, as_json)
    if save_captions:
        write_captions(save_captions, result)
    if report:
        write_evaluation_page(report, result)
    if result.failed:
        raise typer.Exit(1)
