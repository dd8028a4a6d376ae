"""The graphs that seesay writes, against transformers on the published weights."""

from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from support.vision import cosines

from seesay.errors import SeesayError, UsageError
from seesay.models.folder import open_model
from seesay.training.networks.backbones import load_pretrained
from seesay.vision import encoder as encoder_module
from seesay.vision.encoder import load_encoder, running_settings
from seesay.vision.settings import encoder_settings
from seesay.vision.text import TextEncoder, token_ids

PHOTOS = sorted((Path(__file__).parents[2] / "examples").glob("*.jpg"))


@pytest.fixture(scope="module")
def expected():
    squashed = [Image.open(path).resize((224, 224), Image.Resampling.BICUBIC) for path in PHOTOS]
    pixels = torch.tensor(np.stack(squashed)).permute(0, 3, 1, 2) / 127.5 - 1
    with torch.no_grad():
        output = load_pretrained("SiglipVisionModel", encoder_settings())(pixel_values=pixels)
    grid = torch.nn.functional.adaptive_avg_pool2d(output.last_hidden_state.mT.unflatten(2, (14, 14)), 4)
    return output.pooler_output.numpy(), grid.flatten(2).mT.numpy()


@pytest.fixture(scope="module")
def encoder():
    return load_encoder(encoder_settings())


@pytest.mark.parametrize(("precision", "floor"), [("float32", 0.9999), ("int8", 0.99)])
def test_agrees_with_transformers(expected, precision, floor):
    encoder = load_encoder(encoder_settings(precision=precision))
    features = encoder.encode([encoder.prepare(path) for path in PHOTOS])
    for ours, theirs in zip((features.pooled, features.grid), expected, strict=True):
        assert cosines(ours, theirs).mean(-1).min() > floor
        assert np.linalg.norm(ours) == pytest.approx(np.linalg.norm(theirs), rel=0.02)


def test_features_do_not_depend_on_the_batch(encoder):
    prepared = [encoder.prepare(path) for path in PHOTOS]
    assert np.array_equal(encoder.encode(prepared).pooled[1], encoder.encode(prepared[1:]).pooled[0])
    assert encoder.encode([]).grid.shape == (0, 16, 768)


def test_features_do_not_depend_on_the_threads(encoder):
    prepared = [encoder.prepare(path) for path in PHOTOS]
    many = load_encoder(encoder.settings, many=True)
    assert np.array_equal(many.encode(prepared).grid, encoder.encode(prepared).grid)


def test_merged_tokens_stay_close_to_transformers(expected, encoder):
    merging = load_encoder(open_model("en").info.encoder)
    prepared = [merging.prepare(path) for path in PHOTOS]
    features = merging.encode(prepared)
    assert not np.allclose(features.pooled, encoder.encode(prepared).pooled, atol=0.01)
    assert cosines(features.pooled, expected[0]).min() > 0.975
    assert cosines(features.grid, expected[1]).mean(-1).min() > 0.9


def test_only_the_bundled_models_merge_tokens(shapes_model):
    fixtures = Path(__file__).parents[1] / "fixtures"
    earlier = [info.parent for info in fixtures.glob("model-format-*/**/model.json")]
    assert len(earlier) >= 3
    assert not any(open_model(folder).info.encoder.merged for folder in [shapes_model, *earlier])
    assert open_model("en").info.encoder == open_model("en-phones").info.encoder


def test_reduced_decoding_keeps_the_input(encoder, tmp_path):
    Image.open(PHOTOS[1]).resize((3000, 2000)).save(tmp_path / "large.jpg")
    whole = Image.open(tmp_path / "large.jpg").resize((224, 224), Image.Resampling.BICUBIC)
    assert np.abs(encoder.prepare(tmp_path / "large.jpg") - np.asarray(whole, float)).mean() < 1


def test_text_side(expected):
    texts = ["A cat.", "a cup of <coffee>", "A cat."]
    vectors = TextEncoder().encode(texts)
    with torch.no_grad():
        model = load_pretrained("SiglipTextModel", encoder_settings())
        theirs = model(input_ids=torch.from_numpy(token_ids(texts))).pooler_output.numpy()
    assert cosines(vectors, theirs).min() > 0.9999
    assert (vectors @ expected[0].T).argmax(1).tolist() == [0, 1, 0]


def test_token_ids():
    plain, marked, long = token_ids(["a cat", " A  <cat>/! ", "dog " * 99])
    assert plain.tolist() == marked.tolist() == [262, 266, 2783] + [1] * 61
    assert (long == 1).nonzero()[0].tolist() == [63]


def test_gpu_runs_in_float(monkeypatch):
    monkeypatch.setattr(encoder_module, "gpu_providers", lambda: ["CUDAExecutionProvider"])
    assert running_settings(open_model("en").info.encoder) == encoder_settings(precision="float32")


def test_damaged_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SEESAY_MODELS", str(tmp_path))
    (tmp_path / encoder_settings().name).mkdir(parents=True)
    (tmp_path / encoder_settings().name / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(SeesayError, match="download it again"):
        load_encoder(encoder_settings())


def test_settings():
    assert encoder_settings("ResNet50", 14) == encoder_settings("microsoft/resnet-50", 14, "float32")
    for wrong in ({"name": "clip"}, {"grid": 15}, {"name": "vgg16", "precision": "int8"}):
        with pytest.raises(UsageError):
            encoder_settings(**wrong)
