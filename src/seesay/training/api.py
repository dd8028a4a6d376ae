"""`seesay.train`: from the user's wishes to a model folder."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from seesay.corpus.caption_files import read_captions
from seesay.corpus.consent import settled_across, with_consent
from seesay.corpus.corpus import Caption, Corpus
from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError, note, require, warn
from seesay.files.roles import RoleMap, mapped
from seesay.training.choice import choose_recipe
from seesay.training.model_writer import Trained
from seesay.training.nearest import train_nearest
from seesay.training.request import Request
from seesay.training.retraining import carried_over, refuse_corrections_alone
from seesay.training.selection import all_captions, refuse_missing_pictures, with_something_to_learn

__all__ = ["Trained", "train"]

File = str | PathLike[str]


def train(
    corpora: File | Iterable[File],
    out: File,
    *,
    recipe: str | None = None,
    encoder: str | None = None,
    epochs: int | None = None,
    language: str | None = None,
    captions: File | None = None,
    text: File | Iterable[File] = (),
    settings: Mapping[str, Any] | None = None,
    terms: str | Iterable[str] = (),
    overwrite: bool = False,
    allow_loss: bool = False,
    shareable: bool = False,
    map: RoleMap = None,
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
        allow_loss,
        shareable,
    )
    request.check()
    with mapped(map):
        read, bare = _read(request)
    read = settled_across(read)
    spoken = all_captions(read)
    read = [with_consent(corpus, "train") for corpus in read]
    read = [with_consent(corpus, "share") for corpus in read] if shareable else read
    read = with_something_to_learn(read)
    if recipe is None:
        recipe, reason = choose_recipe(request, read)
        note(f"Recipe {recipe}: {reason}. --recipe chooses another.")
    request = carried_over(replace(request, recipe=recipe, out=request.out.resolve()), spoken)
    refuse_corrections_alone(request, read)
    trained = train_nearest(request, read) if recipe == "nearest" else _train_network(request, read, bare)
    if trained.written:
        _report(trained)
    return replace(trained, path=Path(out))


def _paths(given: File | Iterable[File]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]


def _read(request: Request) -> tuple[list[Corpus], list[list[Caption]]]:
    """The corpora, and the groups of captions that have no picture."""
    corpora = [read_corpus(path, request.captions) for path in request.corpora]
    if not request.allow_loss:
        refuse_missing_pictures(corpora)
    bare = [captions for path in request.text for captions in read_captions(path).values()]
    if request.text and not bare:
        raise SeesayError(f"{request.text[0]} holds no captions. Give --text a table with id and caption columns.")
    return corpora, bare


def _train_network(request: Request, corpora: list[Corpus], bare: list[list[Caption]]) -> Trained:
    for module in ("torch", "accelerate"):
        require(module, "train", f"The recipe {request.recipe}, unlike --recipe nearest,")
    from seesay.training.pipeline import train_network

    return train_network(request, corpora, bare)


def _report(trained: Trained) -> None:
    if trained.verdict is None:
        note("The model was not scored: that takes some written sentences. Try it on new pictures, and listen.")
    elif trained.verdict.better:
        note(str(trained.verdict))
    else:
        warn(str(trained.verdict))
