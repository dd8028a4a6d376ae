"""A user's own model gives advice too."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter

from seesay.captioner.english.observation import Observation, screened
from seesay.models.kinds import Answer

CAT = Image.open(Path(__file__).parents[2] / "examples" / "cat.jpg").resize((224, 224))
BLURRED = CAT.filter(ImageFilter.GaussianBlur(6))


def seen(picture, unsure=False):
    """By a model whose encoder tells no kinds of picture."""
    sight = Observation(None, [Answer([["paka"]], 0.9, unsure=unsure)])
    return screened(sight, np.ones(384), np.asarray(picture), set(), any_kind=False)


@pytest.mark.parametrize(
    ("picture", "advice"),
    [
        (Image.new("RGB", (224, 224)), "dark"),
        (ImageEnhance.Brightness(CAT).enhance(0.1), "dark"),
        (ImageEnhance.Brightness(BLURRED).enhance(4), "glare"),
    ],
)
def test_a_spoilt_photo_gets_advice_and_no_word(picture, advice):
    assert (seen(picture).advice, seen(picture).answers) == (advice, [])


def test_a_blurred_photo_keeps_only_a_sure_word_and_doubts_it():
    assert seen(BLURRED).advice == "blurred" and seen(BLURRED).answers[0].unsure
    assert seen(BLURRED, unsure=True).answers == []


def test_a_good_photo_is_left_alone():
    assert seen(CAT).advice is None and not seen(CAT).answers[0].unsure
