import numpy as np
import pytest

from seesay.language.vocabulary import Vocabulary
from seesay.models.real_words import _fewest_pieces
from seesay.search.beam import beam_search
from seesay.search.real_words import RealWords
from seesay.search.sampling import sample
from seesay.search.settings import SearchSettings


class Babbler:
    """A network that likes every piece about as well as any other."""

    def __init__(self, size):
        self.size, self.random = size, np.random.default_rng(0)

    def run(self, graph, /, tokens, state_none):
        chances = self.random.dirichlet(np.full(self.size, 5), len(tokens))
        return {"log_probs": np.log(chances).astype("f"), "next_state_none": state_none}


def said(search, sentences, word_breaks, **changes):
    vocabulary = Vocabulary.count(sentences)
    words = RealWords.learn(list(map(vocabulary.encode, sentences)), vocabulary, word_breaks)
    network, settings = Babbler(len(vocabulary)), SearchSettings(beam=60, samples=200, max_length=12, **changes)
    started = {"state_none": np.zeros(1), "presence": np.zeros((1, len(vocabulary)))}
    if search == "beam":
        found = [candidate.ids for candidate in beam_search(network, started, settings, words=words)[0]]
    else:
        found = sample(network, started, 0, settings, words)
    return {" ".join(vocabulary.tokens(ids)) for ids in found}


@pytest.mark.parametrize("search", ["beam", "sample"])
def test_pieces_join_only_into_the_corpus_s_words(search):
    sentences = [["mu", "‿ntu", "na", "ki", "‿ta", "‿bu"], ["mu", "‿ti"]]
    assert set(" ".join(said(search, sentences, True)).split()) == {"muntu", "muti", "na", "kitabu"}
    assert set(" ".join(said(search, sentences, True, new_words=True)).split()) - {"muntu", "muti", "na", "kitabu"}


def test_without_word_breaks_two_sentences_meet_only_in_a_stretch_that_both_have():
    sentences = [["a b", "c", "d e f", "g h", "i"], ["j", "k l", "d e f", "g h", "m n"], ["o p", "c", "q r"]]
    halves = [(start, end) for start in ("a b c", "j k l") for end in ("i", "m n")]
    assert said("beam", sentences, False) == {f"{start} d e f g h {end}" for start, end in halves} | {"o p c q r"}
    vocabulary = Vocabulary.count(sentences)
    words = RealWords.learn(list(map(vocabulary.encode, sentences)), vocabulary, False)
    drawn = [*sentences, ["j", "k l", "d e f", "g h", "i"], ["a b", "c", "q r"], ["a b", "c", "d e f"]]
    assert [words.allows(vocabulary.encode(one)) for one in drawn] == [True] * 4 + [False] * 2


def test_an_earlier_model_s_lexicon_is_cut_into_its_pieces():
    vocabulary = Vocabulary.count([["m", "mu", "‿u", "‿n", "‿tu", "‿ntu"]])
    assert [vocabulary.entries[piece] for piece in _fewest_pieces("muntu", vocabulary)] == ["mu", "‿ntu"]
    assert _fewest_pieces("muti", vocabulary) == ()
