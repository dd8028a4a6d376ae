"""Drawing many captions for a picture, and ranking them by how well each agrees with the others."""

from collections import Counter
from typing import Any

import numpy as np

from seesay.language.vocabulary import END, START, UNKNOWN, Vocabulary
from seesay.metrics.pairwise import Rarity, pairwise_cider
from seesay.search.choice import piece_doubts
from seesay.search.graphs import Candidate, Graphs
from seesay.search.guards import Guard
from seesay.search.settings import SearchSettings

_LEAST_CHANCE = 0.05  # of the likeliest piece's; rarer ones are mostly noise


def _lots(samples: int, steps: int) -> np.ndarray:
    """[steps, samples] numbers spread evenly from 0 to 1. They are fixed, so a picture always gets one answer."""
    order = np.random.RandomState(0).random_sample((steps, samples)).argsort(axis=1)
    return (order + 0.5) / samples


def sample(
    graphs: Graphs, started: dict[str, Any], picture: int, settings: SearchSettings
) -> list[tuple[Candidate, int]]:
    """The captions that were drawn for one picture of `started`, and how often each was."""
    guard = Guard(settings.guards) if settings.guards else None
    copies = np.full(settings.samples, picture)
    memory = {name: value[copies] for name, value in started.items() if name.startswith("memory_")}
    state = {name: value[[picture]] for name, value in started.items() if name.startswith("state_")}
    doubts = piece_doubts(started["presence"][picture])
    drawn = []

    # Draws that have begun alike share a row.
    live, row_of = np.arange(settings.samples), np.zeros(settings.samples, np.int64)
    history, totals, tokens = np.zeros((1, 0), np.int64), np.zeros(1), np.array([START])
    for length, lots in enumerate(_lots(settings.samples, settings.max_length + 1)):
        own = {name: value[: len(tokens)] for name, value in memory.items()}
        outputs = graphs.run("step", tokens=tokens, **own, **state)
        log_probs = outputs["log_probs"]
        allowed = log_probs - settings.steer * doubts
        allowed[:, [START, UNKNOWN] if length else [START, UNKNOWN, END]] = -np.inf
        if guard and length:
            guard.apply(allowed, history)
        allowed[allowed < allowed.max(axis=1, keepdims=True) + np.log(_LEAST_CHANCE)] = -np.inf
        chances = np.exp(allowed.astype(np.float64) / settings.temperature).cumsum(axis=1)[row_of]
        chosen = (chances < lots[live, None] * chances[:, -1:]).sum(axis=1)

        for row, count in Counter(row_of[chosen == END].tolist()).items():
            log_prob, doubt = float(totals[row] + log_probs[row, END]), float(doubts[history[row]].sum())
            drawn.append((Candidate(history[row].tolist(), log_prob, doubt=doubt), count))
        going = chosen > UNKNOWN
        if not going.any():
            break
        size = log_probs.shape[1]
        steps, row_of = np.unique(row_of[going] * size + chosen[going], return_inverse=True)
        (rows, tokens), live = np.divmod(steps, size), live[going]
        history, totals = np.column_stack([history[rows], tokens]), totals[rows] + log_probs[rows, tokens]
        state = {name: outputs["next_" + name][rows] for name in state}
    return drawn


def by_consensus(
    found: list[Candidate], drawn: list[tuple[Candidate, int]], vocabulary: Vocabulary, rarity: Rarity
) -> list[Candidate]:
    """The beam's captions and the drawn ones, by their expected CIDEr against a drawn one."""
    candidates = {tuple(one.ids): one for one in [*(one for one, _ in drawn), *found]}
    if not drawn:
        return found
    times = {tuple(one.ids): count for one, count in drawn}
    counts = np.array([times.get(ids, 0) for ids in candidates], np.float32)
    likeness = pairwise_cider([vocabulary.tokens(ids) for ids in candidates], rarity)
    own = np.minimum(counts, 1)  # the draw that brought a caption here has no vote on it
    agreement = ((likeness * counts).sum(axis=1) - likeness.diagonal() * own) / np.maximum(counts.sum() - own, 1)
    for candidate, value in zip(candidates.values(), agreement, strict=True):
        candidate.agreement = float(value)
    return sorted(candidates.values(), key=lambda one: (-one.agreement, -one.log_prob))
