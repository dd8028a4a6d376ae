"""Describe a picture in words, in phones and aloud, and measure how good descriptions are."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seesay import files  # noqa: F401  (it switches telemetry off before any library loads)
from seesay.errors import SeesayError
from seesay.version import __version__ as __version__

if TYPE_CHECKING:
    from seesay.captioner import Captioner
    from seesay.captioner.captioner import Read
    from seesay.description import Description
    from seesay.fieldwork.app.build import app
    from seesay.fieldwork.book import book
    from seesay.fieldwork.transcribe import transcribe
    from seesay.files.pictures import PictureSource
    from seesay.models.folder import ModelFolder
    from seesay.models.speak import speak
    from seesay.reports.evaluation_files import evaluate
    from seesay.scoring import Scores, score
    from seesay.scoring.agreement import Agreement, correlate
    from seesay.scoring.evaluation import Evaluation
    from seesay.search.settings import SearchSettings
    from seesay.training.pipeline import Trained, train
    from seesay.training.voice.add import voice

__all__ = [
    "Agreement",
    "Captioner",
    "Description",
    "Evaluation",
    "Scores",
    "SeesayError",
    "Trained",
    "app",
    "book",
    "correlate",
    "describe",
    "evaluate",
    "load",
    "score",
    "speak",
    "train",
    "transcribe",
    "voice",
]

_HOMES = {
    "Captioner": "seesay.captioner",
    "Description": "seesay.description",
    "Evaluation": "seesay.scoring.evaluation",
    "app": "seesay.fieldwork.app.build",
    "book": "seesay.fieldwork.book",
    "speak": "seesay.models.speak",
    "transcribe": "seesay.fieldwork.transcribe",
    "voice": "seesay.training.voice.add",
    "evaluate": "seesay.reports.evaluation_files",
    **dict.fromkeys(["Agreement", "correlate"], "seesay.scoring.agreement"),
    **dict.fromkeys(["Scores", "score"], "seesay.scoring"),
    **dict.fromkeys(["Trained", "train"], "seesay.training.pipeline"),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import seesay` stays quick."""
    if name not in _HOMES:
        raise AttributeError(f"module 'seesay' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


def load(
    model: "str | Path | ModelFolder" = "en",
    voice: str | None = None,
    search: "SearchSettings | dict[str, Any] | None" = None,
    any_kind: bool = False,
) -> "Captioner":
    """Open a model by its bundled name, its folder or its Hugging Face repository."""
    captioner: Captioner = __getattr__("Captioner")(model, voice, search, any_kind)
    return captioner


_last_loaded: dict[str | Path, "Captioner"] = {}


def describe(
    picture: "PictureSource", model: str | Path = "en", *, best: int = 1, read: "Read" = False
) -> "Description":
    """Describe a path, bytes, a binary file, a PIL image or an array. The model stays loaded for the next call."""
    earlier = _last_loaded.get(model)
    captioner = earlier.latest() if earlier else load(model)
    _last_loaded.clear()
    _last_loaded[model] = captioner
    return captioner.describe(picture, best, read)
