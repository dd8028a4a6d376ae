"""A study's results, gathered, and written as a page and as tables."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from seesay.errors import note, recorded, warn
from seesay.files.atomic import write_bytes, write_text
from seesay.files.pictures import picture_bytes
from seesay.files.tables import write_table
from seesay.reports.study import histogram, study_page
from seesay.study.analysis import ALL, Analysis, Row
from seesay.study.database import Study
from seesay.study.findings import Findings
from seesay.study.metric_scores import Scoring, metric_scores
from seesay.study.own_files import EarlierReport, refuse_foreign, report_mark
from seesay.study.pool import Progress, progress
from seesay.study.rating_tables import WITHHELD
from seesay.study.settings import Settings

_LONG_TABLES = ("captions", "controls", "raters")  # left out of the JSON
_MOST_THUMBNAILS = 500


@dataclass(frozen=True)
class Results:
    name: str
    settings: Settings
    progress: Progress
    signatures: list[str]
    tables: dict[str, list[Row]]  # a figure that is not defined is None
    thumbnails: dict[str, bytes]  # of the controls' pictures, by id
    warnings: list[str]  # all that the terminal said, when the study was made and now

    def to_json(self) -> dict[str, Any]:
        dropped = [row for row in self.tables["raters"] if row["status"] == "rejected"]
        tables = {name: rows for name, rows in self.tables.items() if name not in _LONG_TABLES}
        notes = {"signatures": self.signatures, "warnings": self.warnings}
        return {"progress": asdict(self.progress), "dropped": dropped, **tables, **notes}

    def __str__(self) -> str:
        alphas = {row["question"]: row["alpha"] for row in self.tables["agreement"] if row["level"] == "ordinal"}
        lines = [*map(str, Findings(self.tables, self.settings).all()), str(self.progress)]
        rated = {row["question"] for row in self.tables["means"]}
        for question in filter(lambda question: question.name in rated, self.settings.questions):
            agreement = alphas.get(question.name)
            lines.append(
                f"{question.name} (1 to {question.points})" + ("" if agreement is None else f", alpha {agreement:.2f}")
            )
            for row in self.tables["means"]:
                if row["question"] == question.name:
                    spread = "" if row["sd"] is None else f" +- {row['sd']:.2f}"
                    lines.append(f"  {row['mean']:.2f}{spread}  {row['system']}, {row['captions']:,} captions")
        return "\n".join(lines)

    def histograms(self) -> dict[str, bytes]:
        """An SVG plot for each question that has ratings."""
        rows = [row for row in self.tables["histograms"] if row["system"] != ALL]
        own = {q.name: [row for row in rows if row["question"] == q.name] for q in self.settings.questions}
        return {question: histogram(question, rows) for question, rows in own.items() if rows}

    def page(self, plots: dict[str, bytes], links: dict[str, str]) -> str:
        """`links` gives the addresses of tables to download, by name."""
        return study_page(plots, links=links, findings=Findings(self.tables, self.settings), **vars(self))


def analyse(study: Study, scoring: Scoring) -> Results:
    analysis = Analysis(study, study.assignments())
    may_score = study.allows("any")
    with recorded() as warnings:
        scores = metric_scores(study, analysis.rated, scoring) if may_score else []
        withheld = () if study.allows("share") else ("caption", "phones")
        if withheld:
            warn(WITHHELD + " No metric is scored, since that speaker allows nothing." * (not may_score))
    if not analysis.rated:
        note("No list has been accepted yet, so there are no statistics.")
    elif may_score and not scores:
        note("To compare metrics with the ratings, add --references with people's captions of these pictures.")
    tables = {
        "means": analysis.means(),
        "systems": analysis.system_scores(scores),
        "histograms": analysis.histograms(),
        "comparisons": analysis.comparisons(),
        "agreement": analysis.agreement(),
        "questions": analysis.question_correlations(),
        "metrics": analysis.metric_correlations(scores),
        "captions": analysis.captions(scores),
        "controls": analysis.controls(),
        "raters": analysis.raters(),
    }
    signatures = list(dict.fromkeys(own.signature for own in scores))
    defined = {name: [_defined(row, withheld) for row in rows] for name, rows in tables.items()}
    controls = [item for item in study.items.values() if item.role != "pair"][:_MOST_THUMBNAILS]
    thumbnails = {item.picture: picture_bytes(study.media(item.image) or b"", 200) for item in controls}
    warnings = [f"When the study was made: {warning}" for warning in study.warnings] + warnings
    return Results(study.path.name, study.settings, progress(study), signatures, defined, thumbnails, warnings)


def _defined(row: Row, withheld: tuple[str, ...]) -> Row:
    return {
        name: None if name in withheld or (isinstance(value, float) and math.isnan(value)) else value
        for name, value in row.items()
    }


def _header(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def write_rows(path: Path, rows: list[Row]) -> None:
    header = _header(rows)
    write_table(path, header, ([row.get(name) for name in header] for row in rows))


def write_report(results: Results, out: Path) -> Path:
    """Write into the folder `out`, or beside the page that it names. Returns the page's path."""
    page, prefix = out / "report.html", ""
    if out.suffix.lower() in (".html", ".htm"):
        page, prefix = out, f"{out.stem}-"
    elif out.suffix.lower() == ".csv":
        page, prefix = out.with_suffix(".html"), f"{out.stem}-"
    plots = results.histograms()
    tables = {name: page.with_name(f"{prefix}{name}.csv") for name in results.tables}
    figures = {q.name: page.with_name(f"{prefix}histogram-{q.name}.svg") for q in results.settings.questions}
    wanted = [path for name, path in tables.items() if results.tables[name]]
    wanted += [figures[question] for question in plots]

    earlier = EarlierReport(page)
    own = [path for name, path in tables.items() if earlier.wrote(path, name, _header(results.tables[name]))]
    own += [path for question, path in figures.items() if earlier.wrote(path, question)]
    own += [page] if earlier.wrote_page else []
    foreign = [path for path in (page, *wanted) if path not in own]
    refuse_foreign(foreign, "report", "Give --out another folder, or a page's name such as results.html.")

    # The old page goes first: if this run breaks off, its mark would disown the new tables.
    # So do tables and plots that would be out of date.
    for path in set(own) - set(wanted):
        path.unlink()
    for name, rows in results.tables.items():
        if rows:
            write_rows(tables[name], rows)
    for question, plot in plots.items():
        write_bytes(figures[question], plot)
    write_text(page, results.page(plots, {}) + report_mark(wanted))
    return page
