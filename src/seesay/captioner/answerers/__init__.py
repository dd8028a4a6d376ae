"""What finds a picture's description. `answerer` in `model.json` names one of the files here."""

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from seesay.model.folder import ModelFolder, damaged
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features


@dataclass
class Answer:
    pieces: list[list[str]]  # words, characters, or word-like runs of phones or units
    confidence: float | None = None
    unsure: bool = False
    phrases: list[dict[str, Any]] | None = None
    attention: np.ndarray | None = None  # [pieces, grid cells]
    spoken: str | None = None  # an English sentence to say in place of the pieces and their doubt

    # A stored description. With a recording, it needs no pieces.
    source: str | None = None  # the picture that it was given for
    text: str | None = None  # as it was typed
    recording: Path | None = None  # a FLAC file in the model folder


class Answerer(Protocol):
    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        """At most `best` answers for each picture, the best first."""


def open_answerer(model: ModelFolder, search: SearchSettings) -> Answerer:
    """Each file gives its class as `ANSWERER`."""
    module = f"{__name__}.{model.info.answerer}"
    if find_spec(module) is None:
        raise damaged(model.path, f"there is no answerer '{model.info.answerer}'")
    return import_module(module).ANSWERER(model, search)
