"""Fitting the meaning map of phonesim and picturesim. docs/phone-metrics.md says how its constants were chosen."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from seesay.arrays import divide, unit_length
from seesay.metrics.meaning import STRETCH_LENGTHS, MeaningMap
from seesay.metrics.statistics import Tokens
from seesay.metrics.stretches import Stretches, Usage

_DIMENSIONS = 192
_WHITENING = 0.25  # each principal axis is divided by its variance to this power
_RIDGE = 2.0
_ITERATIONS = 20
_MAP_BYTES = 3_200_000  # for the axes, and a row of weights for as many stretches as then fit
_COUNTED = 100_000  # stretches whose counts are kept, at 8 bytes each


def fit_meaning_map(captions: Sequence[Tokens], pooled: np.ndarray) -> MeaningMap:
    """Ridge regression from the captions' stretches to their pictures' `pooled` vectors [captions, width]."""
    pictures = unit_length(pooled.astype(np.float32))
    centre = pictures.mean(axis=0)
    pictures -= centre
    axes = _principal_axes(pictures).astype(np.float16)

    stretches = Stretches(captions)
    usage = Usage.of(stretches, _COUNTED)
    keys, counts = np.unique(stretches.distinct(STRETCH_LENGTHS)[0], return_counts=True)
    room = (_MAP_BYTES - axes.nbytes) // (_DIMENSIONS + 8)
    features = np.sort(keys[np.argsort(-counts, kind="stable")[:room]])
    vectors = usage.vectors(stretches, STRETCH_LENGTHS, features)
    rows = sparse.csr_array((vectors.values.astype(np.float32), (vectors.rows, vectors.columns)), vectors.shape)

    weights = _ridge(rows, pictures @ axes.astype(np.float32))
    scales = np.abs(weights).max(axis=1) / 127
    quantised = np.rint(divide(weights, scales[:, None])).astype(np.int8)
    return MeaningMap(usage, features, quantised, scales, -(rows.mean(axis=0) @ weights), centre, axes)


def _principal_axes(centred: np.ndarray) -> np.ndarray:
    width = centred.shape[1]
    variances, axes = eigh(centred.T @ centred, subset_by_index=(max(width - _DIMENSIONS, 0), width - 1))
    # A small corpus has axes that hold next to nothing, and those must not be blown up.
    shares = np.maximum(divide(variances, variances[-1]), 1e-3)
    return (axes * shares**-_WHITENING)[:, ::-1]


def _ridge(rows: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Conjugate gradients on the normal equations of the centred rows, for all targets at once."""
    mean, transposed = rows.mean(axis=0), rows.T.tocsr()
    residual = transposed @ targets
    weights, direction, size = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0)
    for _ in range(_ITERATIONS):
        applied = transposed @ (rows @ direction - mean @ direction) + _RIDGE * direction
        step = divide(size, (direction * applied).sum(axis=0))
        weights += step * direction
        residual -= step * applied
        size, before = (residual**2).sum(axis=0), size
        direction = residual + divide(size, before) * direction
    return weights
