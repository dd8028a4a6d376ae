"""SigLIP's text side, without PyTorch. Its vectors share a space with the default encoder's pooled ones."""

import functools
import json
import string
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np
from tokenizers import Tokenizer

from seesay.arrays import group_means, unit_length
from seesay.files.cache import cache_folder
from seesay.files.downloads import fetch
from seesay.files.onnx_sessions import open_session
from seesay.files.progress import track
from seesay.vision.cache import RowStore, content_key
from seesay.vision.encoder import running_settings
from seesay.vision.settings import DEFAULT_ENCODER, GRAPH_VERSION, Precision, encoder_settings
from seesay.vision.siglip import tower_graph

_LENGTH = 64
_END = 1  # the id that ends a text, and pads it
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def token_ids(texts: Sequence[str]) -> np.ndarray:
    """[N, 64]: texts as SigLIP saw them in training. Those longer than 63 tokens are cut."""
    tokenizer = Tokenizer.from_file(str(fetch(DEFAULT_ENCODER, "tokenizer.json", encoder_settings().revision)))
    plain = [" ".join(text.lower().translate(_NO_PUNCTUATION).split()) for text in texts]
    ids = np.full((len(texts), _LENGTH), _END, np.int64)
    for row, encoding in zip(ids, tokenizer.encode_batch(plain, add_special_tokens=False), strict=True):
        tokens = encoding.ids[: _LENGTH - 1]
        row[: len(tokens)] = tokens
    return ids


class EncodesText(Protocol):
    def encode(self, texts: Sequence[str]) -> np.ndarray: ...


class TextEncoder:
    def __init__(self, precision: Precision = "float32") -> None:
        self._settings = running_settings(encoder_settings(precision=precision))
        graph = tower_graph("text", self._settings)
        self._session = open_session(graph, gpu=self._settings.precision != "int8", own=True)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors [N, 768]."""
        ids, position = np.unique(token_ids(texts), axis=0, return_inverse=True)
        size = 1 if self._settings.precision == "int8" else 16  # int8 takes its scales from the whole batch
        vectors = np.empty((len(ids), self._settings.backbone.pooled_width), np.float32)
        for start in range(0, len(ids), size):
            (vectors[start : start + size],) = self._session.run(None, {"ids": ids[start : start + size]})
        return unit_length(vectors)[position.ravel()]


def cached_text_vectors(
    groups: Sequence[Sequence[str]],
    load: Callable[[], EncodesText] = TextEncoder,
    *,
    precision: Precision = "float32",
    batch_size: int = 128,
    rank: int = 0,
    ranks: int = 1,
) -> np.ndarray:
    """[len(groups), 768]: the mean of each group's unit vectors. `load` is called only if the cache lacks some."""
    settings = encoder_settings()
    name = f"siglip-text-{precision}-{settings.revision[:12]}-v{GRAPH_VERSION}"
    store = RowStore(cache_folder("features", name), settings.backbone.pooled_width)
    keys = [content_key(json.dumps(sorted(group)).encode()) for group in groups]
    group_of, load = dict(zip(keys, groups, strict=True)), functools.cache(load)

    def compute(missing: list[bytes]) -> Iterator[tuple[list[bytes], np.ndarray]]:
        label = f"Encoding {len(missing):,} texts, {batch_size} at a time"
        for start in track(range(0, len(missing), batch_size), label):
            batch = missing[start : start + batch_size]
            texts = [group_of[key] or [""] for key in batch]
            yield batch, group_means(load().encode([text for group in texts for text in group]), texts)

    store.fill(keys, compute, rank, ranks)
    return np.asarray(store.rows())[[store.positions[key] for key in keys]].astype(np.float32)
