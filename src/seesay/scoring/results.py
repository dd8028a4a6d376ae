"""The result of scoring one system."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from seesay.errors import UsageError, first_few
from seesay.files.tables import write_table
from seesay.metrics.significance import RESAMPLES, Difference, interval, paired_test, resampled_scores
from seesay.metrics.statistics import Hypotheses, References, Statistics

_SCALE = 100  # as papers print them


@dataclass(frozen=True)
class Scores:
    signature: str  # every setting that decides the numbers
    available: int  # pictures with references, scored or not
    undefined: dict[str, str]  # metrics that have no value here, and why
    ids: list[str] = field(repr=False)
    tokens: Hypotheses = field(repr=False)
    statistics: dict[str, Statistics] = field(repr=False)
    references: References = field(default=(), repr=False)  # their tokens
    documents: References | None = field(default=None, repr=False)  # those that gave CIDEr's frequencies
    warnings: list[str] = field(default_factory=list)  # every warning and note that the run gave

    def __repr__(self) -> str:
        return f"Scores(count={self.count}, scores={self.scores}, signature={self.signature!r})"

    def __getitem__(self, metric: str) -> float:
        return self.scores[metric]

    @property
    def count(self) -> int:
        return len(self.ids)

    @cached_property
    def scores(self) -> dict[str, float]:
        """The corpus's score for each metric, times 100."""
        return {name: _SCALE * one.corpus() for name, one in self.statistics.items()}

    @cached_property
    def per_caption(self) -> dict[str, dict[str, float]]:
        """For each id, its score for each metric, times 100 and unrounded."""
        rows = (dict(zip(self.statistics, row, strict=True)) for row in self.rows())
        return dict(zip(self.ids, rows, strict=True))

    def write_per_caption(self, path: str | os.PathLike[str]) -> None:
        """Write each caption's scores to a .csv, .tsv, .xlsx or .jsonl file."""
        rows = ([key, *own] for key, own in zip(self.ids, self.rows(), strict=True))
        write_table(Path(path), ["id", *self.scores], rows)

    def rows(self) -> list[list[float]]:
        """The scores of each caption, in the order of `ids`."""
        return (_SCALE * np.stack([one.per_caption() for one in self.statistics.values()], axis=1)).tolist()

    @cached_property
    def diversity(self) -> dict[str, float]:
        """The hypotheses' vocabulary size, type/token ratio and mean length."""
        types, tokens = len(set().union(*self.tokens)), sum(map(len, self.tokens))
        return {
            "vocabulary": types,
            "type_token_ratio": types / max(tokens, 1),
            "mean_length": tokens / self.count,
        }

    def intervals(self, resamples: int = RESAMPLES) -> dict[str, tuple[float, float]]:
        """A 95% bootstrap interval for each score, over pictures."""
        resampled = _SCALE * resampled_scores(list(self.statistics.values()), resamples)
        return dict(zip(self.statistics, map(interval, resampled), strict=True))

    def compare(self, other: "Scores", resamples: int = RESAMPLES) -> dict[str, Difference]:
        """A paired bootstrap test of these scores minus another system's, which was scored alike."""
        order = self._paired_rows(other)
        theirs = [other.statistics[name] for name in self.statistics]
        theirs = [Statistics(one.rows[order], one.formula) for one in theirs]
        ours = list(self.statistics.values())
        differences = resampled_scores(ours, resamples) - resampled_scores(theirs, resamples)
        return {
            name: paired_test(self[name] - other[name], _SCALE * resampled)
            for name, resampled in zip(self.statistics, differences, strict=True)
        }

    def _paired_rows(self, other: "Scores") -> list[int]:
        """The other's row for each of ours. Anything that differs but the hypotheses is an error."""
        if sorted(self.ids) != sorted(other.ids) or self.statistics.keys() != other.statistics.keys():
            raise UsageError(
                "A paired test needs the same ids and the same metrics for both systems. Score them alike."
            )
        ours, theirs = _settings(self.signature), _settings(other.signature)
        if set(ours) != set(theirs):
            unlike = [" ".join(s for s in a if s not in b) for a, b in ((ours, theirs), (theirs, ours))]
            raise UsageError(
                f"A paired test needs the same settings for both systems, and these differ: {unlike[0]} "
                f"against {unlike[1]}. Score them alike."
            )
        place = {key: row for row, key in enumerate(other.ids)}
        order = list(range(self.count)) if self.ids == other.ids else [place[key] for key in self.ids]
        differing = [
            key
            for key, group, row in zip(self.ids, self.references, order, strict=False)
            if _unordered(group) != _unordered(other.references[row])
        ]
        if differing:
            raise UsageError(
                "A paired test needs the same references for both systems, and those of "
                f"{first_few(differing)} differ. Score them alike."
            )
        corpora = [sorted(map(_unordered, one.documents or ())) for one in (self, other)]
        if "cider" in self.statistics and corpora[0] != corpora[1]:
            raise UsageError("A paired test needs the same corpus for CIDEr's frequencies. Score them alike.")
        return order

    def to_json(self) -> dict[str, Any]:
        record = {"count": self.count, "scores": self.scores, "signature": self.signature}
        record |= {"coverage": self.count / self.available, "diversity": self.diversity}
        return record | ({"undefined": self.undefined} if self.undefined else {})


def _settings(signature: str) -> list[str]:
    """But for notation: two systems may differ in that, if they were read into the same tokens."""
    return [setting for setting in signature.split("|") if not setting.startswith("read:")]


def _unordered(sentences: Hypotheses) -> list[tuple[str, ...]]:
    return sorted(map(tuple, sentences))
