"""How far a caption can be trusted: fitting that on held-out pictures, and judging a new caption."""

from collections.abc import Sequence

import numpy as np

from seesay.arrays import sigmoid
from seesay.models.info import Calibration
from seesay.search.graphs import Candidate

CLOSE = 0.35  # under this closeness, a picture is unlike all the stored ones

_SMALLEST_DEV = 50
_STRANGE_SHARE = 0.015  # of dev pictures that count as unlike the training set
_DOUBTFUL_SHARE = 0.025  # of dev captions that count as unsure by their confidence
_BINS = 5


def signals(candidate: Candidate, likeness: float, calibration: Calibration) -> np.ndarray:
    steps = len(candidate.ids) + 1
    fluency = candidate.log_prob / steps
    if calibration.by_votes or calibration.by_agreement:
        fluency = candidate.votes if calibration.by_votes else candidate.agreement
    return np.array([fluency, candidate.doubt / steps, likeness, 1.0])


def judge(calibration: Calibration, candidate: Candidate, likeness: float) -> tuple[float | None, bool]:
    """The chance that the caption is as good as the median dev caption, and whether to say "not sure"."""
    strange = likeness < calibration.unfamiliar_below
    if calibration.weights is None:
        return None, strange
    # Dev says nothing of pictures far from the training set, so there the estimate is pulled to zero.
    familiar = sigmoid(np.array((likeness - calibration.unfamiliar_below) / calibration.spread))
    inputs = signals(candidate, likeness, calibration)
    confidence = float(sigmoid(inputs @ calibration.weights) * familiar)
    return confidence, strange or confidence < calibration.unsure_below


def logistic_regression(inputs: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Newton's method, with a light ridge on the standardised inputs. The last input is the constant 1."""
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    mean[-1], deviation[-1] = 0, 1
    x, weights = (inputs - mean) / deviation, np.zeros(inputs.shape[1])
    for _ in range(25):
        chance = sigmoid(x @ weights)
        curvature = (x.T * (chance * (1 - chance))) @ x + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, x.T @ (chance - outcomes) + weights)
    weights /= deviation
    weights[-1] -= weights @ mean
    return weights


def calibrate(
    captions: Sequence[Candidate], likeness: np.ndarray, cider: np.ndarray, by_consensus: bool = False
) -> tuple[Calibration, list[tuple[int, float, float]]]:
    """From held-out pictures' captions. Also gives, for each fifth: count, mean confidence, share that were good.

    With `by_consensus`, `likeness` is a gallery's closeness, which has a limit of its own.
    """
    spread = float(likeness.std()) / 4 + 1e-4
    if len(captions) < _SMALLEST_DEV:
        edge = CLOSE if by_consensus else 0.85 * float(likeness.min())
        return Calibration(unfamiliar_below=edge, spread=spread), []
    good = cider >= np.median(cider)
    edge = CLOSE if by_consensus else float(np.quantile(likeness, _STRANGE_SHARE))
    fitted = Calibration(unfamiliar_below=edge, spread=spread, by_votes=by_consensus)
    inputs = [signals(*pair, fitted) for pair in zip(captions, likeness, strict=True)]
    fitted = fitted.model_copy(update={"weights": tuple(logistic_regression(np.array(inputs), good))})
    confidence = np.array([judge(fitted, *pair)[0] for pair in zip(captions, likeness, strict=True)], dtype=float)
    bins = np.array_split(np.argsort(confidence), _BINS)
    return (
        fitted.model_copy(update={"unsure_below": float(np.quantile(confidence, _DOUBTFUL_SHARE))}),
        [(len(rows), float(confidence[rows].mean()), float(good[rows].mean())) for rows in bins],
    )
