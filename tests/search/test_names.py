import numpy as np
import pytest

from seesay.language.vocabulary import SPECIALS, Vocabulary
from seesay.search.names import SLOTS, Prompt, filled, slot_ids

VOCABULARY = Vocabulary([*SPECIALS, "a", "near", "tv", "television", "cat", "animal", *SLOTS])
TELEVISION, OTTER = 7, 8


def ruled_out(said, prompt=None):
    """For a picture whose name is "otter"."""
    alike = {"tv": TELEVISION, "television": TELEVISION, "cat": 9, "animal": OTTER} | dict.fromkeys(SLOTS, OTTER)
    row = [[alike.get(entry, -1) for entry in VOCABULARY.entries]]
    prompt = prompt or Prompt(np.zeros((1, 1)), np.ones((1, 2), bool), slot_ids(VOCABULARY), np.array(row))
    log_probs = np.zeros((1, len(VOCABULARY)))
    prompt.apply(log_probs, np.array([VOCABULARY.encode(said.split())], int), np.array([0]))
    return {entry for entry, value in zip(VOCABULARY.entries, log_probs[0], strict=True) if value == -np.inf}


def test_no_thing_gets_a_second_name():
    assert ruled_out("a television near a") == {"tv"}
    assert ruled_out("a <name> near") == {"animal", *SLOTS}
    assert ruled_out("a animal near") == ruled_out("a animal") == set(SLOTS)
    assert ruled_out("a cat near") == ruled_out("") == set()


def test_two_words_in_a_row_may_be_one_name():
    assert ruled_out("a tv") == set()


def test_without_a_name_there_is_no_slot():
    assert ruled_out("a", Prompt.without_names(VOCABULARY, 1)) == set(SLOTS)


@pytest.mark.parametrize(
    ("said", "names", "article", "expected"),
    [
        ("a <name> on a rock", ("otter", "otters"), "an", "an otter on a rock"),
        ("an old <name>", ("sea lion", "sea lions"), "a", "an old sea lion"),
        ("an brown <name>", ("brown bear", "brown bears"), "a", "a brown bear"),
        ("a orange <name>", ("robin", "robins"), "a", "an orange robin"),
        ("two <names>", ("goose", "geese"), "a", "two geese"),
        ("a <name> in a bowl", ("rice", "rice"), "", "rice in a bowl"),
        ("a <names>", ("scissors", "scissors"), "", "scissors"),
    ],
)
def test_a_name_brings_its_own_grammar(said, names, article, expected):
    assert " ".join(filter(None, filled(said.split(), names, article))) == expected
