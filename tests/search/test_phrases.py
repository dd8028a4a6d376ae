import numpy as np
import pytest

from seesay.language.vocabulary import SPECIALS, Vocabulary
from seesay.papers.phi_lstm.search import search_phrases, sweep_phrases
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features

VOCABULARY = Vocabulary([*SPECIALS, "a", "dog", "cat", "ball", "chases"])
IDS = VOCABULARY.ids | {"<phrase>": len(VOCABULARY)}
PHRASES = [{"a": 1}, {"dog": 0.6, "cat": 0.3, "ball": 0.1}, {"</s>": 1}]
SENTENCE = [{"<phrase>": 1}, {"chases": 1}, {"<phrase>": 1}, {"</s>": 1}]
PERPLEXITIES = [p ** (-1 / 3) for p in (0.6, 0.3, 0.1)]  # 1.19, 1.49, 2.15


class Scripted:
    """A network whose predictions depend only on the position. A phrase's vector is its last word's id."""

    def __init__(self, phrases=PHRASES, sentence=SENTENCE, fits=lambda word, position: True):
        self.scripts, self.fits = {"step": phrases, "phrase_vector": phrases, "sentence_step": sentence}, fits

    def run(self, graph, tokens=None, state_hidden=None, vectors=None, pooled=None, grid=None):
        if graph.endswith("start"):
            return {"state_hidden": np.zeros((len(pooled), 1), int)}
        positions = state_hidden[:, 0]
        if graph == "select":
            words = VOCABULARY.tokens(vectors[:, 0].astype(int))
            return {"fit": np.where([self.fits(*pair) for pair in zip(words, positions, strict=True)], 0.1, 0.0)}
        script, log_probs = self.scripts[graph], np.full((len(tokens), len(IDS)), -np.inf)
        for row, position in enumerate(positions):
            for word, probability in script[min(position, len(script) - 1)].items():
                log_probs[row, IDS[word]] = np.log(probability)
        outputs = {"log_probs": log_probs[:, :-1], "phrase_log_prob": log_probs[:, -1], "vectors": tokens[:, None]}
        return outputs | {"next_state_hidden": state_hidden + 1}


def features(count=1):
    return Features(np.zeros((count, 1)), np.zeros((count, 0, 1)))


def search(graphs=None, **settings):
    return search_phrases(graphs or Scripted(), features(), VOCABULARY, SearchSettings(**settings))[0]


def texts(candidates):
    return [" ".join(VOCABULARY.tokens(candidate.ids)) for candidate in candidates]


def test_sentences_are_ranked_by_perplexity_over_both_levels():
    found = search(beam=6)
    assert set(texts(found[:2])) == {"a dog chases a cat", "a cat chases a dog"}
    assert [c.log_prob for c in found[::2]] == pytest.approx(np.log([0.6 * 0.3, 0.6 * 0.1, 0.3 * 0.1]))
    assert found[0].phrases == [
        {"phrase": f"a {noun}", "perplexity": round(perplexity, 3), "used": noun != "ball"}
        for noun, perplexity in zip(["dog", "cat", "ball"], PERPLEXITIES, strict=True)
    ]


def test_a_phrase_appears_once_in_a_sentence():
    found = texts(search(beam=20))
    assert len(found) == 6
    assert all(text.split()[1] != text.split()[4] for text in found)


@pytest.mark.parametrize("limit", [{"phrases": 2}, {"threshold": 1.5}])
def test_only_the_best_k_phrases_within_t_are_used(limit):
    assert set(texts(search(beam=20, **limit))) == {"a dog chases a cat", "a cat chases a dog"}


def test_when_no_phrase_passes_t_the_best_one_still_makes_a_caption():
    (found,) = search(Scripted(sentence=[{"<phrase>": 1}, {"chases": 1}, {"</s>": 1}]), threshold=0.5)
    assert texts([found]) == ["a dog chases"]


def test_selection_keeps_only_phrases_that_score_above_zero():
    graphs = Scripted(fits=lambda word, position: (word, position) in {("cat", 1), ("ball", 3)})
    assert texts(search(graphs)) == ["a cat chases a ball"]
    assert "ball" not in texts(search(graphs, selection=False))[0]


def test_words_carry_on_when_selection_rejects_every_phrase():
    graphs = Scripted(sentence=[{"<phrase>": 0.9, "dog": 0.1}, {"</s>": 1}], fits=lambda word, position: False)
    assert texts(search(graphs)) == ["dog"]


def test_phrases_are_tried_only_when_the_phrase_token_is_predicted():
    graphs = Scripted(sentence=[{"dog": 0.52, "<phrase>": 0.48}, {"</s>": 1}])
    assert texts(search(graphs, beam=1)) == ["dog"]
    assert texts(search(graphs, beam=2))[0] == "a dog"  # less likely, but of lower perplexity


def test_a_sentence_has_at_most_20_units_and_a_phrase_10_words():
    endless = Scripted(
        phrases=[{"dog": 0.99, "</s>": 0.01}], sentence=[{"<phrase>": 1}, {"chases": 0.99, "</s>": 0.01}]
    )
    assert texts(search(endless))[0].split() == ["dog"] * 10 + ["chases"] * 19


def test_a_sweep_gives_what_each_search_would():
    graphs = Scripted(sentence=[{"<phrase>": 1}, {"<phrase>": 0.99, "</s>": 0.01}])
    grid = [(threshold, count) for threshold in (1.0, 1.5, 9.0) for count in (1, 2, 3)]
    swept = list(sweep_phrases(graphs, features(2), VOCABULARY, SearchSettings(), grid))
    assert [len(first) for first, _ in swept] == [2, 2, 2, 2, 4, 4, 2, 4, 6]
    for (threshold, count), (first, second) in zip(grid, swept, strict=True):
        assert " ".join(first) == " ".join(second) == texts(search(graphs, threshold=threshold, phrases=count))[0]
