import pytest
from support.papers import needs_parser, parse

from seesay.papers.phi_lstm.chunks import chunk, chunk_all, show_chunks, split_words

ARCS = {
    "det": ("a/DET/2/det dog/NOUN/3/nsubj runs/VERB/0/root", "[a dog] runs"),
    "det:predet": ("all/DET/3/det:predet the/DET/3/det kids/NOUN/0/root", "[all the kids]"),
    "nummod": ("two/NUM/2/nummod dogs/NOUN/3/nsubj run/VERB/0/root", "[two dogs] run"),
    "amod": ("on/ADP/3/case wet/ADJ/3/amod sand/NOUN/0/root", "on [wet sand]"),
    "compound": ("tennis/NOUN/2/compound ball/NOUN/0/root", "[tennis ball]"),
    "a verb's particle": ("jumps/VERB/0/root up/ADP/1/compound:prt", "jumps up"),
    "nmod with of": ("group/NOUN/0/root of/ADP/3/case people/NOUN/1/nmod", "[group of people]"),
    "nmod:of": ("group/NN/0/root of/IN/3/case people/NNS/1/nmod:of", "[group of people]"),
    "spaCy's of": ("group/NOUN/0/root of/ADP/1/prep people/NOUN/2/pobj", "[group of people]"),
    "of after no noun": ("out/ADP/0/root of/ADP/1/prep water/NOUN/2/pobj", "out of water"),
    "another preposition": ("man/NOUN/0/root in/ADP/3/case red/NOUN/1/nmod", "man in red"),
    "another spaCy preposition": ("man/NOUN/0/root in/ADP/1/prep red/NOUN/2/pobj", "man in red"),
    "nmod:poss": ("his/PRON/2/nmod:poss hat/NOUN/0/root", "[his hat]"),
    "poss with case": ("girl/NOUN/3/poss +'s/PART/1/case hat/NOUN/0/root", "[girl s hat]"),
    "genitive": ("Hut/NOUN/0/root des/DET/3/det Mannes/NOUN/1/nmod/gen", "[hut des mannes]"),
    "French of": ("groupe/NOUN/0/root de/ADP/3/case gens/NOUN/1/nmod", "[groupe de gens]"),
    "advmod of an adjective": ("very/ADV/2/advmod big/ADJ/3/amod dog/NOUN/0/root", "[very big dog]"),
    "advmod of a participle": ("dimly/ADV/2/advmod lit/VERB/3/amod room/NOUN/0/root", "[dimly lit room]"),
    "advmod of a verb": ("runs/VERB/0/root fast/ADV/1/advmod", "runs fast"),
    "joined adjectives": (
        "a/DET/5/det black/ADJ/5/amod and/CCONJ/4/cc white/ADJ/2/conj dog/NOUN/0/root",
        "[a black] and [white dog]",
    ),
    "two phrases in a row": (
        "gives/VERB/0/root the/DET/3/det dog/NOUN/1/iobj a/DET/5/det bone/NOUN/1/obj",
        "gives [the dog] [a bone]",
    ),
    "a comma inside": ("big/ADJ/4/amod ,/PUNCT/4/punct brown/ADJ/4/amod dog/NOUN/0/root", "[big brown dog]"),
    "a hyphen inside": ("a/DET/2/det T-shirt/NOUN/0/root", "[a t shirt]"),
    "one hyphenated token": ("runs/VERB/0/root side-by-side/ADV/1/advmod", "runs side by side"),
    "a clitic": ("can/AUX/3/aux +not/PART/3/advmod see/VERB/0/root", "cannot see"),
    "no spaces": ("黑/ADJ/2/amod +狗/NOUN/3/nsubj +跑/VERB/0/root", "[黑 狗] 跑"),
}


@pytest.mark.parametrize("arc", ARCS)
def test_each_kind_of_arc(arc):
    tokens, expected = ARCS[arc]
    assert show_chunks(chunk(parse(tokens))) == expected


def test_words_split_at_all_but_letters_digits_and_accents():
    assert split_words("A T-shirt, size 3.5; the DOG's_ball") == [
        "a",
        "t",
        "shirt",
        "size",
        "3",
        "5",
        "the",
        "dog",
        "s",
        "ball",
    ]
    assert split_words("cafe\u0301 कुत्ता") == ["café", "कुत्ता"]


@needs_parser
def test_real_parses(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path))
    expected = {
        "a man rides a red bike": "[a man] rides [a red bike]",
        "A man sits in a dimly lit room .": "[a man] sits in [a dimly lit room]",
        "A group of young skiers are on the little girl's hill.": (
            "[a group of young skiers] are on [the little girl s hill]"
        ),
        "": "",
    }
    assert [show_chunks(units) for units in chunk_all(list(expected))] == list(expected.values())
