import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch
from packaging.requirements import Requirement
from support.tones import whistle
from transformers import HubertConfig, HubertModel, WhisperConfig, WhisperFeatureExtractor, WhisperModel

from seesay.errors import MissingExtraError
from seesay.listening.english import EnglishAligner
from seesay.listening.speech_models import HiddenFrames


@pytest.mark.parametrize("stable", [False, True])
def test_a_cut_off_hubert_gives_the_whole_networks_layer(tmp_path, monkeypatch, stable):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16, "conv_dim": [8] * 7}
    network = HubertModel(HubertConfig(num_hidden_layers=3, do_stable_layer_norm=stable, **sizes)).eval()
    network.config.save_pretrained(tmp_path)
    torch.save(network.state_dict(), tmp_path / "pytorch_model.bin")  # as the published HuBERTs are stored

    audio = whistle("ami")
    samples = torch.from_numpy(np.pad((audio.samples - audio.samples.mean()) / audio.samples.std(), 40))
    with torch.no_grad():
        expected = network(samples[None], output_hidden_states=True).hidden_states[2][0].numpy()
    frames = HiddenFrames(str(tmp_path), layer=2)
    assert frames(audio).shape == (30, 16)
    assert frames(audio) == pytest.approx(expected, abs=0.01)

    (cached,) = (tmp_path / "cache").rglob("*.npy")
    cached.write_bytes(cached.read_bytes()[:200])
    assert frames(audio) == pytest.approx(expected, abs=0.01)


def test_a_cut_off_whisper_gives_its_encoders_layer_without_padding(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    sizes = {"d_model": 24, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16, "max_source_positions": 30}
    network = WhisperModel(WhisperConfig(encoder_layers=4, decoder_layers=1, **sizes)).eval()
    network.save_pretrained(tmp_path)
    audio = whistle("ami")  # 30 frames: all that this network's own forward pass takes
    mels = WhisperFeatureExtractor()(audio.samples, sampling_rate=16_000, padding="longest", return_tensors="pt")
    with torch.no_grad():
        expected = network.encoder(mels.input_features, output_hidden_states=True).hidden_states[2][0].numpy()
    frames = HiddenFrames(str(tmp_path))
    assert frames(audio) == pytest.approx(expected, abs=0.01)
    assert frames(whistle("a")).shape == (10, 24)


@pytest.mark.parametrize(("python", "extras"), [("3.13", {"train", "align"}), ("3.14", {"align"})])
def test_train_needs_no_compiler_where_the_english_aligner_has_no_wheels(python, extras, monkeypatch):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    listed = [(extra, Requirement(line)) for extra, lines in project["optional-dependencies"].items() for line in lines]
    applying = [
        (extra, one) for extra, one in listed if not one.marker or one.marker.evaluate({"python_version": python})
    ]
    assert {extra for extra, one in applying if one.name == "pocketsphinx"} == extras
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)
    with pytest.raises(MissingExtraError, match=r"\.\[align\]"):
        EnglishAligner()
