"""k-means, for sound units and for the pictures that a model is familiar with."""

import numpy as np

_TRIALS = 6  # points tried for each starting centre


def k_means(points: np.ndarray, count: int, seed: int, rounds: int = 20) -> np.ndarray:
    """Centres [count, D] of points [N, D], by Lloyd's algorithm from a greedy k-means++ start."""
    from scipy.sparse import csr_array

    random = np.random.default_rng(seed)
    few = points[random.permutation(len(points))[: 50 * count]]
    centres, distances = np.empty((count, points.shape[1]), np.float32), np.full(len(few), 1e9)
    squares = np.square(few).sum(axis=1, keepdims=True)
    for number in range(count):
        trials = few[random.choice(len(few), _TRIALS, p=distances / distances.sum())]
        left = np.minimum(distances[:, None], (squares - 2 * closeness(few, trials)).clip(1e-9))  # [few, trials]
        best = left.sum(axis=0).argmin()
        centres[number], distances = trials[best], left[:, best]
    for _ in range(rounds):
        nearest = closeness(points, centres).argmax(axis=1)
        ones = np.ones(len(points), np.float32)
        members = csr_array((ones, (nearest, np.arange(len(points)))), shape=(count, len(points)))
        sizes = members.sum(axis=1)[:, None]
        centres = np.where(sizes > 0, members @ points / np.maximum(sizes, 1), centres)
    return centres


def closeness(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """[N, K] minus half the squared distance, but for a constant in each row."""
    return points @ centres.T - np.square(centres).sum(axis=1) / 2
