"""Which pictures a run learns from, chooses on, and holds out in turn."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from seesay.corpus.corpus import Corpus, Picture
from seesay.errors import SeesayError, counted, note, warn
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.model.learnt import picture_key

SMALL_CORPUS = 10_000  # captions; under that, no picture is set aside unless the user did so
FOLDS = 5
_NAMED_FAILURES = 10

Placed = tuple[int, Picture]  # with the number of its corpus


def with_something_to_learn(corpora: Sequence[Corpus]) -> list[Corpus]:
    """Corpora whose files hold out every picture, corrections aside, hold out none."""
    given = [picture for corpus in corpora for picture in corpus.pictures if not _is_corrected(picture)]
    if not given or not all(picture.held_out for picture in given):
        return list(corpora)
    note("The corpus marks no picture as train, so the model learns from all of them.")
    return [replace(c, pictures=tuple(replace(p, split="train", held_out=False) for p in c.pictures)) for c in corpora]


def available(corpora: Sequence[Corpus]) -> list[Picture]:
    """The pictures that the user did not hold out."""
    return [p for corpus in corpora for p in corpus.pictures if not p.held_out or _is_corrected(p)]


def is_small(corpora: Sequence[Corpus]) -> bool:
    return sum(len(picture.captions) for picture in available(corpora)) < SMALL_CORPUS


def _is_corrected(picture: Picture) -> bool:
    return any(caption.corrected for caption in picture.captions)


def _identity(path: Path) -> str:
    """Equal for copies of one file."""
    return picture_key(path) or str(path.resolve())


def choose_pictures(
    corpora: Sequence[Corpus], use_all: bool, most: int | None = None, most_dev: int | None = None
) -> list[Corpus]:
    """The corpora with only this run's train and dev pictures.

    With `use_all`, seesay's own splits are undone, and dev may be empty.
    """
    placed = [(n, picture) for n, corpus in enumerate(corpora) for picture in corpus.pictures]
    identity = cache(_identity)
    corrected = {identity(picture.path) for _, picture in placed if _is_corrected(picture)}

    def split_of(picture: Picture) -> str:
        if identity(picture.path) in corrected:
            return "train"
        return picture.split if picture.held_out or not use_all else "train"

    if moved := corrected & {identity(p.path) for _, p in placed if p.held_out}:
        note(f"Corrections reach training, so {counted(len(moved), 'held-out picture')} will not serve as a test.")
    placed = [(n, replace(picture, split=split_of(picture))) for n, picture in placed]
    set_aside = {identity(picture.path) for _, picture in placed if picture.split != "train"}
    train = [pair for pair in placed if identity(pair[1].path) not in set_aside]  # corpora may share pictures
    dev = [pair for pair in placed if pair[1].split == "dev"]
    if not (dev or use_all):
        train, dev = _make_dev(train, [pair for pair in train if identity(pair[1].path) not in corrected])
    if not train:
        raise SeesayError("No picture is left to train on. `seesay check` shows the splits.")
    kept = _sample(train, most) + _sample(dev, most_dev)
    return [replace(corpus, pictures=tuple(p for n, p in kept if n == own)) for own, corpus in enumerate(corpora)]


def _make_dev(train: list[Placed], free: list[Placed]) -> tuple[list[Placed], list[Placed]]:
    if len(free) < 4:
        raise SeesayError("Too few pictures to train: both train and dev need some. `seesay check` shows the splits.")
    dev = [(n, replace(picture, split="dev")) for n, picture in _sample(free, min(1000, max(2, len(free) // 10)))]
    note(f"The corpus has no dev split, so {len(dev)} training pictures are held out to choose on.")
    taken = {picture.path for _, picture in dev}
    return [pair for pair in train if pair[1].path not in taken], dev


def _sample(pictures: list[Placed], size: int | None) -> list[Placed]:
    """The same sample for every seed, and a smaller one is part of a larger one."""
    if size is None or size >= len(pictures):
        return pictures
    order = random.Random(0).sample(range(len(pictures)), len(pictures))
    return [pictures[n] for n in sorted(order[:size])]


def folds(keys: dict[int, str]) -> list[list[int]]:
    """The rows of each fold, given each row's `picture_key`. Copies of one picture stay together."""
    distinct = sorted(set(keys.values()))
    fold_of = {key: n % FOLDS for n, key in enumerate(distinct)}
    groups = [[row for row, key in keys.items() if fold_of[key] == fold] for fold in range(FOLDS)]
    return list(filter(None, groups)) if len(distinct) > 1 else []


def warn_of_unreadable(failed: dict[int, str]) -> None:
    for message in list(failed.values())[:_NAMED_FAILURES]:
        warn(message)
    if failed:
        warn(f"Left out {counted(len(failed), 'picture')} that cannot be read.")


def refuse_heavy_loss(corpora: Sequence[Corpus], used: int, advice: str, unwanted: int = 0) -> None:
    """Stop if the run would leave out most training captions, but for the `unwanted`."""
    total = sum(len(picture.captions) for corpus in corpora for picture in corpus.split("train")) - unwanted
    if 2 * used < total:
        raise SeesayError(
            f"Only {used:,} of the {total:,} training captions can be used. {advice} "
            "To train on so few all the same, add --allow-loss."
        )


def refuse_missing_pictures(corpora: Sequence[Corpus]) -> None:
    names = (missing.rpartition(" (")[0] for corpus in corpora for missing in corpus.missing)
    lost = sum(Path(name).suffix.lower() in PICTURE_SUFFIXES for name in names)
    found = sum(len(corpus.pictures) for corpus in corpora)
    if lost > found:
        raise SeesayError(
            f"Only {found:,} of the {found + lost:,} pictures were found. Put the others in their place. "
            "To train on so few all the same, add --allow-loss."
        )
