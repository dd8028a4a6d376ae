"""Pretrained speech networks (wav2vec2, its kin, and Whisper's encoder), and a cache of their frames."""

import hashlib
import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from seesay.errors import SeesayError, UsageError, require
from seesay.files.atomic import atomic_path
from seesay.files.audio import Audio
from seesay.files.cache import cache_folder
from seesay.files.checksums import file_checksum
from seesay.files.downloads import fetch, fetch_folder, from_pretrained
from seesay.files.text import read_json

RATE = 16_000
LONGEST_PIECE = 20.0  # seconds; attention's cost grows with the square of the length


def require_networks() -> None:
    for module in ("torch", "transformers"):
        require(module, "train", "Listening to recordings")


class SpeechNetwork:
    """A network on the hub or in a folder that reads the waveform. Its weights load when first needed."""

    def __init__(self, name: str) -> None:
        require_networks()  # before a long download
        self.name = name
        self.folder = fetch_folder(name, ["*.json", "model*.safetensors"])
        self.config = self.settings("config.json")
        self.is_whisper = self.config.get("model_type") == "whisper"
        if self.is_whisper:
            self.hop, self.depth, self.width = 320, self.config["encoder_layers"], self.config["d_model"]
            return
        if "conv_stride" not in self.config:
            raise SeesayError(
                f"{name} is not a wav2vec2, HuBERT, WavLM or Whisper model. "
                "Name one, such as facebook/wav2vec2-base-960h."
            )
        self.depth, self.width = self.config["num_hidden_layers"], self.config["hidden_size"]
        self.hop, self._window = 1, 1  # in samples
        for kernel, stride in zip(self.config["conv_kernel"], self.config["conv_stride"], strict=True):
            self._window += (kernel - 1) * self.hop
            self.hop *= stride
        self._normalise = self.settings("preprocessor_config.json").get("do_normalize", True)

    def settings(self, filename: str) -> dict[str, Any]:
        """One of the model's JSON files, or nothing if it has none of that name."""
        found = read_json(self.folder / filename) if (self.folder / filename).is_file() else {}
        return found if isinstance(found, dict) else {}

    @cached_property
    def weights(self) -> list[Path]:
        return sorted(self.folder.glob("model*.safetensors")) or [fetch(self.name, "pytorch_model.bin")]

    def load(self, auto_class: str, **overrides: Any) -> Any:
        import torch

        network, _ = from_pretrained(auto_class, self.name, self.weights[0].parent, **overrides)
        return network.to("cuda" if torch.cuda.is_available() else "cpu")

    def run(self, network: Any, audio: Audio) -> np.ndarray:
        """The network's output [frames, width]. Frame i is centred on the i-th stretch of `hop` samples."""
        import torch

        samples = audio.resample(RATE).samples
        if self.is_whisper:
            return self._run_whisper(network, samples)
        if self._normalise:
            samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        margin = (self._window - self.hop + 1) // 2
        samples = np.pad(samples, (margin, margin + max(self.hop - len(samples), 0)))
        with torch.inference_mode():
            return network(torch.from_numpy(samples)[None].to(network.device))[0][0].cpu().numpy()

    def _run_whisper(self, encoder: Any, samples: np.ndarray) -> np.ndarray:
        """The encoder's own forward pass insists on 30 seconds, most of which would be padding."""
        import torch
        from torch.nn.functional import gelu

        samples = 0.5 * samples / (np.abs(samples).max() + 1e-9)
        samples = np.pad(samples, (0, max(2 * self.hop - len(samples), 0)))
        mels = self._mel_bands(samples, sampling_rate=RATE, padding="longest", return_tensors="pt").input_features
        with torch.inference_mode():
            hidden = gelu(encoder.conv2(gelu(encoder.conv1(mels.to(encoder.device))))).transpose(1, 2)
            hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
            for layer in encoder.layers:
                output = layer(hidden, None, layer_head_mask=None)
                hidden = output[0] if isinstance(output, tuple) else output  # a tuple before transformers 5
        return hidden[0].cpu().numpy()

    @cached_property
    def _mel_bands(self) -> Any:
        from transformers import WhisperFeatureExtractor

        return WhisperFeatureExtractor(feature_size=self.config["num_mel_bins"])


class HiddenFrames:
    """The frames of one layer, kept on disk by the sound's content, so that an interrupted run resumes."""

    def __init__(self, name: str, layer: int | None = None) -> None:
        self.source = SpeechNetwork(name)
        depth = self.source.depth
        # Phones stand out most just below the middle; the top layers serve the model's own training task.
        usual = depth // 2 if self.source.is_whisper else round(depth * 5 / 12)
        self.layer = max(1, usual) if layer is None else layer
        if not 1 <= self.layer <= depth:
            raise UsageError(f"{name} has layers 1 to {depth}, and no layer {self.layer}. Choose another speech_layer.")
        self.frame_seconds = self.source.hop / RATE

    def __call__(self, audio: Audio) -> np.ndarray:
        """[frames, width], as float16."""
        key = hashlib.sha256(audio.resample(RATE).samples.tobytes()).hexdigest()[:32]
        path = self._cache / f"{key}.npy"
        try:
            return np.load(path)
        except (OSError, ValueError, EOFError):  # not there yet, or cut short
            frames = self.source.run(self._network, audio).clip(-6e4, 6e4).astype(np.float16)
        with atomic_path(path) as draft:
            np.save(draft, frames)
        return frames

    @cached_property
    def _cache(self) -> Path:
        digest = hashlib.sha256(json.dumps([self.source.config, self.layer], sort_keys=True).encode())
        for file in self.source.weights:
            digest.update(bytes.fromhex(file_checksum(file)))
        return cache_folder("speech-frames", digest.hexdigest()[:16])

    @cached_property
    def _network(self) -> Any:
        if self.source.is_whisper:
            return self.source.load("AutoModel", encoder_layers=self.layer, decoder_layers=0).encoder
        network = self.source.load("AutoModel", num_hidden_layers=self.layer)
        if getattr(network.config, "do_stable_layer_norm", False):
            import torch

            network.encoder.layer_norm = torch.nn.Identity()  # it belongs after the last layer, not ours
        return network
