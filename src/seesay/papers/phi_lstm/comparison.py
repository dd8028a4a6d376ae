"""Two systems side by side: their captions, and a paired test of their scores over one or more training runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from seesay.consent import allows, confirm, ids_of, note_made
from seesay.corpus.corpus import Picture
from seesay.errors import SeesayError, note
from seesay.files.atomic import write_text
from seesay.metrics.significance import RESAMPLES, paired_test, resampled_scores
from seesay.metrics.sparse import Sparse
from seesay.metrics.statistics import Statistics
from seesay.papers.phi_lstm.chunks import split_words
from seesay.papers.phi_lstm.systems import System, by_name
from seesay.reports.evaluation_page import NOT_QUOTED
from seesay.reports.page import render, thumbnail
from seesay.reports.score_tables import Rows
from seesay.scoring import Scorer
from seesay.scoring.registry import LABELS

_BLEU = ("bleu1", "bleu2", "bleu3", "bleu4")
_METRICS = (*_BLEU, "meteor", "rouge_l", "cider")
_LABELS = LABELS | {f"{name}_no_penalty": f"{LABELS[name]}, no brevity penalty" for name in _BLEU}
_LABELS |= {"mean_length": "Mean length", "distinct_words": "Distinct words"}


@dataclass(frozen=True)
class Outcome:
    """One measure. The difference is the first system's mean over its runs minus the second's."""

    first: list[float]  # for each run
    second: list[float]
    difference: float
    interval: tuple[float, float] | None  # 95%, over pictures
    p: float


@dataclass(frozen=True)
class Comparison:
    names: tuple[str, str]
    outcomes: dict[str, Outcome]
    captions: list[tuple[Picture, str, str]]  # of the first run of each
    quotable: bool  # whether a page may show those

    def rows(self) -> Rows:
        def mean(runs: list[float]) -> str:
            return f"{np.mean(runs):.1f}" + (f" ± {np.std(runs, ddof=1):.1f}" if len(runs) > 1 else "")

        rows = [["Measure", *self.names, "Difference", "Its 95% interval", "p"]]
        for name, o in self.outcomes.items():
            interval = f"{o.interval[0]:+.1f} to {o.interval[1]:+.1f}" if o.interval else ""
            test = [f"{o.difference:+.1f}", interval, f"{o.p:.3f}"]
            rows.append([_LABELS[name], mean(o.first), mean(o.second), *test])
        return rows

    def remark(self) -> str:
        runs = len(self.outcomes["mean_length"].first)
        spread = f" Mean ± standard deviation of {runs} runs each." if runs > 1 else ""
        return f"Paired tests over {len(self.captions):,} pictures.{spread}"


def compare_systems(first: Sequence[System], second: Sequence[System], pictures: Sequence[Picture]) -> Comparison:
    """Each side is the runs of one system, as many on both. Every run meets the same resampled pictures."""
    systems = [*first, *second]
    written = [p for p in pictures if any(caption.text for caption in p.captions)]
    shared = [p for p in written if all(p.id in system.captions for system in systems)]
    if not shared:
        raise SeesayError("No picture has written references and a caption from every system. Check --split.")
    if len(shared) < len(pictures):
        note(f"Comparing on the {len(shared):,} pictures that have references and a caption from every system.")
    measured = [_measure(system, shared) for system in systems]
    outcomes = {}
    for name in (name for name in measured[0] if all(name in own for own in measured)):
        statistics = [own[name] for own in measured]
        scale = 1 if name == "mean_length" else 100
        ours, theirs = np.split(scale * np.array([one.corpus() for one in statistics]), 2)
        resampled = [side.mean(axis=0) for side in np.split(scale * resampled_scores(statistics), 2)]
        test = paired_test(float(ours.mean() - theirs.mean()), resampled[0] - resampled[1])
        outcomes[name] = Outcome(ours.tolist(), theirs.tolist(), test.difference, test.interval, test.p)
    outcomes["distinct_words"] = _distinct_words(systems, shared)
    one, other = by_name([first[0], second[0]])
    captions = [(p, first[0].captions[p.id], second[0].captions[p.id]) for p in shared]
    return Comparison((one, other), outcomes, captions, first[0].quotable and second[0].quotable)


def write_comparison_page(path: Path, comparison: Comparison, count: int, warnings: Sequence[str]) -> None:
    """The scores, and both captions of the first `count` pictures whose references may be shared."""
    if not comparison.quotable:
        note(NOT_QUOTED)
        count, warnings = 0, [*warnings, NOT_QUOTED]
    rows = [
        (picture, one, other, texts[0])
        for picture, one, other in comparison.captions
        if (texts := [c.text for c in picture.captions if c.text and allows(c, "share")])
    ]
    shown = [(picture, thumbnail(picture.path, 224), *texts) for picture, *texts in rows[:count]]
    quoted = [c for row in rows[:count] for c in row[0].captions if allows(c, "share")]
    confirm(quoted, "share", path)
    write_text(path, render("comparison.html", comparison=comparison, shown=shown, warnings=warnings))
    note_made("report", path, ids_of(quoted))


def _measure(system: System, pictures: Sequence[Picture]) -> dict[str, Statistics]:
    hypotheses = {picture.id: system.captions[picture.id] for picture in pictures}
    references = {picture.id: [c.text for c in picture.captions if c.text] for picture in pictures}
    scores = Scorer("words", _METRICS).score(hypotheses, references)
    statistics = dict(scores.statistics)
    for name in _BLEU:
        rows = statistics[name].rows.copy()
        rows[:, 1] = 0  # the references' length: with none, no caption is too short
        statistics[f"{name}_no_penalty"] = Statistics(rows, statistics[name].formula)
    lengths = np.array([len(tokens) for tokens in scores.tokens])
    return statistics | {"mean_length": Statistics.of_mean(lengths)}


def _distinct_words(systems: Sequence[System], pictures: Sequence[Picture]) -> Outcome:
    """A bootstrap would lose rare words, so this test swaps the two systems' captions of random pictures instead."""
    words: dict[str, int] = {}
    written = [[split_words(system.captions[p.id]) for p in pictures] for system in systems]
    for word in chain.from_iterable(chain.from_iterable(written)):
        words.setdefault(word, len(words))
    uses = []  # for each system, [words, pictures]
    for captions in written:
        cells = [(words[word], n) for n, caption in enumerate(captions) for word in caption]
        rows, columns = np.array(cells, int).reshape(-1, 2).T
        uses.append(Sparse.summed(np.ones(len(cells)), rows, columns, (len(words), len(pictures))))
    swapped = np.random.default_rng(0).integers(2, size=(1 + RESAMPLES, len(pictures)), dtype=np.int8)
    swapped[0] = 0  # the captions as they are
    swapped = swapped.T.copy()  # [pictures, 1 + resamples]
    runs = len(systems) // 2
    # [systems, 1 + resamples] each system's distinct words, with its partner's captions where they are swapped
    counts = np.array(
        [(uses[n] @ (1 - swapped) + uses[n - runs] @ swapped > 0).sum(axis=0) for n in range(len(systems))]
    )
    differences = counts[:runs].sum(axis=0) - counts[runs:].sum(axis=0)
    p = float(np.mean(np.abs(differences) >= abs(differences[0])))
    return Outcome(counts[:runs, 0].tolist(), counts[runs:, 0].tolist(), float(differences[0] / runs), None, p)
