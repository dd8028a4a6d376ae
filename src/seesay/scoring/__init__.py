"""How good captions are: scores, evaluations and correlations, and the reading of their files."""

from seesay.scoring.results import Scores
from seesay.scoring.scorer import Scorer, score

__all__ = ["Scorer", "Scores", "score"]
