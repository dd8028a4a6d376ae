"""The plot of a sweep: Tan and Chan's Figure 7."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seesay.errors import UsageError, require
from seesay.files.atomic import atomic_path
from seesay.reports.analyses.sweep import SweepPoint

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise UsageError(f"Cannot draw {path}. End its name in {', '.join(PLOT_SUFFIXES)}.")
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
