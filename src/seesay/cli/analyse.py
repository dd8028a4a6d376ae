"""`seesay analyse`: the analyses of the phi-LSTM paper, for any model."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from seesay.cli import options as shared
from seesay.cli.outputs import check_format

analyse = typer.Typer(
    help="Count a corpus's and a model's words, compare two models, or plot phi-LSTM's search settings.\n\n"
    "Example: seesay analyse compare flickr8k phi-lstm-model nic-model",
    no_args_is_help=True,
)

CorpusPath = Annotated[Path, typer.Argument(metavar="CORPUS", help="A corpus's folder or table.")]
Split = Annotated[str, typer.Option(help="train, dev, test or all.")]
_SYSTEMS = "Models, or files of their captions from `seesay evaluate --save-captions`."


@analyse.command()
def counts(
    corpus: CorpusPath,
    systems: Annotated[list[str] | None, typer.Argument(metavar="SYSTEM", help=_SYSTEMS)] = None,
    split: Split = "test",
    min_count: Annotated[int, typer.Option(min=1, help="Training words seen this often are the vocabulary.")] = 5,
    captions: shared.OtherCaptions = None,
    roles: shared.Map = None,
    markdown: shared.Markdown = False,
    as_json: shared.Json = False,
) -> None:
    """Count the sentences, word types and words of a corpus and of models' captions (the paper's Table 2).

    Example: seesay analyse counts flickr8k en
    """
    from seesay.papers.phi_lstm.systems import load_systems
    from seesay.papers.phi_lstm.word_counts import corpus_statistics
    from seesay.reports.score_tables import format_table

    check_format(markdown, as_json)
    read, loaded = load_systems(corpus, captions, systems or [], split, roles)
    table = corpus_statistics(read, split, loaded, min_count)
    rows = [["Captions", "Sentences", "Types", "Words", "Mean length", "Types kept", "Words kept"]]
    for name, row in table.items():
        rows.append([name, *(f"{v:,}" if isinstance(v, int) else f"{v:.1f}" for v in asdict(row).values())])
    remark = f"Kept: the words that the training captions have at least {min_count} times."
    record = {name: asdict(row) for name, row in table.items()}
    print(json.dumps(record) if as_json else format_table(rows, [remark], markdown))


@analyse.command()
def words(
    corpus: CorpusPath,
    systems: Annotated[list[str], typer.Argument(metavar="SYSTEM", help=_SYSTEMS)],
    split: Split = "test",
    count: Annotated[int, typer.Option(min=1, help="How many words to list.")] = 5,
    captions: shared.OtherCaptions = None,
    roles: shared.Map = None,
    as_json: shared.Json = False,
) -> None:
    """List the rarest words that a model produces and the commonest that it misses (the paper's Table 3).

    Only words of the split's references count. The numbers are their counts in training.

    Example: seesay analyse words flickr8k en
    """
    from seesay.papers.phi_lstm.systems import by_name, load_systems
    from seesay.papers.phi_lstm.word_counts import word_use

    read, loaded = load_systems(corpus, captions, systems, split, roles)
    uses = {name: asdict(word_use(read, split, system, count)) for name, system in by_name(loaded).items()}
    if as_json:
        print(json.dumps(uses))
        return
    for name, use in uses.items():
        for kind, listed in use.items():
            shown = ", ".join(f"{word} ({times:,})" for word, times in listed.items())
            print(f"{name}, {kind.replace('_', ' ')}: {shown or 'none'}")


@analyse.command()
def compare(
    corpus: CorpusPath,
    systems: Annotated[
        list[str], typer.Argument(metavar="A B", help=_SYSTEMS + " For several seeds: all of A's runs, then B's.")
    ],
    split: Split = "test",
    show: Annotated[int | None, typer.Option(min=0, help="Pictures to show: 5, or 100 in a report.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML page with the pictures.")] = None,
    captions: shared.OtherCaptions = None,
    roles: shared.Map = None,
    markdown: shared.Markdown = False,
    as_json: shared.Json = False,
) -> None:
    """Put two models' captions side by side, and test the differences in their scores and vocabularies.

    Example: seesay analyse compare flickr8k phi-lstm-model nic-model --report both.html
    """
    from seesay.errors import UsageError, recorded
    from seesay.papers.phi_lstm.comparison import compare_systems, write_comparison_page
    from seesay.papers.phi_lstm.systems import load_systems
    from seesay.reports.score_tables import format_table
    from seesay.scoring.held_out import pictures_of
    from seesay.scoring.outputs import check_outputs

    if len(systems) % 2:
        raise UsageError("Give two systems, or as many runs of the first as of the second: A1 A2 A3 B1 B2 B3.")
    check_format(markdown, as_json)
    check_outputs([report], [corpus, captions, *map(Path, systems)])
    runs = len(systems) // 2
    with recorded() as warnings:
        read, loaded = load_systems(corpus, captions, systems, split, roles)
        comparison = compare_systems(loaded[:runs], loaded[runs:], pictures_of(read, split))
    if report:
        write_comparison_page(report, comparison, 100 if show is None else show, warnings)
    if as_json:
        outcomes = {name: asdict(outcome) for name, outcome in comparison.outcomes.items()}
        print(json.dumps({"count": len(comparison.captions), "systems": comparison.names, "measures": outcomes}))
    else:
        print(format_table(comparison.rows(), [comparison.remark()], markdown))
        width = max(map(len, comparison.names))
        for picture, *both in comparison.captions[: 5 if show is None else show]:
            lines = (f"    {name:{width}}  {text}" for name, text in zip(comparison.names, both, strict=True))
            print("", picture.id, *lines, sep="\n")


@analyse.command()
def sweep(
    model: Annotated[str, typer.Option(help="A phi-lstm model.")],
    corpus: Annotated[
        Path | None, typer.Argument(metavar="CORPUS", help="Without one, the sweep that training ran on dev.")
    ] = None,
    split: Split = "dev",
    plot: Annotated[Path | None, typer.Option(help="Draw it to this .png, .svg or .pdf file.")] = None,
    captions: shared.OtherCaptions = None,
    roles: shared.Map = None,
    markdown: shared.Markdown = False,
    as_json: shared.Json = False,
) -> None:
    """Show BLEU against the perplexity threshold T and the number of phrases K (the paper's Figure 7).

    Example: seesay analyse sweep --model phi-lstm-model --plot sweep.png
    """
    from seesay.errors import UsageError
    from seesay.files.roles import mapped
    from seesay.papers.phi_lstm.sweep import check_plot_path, plot_sweep, sweep_model
    from seesay.reports.score_tables import format_table
    from seesay.scoring.outputs import check_outputs
    from seesay.scoring.sources import scored_corpus

    check_format(markdown, as_json)
    check_outputs([plot], [corpus, captions])
    if not corpus and (captions or split != "dev"):
        raise UsageError("The stored sweep is of the training corpus's dev split. For another, name a corpus.")
    if plot:
        check_plot_path(plot)
    with mapped(roles) as chosen:
        read = scored_corpus(corpus, captions, chosen) if corpus else None
    points = sweep_model(model, read, split)
    if plot:
        plot_sweep(points, plot)
    rows = [["T", "K", "BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "Mean length"]]
    rows += [[f"{threshold:g}", str(count), *(f"{v:.2f}" for v in rest)] for threshold, count, *rest in points]
    best = max(points, key=lambda point: point.bleu4)
    remark = f"BLEU-4 is best with T = {best.threshold:g} and K = {best.phrases}."
    print(json.dumps([point._asdict() for point in points]) if as_json else format_table(rows, [remark], markdown))
