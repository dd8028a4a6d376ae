"""Frozen features for training, of pictures and of captions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator

from seesay.arrays import unit_length
from seesay.training.backbones_torch import load_network, load_pretrained
from seesay.vision.cache import Encodes, FeatureSet, extract
from seesay.vision.encoder import load_encoder, running_settings
from seesay.vision.features import Features, pooling_matrix
from seesay.vision.settings import (
    DEFAULT_ENCODER,
    EncoderSettings,
    encoder_settings,
)
from seesay.vision.text import TextEncoder, cached_text_vectors, token_ids

_GPU_PICTURES = 128  # a batch
_GPU_TEXTS = 512


class TorchEncoder:
    """A picture encoder in PyTorch, on any device."""

    def __init__(self, settings: EncoderSettings, device: torch.device) -> None:
        self._settings, self._device = settings, device
        self._network = load_network(settings).to(device)
        matrix = pooling_matrix(settings.backbone.side**2, settings.grid)
        self._pooling = torch.from_numpy(matrix).to(device)

    @torch.no_grad()
    def encode(self, prepared: Sequence[np.ndarray]) -> Features:
        pixels = torch.from_numpy(np.stack(prepared)).to(self._device)
        with torch.autocast(self._device.type, torch.float16, enabled=self._settings.precision == "float16"):
            pooled, grid = self._network(pixels)
        return Features(pooled.float().cpu().numpy(), (self._pooling @ grid.float()).cpu().numpy())


class TorchTextEncoder:
    """SigLIP's text side in PyTorch, at half precision."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._model = load_pretrained("SiglipTextModel", encoder_settings()).to(device)

    @torch.no_grad()
    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors [N, 768]."""
        batches = torch.from_numpy(token_ids(texts)).to(self._device).split(_GPU_TEXTS)
        with torch.autocast(self._device.type, torch.float16):
            vectors = torch.cat([self._model(input_ids=ids).pooler_output for ids in batches])
        return unit_length(vectors.float().cpu().numpy())


def training_features(paths: Sequence[Path], settings: EncoderSettings, accelerator: Accelerator) -> FeatureSet:
    """Cached features. On CUDA they come from PyTorch at half precision. The ranks share the work."""
    gpu = _has_gpu(accelerator)
    settings = settings.at("float16") if gpu else running_settings(settings)

    def load() -> Encodes:
        if settings.name == DEFAULT_ENCODER and not gpu:
            return load_encoder(settings, many=True)
        return TorchEncoder(settings, accelerator.device if gpu else torch.device("cpu"))

    rank, ranks = accelerator.process_index, accelerator.num_processes
    features = extract(paths, settings, load, batch_size=_GPU_PICTURES if gpu else 16, rank=rank, ranks=ranks)
    torch.cuda.empty_cache()
    return features


def caption_vectors(groups: Sequence[Sequence[str]], accelerator: Accelerator) -> np.ndarray:
    """[len(groups), 768]: the mean of each group's unit vectors, by SigLIP's text side."""
    gpu = _has_gpu(accelerator)
    vectors = cached_text_vectors(
        groups,
        lambda: TorchTextEncoder(accelerator.device) if gpu else TextEncoder(),
        precision="float16" if gpu else "float32",
        batch_size=8192 if gpu else 64,
        rank=accelerator.process_index,
        ranks=accelerator.num_processes,
    )
    torch.cuda.empty_cache()
    return vectors


def _has_gpu(accelerator: Accelerator) -> bool:
    return accelerator.device.type == "cuda"
