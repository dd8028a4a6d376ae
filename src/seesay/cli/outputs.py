"""What the scoring commands share: passing their options on, and printing scores."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import typer

from seesay.errors import UsageError

if TYPE_CHECKING:
    from seesay.scoring.results import Scores

_PRINTING = ("intervals", "markdown", "as_json")


def check_format(markdown: bool, as_json: bool) -> None:
    if markdown and as_json:
        raise UsageError("Choose --json or --markdown, not both.")


def keywords(context: typer.Context, *without: str) -> dict[str, Any]:
    """The command's arguments as keywords for its Python function, but for those that say how to print."""
    check_format(context.params["markdown"], context.params["as_json"])
    return {name: value for name, value in context.params.items() if name not in (*_PRINTING, *without)}


def show_scores(
    scores: "Scores",
    intervals: bool,
    markdown: bool,
    as_json: bool,
    name: str = "",
    others: Mapping[str, "Scores"] | None = None,
    record: Mapping[str, Any] | None = None,
) -> None:
    """Print a system's scores, and its paired tests against the others. `record` adds keys to the JSON."""
    from seesay.reports.score_tables import format_table, score_record, score_report

    bounds = scores.intervals() if intervals else None
    if as_json:
        print(json.dumps(score_record(scores, bounds, others or {}) | dict(record or {})))
    else:
        print(format_table(*score_report(scores, bounds, name, others or {}), markdown))
