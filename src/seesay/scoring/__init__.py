"""How good captions are: `score`, `evaluate` and `correlate`, and the reading of their files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seesay.scoring.joining import Captions
from seesay.scoring.results import Scores
from seesay.scoring.scorer import MAX_TOKENS, Scorer, score
from seesay.scoring.sources import PathLike

if TYPE_CHECKING:
    from seesay.scoring.agreement import Agreement, correlate
    from seesay.scoring.evaluation import Evaluation, evaluate

__all__ = [
    "MAX_TOKENS",
    "Agreement",
    "Captions",
    "Evaluation",
    "PathLike",
    "Scorer",
    "Scores",
    "correlate",
    "evaluate",
    "score",
]

_HOMES = {"Agreement": "agreement", "correlate": "agreement", "Evaluation": "evaluation", "evaluate": "evaluation"}


def __getattr__(name: str) -> Any:
    """Import on first use: `score` must not wait for the captioner."""
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
