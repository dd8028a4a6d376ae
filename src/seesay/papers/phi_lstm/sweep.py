"""Tan and Chan's Figure 7: BLEU against the perplexity threshold T and the number of phrases K."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seesay.corpus.corpus import Corpus
from seesay.errors import SeesayError, UsageError, require, warn
from seesay.files.atomic import atomic_path
from seesay.files.tables import read_table, write_table
from seesay.language.vocabulary import Vocabulary
from seesay.metrics.bleu import bleu_statistics
from seesay.metrics.ngrams import Sentences
from seesay.metrics.statistics import References
from seesay.models.folder import open_model
from seesay.models.network import OnnxGraphs
from seesay.models.validation import TrainingPictures
from seesay.papers.phi_lstm.chunks import split_words
from seesay.papers.phi_lstm.search import sweep_phrases
from seesay.scoring.held_out import fair_pictures
from seesay.search.graphs import Graphs
from seesay.search.settings import SearchSettings
from seesay.vision.cache import cached_features
from seesay.vision.features import Features

SWEEP_FILE = "sweep.tsv"  # in a phi-LSTM model's folder
THRESHOLDS = (2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.2, 6.5, 8.0)
COUNTS = (2, 3, 4, 5, 6, 8, 10, 15, 20)

_BATCH = 250
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class SweepPoint(NamedTuple):
    threshold: float
    phrases: int
    bleu1: float
    bleu2: float
    bleu3: float
    bleu4: float
    length: float  # words in the mean caption


def sweep(
    graphs: Graphs,
    features: Features,
    references: References,
    vocabulary: Vocabulary,
    search: SearchSettings,
    thresholds: Sequence[float] = THRESHOLDS,
    counts: Sequence[int] = COUNTS,
) -> list[SweepPoint]:
    """BLEU x100, with the brevity penalty, for every T with every K."""
    grid = [(threshold, count) for count in counts for threshold in thresholds]
    captions: list[list[list[str]]] = [[] for _ in grid]
    for first in range(0, len(features), _BATCH):
        batch = features.take(range(first, min(first + _BATCH, len(features))))
        for kept, found in zip(captions, sweep_phrases(graphs, batch, vocabulary, search, grid), strict=True):
            kept += found
    points = []
    for (threshold, count), hypotheses in zip(grid, captions, strict=True):
        sentences = Sentences(hypotheses, references)
        b1, b2, b3, b4 = (round(100 * bleu_statistics(sentences, n).corpus(), 2) for n in (1, 2, 3, 4))
        length = round(float(np.mean([len(words) for words in hypotheses])), 2)
        points.append(SweepPoint(threshold, count, b1, b2, b3, b4, length))
    return points


def write_sweep(path: Path, points: Sequence[SweepPoint]) -> None:
    write_table(path, SweepPoint._fields, points)


def read_sweep(path: Path) -> list[SweepPoint]:
    table = read_table(path, dict.fromkeys(SweepPoint._fields, ()), required=SweepPoint._fields)
    rows = [[table.number(row, name) for name in SweepPoint._fields] for row in table]
    if not rows:
        raise SeesayError(f"{path} has no rows. Give a corpus, to run the sweep again.")
    return [SweepPoint(threshold, int(count), *rest) for threshold, count, *rest in rows]


def sweep_model(model: str, corpus: Corpus | None, split: str) -> list[SweepPoint]:
    """A model's sweep on a split of a corpus, or else the one that its training ran."""
    folder = open_model(model)
    info = folder.info
    if info.search.method != "phrases":
        raise UsageError(
            f"Only phi-lstm models have a T and a K, and {model} is of recipe {info.recipe}. Name one with --model."
        )
    if corpus is None:
        return read_sweep(folder.path / SWEEP_FILE)
    learnt = TrainingPictures(
        pictures=TrainingPictures.load(folder.path).pictures
    )  # stored captions cannot be searched again
    pictures, _ = fair_pictures(corpus, split, learnt)
    features = cached_features([picture.path for picture in pictures], info.encoder, folder.path)
    for reason in features.failed.values():
        warn(reason)
    references = [[words for c in picture.captions if (words := split_words(c.text or ""))] for picture in pictures]
    rows = [row for row, own in enumerate(references) if own and row not in features.failed]
    if not rows:
        raise SeesayError(f"The {split} split has no readable picture with a written caption. Run `seesay check`.")
    kept = [references[row] for row in rows]
    return sweep(OnnxGraphs(folder), features.take(rows), kept, Vocabulary(info.vocabulary), info.search)


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in _PLOT_SUFFIXES:
        raise UsageError(f"Cannot draw {path}. End its name in {', '.join(_PLOT_SUFFIXES)}.")
    require("matplotlib", "web", "Plotting")


def plot_sweep(points: Sequence[SweepPoint], path: Path) -> None:
    """A panel for each BLEU order, with T along the bottom and a line for each K."""
    check_plot_path(path)
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 5.5), layout="constrained")
    counts = sorted({point.phrases for point in points})
    for order, axes in enumerate(figure.subplots(2, 2, sharex=True).flat, 1):
        for count, shade in zip(counts, np.linspace(0.9, 0, len(counts)), strict=True):
            line = sorted((p.threshold, getattr(p, f"bleu{order}")) for p in points if p.phrases == count)
            axes.plot(*zip(*line, strict=True), ".-", color=colormaps["viridis"](shade), label=f"K = {count}")
        axes.set(ylabel=f"BLEU-{order}", xlabel="Perplexity threshold T" if order > 2 else None)
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    with atomic_path(path) as draft:
        figure.savefig(draft, dpi=100)
