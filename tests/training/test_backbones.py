from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import load_file, save_file
from support.vision import cosines, write_vgg16
from torch.nn import functional

from seesay.errors import SeesayError
from seesay.files.downloads import fetch
from seesay.training.networks import backbones
from seesay.training.networks.backbones import TorchEncoder, caption_vectors, training_features
from seesay.training.networks.export import export_encoder
from seesay.vision.cache import cached_features
from seesay.vision.encoder import prepare_picture
from seesay.vision.settings import encoder_settings

CAT = Path(__file__).parents[2] / "examples" / "cat.jpg"
ONE_CPU = SimpleNamespace(device=torch.device("cpu"), process_index=0, num_processes=1)
THIN = {  # the real output widths, with little else
    "resnet-50": lambda: transformers.ResNetModel(transformers.ResNetConfig(depths=[1, 1, 1, 1])),
    "dinov2-small": lambda: transformers.Dinov2Model(
        transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, num_hidden_layers=1, image_size=518)
    ),
}


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr(backbones, "is_quick_at_half", lambda _: False)


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SEESAY_MODELS", str(tmp_path))
    return tmp_path


def normalised(settings):
    pixels = (prepare_picture(CAT, settings.preprocessing) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.tensor(pixels, dtype=torch.float32).permute(2, 0, 1)[None]


def check_training_and_export(settings, folder, pooled, grid):
    export_encoder(settings, folder)
    for found in (training_features([CAT], settings, ONE_CPU), cached_features([CAT], settings, folder)):
        features = found.take([0])
        np.testing.assert_allclose(features.pooled, pooled.flatten(1), rtol=2e-3, atol=2e-3)
        np.testing.assert_allclose(features.grid, grid, rtol=2e-3, atol=2e-3)


def plain_vgg16(weights, x):
    """fc7 and the last convolution, layer by layer as Simonyan and Zisserman's table gives them."""

    def layer(x, name, padding=0):
        return functional.conv2d(x, weights[f"{name}.weight"], weights[f"{name}.bias"], padding=padding).relu()

    for block in ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28)):
        for index in block:
            x = last = layer(x, f"features.{index}", padding=1)
        x = functional.max_pool2d(x, 2)
    return layer(layer(x, "pre_logits.fc1"), "pre_logits.fc2"), last.flatten(2).mT


def test_vgg16_on_its_published_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    settings = encoder_settings("vgg16", grid=14)
    stored = load_file(fetch(settings.name, "model.safetensors", settings.revision))
    weights = {name: torch.from_numpy(array) for name, array in stored.items()}
    fc7, last = plain_vgg16(weights, normalised(settings))
    check_training_and_export(settings, tmp_path / "model", fc7, last)
    classes = functional.linear(fc7.flatten(1), weights["head.fc.weight"], weights["head.fc.bias"])
    assert classes.argmax() in (281, 282, 285)  # ImageNet's tabby, tiger cat and Egyptian cat


def test_vgg16_gives_the_same_for_a_full_batch(models):
    """From 16 pictures on, PyTorch convolves in another way."""
    settings = encoder_settings("vgg16", grid=14)
    weights = {name: torch.tensor(array) for name, array in write_vgg16(models / settings.name).items()}
    fc7, last = plain_vgg16(weights, normalised(settings))
    found = TorchEncoder(settings, ONE_CPU.device).encode([prepare_picture(CAT, settings.preprocessing)] * 16)
    np.testing.assert_allclose(found.pooled[-1:], fc7.flatten(1), rtol=2e-3, atol=2e-3)
    np.testing.assert_allclose(found.grid[-1:], last, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize(("name", "side"), [("resnet-50", 14), ("dinov2-small", 16)])
def test_transformers_backbones(models, name, side):
    settings = encoder_settings(name, grid=side)
    torch.manual_seed(0)
    model = THIN[name]().eval()
    model.save_pretrained(models / settings.name)
    with torch.no_grad():
        output = model(normalised(settings), output_hidden_states=True)
    grid = output.hidden_states[3].flatten(2).mT if name == "resnet-50" else output.last_hidden_state[:, 1:]
    check_training_and_export(settings, models / "model", output.pooler_output, grid)


def test_missing_weights_are_not_left_random(models):
    settings = encoder_settings("dinov2-small")
    THIN["dinov2-small"]().save_pretrained(models / settings.name)
    path = models / settings.name / "model.safetensors"
    save_file({name: array for name, array in load_file(path).items() if "mlp" not in name}, path)
    with pytest.raises(SeesayError, match="does not hold the weights"):
        training_features([CAT], settings, ONE_CPU)


def test_half_precision_path_agrees_and_is_cached_apart(models, monkeypatch):
    settings = encoder_settings("vgg16", grid=2)
    write_vgg16(models / settings.name)
    full = training_features([CAT], settings, ONE_CPU)
    monkeypatch.setattr(backbones, "is_quick_at_half", lambda _: True)
    half = training_features([CAT], settings, ONE_CPU)
    assert half.settings.precision == "float16"
    assert not np.array_equal(half.pooled(), full.pooled())
    assert cosines(half.take([0]).grid, full.take([0]).grid).min() > 0.999


def test_caption_vectors_are_group_means_computed_once(models, monkeypatch):
    seen = []

    class LengthEncoder:
        def encode(self, texts):
            seen.extend(texts)
            return np.tile([[len(text)] for text in texts], 768)

    monkeypatch.setattr(backbones, "TextEncoder", LengthEncoder)
    assert caption_vectors([["a", "abc"], ["abcde"]], ONE_CPU)[:, 0].tolist() == [2, 5]
    assert caption_vectors([["abcde"], ["x"], ["abc", "a"]], ONE_CPU)[:, 0].tolist() == [5, 1, 2]
    assert seen == ["a", "abc", "abcde", "x"]
    assert caption_vectors([], ONE_CPU).shape == (0, 768)
