import json
import subprocess
import sys

import pytest
from support.papers import needs_parser, parse

from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.errors import SeesayError
from seesay.language.parses import format_conllu
from seesay.papers.nic.recipe import NicRecipe, NicSettings
from seesay.papers.phi_lstm.recipe import PhiLstmRecipe, PhiLstmSettings
from seesay.training.networks.plan import Examples

SMALL = {
    "nic": "size=32 rate=0.02",
    "phi-lstm": "size=32 rate=0.02",
    "image2speech": "grid=2 decoder_size=64 decoder_layers=1 output_size=64 rate=0.008",
}


@pytest.mark.parametrize("recipe", ["nic", pytest.param("phi-lstm", marks=needs_parser), "image2speech"])
def test_a_recipe_learns_and_its_model_describes_without_torch(recipe, shapes, tmp_path, cli):
    model, options = tmp_path / "model", [f"--set={s}" for s in f"{SMALL[recipe]} dropout=0 batch=8".split()]
    trained = cli("train", shapes, "--recipe", recipe, "--encoder=siglip", "--epochs=16", "--out", model, *options)
    assert trained.code == 0, trained.err
    program = "import sys; sys.modules['torch'] = sys.modules['spacy'] = None; import seesay.__main__"
    pictures = [shapes.parent / "red-circle-4.png", shapes.parent / "blue-square-4.png"]
    command = [sys.executable, "-c", program, "describe", *pictures, "--model", model, "--json"]
    red, blue = map(json.loads, subprocess.run(command, capture_output=True, check=True).stdout.splitlines())
    assert "red circle on the page" in red["text"]
    assert "blue square on the page" in blue["text"]
    if recipe == "phi-lstm":
        assert {p["phrase"] for p in red["phrases"] if p["used"]} == {"a red circle", "the page"}
        stored = cli("analyse", "sweep", "--model", model, "--json", "--plot", tmp_path / "sweep.png")
        assert max(point["bleu4"] for point in json.loads(stored.out)) == 100
        assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")
        assert json.loads(cli("analyse", "sweep", shapes, "--model", model, "--json").out) == json.loads(stored.out)
    else:
        assert cli("analyse", "sweep", "--model", model).code == 2


def corpus_of(texts, layout="table"):
    return Corpus("photos", layout, (Picture("a", "a.jpg", "train", tuple(map(Caption, texts))),))


@pytest.fixture
def parses(tmp_path):
    trees = ["a/DET/3/det red/ADJ/3/amod dog/NOUN/0/root", "a/DET/2/det dog/NOUN/3/nsubj naps/VERB/0/root"]
    trees.append("a/DET/2/det gnu/NOUN/0/root")
    (tmp_path / "parses.conllu").write_text(format_conllu(map(parse, trees)))
    return tmp_path / "parses.conllu"


def test_rare_words_are_dropped_from_both_recipes_targets(parses):
    corpus = corpus_of(["A red dog.", "A dog naps.", "A gnu."])
    captions = corpus.pictures[0].captions
    nic = NicRecipe(NicSettings(min_count=2), [corpus])
    phi = PhiLstmRecipe(PhiLstmSettings(min_count=2, parses=parses), [corpus])
    examples = Examples(captions, nic.tokenize(captions), [0, 0, 0])
    assert nic.plan(examples).targets == [[3, 4], [3, 4], [3]]
    assert phi.plan(examples).targets == [[(3, 4)], [(3, 4)], [(3,)]]


@pytest.mark.parametrize(
    ("layout", "chosen", "expected"),
    [("table", {}, (5, 6.5, 6)), ("flickr30k", {}, (8, 5.2, 5)), ("flickr30k", {"phrases": 9}, (8, 5.2, 9))],
)
def test_the_papers_settings_for_each_corpus(parses, layout, chosen, expected):
    recipe = PhiLstmRecipe(PhiLstmSettings(parses=parses, **chosen), [corpus_of(["a gnu"], layout)])
    search = recipe.search_settings()
    assert (recipe.settings.min_count, search.threshold, search.phrases) == expected
    assert (recipe.settings.batch, search.max_length, search.phrase_length) == (100, 20, 10)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [("ein Hund rennt", {}, "do not look English"), ("a dog", {"parser": "xx_absent_sm"}, "spacy download")],
)
def test_phi_lstm_without_a_fitting_parser_stops_at_once(text, settings, message):
    with pytest.raises(SeesayError, match=message):
        PhiLstmRecipe(PhiLstmSettings(**settings), [corpus_of([text])])
