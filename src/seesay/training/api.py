"""`seesay.train`: from the user's wishes to a model folder."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from seesay.errors import require
from seesay.training.request import Request

File = str | PathLike[str]


@dataclass(frozen=True)
class Trained:
    path: Path  # of the model folder
    written: bool = True  # False in all but the first of several processes


def train(
    corpora: File | Iterable[File],
    out: File,
    *,
    recipe: str,
    encoder: str | None = None,
    epochs: int | None = None,
    language: str | None = None,
    captions: File | None = None,
    text: File | Iterable[File] = (),
    settings: Mapping[str, Any] | None = None,
    terms: str | Iterable[str] = (),
    overwrite: bool = False,
) -> Trained:
    """Train a model, or finish a run that was stopped. `settings` holds the keys of `--set`."""
    named = {"epochs": epochs, "language": language}
    chosen = dict(settings or {}) | {key: value for key, value in named.items() if value is not None}
    request = Request(
        _paths(corpora),
        recipe,
        Path(out),
        encoder,
        Path(captions) if captions else None,
        _paths(text),
        {key: str(value) for key, value in chosen.items() if value is not None},
        [terms] if isinstance(terms, str) else list(terms),
        overwrite,
    )
    request.check()
    for module in ("torch", "accelerate"):
        require(module, "train", "Training")
    from seesay.training import pipeline

    return Trained(request.out, pipeline.train(request))


def _paths(given: File | Iterable[File]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]
