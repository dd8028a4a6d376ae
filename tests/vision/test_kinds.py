import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.models import draw_shape

from seesay.vision.encoder import load_encoder
from seesay.vision.kinds import PROMPTS_FILE, picture_kind
from seesay.vision.settings import encoder_settings

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def kind_of():
    encoder = load_encoder(encoder_settings())

    def kind_of(source, with_pixels=True):
        prepared = encoder.prepare(source)
        return picture_kind(encoder.encode([prepared]).pooled[0], prepared if with_pixels else None)

    return kind_of


def test_each_generated_kind(kind_of):
    for kind, picture in runpy.run_path(str(ROOT / "benchmarks/describing/not_photos.py"))["generate"](6):
        assert kind_of(picture) == kind


def test_photos_even_grey_or_dim(kind_of):
    cat = Image.open(ROOT / "examples/cat.jpg")
    for photo in (ROOT / "examples/coffee.jpg", cat.convert("L"), cat.point(lambda value: value // 3)):
        assert kind_of(photo) == "photo"


def test_one_plain_shape_is_not_blank(kind_of):
    assert kind_of(draw_shape("red", "circle", 0)) == "drawing"


def test_empty_frames_without_their_pixels(kind_of):
    assert kind_of(Image.new("RGB", (64, 64), "white"), with_pixels=False) == "blank"
    assert kind_of(Image.new("RGB", (64, 64), "black"), with_pixels=False) in ("dark", "blank")


def test_shipped_vectors_are_those_of_the_scripts_prompts():
    prompts = runpy.run_path(str(ROOT / "tools/kind_prompts.py"))["PROMPTS"]
    with np.load(PROMPTS_FILE) as stored:
        assert stored["prompts"].tolist() == [prompt for group in prompts.values() for prompt in group]
