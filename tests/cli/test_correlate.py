import json

import pytest
from support.models import COLOURS

import seesay
from seesay.corpus.read import read_corpus


def correlate(cli, *arguments):
    outcome = cli("correlate", *arguments, "--json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


@pytest.mark.parametrize(
    ("name", "count", "coefficient", "published"),
    [
        ("Expert", 5664, "tau_c", {"bleu4": 0.308, "rouge_l": 0.323, "meteor": 0.418, "cider": 0.439}),
        ("CrowdFlower", 47830, "tau_b", {"bleu4": 0.169, "cider": 0.246}),
    ],
)
def test_published_figures(cli, data, name, count, coefficient, published):
    ratings = data / "flickr8k" / "Flickr8k_text" / f"{name}Annotations.txt"
    record = correlate(cli, ratings, "--corpus", data / "flickr8k", "--metrics", ",".join(published))
    assert record["count"] == count
    assert {name: found[coefficient] for name, found in record["metrics"].items()} == pytest.approx(published, abs=5e-4)


@pytest.mark.parametrize(("unit", "metric"), [("words", "wer"), ("phones", "per")])
def test_a_table_of_ratings(cli, shapes, tmp_path, unit, metric):
    rows = ["red-circle-4,the red circle on the page,3", "blue-circle-4,the red circle on the page,2"]
    rows += ["green-square-4.png,the red circle on the page,1", "missing.png,the dog,1"]
    rows += ["RED-circle-4.png,the red circle on the page,3"]
    (tmp_path / "r.csv").write_text("\n".join(["image,caption,rating", *rows]))
    arguments = [tmp_path / "r.csv", "--corpus", shapes, "--unit", unit, "--metrics", metric]
    record = correlate(cli, *arguments, "--per-caption", tmp_path / "each.tsv")
    assert (record["count"], record["metrics"][metric]["tau_b"]) == (3, pytest.approx(-1))
    assert (tmp_path / "each.tsv").read_text().startswith(f"id\tcaption\trating\t{metric}\nred-circle-4.png\tthe red")
    outcome = cli("correlate", *arguments)
    assert "-1.000" in outcome.out
    assert "missing.png (line 5)" in outcome.err


def test_a_caption_is_not_its_own_reference_in_another_spelling(tmp_path, shapes):
    rows = [f"{colour}-circle-4,There is a {colour} circle on the page.,{n}" for n, colour in enumerate(COLOURS)]
    (tmp_path / "r.csv").write_text("\n".join(["image,caption,rating", *rows]))
    result = seesay.correlate(tmp_path / "r.csv", shapes, metrics="wer")
    assert result.scores["wer"] == pytest.approx(100 * 2 / 6)


def test_one_caption_of_40_that_carries_the_metric_gets_an_interval_around_0(cli, shapes, tmp_path):
    pictures = sorted((picture.id for picture in read_corpus(shapes).pictures), key=lambda id: "red-circle" not in id)
    rows = [f"{pictures[0]},the red circle on the page,6"]
    rows += [f"{pictures[n % len(pictures)]},the {'dog ' * (n % 7)}{n},{2 + n % 5}" for n in range(1, 40)]
    (tmp_path / "r.csv").write_text("\n".join(["image,caption,rating", *rows]))
    record = correlate(cli, tmp_path / "r.csv", "--corpus", shapes, "--metrics", "bleu4")
    low, high = record["intervals"]["bleu4"]["pearson"]
    assert record["count"] == 40 and record["pearson_p"]["bleu4"] > 0.1 and low < 0 < high
