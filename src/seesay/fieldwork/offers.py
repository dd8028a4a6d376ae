"""Which picture a speaker sees next: one that has few descriptions, and is unlike those before it."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from seesay.errors import SeesayError, note, warn
from seesay.fieldwork.store import PHOTOS, PICTURES, picture_id
from seesay.files.pictures import find_pictures, unreadable
from seesay.files.progress import track
from seesay.models.folder import ModelFolder
from seesay.vision.cache import cached_features
from seesay.vision.settings import encoder_settings

_BEFORE_THE_START = 64  # pictures that are compared before the page opens
_AT_A_TIME = 16


def unlike_first(vectors: np.ndarray) -> list[int]:
    """The most typical row, and then always the one that is least like any before it."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    order = [int(np.argmax(vectors @ vectors.mean(axis=0)))]
    likeness = np.full(len(vectors), -np.inf)
    while len(order) < len(vectors):
        likeness = np.maximum(likeness, vectors @ vectors[order[-1]])
        likeness[order[-1]] = np.inf
        order.append(int(np.argmin(likeness)))
    return order


class Offers:
    """The pictures of a folder, by an id made of their content: a copy or a renamed file is the same picture."""

    def __init__(self, pictures: Path, out: Path, model: ModelFolder | None = None) -> None:
        """The encoder of `model` compares them, if there is one: a packed model brings its own."""
        self._encoder = (model.info.encoder, model.path) if model else (encoder_settings(), None)
        home, out = pictures.resolve(), out.resolve()
        ours = [out / PHOTOS]  # speakers' own photos are shown to nobody else
        if home != out and not home.is_relative_to(out / PICTURES):
            ours.append(out / PICTURES)  # copies of pictures that were offered before
        self.paths: dict[str, Path] = {}
        for path in track(list(filter(Path.is_file, find_pictures([home]))), "Reading pictures"):
            try:
                if not any(map(path.is_relative_to, ours)):
                    self.paths.setdefault(picture_id(path.read_bytes()), path)
            except OSError as error:
                warn(f"Left out: {unreadable(path, error)}")
        if not self.paths:
            raise SeesayError(f"{pictures} has no pictures. Name a folder of pictures to describe.")
        self._order = sorted(self.paths)  # in effect at random, until they are compared
        self._vectors: dict[str, np.ndarray] = {}

    def choose(self, load: Counter[str], seen: Collection[str]) -> str | None:
        """The first picture with the least `load`, of those not `seen`."""
        fresh = (key for key in self._order if key in self.paths and key not in seen)
        return min(fresh, key=load.__getitem__, default=None)

    def leave_out(self, key: str, why: object) -> None:
        if self.paths.pop(key, None):
            warn(f"Left out: {why}")

    @contextmanager
    def comparing(self) -> Iterator[None]:
        """Compare the first pictures now, and the others while speakers record."""
        waiting, stop = list(self._order), threading.Event()
        note(f"Comparing {len(waiting):,} pictures, to offer unlike ones first.")
        can_compare = self._compare(waiting[:_BEFORE_THE_START])
        if not self.paths:
            raise SeesayError("None of the pictures can be read.")
        self._sort()

        def compare_the_rest() -> None:
            for start in range(_BEFORE_THE_START, len(waiting), _AT_A_TIME):
                end = start + _AT_A_TIME
                if stop.is_set() or not can_compare or not self._compare(waiting[start:end]):
                    return
                has_doubled = start.bit_count() == 1
                if has_doubled or end >= len(waiting):
                    self._sort()

        worker = threading.Thread(target=compare_the_rest)
        worker.start()
        try:
            yield
        finally:
            stop.set()
            worker.join()

    def _compare(self, keys: list[str]) -> bool:
        paths = {key: path for key in keys if (path := self.paths.get(key))}
        try:
            features = cached_features(list(paths.values()), *self._encoder)
        except SeesayError as error:
            warn(f"The pictures come in a random order, since they cannot be compared. {error}")
            return False
        for index, (key, vector) in enumerate(zip(paths, features.pooled(), strict=True)):
            if index in features.failed:
                self.leave_out(key, features.failed[index])
            else:
                self._vectors[key] = vector
        return True

    def _sort(self) -> None:
        if keys := list(self._vectors):
            vectors = np.stack([self._vectors[key] for key in keys])
            compared = [keys[index] for index in unlike_first(vectors)]
            self._order = compared + [key for key in self._order if key not in self._vectors]
