"""How good captions are: `score`, `evaluate` and `correlate`, and the reading of their files."""

from seesay.scoring.joining import Captions
from seesay.scoring.results import Scores
from seesay.scoring.scorer import MAX_TOKENS, PathLike, Scorer, score

__all__ = ["MAX_TOKENS", "Captions", "PathLike", "Scorer", "Scores", "score"]
