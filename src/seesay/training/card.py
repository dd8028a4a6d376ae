"""The model card: a model folder's README.md."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from seesay.metrics.bleu import corpus_bleu
from seesay.model.info import ModelInfo
from seesay.reports.score_tables import format_table
from seesay.training.dataset import Dataset
from seesay.training.dev import DevSet
from seesay.training.recipes.base import Recipe
from seesay.training.request import Request

_NO_TERMS = "The terms of the training data were not stated (`--terms`). Ask its owners before you share this model."


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    return format_table([list(map(str, row)) for row in (header, *rows)], [], markdown=True)


def _data(request: Request, dataset: Dataset) -> str:
    pictures = Counter(dataset.corpus_names[row] for row in dataset.rows)
    captions = Counter(dataset.corpus_names[row] for row in dataset.examples.pictures)
    rows: list[list[Any]] = [[f"{name}, train split", count, captions[name]] for name, count in pictures.items()]
    if request.text:
        bare = sum(source < 0 for source in dataset.sources)
        rows.append([", ".join(path.name for path in request.text), "none", bare])
    return _table(["Source", "Pictures", "Captions"], rows)


def scores_table(dev: DevSet, captions: list[list[str]]) -> str:
    cider, rows = dev.each_cider(captions), []
    for name, group in dev.by_corpus().items():
        bleu = corpus_bleu([captions[n] for n in group], [dev.references[n] for n in group])
        rows.append([name, len(group), f"{100 * bleu:.1f}", f"{cider[group].mean():.1f}" if len(group) > 1 else "n/a"])
    return _table(["Dev split of", "Pictures", "BLEU-4", "CIDEr"], rows)


def confidence_section(bins: Sequence[tuple[int, float, float]]) -> str:
    if not bins:
        return "Dev was too small to fit `confidence`, so it is null. Pictures unlike the training set are unsure."
    rows = [[count, f"{confidence:.2f}", f"{good:.2f}"] for count, confidence, good in bins]
    return (
        "`confidence` estimates the chance that a caption's CIDEr reaches the median of this model's dev captions. "
        "On dev, where it was fitted, in fifths from lowest to highest:\n\n"
        + _table(["Captions", "Mean confidence", "Share that reached the median"], rows)
    )


def model_card(
    request: Request,
    recipe: Recipe[Any],
    dataset: Dataset,
    info: ModelInfo,
    dev_captions: list[list[str]],
    bins: Sequence[tuple[int, float, float]],
    remarks: Sequence[str],
) -> str:
    paragraphs = [
        f"# {request.out.name}",
        f"A seesay model, recipe `{info.recipe}`. {recipe.summary} Encoder: `{info.encoder.name}`. "
        f"Tokens: {info.kind}. Language: `{info.language}`. Voice: `{info.voice}`.",
        f"    {request.command([corpus.name for corpus in recipe.corpora])}",
        *remarks,
        "## Data and terms",
        _data(request, dataset),
        *(request.terms or [_NO_TERMS]),
        "## Dev scores",
        f"In {info.kind}, times 100. The epoch and the search were chosen on these pictures, so a test split "
        "is the fairer measure: `seesay evaluate`. `curves.csv` has each epoch.",
        scores_table(dataset.dev, dev_captions),
        "## Confidence",
        confidence_section(bins),
        "## Limits",
        "The model knows only what its training captions speak of, and shares their biases. It sees a picture squashed "
        "to 224 x 224, reads no writing, and can be wrong while sure. Do not rely on it where safety is at stake.",
    ]
    return "\n\n".join(paragraphs) + "\n"
