"""The page and the histograms of a rating study's report."""

import io
import warnings
from typing import Any

import numpy as np

from seesay.errors import require
from seesay.reports.page import data_uri, render
from seesay.scoring.registry import LABELS, METRICS

Rows = list[dict[str, Any]]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555")


def histogram(question: str, rows: Rows) -> bytes:
    """An SVG plot of how one question's ratings are spread: the captions' means, and below them single ratings."""
    matplotlib = require("matplotlib", "web", "The report of a study")
    from matplotlib.figure import Figure

    systems = list(dict.fromkeys(row["system"] for row in rows))
    width = 0.8 / len(systems)
    style = {"svg.fonttype": "none", "svg.hashsalt": "seesay", "text.parse_math": False, "font.size": 9}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the viewer's fonts draw the text, not Matplotlib's
        figure = Figure(figsize=(3.4, 3.8 + 0.2 * len(systems)), layout="constrained")
        panels = {"captions": "A caption's mean rating, rounded", "ratings": "Single rating"}
        for axes, (count, label) in zip(figure.subplots(2), panels.items(), strict=True):
            for n, system in enumerate(systems):
                points, counts = np.array([(r["point"], r[count]) for r in rows if r["system"] == system]).T
                places = points - 0.4 + (n + 0.5) * width
                axes.bar(places, 100 * counts / counts.sum(), width, color=_COLOURS[n % len(_COLOURS)])
            axes.set(xticks=points, xlabel=label, ylabel=f"% of {count}")
            axes.spines[["top", "right"]].set_visible(False)
        figure.suptitle(question, fontweight="bold")
        figure.legend(axes.containers, [name[:40] for name in systems], loc="outside lower center", frameon=False)
        stream = io.BytesIO()
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return stream.getvalue()


def study_page(plots: dict[str, bytes], thumbnails: dict[str, bytes], **results: Any) -> str:
    return render(
        "study.html",
        plots={question: data_uri(plot, "image/svg+xml") for question, plot in plots.items()},
        thumbnails={picture: data_uri(small, "image/jpeg") for picture, small in thumbnails.items()},
        labels=LABELS,
        falling=[name for name, metric in METRICS.items() if metric.lower_is_better],
        **results,
    )
