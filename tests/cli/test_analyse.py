import json
from math import exp

import pytest
from support.corpora import make_picture

import seesay

TRAIN = ["a dog runs", "a dog runs on the T-shirt", "a cat sits", "the dog sits"]
REFERENCE = "a dog runs on the t shirt"
PICTURES = 20


@pytest.fixture
def corpus(tmp_path):
    rows = [f"train.png\ttrain\t{text}" for text in TRAIN]
    rows += [f"{n}.png\ttest\t{text}" for n in range(PICTURES) for text in (REFERENCE, f"one of {n} big cats in a row")]
    for name in ["train", *range(PICTURES)]:
        make_picture(tmp_path / f"{name}.png")
    (tmp_path / "corpus.tsv").write_text("\n".join(["image\tsplit\tcaption", *rows]))
    return tmp_path / "corpus.tsv"


def system(corpus, name, text):
    path = corpus.parent / f"{name}.json"
    path.write_text(json.dumps([{"image_id": f"{n}.png", "caption": text.format(n=n)} for n in range(PICTURES)]))
    return path


def test_counts(cli, corpus):
    table = json.loads(
        cli("analyse", "counts", corpus, system(corpus, "mine", "A cat."), "--min-count=2", "--json").out
    )
    assert list(table["train"].values()) == [4, 9, 16, 4.0, 5, 12]
    assert list(table["test, first captions"].values()) == [20, 7, 140, 7.0, 4, 80]
    assert list(table["mine"].values()) == [20, 2, 40, 2.0, 1, 20]


def test_flickr8k_has_the_papers_counts(cli, data):
    table = json.loads(cli("analyse", "counts", data / "flickr8k", "--json").out)
    train, test, first = table["train"], table["test"], table["test, first captions"]
    ours = [train["sentences"], train["types"], train["words"], train["types"] - train["types_in_vocabulary"]]
    ours += [train["words_in_vocabulary"], test["words"], test["words_in_vocabulary"], first["words"]]
    assert ours == pytest.approx([30_000, 7_371, 324_481, 4_833, 316_423, 54_335, 52_683, 11_139], rel=0.001)


def test_words_are_among_the_references(cli, corpus):
    result = cli("analyse", "words", corpus, system(corpus, "mine", "a cat sits on"), "--count=2")
    assert result.out == "mine, rarest produced: on (1), a (3)\nmine, commonest missed: dog (3), runs (2)\n"


def test_compare_tests_the_mean_over_runs_and_gives_bleu_both_ways(cli, corpus):
    runs = [system(corpus, "a1", "one of {n} big cats in a row"), system(corpus, "a2", "one of {n} big cats in a row")]
    runs += [system(corpus, "b1", "a dog runs on"), system(corpus, "b2", "a dog runs on the")]
    measures = json.loads(cli("analyse", "compare", corpus, *runs, "--json").out)["measures"]
    short = [100 * exp(1 - 7 / 4), 100 * exp(1 - 7 / 5)]
    assert measures["bleu4"]["second"] == pytest.approx(short)
    assert measures["bleu4"]["difference"] == pytest.approx(100 - sum(short) / 2)
    assert measures["bleu4_no_penalty"]["second"] == pytest.approx([100, 100])
    assert (measures["distinct_words"]["first"], measures["distinct_words"]["second"]) == ([27, 27], [4, 5])
    assert max(measures["bleu4"]["p"], measures["distinct_words"]["p"]) < 0.01


def test_a_system_beside_itself(cli, corpus):
    mine, page = system(corpus, "mine", "a <b>dog</b>"), corpus.parent / "page.html"
    lines = cli("analyse", "compare", corpus, mine, mine, "--show=2", "--report", page).out.splitlines()
    assert all(line.endswith("1.000") for line in lines[1:14])
    assert lines[-3:] == ["1.png", "    mine (1)  a <b>dog</b>", "    mine (2)  a <b>dog</b>"]
    assert page.read_text().count("data:image/jpeg") == 2
    assert "<b>" not in page.read_text()


def test_mistakes_get_a_message(cli, corpus):
    mine = system(corpus, "mine", "a dog")
    assert cli("analyse", "compare", corpus, mine).code == 2
    assert cli("analyse", "sweep", "--model", "en", "--plot", "sweep.doc").code == 2
    result = cli("analyse", "words", corpus, mine, "--split=train")
    assert result.code == 1
    assert "describes no picture of the train split" in result.err


def test_a_model_is_not_analysed_on_pictures_that_it_learnt(cli, shapes, tmp_path):
    rows = [line.split("\t") for line in shapes.read_text().splitlines()[1:]]
    lines = [f"{shapes.parent / name}\t{name[:-4].replace('-', ' ')}" for name, _, _ in rows[::3]]
    (tmp_path / "all.tsv").write_text("\n".join(["image\tcaption", *lines]))
    model = seesay.train(tmp_path / "all.tsv", tmp_path / "model", recipe="nearest", language="en").path
    outcome = cli("analyse", "compare", tmp_path / "all.tsv", model, tmp_path / "all.tsv", "--split=all", "--json")
    assert "cross-validated" in outcome.err
    bleu = json.loads(outcome.out)["measures"]["bleu1"]
    assert bleu["first"][0] < 80 < bleu["second"][0]
