"""Scores and correlations as text: aligned columns for a terminal, or Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from seesay.metrics.correlation import COEFFICIENTS, Correlation
from seesay.metrics.significance import Difference
from seesay.scoring.registry import LABELS
from seesay.scoring.results import Scores

Rows = list[list[str]]  # the first is the header
Intervals = Mapping[str, tuple[float, float]]

_TEST_COLUMNS = ("Difference", "Its 95% interval", "p")


def score_rows(scores: Scores, intervals: Intervals | None = None) -> Rows:
    rows = [["Metric", "Score", *["95% interval"] * bool(intervals)]]
    for name, value in scores.scores.items():
        rows.append([_label(name, scores), f"{value:.2f}", *([_range(intervals[name])] if intervals else [])])
    return rows + [[LABELS[name], "undefined", *[""] * bool(intervals)] for name in scores.undefined]


def score_record(scores: Scores, intervals: Intervals | None, others: Mapping[str, Scores]) -> dict[str, Any]:
    """What `--json` prints. `comparison` repeats the last of `comparisons`."""
    record = scores.to_json() | ({"intervals": intervals} if intervals else {})
    comparisons = {
        system: {name: {"other": other[name], **asdict(test)} for name, test in scores.compare(other).items()}
        for system, other in others.items()
    }
    if comparisons:
        record |= {"comparison": list(comparisons.values())[-1], "comparisons": comparisons}
    return record


def score_report(
    scores: Scores, intervals: Intervals | None, system: str, others: Mapping[str, Scores]
) -> tuple[Rows, list[str]]:
    """A system's table and the lines under it. One other system stands beside it, and several below."""
    rows, remarks = score_rows(scores, intervals), score_summary(scores)
    if len(others) > 1:
        remark = f"A difference is {system} minus that system. Each p is of one test, uncorrected for their number."
        return _with_systems(rows, scores, system, others), [remark, *remarks]
    for other in others.values():
        rows = _with_comparison(rows, other, scores.compare(other))
    return rows, remarks


def _with_systems(rows: Rows, scores: Scores, system: str, others: Mapping[str, Scores]) -> Rows:
    tests = {own: scores.compare(other) for own, other in others.items()}
    bounds = {own: other.intervals() for own, other in others.items() if len(rows[0]) > 2}
    table = [["Metric", "System", *rows[0][1:], *_TEST_COLUMNS]]
    for name, (label, *cells) in zip([*scores.scores, *scores.undefined], rows[1:], strict=True):
        table.append([label, system, *cells, "", "", ""])
        for own, other in others.items() if name in scores.scores else ():
            interval = [_range(bounds[own][name])] if bounds else []
            table.append(["", own, f"{other[name]:.2f}", *interval, *_test_cells(tests[own][name])])
    return table


def _test_cells(test: Difference) -> list[str]:
    return [f"{test.difference:+.2f}", _range(test.interval), f"{test.p:.3f}"]


def _with_comparison(rows: Rows, other: Scores, differences: Mapping[str, Difference]) -> Rows:
    """The rows of `score_rows`, with the other system's scores and the paired test."""
    added = [["Other", *_TEST_COLUMNS]]
    for name, test in differences.items():
        added.append([f"{other[name]:.2f}", *_test_cells(test)])
    added += [[""] * 4] * (len(rows) - len(added))
    return [left + right for left, right in zip(rows, added, strict=True)]


def score_summary(scores: Scores) -> list[str]:
    diversity = scores.diversity
    part = f" of {scores.available:,}" if scores.available > scores.count else ""
    return [
        f"Pictures: {scores.count:,}{part}. Vocabulary: {diversity['vocabulary']:,}. "
        f"Type/token ratio: {diversity['type_token_ratio']:.3f}. Mean length: {diversity['mean_length']:.1f}.",
        f"Signature: {scores.signature}",
    ]


def correlation_rows(correlations: Mapping[str, Correlation], scores: Scores) -> Rows:
    rows = [["Metric", "Pearson", "p", "Spearman", "Kendall tau-b", "Kendall tau-c"]]
    for name, found in correlations.items():
        pearson, *others = (_coefficient(found, coefficient) for coefficient in COEFFICIENTS)
        p = "" if found.pearson_p is None else "<1e-9" if found.pearson_p < 1e-9 else f"{found.pearson_p:.2g}"
        rows.append([_label(name, scores), pearson, p, *others])
    return rows


def format_table(rows: Rows, remarks: Sequence[str], markdown: bool = False) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    cells = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows]
    if not markdown:
        return "\n".join([*("  ".join(row).rstrip() for row in cells), "", *remarks])
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n\n".join(["\n".join(f"| {' | '.join(row)} |" for row in cells), *remarks])


def _label(name: str, scores: Scores) -> str:
    neutral = name == "meteor" and "meteor:1.5-neutral" in scores.signature
    return LABELS[name] + " (language-neutral)" * neutral


def _range(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.2f} to {interval[1]:.2f}"


def _coefficient(found: Correlation, name: str) -> str:
    value, bounds = getattr(found, name), found.intervals.get(name)
    if value is None:
        return "undefined"
    return f"{value:.3f}" + (f" [{bounds[0]:.3f}, {bounds[1]:.3f}]" if bounds else "")
