"""The statistics of a study. Each function gives the rows of one table. Only accepted ratings of pairs count."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from seesay.metrics.correlation import correlation
from seesay.metrics.t_distribution import correlation_p, t_for_95_percent, t_test_p
from seesay.study.controls import strayed
from seesay.study.database import Study
from seesay.study.metric_scores import MetricScores
from seesay.study.raters import guest_numbers
from seesay.study.records import Assignment, Item

Level = Literal["ordinal", "interval"]

_RESAMPLES = 1000

Row = dict[str, Any]

ALL = "(all)"  # in place of a system's name


def alpha(counts: np.ndarray, level: Level) -> float:
    """`counts` [items, points] holds how many raters gave each item each point. NaN if no two ratings differ."""
    return _from_coincidences(_coincidences(counts).sum(axis=0), level)


def alpha_interval(counts: np.ndarray, level: Level) -> tuple[float, float]:
    """A 95% interval for alpha, from a bootstrap over items."""
    each = _coincidences(counts)
    if len(each) < 2:
        return math.nan, math.nan
    chance = np.random.default_rng(0)
    draws = (chance.integers(len(each), size=len(each)) for _ in range(_RESAMPLES))
    weights = (np.bincount(draw, minlength=len(each)) for draw in draws)
    alphas = np.array([_from_coincidences(np.tensordot(own, each, 1), level) for own in weights])
    if np.isnan(alphas).all():
        return math.nan, math.nan
    low, high = np.nanpercentile(alphas, [2.5, 97.5])
    return float(low), float(high)


def _coincidences(counts: np.ndarray) -> np.ndarray:
    counts = counts[counts.sum(axis=1) > 1].astype(float)  # a lone rating has nothing to agree with
    pairs = counts[:, :, None] * (counts[:, None, :] - np.eye(counts.shape[1]))  # [items, points, points]
    return pairs / (counts.sum(axis=1) - 1)[:, None, None]


def _from_coincidences(coincidences: np.ndarray, level: Level) -> float:
    totals = coincidences.sum(axis=0)  # [points]
    places = np.cumsum(totals) - totals / 2 if level == "ordinal" else np.arange(len(totals))  # mid-ranks
    distances = np.subtract.outer(places, places) ** 2
    expected = (np.outer(totals, totals) * distances).sum()
    observed = (totals.sum() - 1) * (coincidences * distances).sum()
    return float(1 - observed / expected) if expected else math.nan


class Analysis:
    def __init__(self, study: Study, assignments: list[Assignment]) -> None:
        self._study, self._assignments, self._questions = study, assignments, study.settings.questions
        self._given: dict[str, dict[Item, list[int]]] = {q.name: defaultdict(list) for q in self._questions}
        for work in assignments:
            for (key, question), rating in work.ratings.items():
                if work.status == "accepted" and study.items[key].role == "pair":
                    self._given[question][study.items[key]].append(rating)
        self.rated = [item for item in study.items.values() if any(item in own for own in self._given.values())]
        self.systems = sorted({item.system for item in self.rated})

    def _groups(self) -> Iterator[tuple[Row, int, list[list[int]]]]:
        """For each question and system: its name, the points of the scale, and each caption's ratings."""
        systems = [*self.systems, ALL] if len(self.systems) > 1 else self.systems
        for question, system in itertools.product(self._questions, systems):
            by_item = self._given[question.name].items()
            if given := [own for item, own in by_item if system in (ALL, item.system)]:
                yield {"question": question.name, "system": system}, question.points, given

    def means(self) -> Iterator[Row]:
        """The mean and deviation are those of the captions' mean ratings."""
        for name, points, given in self._groups():
            means, single = np.array([np.mean(own) for own in given]), np.concatenate(given)
            counts = {"points": points, "captions": len(means), "ratings": len(single)}
            yield name | counts | _estimate(means) | {"sd": _sd(means), "sd_of_single_ratings": _sd(single)}

    def histograms(self) -> Iterator[Row]:
        """At each point: the single ratings, and the captions whose mean rating rounds to it."""
        for name, points, given in self._groups():
            single = np.bincount(np.concatenate(given), minlength=points + 1)
            means = np.bincount([math.floor(np.mean(own) + 0.5) for own in given], minlength=points + 1)
            for point in range(1, points + 1):
                yield name | {"point": point, "ratings": int(single[point]), "captions": int(means[point])}

    def agreement(self) -> Iterator[Row]:
        for question in self._questions:
            if given := [own for own in self._given[question.name].values() if len(own) > 1]:
                counts = np.array([np.bincount(own, minlength=question.points + 1)[1:] for own in given])
                for level in ("ordinal", "interval"):
                    low, high = alpha_interval(counts, level)
                    name = {"question": question.name, "level": level, "captions": len(given)}
                    yield name | {"alpha": alpha(counts, level), "low": low, "high": high}

    def comparisons(self) -> Iterator[Row]:
        """Each two systems' mean ratings on the pictures that both described, with a paired t-test."""
        for question, given in self._given.items():
            by_system: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
            for item, own in given.items():
                by_system[item.system][item.picture] += own
            for one, other in itertools.combinations(sorted(by_system), 2):
                a, b = by_system[one], by_system[other]
                gaps = np.array([np.mean(a[picture]) - np.mean(b[picture]) for picture in a if picture in b])
                if len(gaps) > 1:
                    name = {"question": question, "system": one, "minus": other, "pictures": len(gaps)}
                    yield name | _estimate(gaps) | {"p": _p_of_mean(gaps)}

    def question_correlations(self) -> Iterator[Row]:
        for one, other in itertools.combinations(self._given, 2):
            means = {item.key: float(np.mean(own)) for item, own in self._given[one].items()}
            found = self._correlation(means, other)
            yield {"question": one, "with": other} | {k: v for k, v in found.items() if not k.startswith("tau")}

    def metric_correlations(self, scores: list[MetricScores]) -> Iterator[Row]:
        for own, question in itertools.product(scores, self._given):
            name = {"unit": own.unit, "metric": own.metric, "score": own.corpus, "question": question}
            yield name | self._correlation(own.by_item, question)

    def system_scores(self, scores: list[MetricScores]) -> Iterator[Row]:
        for system, own in itertools.product(self.systems, scores):
            if system in own.by_system:
                score, captions = own.by_system[system]
                yield {"system": system, "unit": own.unit, "metric": own.metric, "score": score, "captions": captions}

    def _correlation(self, scores: dict[str, float], question: str) -> Row:
        given = {item: own for item, own in self._given[question].items() if item.key in scores}
        x = [scores[item.key] for item in given]
        row: Row = {"captions": len(given)}
        row |= dict.fromkeys(("pearson", "p", "low", "high", "spearman", "spearman_p", "tau_b", "tau_c"), math.nan)
        pictures = [item.picture for item in given]
        found = correlation(x, list(given.values()), pictures) if len(given) >= 3 else None
        if found is None or found.pearson is None or found.spearman is None:
            return row
        row["low"], row["high"] = found.intervals.get("pearson", (math.nan, math.nan))
        tests = {"p": found.pearson_p, "spearman_p": correlation_p(found.spearman, len(x))}
        return row | found.coefficients() | tests

    def captions(self, scores: list[MetricScores]) -> Iterator[Row]:
        for item in self.rated:
            given = {question: own.get(item, []) for question, own in self._given.items()}
            row: Row = {"id": item.picture, "system": item.system, "caption": item.text, "phones": item.phones}
            row |= {"list": item.list, "raters": max(map(len, given.values()))}
            row |= {question: float(np.mean(own)) if own else math.nan for question, own in given.items()}
            yield row | {f"{own.metric}_{own.unit}": own.by_item.get(item.key) for own in scores}

    def raters(self) -> Iterator[Row]:
        guests = guest_numbers(self._study)
        for work in self._assignments:
            row = {"rater": work.rater, "list": work.list, "status": work.verdict, "reason": work.reason}
            row |= {"ratings": len(work.ratings), "assignment": work.key}
            row |= {"guest": guests[work.rater]} if work.rater in guests else {}
            yield row | {name: value for name, value in work.details.items() if name not in row}

    def controls(self) -> Iterator[Row]:
        """How each control fared. One that most raters miss is unfair to them."""
        by_list = defaultdict(list)
        for work in self._assignments:
            by_list[work.list].append(work.ratings)
        for item in self._study.items.values():
            if item.role != "pair":
                cells = {(item.key, question.name) for question in self._questions}
                seen = [own for own in by_list[item.list] if cells & own.keys()]
                missed = sum(bool(strayed([item], own, self._study.settings)) for own in seen)
                name = {"list": item.list, "role": item.role, "id": item.picture, "caption": item.text or item.phones}
                yield name | {"raters": len(seen), "missed": missed}


def _sd(values: np.ndarray) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else math.nan


def _error(values: np.ndarray) -> float:
    """The standard error of the mean."""
    return _sd(values) / math.sqrt(len(values))


def _p_of_mean(values: np.ndarray) -> float:
    """Of a t-test against zero. NaN if all the values are alike."""
    if _sd(values) <= 1e-9:
        return math.nan
    return t_test_p(float(values.mean()) / _error(values), len(values) - 1)


def _estimate(values: np.ndarray) -> Row:
    """The mean, with its 95% t interval."""
    mean = float(values.mean())
    margin = t_for_95_percent(len(values) - 1) * _error(values) if len(values) > 1 else math.nan
    return {"mean": mean, "low": mean - margin, "high": mean + margin}
