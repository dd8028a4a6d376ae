"""Choosing among a picture's candidate captions: by probability, by consensus, and by the picture."""

import math
from collections import Counter

import numpy as np

from seesay.arrays import unit_length
from seesay.search.graphs import Candidate
from seesay.search.settings import SearchSettings

_LIKELY = math.log(0.2)  # a piece that one description in five would use is beyond doubt
_LONGEST_RUN = 4
_TEMPERATURE = 2.0  # flattens the candidates' probabilities, so that the first does not outvote the rest


def piece_doubts(presence: np.ndarray) -> np.ndarray:
    """From the log probability that a description of the picture holds each piece, [pictures, vocabulary]."""
    return np.maximum(0, _LIKELY - presence)


def measure_agreement(candidates: list[Candidate]) -> None:
    """Minimum Bayes risk: each candidate's expected n-gram cosine with a caption drawn from the candidates."""
    if len(candidates) < 2:
        return
    likeness = np.zeros((len(candidates), len(candidates)))
    for size in range(1, _LONGEST_RUN + 1):
        counts = [Counter(zip(*(c.ids[n:] for n in range(size)), strict=False)) for c in candidates]
        columns = {run: column for column, run in enumerate(dict.fromkeys(r for runs in counts for r in runs))}
        vectors = np.zeros((len(candidates), len(columns)))
        for row, runs in enumerate(counts):
            for run, count in runs.items():
                # Ids go from common to rare, so by Zipf's law their logarithm stands in for CIDEr's IDF.
                vectors[row, columns[run]] = count * math.log(max(run))
        vectors = unit_length(vectors)
        likeness += vectors @ vectors.T / _LONGEST_RUN
    log_probs = np.array([candidate.log_prob for candidate in candidates])
    weights = np.exp((log_probs - log_probs.max()) / _TEMPERATURE)
    for candidate, agreement in zip(candidates, likeness @ weights / weights.sum(), strict=True):
        candidate.agreement = float(agreement)


def rank(candidates: list[Candidate], settings: SearchSettings) -> list[Candidate]:
    def score(candidate: Candidate) -> float:
        fluency = (candidate.log_prob + candidate.favour) / (len(candidate.ids) + 1) ** settings.length_penalty
        return fluency + settings.consensus * candidate.agreement - settings.check * candidate.doubt

    return sorted(candidates, key=score, reverse=True)
