"""A study's results, gathered, and written as a page and as tables."""

import hashlib
import json
import math
import re
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from seesay.errors import note, recorded, warn
from seesay.files.atomic import atomic_path, write_text
from seesay.files.checksums import file_checksum
from seesay.files.overwriting import refuse_foreign
from seesay.files.pictures import picture_bytes
from seesay.files.tables import write_table
from seesay.reports.study import histogram, study_page
from seesay.scoring.registry import LABELS, METRICS
from seesay.study.analysis import ALL, Analysis, Row
from seesay.study.database import Study
from seesay.study.metric_scores import Scoring, metric_scores
from seesay.study.pool import ListCounts, progress
from seesay.study.rating_tables import WITHHELD
from seesay.study.settings import StudySettings

_CHANCE = 0.05

_LONG_TABLES = ("captions", "controls", "raters")  # left out of the JSON
_MOST_THUMBNAILS = 500
_MARK = re.compile(rb"<!-- seesay wrote: (\{.*\}) -->")  # ends the page, with a checksum of each file beside it


@dataclass(frozen=True)
class Finding:
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


class Findings:
    """Systems and metrics are ranked on the first question that has ratings."""

    def __init__(self, tables: dict[str, list[Row]], settings: StudySettings) -> None:
        self._tables = tables
        rated = {row["question"] for row in tables["means"]}
        self.questions = [question.name for question in settings.questions if question.name in rated]
        self.question = self.questions[0] if self.questions else None
        means = [row for row in tables["means"] if row["system"] != ALL]
        self._means = sorted(self._on_question(means), key=lambda row: -row["mean"])
        self.systems = list(dict.fromkeys(row["system"] for row in self._means + means))
        self.metrics = sorted(self._on_question(tables["metrics"]), key=_agreement, reverse=True)

    def _on_question(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row["question"] == self.question]

    @staticmethod
    def alike(one: float | None, other: float | None) -> bool:
        """Equal, but for the order in which their sums ran."""
        return one is not None and other is not None and math.isclose(one, other, abs_tol=1e-9)

    def all(self) -> list[Finding]:
        return [finding for finding in (self._of_systems(), self._of_metrics()) if finding]

    def best_metric(self, question: str) -> Row | None:
        rows = [row for row in self._tables["metrics"] if row["question"] == question]
        return max((row for row in rows if _agreement(row) > 0), key=_agreement, default=None)

    def best_score(self, unit: str, metric: str) -> float | None:
        rows = (row for row in self._tables["systems"] if row["unit"] == unit)
        scores = [row["score"] for row in rows if row["metric"] == metric]
        return (min if METRICS[metric].lower_is_better else max)(scores, default=None)

    def _of_systems(self) -> Finding | None:
        if not self._means:
            return None
        best, *others = self._means
        rating = f"{best['mean']:.2f} of {best['points']} for {self.question}"
        if not others:
            return Finding(
                f"People rated “{best['system']}” {rating}.",
                f"Captions rated: {best['captions']:,}.",
            )
        second = others[0]
        if self.alike(best["mean"], second["mean"]):
            return Finding(
                f"People rated “{best['system']}” and “{second['system']}” alike.",
                f"Both have {rating}.",
            )
        detail = f"It has {rating}, and “{second['system']}”, the next, has {second['mean']:.2f}."
        return Finding(
            f"People rated “{best['system']}” best.",
            f"{detail} {self._test_of(best, second)}",
        )

    def _test_of(self, best: Row, second: Row) -> str:
        names = {best["system"], second["system"]}
        rows = self._on_question(self._tables["comparisons"])
        test = next((row for row in rows if {row["system"], row["minus"]} == names), None)
        if test is None or test["p"] is None:
            return "Their ratings on the same pictures are too few or too alike for a test."
        p = "p < 0.001" if test["p"] < 0.001 else f"p = {test['p']:.3f}"
        leader = test["system"] if test["mean"] > 0 else test["minus"]
        if leader != best["system"] and not self.alike(test["mean"], 0):
            return f"But on the {test['pictures']:,} pictures that both describe, “{leader}” is ahead ({p})."
        return f"That gap {'is unlikely to be' if test['p'] < _CHANCE else 'could be'} chance ({p})."

    def _of_metrics(self) -> Finding | None:
        measured = [row for row in self.metrics if row["pearson"] is not None]
        if not measured:
            return None
        best, *others = measured
        detail = f"Pearson's r with the ratings for {self.question} is {best['pearson']:.2f}"
        if _agreement(best) <= 0 or best["p"] is None or best["p"] >= _CHANCE:
            return Finding(
                "No metric agrees with people beyond chance.",
                f"For {_name(best)}, the nearest, {detail}.",
            )
        detail += f", over {best['captions']:,} captions."
        if others:
            detail += f" The next is {_name(others[0])}, with {others[0]['pearson']:.2f}"
            bounds = [abs(best[end]) for end in ("low", "high") if best[end] is not None]
            close = not bounds or _agreement(others[0]) >= min(bounds)
            detail += ", which is too close to tell them apart." if close else "."
        return Finding(f"{_name(best)} agrees best with people.", detail)


def _agreement(row: Row) -> float:
    """Pearson's r, turned round for a metric in which lower is better."""
    if row["pearson"] is None:
        return -2
    return -row["pearson"] if METRICS[row["metric"]].lower_is_better else row["pearson"]


def _name(row: Row) -> str:
    return f"{LABELS[row['metric']]} in {row['unit']}"


@dataclass(frozen=True)
class Results:
    name: str
    settings: StudySettings
    progress: ListCounts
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

    own = _earlier_report(page, [*tables.values(), *figures.values()])
    advice = "Give --out another folder, or a page's name such as results.html."
    refuse_foreign([page, *wanted], lambda path: path in own, advice)

    # The files get their names only after the page that lists them, so a run that breaks off can be repeated.
    with ExitStack() as stack:
        drafts = {path: stack.enter_context(atomic_path(path)) for path in wanted}
        for name, rows in results.tables.items():
            if rows:
                write_rows(drafts[tables[name]], rows)
        for question, plot in plots.items():
            drafts[figures[question]].write_bytes(plot)
        mark = json.dumps({_name_digest(path): _digest(draft) for path, draft in drafts.items()})
        text = results.page(plots, {}) + f"\n<!-- seesay wrote: {mark} -->\n"
        for path in own - {page}:
            path.unlink()
        write_text(page, text)
    return page


def _earlier_report(page: Path, beside: list[Path]) -> set[Path]:
    """The page, if it is a report's, and those of the files beside it that are as that report left them."""
    if not page.is_file() or not (mark := _MARK.search(page.read_bytes())):
        return set()
    listed = re.findall(r'"(\w+)": "(\w+)"', mark[1].decode(errors="replace"))
    return {page, *(path for path in beside if path.is_file() and (_name_digest(path), _digest(path)) in listed)}


def _digest(path: Path) -> str:
    return file_checksum(path)[:16]


def _name_digest(path: Path) -> str:
    """A name itself could end the comment that holds it."""
    return hashlib.sha256(path.name.encode(errors="replace")).hexdigest()[:8]
