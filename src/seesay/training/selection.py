"""Which pictures a run learns from, chooses on, and holds out in turn."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.corpus.splits import MAX_HELD_OUT
from seesay.errors import SeesayError, counted, note, warn
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.models.validation import picture_key

SMALL_CORPUS = 10_000  # captions; under that, no picture is set aside unless the user did so
FOLDS = 5
_LARGEST_WORK = 1 / 3  # of the pictures; more with one credit are too many to hold out
_NAMED_FAILURES = 10
_FEWEST_TO_SPLIT = 4  # pictures, for two of train and two of dev

_Placed = tuple[int, Picture]  # with the number of its corpus


@dataclass(frozen=True)
class Selection:
    """A run's pictures: train, then dev. A picture's place in the lists is its row."""

    corpora: list[Corpus]  # with only these pictures
    pictures: list[Picture]
    corpus_names: list[str]
    keys: list[str]  # equal for copies of one file

    def folds(self, rows: Iterable[int]) -> list[list[int]]:
        keys = {row: self.keys[row] for row in rows}
        return folds(keys, {row: next((c.credit for c in self.pictures[row].captions if c.credit), "") for row in keys})


def all_captions(corpora: Sequence[Corpus]) -> list[Caption]:
    return [caption for corpus in corpora for caption in corpus.captions]


def training_captions(corpora: Sequence[Corpus]) -> list[Caption]:
    return [c for corpus in corpora for picture in corpus.split("train") for c in picture.captions]


def with_something_to_learn(corpora: Sequence[Corpus]) -> list[Corpus]:
    """If the corpora hold out every picture, corrections aside, make them all train."""
    given = [p for corpus in corpora for p in corpus.pictures if not _is_corrected(p)]
    if not given or not all(picture.held_out for picture in given):
        return list(corpora)
    note("The corpus marks no picture as train, so the model learns from all of them.")

    def as_train(picture: Picture) -> Picture:
        return replace(picture, split="train", held_out=False)

    return [replace(corpus, pictures=tuple(map(as_train, corpus.pictures))) for corpus in corpora]


def available(corpora: Sequence[Corpus]) -> list[Picture]:
    """The pictures that the user did not hold out."""
    return [p for corpus in corpora for p in corpus.pictures if not p.held_out or _is_corrected(p)]


def is_small(corpora: Sequence[Corpus]) -> bool:
    return sum(len(picture.captions) for picture in available(corpora)) < SMALL_CORPUS


def _is_corrected(picture: Picture) -> bool:
    return any(caption.corrected for caption in picture.captions)


def choose_pictures(
    corpora: Sequence[Corpus], use_all: bool, most: int | None = None, most_dev: int | None = None
) -> Selection:
    """With `use_all`, seesay's own splits are undone, and dev may be empty."""
    placed = [(n, picture) for n, corpus in enumerate(corpora) for picture in corpus.pictures]
    paths = {picture.path for _, picture in placed}
    key = {path: picture_key(path) or str(path.resolve()) for path in paths}
    corrected = {key[p.path] for _, p in placed if _is_corrected(p)}
    if moved := corrected & {key[p.path] for _, p in placed if p.held_out}:
        pictures = counted(len(moved), "held-out picture")
        note(f"Corrections reach training, so {pictures} will not serve as a test.")

    def split_of(picture: Picture) -> str:
        if key[picture.path] in corrected or (use_all and not picture.held_out):
            return "train"
        return picture.split

    def without(these: list[_Placed], others: list[_Placed]) -> list[_Placed]:
        """Copies go too: corpora may share pictures."""
        taken = {key[picture.path] for _, picture in others}
        return [(n, picture) for n, picture in these if key[picture.path] not in taken]

    placed = [(n, replace(picture, split=split_of(picture))) for n, picture in placed]
    train = without(placed, [(n, p) for n, p in placed if p.split != "train"])
    dev = [(n, p) for n, p in placed if p.split == "dev"]
    if not (dev or use_all):
        dev = _make_dev([(n, p) for n, p in train if key[p.path] not in corrected])
        train = without(train, dev)
    if not train:
        raise SeesayError("No picture is left to train on. `seesay check` shows the splits.")

    kept = _sample(train, most) + _sample(dev, most_dev)
    return Selection(
        corpora=[
            replace(corpus, pictures=tuple(picture for n, picture in kept if n == number))
            for number, corpus in enumerate(corpora)
        ],
        pictures=[picture for _, picture in kept],
        corpus_names=[corpora[n].name for n, _ in kept],
        keys=[key[picture.path] for _, picture in kept],
    )


def _make_dev(free: list[_Placed]) -> list[_Placed]:
    if len(free) < _FEWEST_TO_SPLIT:
        raise SeesayError("Too few pictures to train: both train and dev need some. `seesay check` shows the splits.")
    size = min(MAX_HELD_OUT, max(2, len(free) // 10))
    note(f"The corpus has no dev split, so {size} training pictures are held out to choose on.")
    return [(n, replace(picture, split="dev")) for n, picture in _sample(free, size)]


def _sample(pictures: list[_Placed], size: int | None) -> list[_Placed]:
    """The same sample for every seed, and a smaller one is part of a larger one."""
    if size is None or size >= len(pictures):
        return pictures
    order = random.Random(0).sample(range(len(pictures)), len(pictures))
    return [pictures[n] for n in sorted(order[:size])]


def folds(keys: dict[int, str], credits: dict[int, str] | None = None) -> list[list[int]]:
    """The rows of each fold, given each row's `picture_key`. Copies of one picture stay together.

    So do the pictures with one credit, where there are enough credits. The pages of a book share its names and its
    drawings, so a model that saw some of them only seems to know the others.
    """
    credit_of = {key: (credits or {}).get(row) or key for row, key in keys.items()}
    sizes = Counter(credit_of.values())
    if len(sizes) < FOLDS or max(sizes.values()) > _LARGEST_WORK * len(credit_of):
        credit_of, sizes = {key: key for key in credit_of}, Counter(credit_of.keys())
    filled, fold_of = [0] * FOLDS, {}
    for credit in sorted(sizes, key=lambda credit: (-sizes[credit], credit)):
        fold_of[credit] = emptiest = filled.index(min(filled))
        filled[emptiest] += sizes[credit]
    groups = [[row for row, key in keys.items() if fold_of[credit_of[key]] == fold] for fold in range(FOLDS)]
    return list(filter(None, groups)) if len(sizes) > 1 else []


def warn_of_unreadable(failed: dict[int, str]) -> None:
    for message in list(failed.values())[:_NAMED_FAILURES]:
        warn(message)
    if failed:
        warn(f"Left out {counted(len(failed), 'picture')} that cannot be read.")


def refuse_heavy_loss(corpora: Sequence[Corpus], used: int, advice: str, unwanted: int = 0) -> None:
    """Stop if the run would leave out most training captions. The `unwanted` do not count."""
    total = len(training_captions(corpora)) - unwanted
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
