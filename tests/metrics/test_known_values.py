"""Scores that pycocoevalcap 1.2, its METEOR jar, sacreBLEU and jiwer give."""

import pytest
from support.metrics import HYPOTHESES, REFERENCES, dictionary_phones, flickr8k_test_captions

from seesay import score
from seesay.metrics.meteor.alignment import MATCHERS
from seesay.metrics.meteor.english import find_english_tables
from seesay.metrics.meteor.score import meteor_statistics

NAMES = ["bleu1", "bleu2", "bleu3", "bleu4", "meteor", "rouge_l", "cider", "bleu5", "bleu6", "bleu7", "bleu8"]
FLICKR8K = {
    "ptb": "6364127 4457777 3054904 2094568 2500483 4875475 7885968 1417744 0940180 0618693 0392926",
    "raw": "6494291 4427325 3026178 2077724 2549842 5051554 7607424",
    "arpabet": "8686189 7333670 6274575 5462291 3498591 5866829 9802378 4790755 4220257 3726895 3294147",
    "stress": "8587540 7179535 6151992 5364793 3422627 5752737 9298393",
}


def near(expected):
    """To 1e-6, and relatively so for tiny values."""
    return [pytest.approx(value, abs=1e-6 * value if value < 1e-3 else 1e-6) for value in expected]


def first_against_the_rest(data, form):
    captions = flickr8k_test_captions(data)
    if form in ("arpabet", "stress"):
        captions = dictionary_phones(captions, stress=form == "stress")
    unit = "words" if form in ("ptb", "raw") else "phones"
    return {key: group[0] for key, group in captions.items()}, {key: group[1:] for key, group in captions.items()}, unit


@pytest.mark.parametrize("form", FLICKR8K)
def test_flickr8k(data, form):
    expected = [float(f"0.{digits}") for digits in FLICKR8K[form].split()]
    result = score(*first_against_the_rest(data, form), NAMES[: len(expected)], tokenize=form != "raw")
    assert [value / 100 for value in result.scores.values()] == near(expected)
    assert "meteor:1.5-english" in result.signature


@pytest.mark.parametrize(
    ("form", "name", "rates"),
    [
        ("arpabet", "per", [0.903674, 0.840232, 0.810692, 0.752985, 0.668434, 0.655109]),
        ("ptb", "wer", [1.000266, 0.925558, 0.860811, 0.804072, 0.728392, 0.718055]),
    ],
)
def test_error_rules(data, form, name, rates):
    run = first_against_the_rest(data, form)
    rules = ["mean-all", "all", "first", "fewest-edits", "lowest-rate", "mean-lowest-rate"]
    assert [score(*run, name, error_rule=rule)[name] / 100 for rule in rules] == near(rates)


def test_language_neutral_meteor(data):
    result = score(*first_against_the_rest(data, "arpabet"), "meteor", language="und")
    assert [result["meteor"] / 100] == near([0.535037])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bleu1", [1.0, 0.6666667, 0.8333333, 0.8333333]),
        ("bleu2", [0.7745967, 0.5163978, 0.5773503, 0.6236096]),
        ("bleu3", [0.5313293, 0.4054801, 4.367902e-6, 0.4016904]),
        ("bleu4", [8.408964e-5, 6.865890e-5, 1.290994e-8, 5.180336e-5]),
        ("rouge_l", [0.6963470, 0.6069652, 0.7134503, 0.6722542]),
        ("cider", [2.2727890, 1.3619016, 1.3764953, 1.6703953]),
        ("meteor", [0.3016861, 0.8335982, 0.2507955, 0.3356301]),
    ],
)
def test_three_pictures(name, expected):
    result = score(HYPOTHESES, REFERENCES, metrics=name)
    assert [*(result.per_caption[key][name] / 100 for key in "ABC"), result[name] / 100] == near(expected)


@pytest.mark.parametrize(
    ("matchers", "expected"),
    [
        (3, [0.3349891, 0.4114569, 0.2507955, 0.3203075]),
        (2, [0.3349891, 0.3037861, 0.2507955, 0.2924307]),
        (1, [0.2678211, 0.2230364, 0.2507955, 0.2492624]),
    ],
)
def test_meteor_with_fewer_matchers(matchers, expected):
    hypotheses = [text.split() for text in HYPOTHESES.values()]
    references = [[text.split() for text in group] for group in REFERENCES.values()]
    found = meteor_statistics(hypotheses, references, find_english_tables(), MATCHERS[:matchers])
    assert [*found.per_caption(), found.corpus()] == near(expected)


@pytest.mark.parametrize(
    ("hypothesis", "reference", "unit", "expected"),
    [
        ("dogs run", "dog runs", "words", 0),
        ("the dogs run", "the dog runs", "words", 0.6571429),
        ("K AE T S", "K AE P S", "phones", 0.3127147),
        ("AH D AO G R AH N Z", "DH AH D AO G IH Z R AH N IH NG", "phones", 0.3557014),
    ],
)
def test_meteor_pairs(hypothesis, reference, unit, expected):
    assert [score([hypothesis], [reference], unit, "meteor")["meteor"] / 100] == near([expected])
