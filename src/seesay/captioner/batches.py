"""Reading pictures for the encoder, a batch at a time."""

from collections.abc import Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from seesay.files.pictures import PictureError, PictureSource, rereadable
from seesay.vision.encoder import Encoder

_BATCH = 8  # pictures that are searched together

Prepared = tuple[PictureSource, np.ndarray | PictureError]


def prepared_batches(pictures: Iterable[PictureSource], encoder: Encoder, one_by_one: bool) -> Iterator[list[Prepared]]:
    """Each picture, with its pixels or with why it has none. A generator is never read ahead."""

    def prepare(source: PictureSource) -> Prepared:
        try:
            return source, encoder.prepare(source)
        except PictureError as error:
            return source, error

    waiting = map(rereadable, pictures)
    if one_by_one or not isinstance(pictures, Sized):
        yield from ([prepare(source)] for source in waiting)
        return
    # The next batch's files are decoded while this one is in the encoder.
    with ThreadPoolExecutor(1) as reader:
        ahead = [reader.submit(prepare, source) for source in islice(waiting, _BATCH)]
        while batch := ahead:
            ahead = [reader.submit(prepare, source) for source in islice(waiting, _BATCH)]
            yield [future.result() for future in batch]
