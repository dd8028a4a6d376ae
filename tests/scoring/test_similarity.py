import json
from pathlib import Path

import pytest

from seesay import SeesayError, score
from seesay.language.pronounce import pronounce_all

EXAMPLES = Path(__file__).parents[2] / "examples"
CAT, COFFEE = "a cat with green eyes looks at the camera", "a cup of coffee on a wooden table"


def phones(text):
    return " ".join(pronounce_all([text])[0])


@pytest.mark.parametrize("unit", ["phones", "words"])
def test_picturesim_prefers_the_true_caption_of_one_picture_alone(unit):
    form = phones if unit == "phones" else str
    right, wrong = (score({"cat": form(text)}, None, unit, images=EXAMPLES) for text in (CAT, "a man rides a bike"))
    assert right["picturesim"] > wrong["picturesim"] + 10
    assert right.signature.endswith("+text") == (unit == "words")


def test_picturesim_does_not_use_a_packs_merging_encoder(cli, tmp_path):
    assert cli("pack", "en-phones", "--out", tmp_path / "pack").code == 0
    packed, bundled = (
        score({"cat": phones(CAT)}, None, "phones", images=EXAMPLES, model=model)["picturesim"]
        for model in (tmp_path / "pack", "en-phones")
    )
    assert packed == bundled


def test_phonesim_is_the_same_for_words_their_phones_and_another_arpabet_set():
    run = "the puppy is running", "a dog runs"
    janus = [phones(text).replace("DH AH", "DH AX").replace("IH NG", "IX NG") for text in run]
    forms = [(run, "words"), (list(map(phones, run)), "phones"), (janus, "phones")]
    found = [score([h], [r], unit, "phonesim", model="en-phones", fold=False)["phonesim"] for (h, r), unit in forms]
    assert found == pytest.approx([found[0]] * 3)
    assert found[0] > score([run[0]], [run[1]], metrics="phonesim")["phonesim"] + 10


@pytest.mark.parametrize(
    ("hypotheses", "options", "message"),
    [
        ({"cat": "k a t s ə"}, {"unit": "phones"}, "does not know these captions' phones"),
        ({"cat": "eine Katze"}, {"language": "de"}, "needs a meaning map"),
        ({"dog": "D AO G"}, {"unit": "phones"}, "Found no picture, or several, for 1 id: dog"),
    ],
)
def test_what_picturesim_lacks_is_named(hypotheses, options, message):
    with pytest.raises(SeesayError, match=message):
        score(hypotheses, images=EXAMPLES, **options)


def test_evaluate_pronounces_a_written_corpus_for_a_phone_model(cli, tmp_path):
    rows = [f"{EXAMPLES / name}\ttest\t{text}\n" for name, text in (("cat.jpg", CAT), ("coffee.jpg", COFFEE))]
    (tmp_path / "corpus.tsv").write_text("image\tsplit\tcaption\n" + "".join(rows))
    saved = tmp_path / "captions.tsv"
    record = json.loads(
        cli("evaluate", tmp_path / "corpus.tsv", "--model", "en-phones", "--json", "--save-captions", saved).out
    )
    again = cli(
        "score", saved, tmp_path / "corpus.tsv", "--unit=phones", "--model=en-phones", "--images", EXAMPLES, "--json"
    )
    assert json.loads(again.out)["scores"] == pytest.approx(record["scores"])
    assert {"per", "phonesim", "picturesim"} <= set(record["scores"])
