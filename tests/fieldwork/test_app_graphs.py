"""The app's graphs give what the Python code gives."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from onnxruntime import InferenceSession, SessionOptions
from PIL import Image, ImageDraw, ImageFilter
from support.village import village_of

import seesay
from seesay.fieldwork.app.graphs import ADVICE, KINDS, answering_graph, preparing_graph
from seesay.fieldwork.app.tracing import Trace
from seesay.models.nearest import Ranker, load_descriptions
from seesay.vision.features import Features
from seesay.vision.kinds import kind_prompts
from seesay.vision.things import known_things

ONE_THREAD = SessionOptions()
ONE_THREAD.intra_op_num_threads = 1
CAT = Path(__file__).parents[2] / "examples" / "cat.jpg"


@pytest.mark.parametrize("size", [(1000, 750), (300, 224), (90, 120)])
def test_a_photo_is_squashed_as_pillow_does(size):
    photo = Image.open(CAT).resize(size)
    (pixels,) = InferenceSession(preparing_graph()).run(None, {"photo": np.asarray(photo.convert("RGBA"))[None]})
    wanted = np.asarray(photo.resize((224, 224), Image.Resampling.BICUBIC))
    assert abs(pixels[0].astype(int) - wanted).max() <= 1


def spoilt_pictures():
    cat = Image.open(CAT).convert("RGB").resize((224, 224))
    levels, grain = np.asarray(cat, float), np.random.default_rng(0).normal(0, 1, (224, 224, 3))
    page = Image.new("RGB", cat.size, "white")
    ImageDraw.Draw(page).multiline_text((9, 9), "a page of words\n" * 12, "black")
    soft = [np.asarray(one.filter(ImageFilter.GaussianBlur(r)), float) for one in (cat, page) for r in (0.7, 1.5, 4)]
    lit = [gain * one for one in (levels, soft[1]) for gain in (0.05, 0.2, 0.3, 1, 3, 8)]
    fingers = [np.array([170, 60, 50]) + share * soft[2] + grain for share in (0.05, 0.3, 0.6)]
    lamp = np.where(soft[2] > np.percentile(soft[2], 80), soft[2], 0)
    scan = 0.8 * np.asarray(page) + 3 * grain
    others = [np.asarray(page), scan, np.full(levels.shape, 128), np.asarray(Image.fromarray(lamp.astype("u1")))]
    return [one.clip(0, 255).astype(np.uint8) for one in (*soft, *lit, *fingers, *others)]


def test_the_graph_answers_as_the_model_does(tmp_path):
    model = village_of(tmp_path, "Ana", takes=6).train(settings={"start": "en"})
    captioner, stored = seesay.load(model), load_descriptions(model)
    ranker = Ranker.load(model, stored, 768)
    session = InferenceSession(answering_graph(ranker, captioner.folder.info.sure_from, captioner.kinds), ONE_THREAD)
    # The model's own pictures, some near them, and vectors that mean each kind of picture and each fault.
    own, (names, prompts) = ranker.gallery.pooled, kind_prompts()
    meanings = [prompts[names == kind][0] for kind in KINDS] + [known_things().cues[c][0] for c in ("glare", "finger")]
    size = np.linalg.norm(own[0])
    vectors = [*own[:3], *(own[3] + share * size * one for one in meanings for share in (0.2, 3))]

    seen = set()
    for number, pixels in enumerate(spoilt_pictures()):
        for pooled in np.array(vectors[number % 3 :: 3], np.float32)[:, None]:
            (said,) = captioner.describe_features(Features(pooled, np.zeros((1, 0, 768))), 4, [pixels])
            best, declined, unsure, kind, advice = session.run(None, {"pixels": pixels[None], "pooled": pooled})
            facts = (bool(declined.item()), bool(unsure.item()), KINDS[kind.item()], ADVICE[advice.item()])
            assert facts == (said.declined, said.unsure, said.kind, said.advice)
            if not said.declined:
                assert [stored[n].source for n in best[0]] == [one.source for one in (said, *said.alternatives)]
            seen.add(facts)
    assert {facts[:2] for facts in seen} == {(False, False), (False, True), (True, True)}
    assert {facts[2] for facts in seen} == set(KINDS) and {facts[3] for facts in seen} == set(ADVICE)


def test_code_that_cannot_be_traced_is_refused():
    x = Trace().input("x", TensorProto.FLOAT, [3])
    for untraceable in (lambda: bool(x > 0), lambda: np.cumsum(x), lambda: np.arctan(x)):
        with pytest.raises(TypeError):
            untraceable()
