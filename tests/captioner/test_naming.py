from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter

import seesay
from seesay.captioner.english.naming import choose_names
from seesay.captioner.english.observation import ADVICE
from seesay.language.words import tokenize_words, written_words
from seesay.search import steering
from seesay.vision.things import known_things

ROOT = Path(__file__).parents[2]
CAT = ROOT / "examples" / "cat.jpg"


@pytest.fixture(scope="module")
def en():
    return seesay.load()


def said_for(**cosines):
    things = known_things()
    matches = np.zeros(len(things.names))
    for name, cosine in cosines.items():
        matches[things.names.index(name)] = cosine
    naming = choose_names(things.chances(matches))
    return naming and (naming.phrase, naming.sure)


def test_between_two_kinds_the_general_word_is_said():
    assert said_for(cobra=0.14, viper=0.09) == ("a cobra", True)
    assert said_for(cobra=0.14, viper=0.14, boa=0.14, python=0.14) == ("a snake", True)
    assert said_for(cobra=0.14, viper=0.13) == ("a snake, perhaps a cobra", True)
    assert said_for(harp=0.12, loom=0.115) == ("a harp or a loom", False)
    assert said_for(harp=0.03) is None


def test_no_mushroom_drug_or_banknote_has_a_closer_name():
    things = known_things()

    def names_under(name):
        return {things.names[thing] for thing in np.flatnonzero(things.under(name))} - {""}

    assert names_under("mushroom") == {"mushroom"} and names_under("money") == {"money", "banknote", "coin"}
    packaging = {"medicine bottle", "blister pack", "medicine box", "pill organiser", "inhaler", "syringe"}
    assert names_under("medicine") == {"medicine", "pills", *packaging}


def test_the_search_cannot_call_a_thing_edible_or_real(en, monkeypatch):
    assert {"edible", "safe", "real", "fake", "dollar"} <= steering.NEVER_SAID
    assert "a" in en.describe(CAT).tokens  # no picture here draws those words, so a common one stands in
    monkeypatch.setattr(steering, "NEVER_SAID", {"a"})
    tokens = seesay.load().describe(CAT).tokens
    assert tokens and "a" not in tokens


@pytest.mark.parametrize("model", ["en", "en-phones"])
def test_the_lexicon_has_all_that_may_be_said(model):
    lexicon = seesay.load(model).narrator.lexicon
    texts = [*known_things().names, *(sentence for pair in ADVICE.values() for sentence in pair)]
    words = {word for text in texts for word in written_words(tokenize_words(text))}
    assert [word for word in words if not lexicon.variants(word)] == []


def test_a_thing_that_the_network_never_says_is_named(en, data):
    hippopotamus, toadstool = en.describe_many([data / "real" / "things" / f"{n:03}.jpg" for n in (33, 107)])
    assert "hippopotamus" in hippopotamus.spoken and not hippopotamus.unsure
    assert toadstool.spoken == "This seems to be a mushroom." and toadstool.things[0]["name"] == "mushroom"


def test_the_cat_is_a_cat_in_phones_too(en):
    words, phones = en.describe(CAT), seesay.load("en-phones").describe(CAT)
    assert "cat" in words.things[0]["name"] and words.advice is None and words.spoken.startswith(words.text)
    assert phones.text == words.text and phones.tokens == words.phones.split()


def glaring(photo):
    """A flash reflected from the middle."""
    halo = Image.radial_gradient("L").resize(photo.size).point(lambda level: min(255, 3 * (255 - level)))
    return Image.composite(Image.new("RGB", photo.size, "white"), photo, halo)


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (lambda photo: photo.filter(ImageFilter.GaussianBlur(photo.width / 40)), "blurred"),
        (lambda photo: ImageEnhance.Brightness(photo).enhance(0.15), "dark"),
        (glaring, "glare"),
    ],
)
def test_a_spoilt_photo_gets_advice_and_no_scene(en, spoil, advice):
    found = en.describe(spoil(Image.open(ROOT / "examples" / "coffee.jpg")))
    assert found.advice == advice and found.unsure and found.spoken.endswith(ADVICE[advice][1])
    assert found.declined or found.spoken.startswith("I am not sure, but this may be")


def test_a_users_model_names_nothing():
    captioner = seesay.load(ROOT / "tests" / "fixtures" / "model-format-1")
    found = captioner.describe(CAT)
    assert found.tokens and (found.things, found.advice, found.remarks) == ([], None, None)
