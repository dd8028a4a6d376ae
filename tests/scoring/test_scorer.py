import json
import random

import pytest
from support.metrics import HYPOTHESES, REFERENCES, write_coco

from seesay import Description, SeesayError, score
from seesay.errors import UsageError
from seesay.scoring.scorer import ScoreOptions, Scorer

QUICK = "bleu1,bleu4,rouge_l,cider,wer"


@pytest.mark.parametrize("space", ["\n", "\r", "\r\n", "\u2028", "\t", "  "])
def test_any_white_space_is_a_space(space):
    odd = {key: text.replace(" ", space) + space for key, text in HYPOTHESES.items()}
    assert score(odd, REFERENCES).per_caption == score(HYPOTHESES, REFERENCES).per_caption


def test_bars_are_text_and_move_no_caption():
    clean, barred = score(HYPOTHESES, REFERENCES), score(HYPOTHESES | {"A": "a dog ||| runs"}, REFERENCES)
    assert [barred.per_caption[key] for key in "BC"] == [clean.per_caption[key] for key in "BC"]
    assert barred.per_caption["A"]["bleu1"] == pytest.approx(50)


def test_an_empty_hypothesis_scores_nothing():
    found = score(HYPOTHESES | {"A": " . "}, REFERENCES).per_caption["A"]
    assert found.pop("wer") == 100
    assert set(found.values()) == {0}
    assert score(["", ""], ["a dog", "a cat"], metrics="bleu4,meteor,rouge,cider").scores == dict.fromkeys(
        ["bleu4", "meteor", "rouge_l", "cider"], 0
    )


def test_empty_references_are_skipped_with_a_warning(caplog):
    padded = {key: ["", *group, " ."] for key, group in REFERENCES.items()} | {"D": [""]}
    assert (
        score(HYPOTHESES | {"D": "a"}, padded, metrics=QUICK).scores
        == score(HYPOTHESES, REFERENCES, metrics=QUICK).scores
    )
    assert "Skipped 7 empty references" in caplog.text
    assert "no reference for D" in caplog.text


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        ({}, REFERENCES, "no captions to score"),
        (HYPOTHESES, {}, "references are empty"),
        ({"A": "a"}, {"A": [""]}, "every reference is empty"),
        (HYPOTHESES | {"X": "a", "Y": "b"}, REFERENCES, "No references for 2 ids of the hypotheses: X, Y"),
        ({"A": ["a", "b"]}, REFERENCES, "More than one hypothesis for 1 id: A"),
        ({7: "a", "7": "b"}, {7: "a"}, "More than one hypothesis for 1 id: 7"),
        (["a", "b"], ["a"], "2 hypotheses and references for 1"),
        (["a"], REFERENCES, "both as mappings"),
        ("a dog", "a dog", "Give captions by id"),
        ({"A": 3}, REFERENCES, "must be a string"),
        ({"A": "a " * 10_001}, REFERENCES, "over 10,000 tokens"),
        (HYPOTHESES, None, "Give references"),
    ],
)
def test_bad_input_is_named(hypotheses, references, message):
    with pytest.raises(SeesayError, match=message):
        score(hypotheses, references)


@pytest.mark.parametrize(
    "options",
    [{"unit": "syllables"}, {"metrics": "spice"}, {"metrics": "per"}, {"metrics": "picturesim"}, {"fold": True}],
)
def test_wrong_settings(options):
    with pytest.raises(UsageError):
        score(HYPOTHESES, REFERENCES, **options)


def test_ids_join_across_spellings_and_the_coverage_is_stated(caplog):
    references = {"7": ["a dog"], "cat.jpg": ["a cat"], 8: ["a cow"], 9: ["a pig"]}
    result = score({7: ["a dog"], "cat": Description(text="A cat.")}, references, metrics="wer")
    assert (result["wer"], result.to_json()["coverage"]) == (0, 0.5)
    assert "2 of the 4 pictures" in caplog.text


def test_cider_of_one_picture_is_undefined_without_a_corpus(caplog):
    one = {"A": HYPOTHESES["A"]}, {"A": REFERENCES["A"]}
    result = score(*one, metrics="bleu1,cider")
    assert (list(result.scores), list(result.undefined)) == (["bleu1"], ["cider"])
    assert "--idf" in caplog.text
    with pytest.raises(SeesayError, match="CIDEr is undefined"):
        score(*one, metrics="cider")
    assert score(*one, metrics="cider", idf=REFERENCES)["cider"] == pytest.approx(227.27890)


def test_unspaced_chinese_gets_a_warning_under_words(caplog):
    run = ["一只狗在草地上跑"], ["一只狗在草地上玩。"]
    assert score(*run, "chars", "cer")["cer"] == 12.5
    assert not caplog.text
    score(*run, metrics="wer")
    assert "--unit chars" in caplog.text


def test_diversity():
    assert score(["a dog", "a cat , too"], ["a", "b"], metrics="wer").diversity == {
        "vocabulary": 4,
        "type_token_ratio": 0.8,
        "mean_length": 2.5,
    }


def test_the_interval_and_the_paired_test_agree_with_the_binomial():
    rng = random.Random(0)
    references = dict.fromkeys(range(400), "yes")
    half = {n: "yes" if n % 2 else "no" for n in references}
    better = {n: "yes" if n < 40 else half[n] for n in rng.sample(range(400), 400)}
    first, second = (score(system, references, metrics="wer") for system in (half, better))
    assert first.intervals()["wer"] == pytest.approx((50 - 4.9, 50 + 4.9), abs=0.6)
    test = first.compare(second)["wer"]
    assert (test.difference, *test.interval) == pytest.approx((5, 5 - 2.14, 5 + 2.14), abs=0.4)
    assert test.p < 0.01
    assert first.compare(first)["wer"].p == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"unit": "chars"}, "unit:words tokens:ptb against unit:chars"),
        ({"one_at_a_time": True}, "use:together against use:one-at-a-time"),
        ({"references": REFERENCES | {"B": ["a cat", "a cow"]}}, "those of B differ"),
        ({"idf": REFERENCES | {"B": ["a cat"]}}, "CIDEr's frequencies"),
        ({"metrics": "bleu1"}, "same metrics"),
    ],
)
def test_only_systems_that_were_scored_alike_compare(change, message):
    options = {"references": REFERENCES, "metrics": "bleu1,cider", "idf": REFERENCES}
    with pytest.raises(UsageError, match=message):
        score(HYPOTHESES, **options).compare(score(HYPOTHESES, **options | change))


def test_a_system_in_another_order_does_not_differ_from_itself():
    rng = random.Random(0)
    texts = [" ".join(rng.choices("abcdefg", k=9)) for _ in range(600)]
    hypotheses, references = dict(enumerate(texts[:300])), dict(enumerate(texts[300:]))
    backwards = dict(reversed(hypotheses.items()))
    first, second = (score(own, references, metrics=QUICK) for own in (hypotheses, backwards))
    assert {test.p for test in first.compare(second).values()} == {1}


def test_files_and_coco_s_records_score_as_mappings_do(tmp_path):
    paths = write_coco(tmp_path)
    results, annotations = (json.loads(path.read_text()) for path in paths)
    described = [Description(id=key, text=text) for key, text in HYPOTHESES.items()]
    lines = tmp_path / "lines.txt"
    lines.write_text("\n".join(HYPOTHESES.values()) + "\n")
    wanted = score(HYPOTHESES, REFERENCES, metrics=QUICK).scores
    for hypotheses, references in [
        paths,
        (str(paths[0]), [str(paths[1])]),
        (results[::-1], annotations),
        (results, annotations["annotations"]),
        (results, list(REFERENCES.values())),
        (HYPOTHESES, paths[1]),
        (described[::-1], REFERENCES),
        (lines, list(REFERENCES.values())),
    ]:
        assert score(hypotheses, references, metrics=QUICK).scores == pytest.approx(wanted)


def test_the_typed_keywords_are_the_scorer_s_options():
    assert {"unit", "metrics", "roles", *ScoreOptions.__annotations__} == set(Scorer.__dataclass_fields__)


def test_the_result_holds_the_notes_and_warnings():
    result = score({"A": ""}, REFERENCES, metrics="wer")
    assert [message[:18] for message in result.warnings] == ["An empty hypothesi", "Scored 1 of the 3 "]


def test_a_picture_whose_references_are_all_flagged_goes_unscored(tmp_path):
    results = [{"image_id": 1, "caption": "a dog"}, {"image_id": 2, "caption": "a cat"}]
    records = [{"image_id": 1, "caption": "a dog"}, {"image_id": 2, "caption": "spam", "is_rejected": True}]
    (tmp_path / "val.json").write_text(json.dumps({"annotations": records}))
    for references in (records, tmp_path / "val.json"):
        result = score(results, references, metrics="wer")
        assert (result.ids, result["wer"], result.available) == (["1"], 0, 1)
        assert "no reference is left: 2" in result.warnings[-1]


def test_names_that_the_hypotheses_tell_apart_by_case_stay_apart(tmp_path):
    (tmp_path / "r.csv").write_text("image,caption\ndog.jpg,a dog\nDog.jpg,a cat\n")
    assert score({"dog.jpg": "a cat", "Dog.jpg": "a cat"}, tmp_path / "r.csv", metrics="wer")["wer"] == 25
    assert score({"dog.jpg": "a cat"}, tmp_path / "r.csv", metrics="wer")["wer"] == 0


def test_an_empty_coco_document_is_refused():
    with pytest.raises(SeesayError, match="references are empty"):
        score({"1": "a dog"}, {"images": [], "annotations": []})
