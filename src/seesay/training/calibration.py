"""Fitting a model's confidence, and learning which pictures are familiar to it."""

from collections.abc import Sequence

import numpy as np

from seesay.arrays import unit_length
from seesay.listening.clusters import k_means
from seesay.model.confidence import Familiar, judge, sigmoid, signals
from seesay.model.gallery import CLOSE
from seesay.model.info import Calibration
from seesay.search.graphs import Candidate

_SMALLEST_DEV = 50
_MOST_CENTRES = 256
_STRANGE_SHARE = 0.015  # of dev pictures that count as unlike the training set
_DOUBTFUL_SHARE = 0.025  # of dev captions that count as unsure by their confidence
_BINS = 5


def find_familiar(pooled: np.ndarray) -> Familiar:
    """Clusters of the pictures' directions, with ten pictures or more to a centre on average."""
    count = min(_MOST_CENTRES, 1 + len(pooled) // 10)
    return Familiar(unit_length(k_means(unit_length(pooled), count, seed=0)))


def _logistic_regression(inputs: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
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
    captions: Sequence[Candidate], likeness: np.ndarray, cider: np.ndarray, by_jury: bool = False
) -> tuple[Calibration, list[tuple[int, float, float]]]:
    """From held-out pictures' captions. Also gives, for each fifth: count, mean confidence, share that were good.

    With `by_jury`, `likeness` is a gallery's closeness, which has a limit of its own.
    """
    spread = float(likeness.std()) / 4 + 1e-4
    if len(captions) < _SMALLEST_DEV:
        edge = CLOSE if by_jury else 0.85 * float(likeness.min())
        return Calibration(unfamiliar_below=edge, spread=spread), []
    good = cider >= np.median(cider)
    inputs = [signals(*pair, by_jury) for pair in zip(captions, likeness, strict=True)]
    weights = tuple(_logistic_regression(np.array(inputs), good))
    edge = CLOSE if by_jury else float(np.quantile(likeness, _STRANGE_SHARE))
    fitted = Calibration(unfamiliar_below=edge, spread=spread, weights=weights, by_agreement=by_jury)
    confidence = np.array([judge(fitted, *pair)[0] for pair in zip(captions, likeness, strict=True)], dtype=float)
    bins = np.array_split(np.argsort(confidence), _BINS)
    return (
        fitted.model_copy(update={"unsure_below": float(np.quantile(confidence, _DOUBTFUL_SHARE))}),
        [(len(rows), float(confidence[rows].mean()), float(good[rows].mean())) for rows in bins],
    )
