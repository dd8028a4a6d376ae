"""The kinds of model. Each has one file here, which writes, opens and answers from its part of a model folder."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from seesay.models.folder import ModelFolder, damaged
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features

# By the `answerer` in `model.json`, which is also the name of the kind's file.
_KINDS = {
    "network": "NetworkModel",
    "named": "NamedModel",
    "consensus": "ConsensusModel",
    "nearest": "NearestModel",
    "pronounced": "PronouncedModel",
}


@dataclass
class Answer:
    pieces: list[list[str]]  # words, characters, or word-like runs of phones or units
    confidence: float | None = None
    unsure: bool = False
    phrases: list[dict[str, Any]] | None = None
    attention: np.ndarray | None = None  # [pieces, grid cells]
    spoken: str | None = None  # an English sentence to say in place of the pieces and their doubt
    remark: str | None = None  # one to say after them

    # A stored description. With a recording, it needs no pieces.
    source: str | None = None  # the picture that it was given for
    text: str | None = None  # as it was typed
    recording: Path | None = None  # a FLAC file in the model folder


class Answerer(Protocol):
    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        """At most `best` answers for each picture, the best first."""


def open_answerer(model: ModelFolder, search: SearchSettings) -> Answerer:
    kind = model.info.answerer
    if kind not in _KINDS:
        raise damaged(model.path, f"there is no answerer '{kind}'")
    return getattr(import_module(f"seesay.models.{kind}"), _KINDS[kind])(model, search)
