"""Beam search over many pictures at once, and the ranking of the captions that it finds."""

import math
from collections import Counter
from typing import Any

import numpy as np

from seesay.arrays import unit_length
from seesay.language.vocabulary import END, START, UNKNOWN, Vocabulary
from seesay.search.graphs import Candidate, Graphs
from seesay.search.guards import Guard
from seesay.search.names import Prompt
from seesay.search.real_words import RealWords
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features

_LIKELY = math.log(0.2)  # a piece that one description in five would use is beyond doubt
_LONGEST_RUN = 4
_TEMPERATURE = 2.0  # flattens the candidates' probabilities, so that the first does not outvote the rest

_PARTS = 16  # of a row of scores, for each one that is wanted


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
        fluency = candidate.log_prob / (len(candidate.ids) + 1) ** settings.length_penalty
        return fluency + settings.consensus * candidate.agreement - settings.check * candidate.doubt

    return sorted(candidates, key=score, reverse=True)


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` highest scores, best first."""
    # A row is long, and few of its scores matter: none below the peaks of its `count` best parts.
    starts = np.arange(0, scores.shape[1], max(scores.shape[1] // (_PARTS * count), 1))
    floors = np.sort(np.maximum.reduceat(scores, starts, axis=1))[:, -count]
    best = np.empty((len(scores), count), np.int64)
    for top, row, floor in zip(best, scores, floors, strict=True):
        high = np.flatnonzero(~(row < floor))  # a damaged network may give NaN
        top[:] = high[np.argsort(-row[high], kind="stable")[:count]]
    return best


class _Finished:
    """The best ended captions of each picture so far."""

    def __init__(self, pictures: int, beam: int) -> None:
        self.scores = np.full((pictures, beam), -np.inf)
        self.kept: list[dict[int, tuple[Candidate, np.ndarray]]] = [{} for _ in range(pictures)]

    def offer(self, picture: int, score: float, candidate: Candidate, trail: np.ndarray) -> None:
        worst = int(self.scores[picture].argmin())
        if score > self.scores[picture, worst]:
            self.scores[picture, worst] = score
            self.kept[picture][worst] = (candidate, trail)

    def ranked(self, picture: int, attention: list[np.ndarray]) -> list[Candidate]:
        slots = sorted(self.kept[picture], key=lambda slot: -self.scores[picture, slot])
        found = [self.kept[picture][slot] for slot in slots]
        if attention:
            for candidate, trail in found:
                candidate.attention = np.stack([attention[step][row] for step, row in enumerate(trail)])
        return [candidate for candidate, _ in found]


def beam_search(
    graphs: Graphs,
    started: dict[str, Any],
    settings: SearchSettings,
    words: RealWords | None = None,
    prompt: Prompt | None = None,
) -> list[list[Candidate]]:
    """Each picture's best captions, best first, given the outputs of the `start` graph.

    Every live caption is also tried with the end token after it, at the network's own probability. So each
    result is a sentence that the network ended, and none is merely cut off at the length limit.
    """
    beam = settings.beam
    guard = Guard(settings.guards) if settings.guards else None
    memory = {name: value for name, value in started.items() if name.startswith("memory_")}
    state = {name: value for name, value in started.items() if name.startswith("state_")}
    pictures = len(next(iter(state.values())))
    finished = _Finished(pictures, beam)
    attention: list[np.ndarray] = []
    doubts = piece_doubts(started["presence"]) if "presence" in started else None  # [pictures, vocabulary]
    if prompt and doubts is not None:
        doubts[:, prompt.slots] = 0  # the name is what the picture shows

    active = np.arange(pictures)  # the pictures still searched; each has `width` rows
    totals = np.zeros((pictures, 1), dtype=np.float32)  # [active, width] log probabilities, less the steering
    history = np.zeros((pictures, 0), dtype=np.int64)  # [rows, length]
    trails = history.copy()  # [rows, length] the row that each piece came from, for its attention
    tokens = np.full(pictures, START, dtype=np.int64)

    for length in range(settings.max_length + 1):
        width = totals.shape[1]
        outputs = graphs.run("step", tokens=tokens, **memory, **state)
        log_probs = outputs["log_probs"]  # [rows, vocabulary]
        if "attention" in outputs:
            attention.append(outputs["attention"])
        if guard and length:
            guard.apply(log_probs, history)
        if words and not settings.new_words:
            words.apply(log_probs, history)
        if prompt:
            prompt.apply(log_probs, history, active.repeat(width))
        divisor = (length + 1) ** settings.length_penalty
        if length:
            ended = totals + log_probs[:, END].reshape(-1, width)
            better = ended / divisor > finished.scores[active].min(axis=1, keepdims=True)
            for row in np.flatnonzero(better):
                total = float(ended.flat[row])
                picture = active[row // width]
                doubt = 0.0 if doubts is None else float(doubts[picture, history[row]].sum())
                candidate = Candidate(history[row].tolist(), total + settings.steer * doubt, doubt=doubt)
                finished.offer(picture, total / divisor, candidate, trails[row].copy())

        log_probs[:, [START, END, UNKNOWN]] = -np.inf
        scores = log_probs.reshape(len(active), width, -1) + totals[:, :, None]
        if doubts is not None and settings.steer:
            scores -= settings.steer * doubts[active, None]
        scores = scores.reshape(len(active), -1)  # [active, width * vocabulary]
        chosen = _best(scores, min(beam, scores.shape[1]))
        totals = np.take_along_axis(scores, chosen, axis=1)
        # A picture is done once its best live caption already scores below all the ended ones.
        going = totals[:, 0] / divisor > finished.scores[active].min(axis=1)
        if not going.any():
            break
        parents, tokens = np.divmod(chosen[going], log_probs.shape[1])
        rows = (parents + width * np.flatnonzero(going)[:, None]).ravel()
        tokens, totals, active = tokens.ravel(), totals[going], active[going]
        history = np.column_stack([history[rows], tokens])
        trails = np.column_stack([trails[rows], rows])
        state = {name: outputs["next_" + name][rows] for name in state}
        if totals.shape[1] != width or not going.all():
            memory = {name: value[rows] for name, value in memory.items()}

    return [finished.ranked(picture, attention) for picture in range(pictures)]


def decode(
    graphs: Graphs,
    features: Features,
    vocabulary: Vocabulary,
    settings: SearchSettings,
    words: RealWords | None = None,
    prompt: Prompt | None = None,
) -> list[list[Candidate]]:
    """Each picture's candidates, best first. The list is empty only if the network ended no sentence."""
    if settings.method == "phrases":
        from seesay.papers.phi_lstm.search import search_phrases

        return search_phrases(graphs, features, vocabulary, settings)
    wishes = {} if settings.typicality is None else {"typicality": np.full(len(features), settings.typicality, "f")}
    started = graphs.run("start", pooled=features.pooled, grid=features.grid, **wishes)
    if prompt:
        started["memory_gist"] = started["memory_gist"] + prompt.gist
    found = beam_search(graphs, started, settings, words, prompt)
    if settings.consensus:
        for candidates in found:
            measure_agreement(candidates)
    return [rank(candidates, settings) for candidates in found]
