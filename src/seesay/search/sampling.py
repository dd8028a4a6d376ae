"""Drawing many captions for a picture."""

from typing import Any

import numpy as np

from seesay.language.vocabulary import END, START, UNKNOWN
from seesay.search.beam import piece_doubts
from seesay.search.graphs import Graphs
from seesay.search.guards import Guard
from seesay.search.real_words import RealWords
from seesay.search.settings import SearchSettings

_LEAST_CHANCE = 0.05  # of the likeliest piece's; rarer ones are mostly noise


def _lots(samples: int, steps: int) -> np.ndarray:
    """[steps, samples] numbers spread evenly from 0 to 1. They are fixed, so a picture always gets one answer."""
    order = np.random.RandomState(0).random_sample((steps, samples)).argsort(axis=1)
    return (order + 0.5) / samples


def sample(
    graphs: Graphs, started: dict[str, Any], picture: int, settings: SearchSettings, words: RealWords | None = None
) -> list[list[int]]:
    """The captions that were drawn for one picture of `started`. One that the network did not end is left out."""
    guard = Guard(settings.guards) if settings.guards else None
    copies = np.full(settings.samples, picture)
    memory = {name: value[copies] for name, value in started.items() if name.startswith("memory_")}
    state = {name: value[[picture]] for name, value in started.items() if name.startswith("state_")}
    doubts = piece_doubts(started["presence"][picture])
    drawn: list[list[int]] = []

    # Draws that have begun alike share a row.
    live, row_of = np.arange(settings.samples), np.zeros(settings.samples, np.int64)
    history, tokens = np.zeros((1, 0), np.int64), np.array([START])
    for length, lots in enumerate(_lots(settings.samples, settings.max_length + 1)):
        own = {name: value[: len(tokens)] for name, value in memory.items()}
        outputs = graphs.run("step", tokens=tokens, **own, **state)
        log_probs = outputs["log_probs"]
        allowed = log_probs - settings.steer * doubts
        allowed[:, [START, UNKNOWN] if length else [START, UNKNOWN, END]] = -np.inf
        if guard and length:
            guard.apply(allowed, history)
        if words and not words.overlap and not settings.new_words:
            words.apply(allowed, history)
        allowed[allowed < allowed.max(axis=1, keepdims=True) + np.log(_LEAST_CHANCE)] = -np.inf
        chances = np.exp(allowed.astype(np.float64) / settings.temperature).cumsum(axis=1)[row_of]
        chosen = (chances < lots[live, None] * chances[:, -1:]).sum(axis=1)

        drawn += history[row_of[chosen == END]].tolist()
        going = chosen > UNKNOWN
        if not going.any():
            break
        size = log_probs.shape[1]
        steps, row_of = np.unique(row_of[going] * size + chosen[going], return_inverse=True)
        (rows, tokens), live = np.divmod(steps, size), live[going]
        history = np.column_stack([history[rows], tokens])
        state = {name: outputs["next_" + name][rows] for name in state}
    return drawn
