"""What a report says first: the best system, and the metric that agrees best with people."""

import math
from dataclasses import dataclass

from seesay.scoring.registry import LABELS, METRICS
from seesay.study.analysis import ALL, Row
from seesay.study.settings import Settings

_CHANCE = 0.05


@dataclass(frozen=True)
class Finding:
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


class Findings:
    """Systems and metrics are ranked on the first question that has ratings."""

    def __init__(self, tables: dict[str, list[Row]], settings: Settings) -> None:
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
