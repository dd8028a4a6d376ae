"""Reading and encoding pictures, a batch at a time."""

from collections.abc import Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np

from seesay.files.pictures import PictureError, PictureSource, rereadable
from seesay.vision.encoder import Encoder
from seesay.vision.features import Features

BATCH = 8  # pictures that are searched together
_AHEAD = 2  # batches: one is read and one is encoded while the caller searches a third

Prepared = tuple[PictureSource, np.ndarray | PictureError]


@dataclass(frozen=True)
class EncodedBatch:
    pictures: list[Prepared]  # each with its pixels, or with why it has none
    pixels: list[np.ndarray]  # of those that could be read
    features: Features  # of the same


def encoded_batches(pictures: Iterable[PictureSource], encoder: Encoder, one_by_one: bool) -> Iterator[EncodedBatch]:
    """A generator is never read ahead."""

    def prepare(source: PictureSource) -> Prepared:
        try:
            return source, encoder.prepare(source)
        except PictureError as error:
            return source, error

    def encode(prepared: Iterable[Prepared]) -> EncodedBatch:
        found = list(prepared)
        pixels = [result for _, result in found if isinstance(result, np.ndarray)]
        return EncodedBatch(found, pixels, encoder.encode(pixels))

    waiting = map(rereadable, pictures)
    if one_by_one or not isinstance(pictures, Sized):
        yield from (encode([prepare(source)]) for source in waiting)
        return
    reading, encoding = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    ahead: list[Future[EncodedBatch]] = []
    try:
        while sources := list(islice(waiting, BATCH)):
            ahead.append(encoding.submit(encode, reading.map(prepare, sources)))
            if len(ahead) > _AHEAD:
                yield ahead.pop(0).result()
        yield from (future.result() for future in ahead)
    finally:
        encoding.shutdown(cancel_futures=True)
        reading.shutdown(cancel_futures=True)
