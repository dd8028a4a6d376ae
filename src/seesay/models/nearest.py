"""The kind `nearest`: it answers with the stored description, and its recording, that fits a picture best.

Its ranker is a kernel ridge regression from pictures to agreement.

For each stored picture, the target is how well every stored description agrees with that picture's own. So a
description wins by the consensus of a new picture's neighbours, and not because one of them is nearest.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError
from safetensors.numpy import save

from seesay.arrays import group_means
from seesay.errors import SeesayError, UsageError
from seesay.files.atomic import write_bytes
from seesay.files.text import read_json
from seesay.language.phones import split_phones
from seesay.metrics.pairwise import Rarity, pairwise_cider
from seesay.models.confidence import CLOSE
from seesay.models.folder import ModelFolder, damaged, read_arrays
from seesay.models.gallery import OWN_AGREEMENT, Gallery, PictureEmbedder
from seesay.models.info import SureFrom
from seesay.models.kinds import Answer
from seesay.models.validation import Measure, Transcript
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features

RECORDINGS = "recordings"

_DESCRIPTIONS_FILE = "descriptions.json"
_RANKER_FILE = "chooser.safetensors"

English = Callable[[list[int]], dict[int, list[list[int]]]]  # gives those rows' captions, as word ids

_LOOKS_WEIGHT = 0.3  # beside the agreement of `en`'s captions
_LABEL_WORDS, _LABEL_PHONES, _LABEL_BYTES = 2, 10, 24
_LABEL_SECONDS = 2.0
_LENGTH_SPREAD = 0.15  # recordings whose lengths differ by more than this share hardly agree
_ENOUGH_WRITTEN = 0.9  # of the descriptions, for going by their text


class StoredDescription(Transcript):
    source: str  # the name of its picture
    picture: int = Field(ge=0, lt=2**31)  # that picture's row in the gallery

    def recording_in(self, folder: Path) -> Path | None:
        return None if self.recording is None else recording_path(folder, self.recording)


_ALL_STORED = TypeAdapter(list[StoredDescription])


def recording_path(folder: Path, number: int) -> Path:
    return folder / RECORDINGS / f"{number}.flac"


def save_descriptions(folder: Path, descriptions: list[StoredDescription]) -> None:
    write_bytes(folder / _DESCRIPTIONS_FILE, _ALL_STORED.dump_json(descriptions, exclude_defaults=True))


def load_descriptions(folder: Path) -> list[StoredDescription]:
    try:
        descriptions = _ALL_STORED.validate_python(read_json(folder / _DESCRIPTIONS_FILE))
    except (SeesayError, ValidationError) as error:
        raise damaged(folder, f"{_DESCRIPTIONS_FILE} cannot be read") from error
    for number in (stored.recording for stored in descriptions):
        if number is not None and not recording_path(folder, number).is_file():
            raise damaged(folder, f"{RECORDINGS}/{number}.flac is missing")
    return descriptions


@dataclass(frozen=True)
class Ranker:
    """Predicts, from a picture, how well each stored description would agree with a new one of it."""

    gallery: Gallery
    weights: np.ndarray  # [pictures, descriptions]
    base: np.ndarray  # [descriptions]
    owners: np.ndarray  # [descriptions] each one's picture

    def ranking(self, pooled: np.ndarray) -> np.ndarray:
        """For each picture, the descriptions' numbers from best to worst. A stored picture gets its own first."""
        agreement = self.gallery.likeness(pooled) @ self.weights + self.base
        return np.lexsort((-agreement, ~self.gallery.is_same(pooled)[:, self.owners]))

    def doubts(self, pooled: np.ndarray, sure_from: SureFrom) -> np.ndarray:
        """[pictures, descriptions]: whether that answer would be unsure."""
        overlap = self.gallery.overlap(pooled)
        strange = (overlap.max(axis=1) < CLOSE) | (self.gallery.familiarity(pooled) < sure_from.familiarity)
        return strange[:, None] | (overlap[:, self.owners] < sure_from.overlap)

    def save(self, folder: Path) -> None:
        arrays = {"pooled": self.gallery.pooled, "weights": self.weights, "base": self.base}
        halves = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
        write_bytes(folder / _RANKER_FILE, save(halves))
        self.gallery.embedder.save(folder)

    @classmethod
    def load(cls, folder: Path, descriptions: list[StoredDescription], width: int) -> "Ranker":
        arrays = read_arrays(folder, _RANKER_FILE, "pooled", "weights", "base")
        pooled, weights, base = (array.astype(np.float32) for array in arrays)
        owners = np.array([description.picture for description in descriptions], int)
        pictures, count = pooled.size // width, len(owners)
        fits = (pooled.shape, weights.shape, base.shape) == ((pictures, width), (pictures, count), (count,))
        if not (fits and count and owners.max() < pictures):
            raise damaged(folder, f"{_RANKER_FILE} does not fit {_DESCRIPTIONS_FILE}")
        return cls(Gallery(pooled, PictureEmbedder.load(folder, width)), weights, base, owners)


@dataclass(frozen=True)
class TrainingDescription:
    """One description, as the regression sees it."""

    picture: int  # its row
    said: Transcript  # without tokens if it is not transcribed
    seconds: float | None  # of its recording, if the model may hold that
    is_answer: bool  # the others only vote


def are_labels(texts: Sequence[str], in_phones: bool) -> bool:
    """Whether they are names of things, as in a picture dictionary."""
    if in_phones:
        is_short = [len(split_phones(text)) <= _LABEL_PHONES for text in texts]
    else:  # the bytes tell a sentence in a script that has no spaces
        is_short = [len(text.split()) <= _LABEL_WORDS and len(text.encode()) < _LABEL_BYTES for text in texts]
    return 2 * sum(is_short) > len(texts)


def fit_ranker(
    pooled: np.ndarray,
    embedder: PictureEmbedder,
    items: Sequence[TrainingDescription],
    measure: Measure | None,
    english: English | None = None,
) -> Ranker:
    """Its descriptions are the items that are answers. With no `measure`, their texts are not compared.

    For sentences that are not transcribed, `en`'s captions of their pictures stand in for the text.
    """
    rows, owners = np.unique([item.picture for item in items], return_inverse=True)
    answers = np.flatnonzero([item.is_answer for item in items])
    gallery = Gallery(pooled[rows], embedder)
    seconds = [item.seconds for item in items if item.is_answer]
    if measure and sum(bool(item.said.tokens) for item in items) >= _ENOUGH_WRITTEN * len(items):
        agreement = _by_text(items, owners, measure)[:, answers]
    else:
        alike = gallery.likeness(gallery.pooled).clip(0) ** 4
        if english and are_sentences(seconds):
            alike = _LOOKS_WEIGHT * alike + _by_english(english(rows.tolist()))
        agreement = alike[:, owners[answers]] * _usual_length(seconds)
    base = agreement.mean(axis=0)
    weights = gallery.inverse @ (agreement - base)
    return Ranker(gallery, weights, base, owners[answers])


def _by_text(items: Sequence[TrainingDescription], owners: np.ndarray, measure: Measure) -> np.ndarray:
    """[pictures, items]: each item's mean score against the picture's descriptions. Items come by picture."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    groups = [[items[n].said for n in own] for own in np.split(np.arange(len(items)), firsts[1:])]
    scores = measure.pairwise(groups)
    np.fill_diagonal(scores, OWN_AGREEMENT)
    return np.add.reduceat(scores.T, firsts) / np.bincount(owners)[:, None].astype(np.float32)


def _by_english(captions: Mapping[int, list[list[int]]]) -> np.ndarray:
    """[pictures, pictures]: the mean CIDEr of the second one's captions against the first one's."""
    groups = [[list(map(str, ids)) for ids in own or [[]]] for own in captions.values()]
    scores = pairwise_cider([words for group in groups for words in group], Rarity.count(groups))
    return group_means(group_means(scores, groups).T, groups)


def are_sentences(seconds: Sequence[float | None]) -> bool:
    known = [one for one in seconds if one]
    return bool(known) and bool(np.median(known) >= _LABEL_SECONDS)


def _usual_length(seconds: Sequence[float | None]) -> np.ndarray:
    """From 0 to 1: a recording much longer or shorter than most is less likely to fit another picture."""
    if not are_sentences(seconds):
        return np.ones(len(seconds))
    usual = np.median([one for one in seconds if one])
    lengths = np.log([one or usual for one in seconds])
    density = np.exp(-0.5 * ((lengths - lengths[:, None]) / _LENGTH_SPREAD) ** 2).mean(axis=1)
    return np.sqrt(density / density.max())


class NearestModel:
    def __init__(self, model: ModelFolder, search: SearchSettings) -> None:
        if search != model.info.search:
            raise UsageError("This model answers with stored descriptions, and has no search. Leave out --set.")
        self._folder, self._stored = model.path, load_descriptions(model.path)
        self._ranker = Ranker.load(model.path, self._stored, model.info.encoder.backbone.pooled_width)
        self._sure_from = model.info.sure_from

    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        rankings = self._ranker.ranking(features.pooled)[:, :best].tolist()
        doubts = self._ranker.doubts(features.pooled, self._sure_from)
        return [[self._answer(n, bool(unsure[n])) for n in own] for own, unsure in zip(rankings, doubts, strict=True)]

    def _answer(self, number: int, unsure: bool) -> Answer:
        stored = self._stored[number]
        return Answer(
            [list(piece) for piece in stored.pieces],
            unsure=unsure,
            source=stored.source,
            text=stored.text,
            recording=stored.recording_in(self._folder),
        )
