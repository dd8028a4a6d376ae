"""phi-LSTM's generation: a beam search for phrases, then one for sentences made of words and those phrases.

Besides `start` and `step`, which are the phrase level, it runs these graphs:

    phrase_vector(tokens, state_*)            -> vectors, next_state_*
    sentence_start(pooled)                    -> state_*
    sentence_step(tokens, vectors, state_*)   -> log_probs [rows, vocabulary], phrase_log_prob [rows], next_state_*
    select(vectors, state_*)                  -> fit [rows], the paper's h.w

The phrase token's id is `len(vocabulary)`. In a sentence, unit `len(vocabulary) + k` is phrase k.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seesay.language.vocabulary import END, START, UNKNOWN, Vocabulary
from seesay.search.beam import beam_search
from seesay.search.graphs import Candidate, Graphs
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features

PHRASE_BEAM = 20  # at least; so the best K phrases are the first K of one list, for every K up to this


@dataclass
class Phrases:
    """Each picture's candidate phrases, lowest perplexity first. Missing ones have a log probability of -inf."""

    ids: list[list[list[int]]]
    log_probs: np.ndarray  # [pictures, phrases]
    predictions: np.ndarray  # [pictures, phrases] a phrase's words and its end token
    vectors: np.ndarray  # [pictures, phrases, size]

    @property
    def perplexities(self) -> np.ndarray:
        return np.exp(-self.log_probs / self.predictions)

    def passing(self, count: int, threshold: float) -> np.ndarray:
        """How many of each picture's best K have a perplexity within T. If none has, the best one stays."""
        return np.maximum((self.perplexities[:, :count] <= threshold).sum(axis=1), 1)


def search_phrases(
    graphs: Graphs, features: Features, vocabulary: Vocabulary, settings: SearchSettings
) -> list[list[Candidate]]:
    """Each picture's best captions, lowest perplexity first."""
    phrases = propose_phrases(graphs, features, settings, settings.phrases)
    allowed = phrases.passing(settings.phrases, settings.threshold)
    pictures = np.arange(len(features))
    found = _search_sentences(graphs, features, phrases, pictures, allowed, len(vocabulary), settings)
    return [
        [
            Candidate(
                _spell(units, ids, len(vocabulary)),
                log_prob,
                phrases=[
                    {
                        "phrase": " ".join(vocabulary.tokens(phrase)),
                        "perplexity": round(float(perplexities[k]), 3),
                        "used": len(vocabulary) + k in units,
                    }
                    for k, phrase in enumerate(ids)
                ],
            )
            for units, log_prob in sentences
        ]
        for sentences, ids, perplexities in zip(found, phrases.ids, phrases.perplexities, strict=True)
    ]


def sweep_phrases(
    graphs: Graphs,
    features: Features,
    vocabulary: Vocabulary,
    settings: SearchSettings,
    grid: Sequence[tuple[float, int]],
) -> Iterator[list[list[str]]]:
    """For each (T, K) with K up to `PHRASE_BEAM`, every picture's best caption.

    T and K only decide how many phrases a picture keeps, so each number is searched once.
    """
    phrases = propose_phrases(graphs, features, settings, max(count for _, count in grid))
    allowed = np.stack([phrases.passing(count, threshold) for threshold, count in grid])  # [grid, pictures]
    best: dict[tuple[int, int], list[str]] = {}
    for count in np.unique(allowed).tolist():
        pictures = np.flatnonzero((allowed == count).any(axis=0))
        counts = np.full(len(pictures), count)
        found = _search_sentences(graphs, features, phrases, pictures, counts, len(vocabulary), settings)
        for picture, sentences in zip(pictures.tolist(), found, strict=True):
            units = sentences[0][0] if sentences else []
            best[picture, count] = vocabulary.tokens(_spell(units, phrases.ids[picture], len(vocabulary)))
    for counts in allowed:
        yield [best[picture, count] for picture, count in enumerate(counts)]


def propose_phrases(graphs: Graphs, features: Features, settings: SearchSettings, count: int) -> Phrases:
    """Beam-search the phrase level for each picture's best `count` phrases, and read them into vectors.

    A phrase may be one word, although training has no such phrase.
    """
    state = graphs.run("start", pooled=features.pooled, grid=features.grid)
    search = SearchSettings(beam=max(count, PHRASE_BEAM), max_length=settings.phrase_length, length_penalty=1)
    found = [candidates[:count] for candidates in beam_search(graphs, state, search)]

    log_probs = np.full((len(found), count), -np.inf)
    predictions = np.ones((len(found), count), dtype=np.int64)
    tokens = np.full((len(found), count, settings.phrase_length + 1), START)
    for picture, candidates in enumerate(found):
        for k, phrase in enumerate(candidates):
            log_probs[picture, k], predictions[picture, k] = phrase.log_prob, len(phrase.ids) + 1
            tokens[picture, k, 1 : len(phrase.ids) + 1] = phrase.ids

    pictures, ks = np.divmod(np.arange(predictions.size), count)
    state = {name: value[pictures] for name, value in state.items()}
    vectors = np.zeros((len(found), count, state["state_hidden"].shape[1]), dtype=np.float32)
    for step in range(predictions.max()):
        outputs = graphs.run("phrase_vector", tokens=tokens[pictures, ks, step], **state)
        vectors[pictures, ks] = outputs["vectors"]
        going = np.flatnonzero(predictions[pictures, ks] > step + 1)
        pictures, ks, state = pictures[going], ks[going], _next_state(outputs, going)
    return Phrases([[phrase.ids for phrase in best] for best in found], log_probs, predictions, vectors)


def _spell(units: list[int], phrases: list[list[int]], phrase_token: int) -> list[int]:
    return [word for unit in units for word in (phrases[unit - phrase_token] if unit >= phrase_token else [unit])]


def _next_state(outputs: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    return {name.removeprefix("next_"): value[rows] for name, value in outputs.items() if name.startswith("next_")}


def _likeliest(log_probs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` likeliest columns and their values. It wipes them out, which beats sorting."""
    rows, log_probs = np.arange(len(log_probs)), np.ascontiguousarray(log_probs)
    columns, values = np.empty((len(rows), count), dtype=np.int64), np.empty((len(rows), count))
    for n in range(count):
        columns[:, n] = best = log_probs.argmax(axis=1)
        values[:, n] = log_probs[rows, best]
        log_probs[rows, best] = -np.inf
    return columns, values


def _search_sentences(
    graphs: Graphs,
    features: Features,
    phrases: Phrases,
    pictures: np.ndarray,
    allowed: np.ndarray,
    phrase_token: int,
    settings: SearchSettings,
) -> list[list[tuple[list[int], float]]]:
    """For each of `pictures`, given its first `allowed` phrases: the best sentences' units and log probabilities.

    A sentence is ranked by its perplexity over the predictions of both levels, as in training.
    """
    beam, count = settings.beam, int(allowed.max())
    ended: list[list[tuple[float, list[int], float]]] = [[] for _ in pictures]
    bar = np.full(len(pictures), -np.inf)  # what a sentence must beat to be among the best ended ones

    # One row for each live sentence. The rows of one search stand together.
    search = np.arange(len(pictures))
    totals, predictions = np.zeros(len(search)), np.zeros(len(search), dtype=np.int64)
    units = np.zeros((len(search), 0), dtype=np.int64)
    unused = (np.arange(count) < allowed[:, None]) & np.isfinite(phrases.log_probs[pictures, :count])
    last = np.full(len(search), START)
    state = graphs.run("sentence_start", pooled=features.pooled[pictures])

    for length in range(settings.max_length + 1):
        picture = pictures[search]
        vectors = phrases.vectors[picture, np.maximum(last - phrase_token, 0)]
        outputs = graphs.run("sentence_step", tokens=np.minimum(last, phrase_token), vectors=vectors, **state)
        log_probs, phrase_log_probs = outputs["log_probs"], outputs["phrase_log_prob"]

        if length:
            closed = totals + log_probs[:, END]
            scores = closed / (predictions + 1) ** settings.length_penalty
            for row in np.flatnonzero(scores > bar[search]):
                kept = ended[search[row]]
                kept[:] = sorted([*kept, (scores[row], units[row].tolist(), closed[row])], reverse=True)[:beam]
                bar[search[row]] = kept[-1][0] if len(kept) == beam else -np.inf

        # Each sentence may go on with its likeliest words...
        log_probs[:, [START, END, UNKNOWN]] = -np.inf
        words, word_log_probs = _likeliest(log_probs, beam)
        # ...and, where the phrase token is as likely, with each remaining phrase that selection lets through.
        rows, ks = np.nonzero(unused & (phrase_log_probs >= word_log_probs[:, -1])[:, None])
        if settings.selection and len(rows):
            tried = phrases.vectors[picture[rows], ks]
            fits = graphs.run("select", vectors=tried, **_next_state(outputs, rows))["fit"] > 0
            rows, ks = rows[fits], ks[fits]

        parents = np.concatenate([np.repeat(np.arange(len(search)), beam), rows])
        last = np.concatenate([words.ravel(), phrase_token + ks])
        gains = np.concatenate([word_log_probs.ravel(), phrase_log_probs[rows] + phrases.log_probs[picture[rows], ks]])
        inner = np.concatenate([np.zeros(words.size, dtype=np.int64), phrases.predictions[picture[rows], ks]])
        search, totals, predictions = search[parents], totals[parents] + gains, predictions[parents] + 1 + inner
        scores = totals / predictions**settings.length_penalty

        # Keep each search's best. It is done once even its best scores below all its ended sentences.
        order = np.lexsort((-scores, search))
        best = np.searchsorted(search[order], search[order])
        going = (np.arange(len(order)) - best < beam) & (scores[order[best]] > bar[search[order]])
        chosen = order[going & np.isfinite(scores[order])]
        if not len(chosen):
            break
        parents, last, search = parents[chosen], last[chosen], search[chosen]
        totals, predictions = totals[chosen], predictions[chosen]
        units = np.column_stack([units[parents], last])
        unused = unused[parents] & (np.arange(count) != (last - phrase_token)[:, None])
        state = _next_state(outputs, parents)

    return [[(sentence, float(total)) for _, sentence, total in kept] for kept in ended]
