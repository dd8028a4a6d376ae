"""SigLIP's text side, without PyTorch. Its vectors share a space with the default encoder's pooled ones."""

import string
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from seesay.arrays import unit_length
from seesay.files.downloads import fetch
from seesay.files.progress import track
from seesay.vision.encoder import running_settings
from seesay.vision.settings import DEFAULT_ENCODER, Precision, encoder_settings
from seesay.vision.siglip import open_tower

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


class TextEncoder:
    def __init__(self, precision: Precision = "float32") -> None:
        self._settings = running_settings(encoder_settings(precision=precision))
        self._session = open_tower("text", self._settings.revision, self._settings.precision)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors [N, 768]."""
        ids, position = np.unique(token_ids(texts), axis=0, return_inverse=True)
        size = 1 if self._settings.precision == "int8" else 16  # int8 takes its scales from the whole batch
        vectors = np.empty((len(ids), self._settings.backbone.pooled_width), np.float32)
        for start in track(range(0, len(ids), size), f"Encoding {len(ids)} texts"):
            (vectors[start : start + size],) = self._session.run(None, {"ids": ids[start : start + size]})
        return unit_length(vectors)[position.ravel()]
