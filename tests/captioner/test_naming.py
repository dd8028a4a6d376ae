from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter

import seesay
from seesay.captioner.english.observation import ADVICE
from seesay.language.words import tokenize_words, written_words
from seesay.vision.naming import further_guess, main_thing
from seesay.vision.things import known_things
from tools.english.reading import NEVER_SAID

ROOT = Path(__file__).parents[2]
CAT = ROOT / "examples" / "cat.jpg"


@pytest.fixture(scope="module")
def en():
    return seesay.load()


def chances_for(cosines):
    things = known_things()
    matches = np.zeros(len(things.names))
    matches[list(map(things.names.index, cosines))] = list(cosines.values())
    return things.chances(matches)


def name_of(thing):
    return None if thing is None else known_things().names[thing]


def said_for(**cosines):
    return name_of(main_thing(chances_for(cosines)))


def test_between_two_kinds_the_general_word_is_said():
    assert said_for(cobra=0.14, viper=0.09) == "cobra"
    assert said_for(cobra=0.14, viper=0.14, boa=0.14, python=0.14) == "snake"
    assert said_for(poodle=0.14) == "dog"
    assert said_for(harp=0.03) is None


def test_a_further_guess_is_news_and_after_a_sure_answer_is_likely():
    def guess(said, sure, **cosines):
        return name_of(further_guess(chances_for(cosines), [known_things().names.index(said)], sure))

    assert guess("dog", True, poodle=0.14) == "poodle"
    assert guess("cobra", False, cobra=0.14) is None
    assert guess("harp", False, harp=0.12, loom=0.115) == "loom"
    assert guess("harp", True, harp=0.12, loom=0.115) is None


def test_no_mushroom_drug_or_banknote_has_a_closer_name():
    things = known_things()

    def names_under(name):
        return {things.names[thing] for thing in np.flatnonzero(things.under(name))} - {""}

    assert names_under("mushroom") == {"mushroom"} and names_under("money") == {"money", "banknote", "coin"}
    packaging = {"medicine bottle", "blister pack", "medicine box", "pill organiser", "inhaler", "syringe"}
    assert names_under("medicine") == {"medicine", "pills", *packaging}


def test_the_network_has_no_word_for_what_looks_cannot_tell(en):
    assert {"edible", "safe", "real", "fake", "dollar"} <= NEVER_SAID
    assert NEVER_SAID.isdisjoint(en.vocabulary.entries)


@pytest.mark.parametrize("model", ["en", "en-phones"])
def test_the_lexicon_has_all_that_may_be_said(model):
    lexicon = seesay.load(model).narrator.lexicon
    spelled = [word for word in seesay.load().vocabulary.entries if word.isalpha()]
    advice = [sentence for pair in ADVICE.values() for sentence in pair]
    texts = [*known_things().names, *known_things().plurals, *spelled, *advice, "It may show a painting."]
    words = {word for text in texts for word in written_words(tokenize_words(text))}
    assert [word for word in words if not lexicon.variants(word)] == []


def test_a_name_that_the_network_has_never_read_is_part_of_its_sentence(en, data):
    salamander, toadstool = en.describe_many([data / "real" / "things" / f"{n:03}.jpg" for n in (54, 107)])
    assert "salamander" not in en.vocabulary.ids
    assert "salamander" in salamander.tokens and len(salamander.tokens) >= 6
    assert len(salamander.attention) == len(salamander.pieces)
    assert "mushroom" in toadstool.tokens and toadstool.things[0]["name"] == "mushroom"


def test_a_drawing_gets_its_subject(en, data):
    frog = en.describe(data / "gaelic" / "words" / "frog.jpg")
    assert frog.kind == "drawing" and frog.text.startswith("A drawing of") and "frog" in frog.tokens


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
