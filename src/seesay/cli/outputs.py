"""Checking where a command will write, and printing scores."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from seesay.scoring.results import Scores


def check_outputs(outputs: list[Path | None], inputs: list[Path | None], both_formats: bool) -> None:
    """Refuse, before any work, to print in two formats or to write over a file that the command needs."""
    from seesay.errors import UsageError

    if both_formats:
        raise UsageError("Choose --json or --markdown, not both.")
    taken = [path.resolve() for path in inputs if path]
    for path in filter(None, outputs):
        if path.resolve() in taken or path.is_dir():
            raise UsageError(f"{path} is a folder, or a file that this command also uses. Choose another name.")
        taken.append(path.resolve())


def scorer_options(context: typer.Context, *without: str) -> dict[str, Any]:
    """Those of the command's options that `Scorer` has too."""
    from seesay.scoring import Scorer

    names = Scorer.__dataclass_fields__.keys() - without
    return {name: value for name, value in context.params.items() if name in names}


def show_scores(
    scores: "Scores",
    per_caption: Path | None,
    intervals: bool,
    markdown: bool,
    as_json: bool,
    other: "Scores | None" = None,
) -> None:
    from dataclasses import asdict

    from seesay.files.tables import write_table
    from seesay.reports.score_tables import format_table, score_rows, score_summary, with_comparison

    bounds = scores.intervals() if intervals else None
    record, rows = scores.to_json() | ({"intervals": bounds} if bounds else {}), score_rows(scores, bounds)
    if other:
        tests = scores.compare(other)
        record["comparison"] = {name: {"other": other[name], **asdict(test)} for name, test in tests.items()}
        rows = with_comparison(rows, other, tests)
    print(json.dumps(record) if as_json else format_table(rows, score_summary(scores), markdown))
    if per_caption:
        lines = ([key, *own.values()] for key, own in scores.per_caption.items())
        write_table(per_caption, ["id", *scores.scores], lines)
