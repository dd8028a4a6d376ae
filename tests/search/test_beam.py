import itertools
import math

import numpy as np
import pytest

from seesay.language.vocabulary import END, START, UNKNOWN
from seesay.search.beam import _best, beam_search, measure_agreement, rank
from seesay.search.graphs import Candidate
from seesay.search.guards import learn_guards
from seesay.search.settings import Guards, SearchSettings


class Trigrams:
    """A network whose next token depends on the picture, the last token, and (through its state) the one before."""

    def __init__(self, tables):
        self.tables = np.log(tables / tables.sum(axis=-1, keepdims=True)).astype(np.float32)

    def start(self, pictures=None):
        pictures = np.arange(len(self.tables)) if pictures is None else np.array(pictures)
        return {"memory_picture": pictures, "state_before": np.full(len(pictures), START)}

    def run(self, graph, /, tokens, memory_picture, state_before):
        log_probs = self.tables[memory_picture, state_before, tokens]
        return {"log_probs": log_probs, "next_state_before": tokens, "attention": tokens[:, None].astype(float)}

    def log_prob(self, picture, ids):
        path = [START, START, *ids, END]
        return sum(float(self.tables[(picture, *path[n : n + 3])]) for n in range(len(ids) + 1))


def random_network(pictures, size=6, seed=0):
    return Trigrams(np.random.default_rng(seed).random((pictures, size, size, size)) ** 3 + 1e-3)


def following(chances, size=7):
    """One picture; `chances` maps a last token to its likely successors."""
    tables = np.full((1, size, size, size), 1e-4)
    for last, successors in chances.items():
        for token, chance in successors.items():
            tables[0, :, last, token] = chance
    return Trigrams(tables)


def best(network, **settings):
    return beam_search(network, network.start(), SearchSettings(**settings))[0][0].ids


@pytest.mark.parametrize("penalty", [0.0, 1.0])
def test_a_wide_beam_finds_what_trying_every_sentence_finds(penalty):
    network = random_network(5)
    found = beam_search(network, network.start(), SearchSettings(beam=90, max_length=4, length_penalty=penalty))
    sentences = [list(ids) for length in range(1, 5) for ids in itertools.product(range(3, 6), repeat=length)]
    for picture, candidates in enumerate(found):
        expected = max(sentences, key=lambda ids: network.log_prob(picture, ids) / (len(ids) + 1) ** penalty)
        assert candidates[0].ids == expected
        for candidate in candidates:
            assert candidate.log_prob == pytest.approx(network.log_prob(picture, candidate.ids), abs=1e-4)


def test_a_picture_gets_the_same_captions_alone_as_in_a_batch():
    network, settings = random_network(12, size=9), SearchSettings(beam=3, max_length=12)
    together = beam_search(network, network.start(), settings)
    alone = [beam_search(network, network.start([n]), settings)[0] for n in range(12)]
    assert [[c.ids for c in found] for found in together] == [[c.ids for c in found] for found in alone]


def test_attention_follows_each_candidates_own_path():
    network = random_network(4, size=9)
    for candidates in beam_search(network, network.start(), SearchSettings(beam=4, max_length=8)):
        for candidate in candidates:
            assert candidate.attention[:, 0].tolist() == [START, *candidate.ids[:-1]]


def test_the_unknown_token_and_the_empty_caption_never_win():
    assert best(following({START: {UNKNOWN: 5, END: 5, 3: 1}, 3: {END: 1}, UNKNOWN: {END: 1}})) == [3]


def test_guards_break_a_loop():
    network = following({START: {3: 1}, 3: {4: 1}, 4: {5: 1, END: 0.05}, 5: {3: 1}})
    assert best(network, max_length=8) == [3, 4, 5, 3, 4, 5, 3, 4]
    assert best(network, max_length=8, guards=Guards(loop=2)) == [3, 4]
    assert best(network, max_length=8, guards=Guards(loop=2, repeatable=((3, 4),))) == [3, 4, 5, 3, 4]


def test_a_thing_is_not_named_twice():
    network = following({START: {3: 1}, 3: {4: 9, END: 1}, 4: {3: 9, 5: 0.6}, 5: {END: 1}})
    assert best(network, max_length=3, guards=Guards(non_final=(4,))) == [3, 4, 3]
    assert best(network, max_length=3, guards=Guards(non_final=(4,), once=(3,))) == [3, 4, 5]


def test_guards_keep_a_sentence_from_stopping_short():
    network = following({START: {3: 1}, 3: {4: 1}, 4: {END: 9, 5: 1}, 5: {END: 1}})
    assert best(network) == [3, 4]
    assert best(network, guards=Guards(non_final=(4,))) == [3, 4, 5]


def test_a_piece_follows_itself_only_where_the_language_does_that():
    network = following({START: {3: 1}, 3: {3: 9, END: 1}})
    assert best(network, max_length=2, guards=Guards()) == [3]
    assert best(network, max_length=2, guards=Guards(doubles=(3,))) == [3, 3]


def test_guards_are_learnt_from_the_captions():
    guards = learn_guards([[3, 4, 5, 3, 4, 6]] * 30 + [[7, 7, 6]] * 30 + [[5, 6, 8, 5, 6]] + [[5, 6]] * 30)
    assert guards == Guards(loop=2, repeatable=((3, 4),), doubles=(7,), once=(5, 6), non_final=(3, 4, 5, 7))


def test_consensus_prefers_the_caption_that_the_others_resemble():
    candidates = [Candidate(ids, p) for ids, p in [([9, 8, 7], -2.9), ([3, 4, 5], -3), ([3, 4, 6], -3.1)]]
    measure_agreement(candidates)
    assert rank(candidates, SearchSettings())[0].ids == [9, 8, 7]
    assert rank(candidates, SearchSettings(consensus=1))[0].ids == [3, 4, 5]


def test_the_check_prefers_a_short_true_caption_to_a_long_doubtful_one():
    network = following({START: {3: 1}, 3: {4: 1}, 4: {5: 2, END: 1}, 5: {END: 1}})
    started = network.start() | {"presence": np.log([[1, 1, 1, 0.9, 0.5, 0.002, 1]])}
    (candidates,) = beam_search(network, started, SearchSettings(beam=2))
    assert [candidate.ids for candidate in candidates] == [[3, 4, 5], [3, 4]]
    assert [candidate.doubt for candidate in candidates] == pytest.approx([math.log(100), 0])
    assert rank(candidates, SearchSettings(check=0.1))[0].ids == [3, 4]

    (steered,) = beam_search(network, started, SearchSettings(beam=2, steer=0.5))
    assert [candidate.ids for candidate in steered] == [[3, 4], [3, 4, 5]]
    assert steered[1].log_prob == pytest.approx(candidates[0].log_prob, abs=1e-5)


@pytest.mark.parametrize(("length", "count"), [(1, 1), (8, 8), (129, 8), (1000, 3), (49264, 8)])
def test_the_best_of_a_row_are_those_of_a_full_sort(length, count):
    scores = np.random.default_rng(0).normal(size=(5, length))
    scores[1] = np.sort(scores[1])  # all in the last part
    scores[2] = scores[2].round()  # ties
    scores[3, 1:] = -np.inf  # fewer allowed than wanted
    assert _best(scores, count).tolist() == np.argsort(-scores, kind="stable")[:, :count].tolist()
