"""The earlier home of `seesay.consent.made`."""

from collections.abc import Iterable
from pathlib import Path

from seesay.consent import AUDIO, PRIVATE
from seesay.model.folder import ModelFolder, note_model, read_model

__all__ = ["AUDIO", "PRIVATE", "note_made", "refuse_withdrawn", "require_shareable"]


def note_made(kind: str, path: Path, recordings: Iterable[Path]) -> None:
    note_model("model", read_model(path))


def refuse_withdrawn(model: ModelFolder) -> None:
    model.require("voice")


def require_shareable(model: ModelFolder) -> None:
    model.require("share")
