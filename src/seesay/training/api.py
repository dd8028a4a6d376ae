"""`seesay.train`: from the user's wishes to a model folder."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from seesay.consent import settled_across
from seesay.corpus.caption_files import read_captions
from seesay.corpus.corpus import Corpus, Picture
from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError, note, require, warn
from seesay.files.roles import RoleMap, mapped
from seesay.model.folder import note_model, read_model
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
        corpora=_paths(corpora),
        recipe=recipe,
        out=Path(out),
        encoder=encoder,
        captions=Path(captions) if captions else None,
        text=_paths(text),
        settings={key: str(value) for key, value in chosen.items() if value is not None},
        terms=[terms] if isinstance(terms, str) else list(terms),
        overwrite=overwrite,
        allow_loss=allow_loss,
        shareable=shareable,
    )
    request.check_out()
    with mapped(map):
        given = [read_corpus(path, request.captions, withdrawn=True) for path in request.corpora]
        if not allow_loss:
            refuse_missing_pictures(given)
        given += [_without_pictures(path) for path in request.text]
    settled = settled_across([corpus.captions for corpus in given])
    given = [corpus.with_captions(own) for corpus, own in zip(given, settled, strict=True)]
    allowed = [corpus.allowing("train") for corpus in given]
    if shareable:
        allowed = [corpus.allowing("share") for corpus in allowed]
    count = len(request.corpora)
    read, texts = with_something_to_learn(allowed[:count]), allowed[count:]
    if recipe is None:
        recipe, reason = choose_recipe(request, read)
        note(f"Recipe {recipe}: {reason}. --recipe chooses another.")
    request = replace(request, recipe=recipe, out=request.out.resolve())
    request = carried_over(request, all_captions(given[:count]))
    refuse_corrections_alone(request, read)
    trained = train_nearest(request, read) if recipe == "nearest" else _train_network(request, read, texts)
    if trained.written:
        note_model("model", read_model(request.out))
        _report(trained)
    return replace(trained, path=Path(out))


def _paths(given: File | Iterable[File]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]


def _without_pictures(path: Path) -> Corpus:
    """A file of `--text`, as a corpus, so that its record of consent is obeyed like any other."""
    groups = read_captions(path, withdrawn=True)
    if not groups:
        raise SeesayError(f"{path} holds no captions. Give --text a table with id and caption columns.")
    pictures = (Picture(name, Path(name), "train", tuple(own)) for name, own in groups.items())
    return Corpus(path.name, "table", tuple(pictures))


def _train_network(request: Request, corpora: list[Corpus], texts: list[Corpus]) -> Trained:
    for module in ("torch", "accelerate"):
        require(module, "train", f"The recipe {request.recipe}, unlike --recipe nearest,")
    from seesay.training.pipeline import train_network

    bare = [list(group.captions) for text in texts for group in text.pictures]
    return train_network(request, corpora, bare)


def _report(trained: Trained) -> None:
    if trained.verdict is None:
        note("The model was not scored: that takes some written sentences. Try it on new pictures, and listen.")
    elif trained.verdict.better:
        note(str(trained.verdict))
    else:
        warn(str(trained.verdict))
