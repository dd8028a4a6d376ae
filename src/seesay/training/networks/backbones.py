"""The pretrained picture networks in PyTorch, and their frozen features of pictures and captions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from seesay.arrays import unit_length
from seesay.files.downloads import fetch, from_pretrained, wrong_weights
from seesay.training.networks.base import is_quick_at_half
from seesay.vision.cache import Encodes, FeatureSet, extract
from seesay.vision.encoder import load_encoder, running_settings
from seesay.vision.features import Features, pooling_matrix
from seesay.vision.settings import (
    DEFAULT_ENCODER,
    EncoderSettings,
    encoder_settings,
)
from seesay.vision.text import TextEncoder, cached_text_vectors, token_ids

_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

_GPU_PICTURES = 128  # a batch
_GPU_TEXTS = 512


class PictureNetwork(nn.Module):
    """Pixels, uint8 [N, 224, 224, 3], to a pooled vector [N, D] and the network's own grid [N, S*S, Dg]."""

    mean: Tensor
    deviation: Tensor

    def __init__(
        self, mean: tuple[float, ...] = _IMAGENET_MEAN, deviation: tuple[float, ...] = _IMAGENET_DEVIATION
    ) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean), persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor(deviation), persistent=False)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        return self.see(((pixels.float() - self.mean) / self.deviation).permute(0, 3, 1, 2))

    def see(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The same, from normalised pixels [N, 3, 224, 224]."""
        raise NotImplementedError


class Siglip(PictureNetwork):
    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(mean=(0.5, 0.5, 0.5), deviation=(0.5, 0.5, 0.5))
        self.model = load_pretrained("SiglipVisionModel", settings)

    def see(self, x: Tensor) -> tuple[Tensor, Tensor]:
        output = self.model(pixel_values=x)
        return output.pooler_output, output.last_hidden_state


class Dinov2(PictureNetwork):
    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        self.model = load_pretrained("Dinov2Model", settings)

    def see(self, x: Tensor) -> tuple[Tensor, Tensor]:
        states = self.model(pixel_values=x).last_hidden_state  # [N, 1 + 256, 384], the class token first
        return states[:, 0], states[:, 1:]


class ResNet50(PictureNetwork):
    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        model = load_pretrained("ResNetModel", settings)
        *first_three, self.fourth_stage = model.encoder.stages
        self.to_third_stage = nn.Sequential(model.embedder, *first_three)

    def see(self, x: Tensor) -> tuple[Tensor, Tensor]:
        third = self.to_third_stage(x)  # [N, 1024, 14, 14]
        return self.fourth_stage(third).mean((2, 3)), third.flatten(2).transpose(1, 2)


class Vgg16(PictureNetwork):
    """VGG16 up to fc7, under timm's weight names. The file gives the widths."""

    CONVOLUTIONS = (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28)
    POOLS = (4, 9, 16, 23)

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        path = fetch(settings.name, "model.safetensors", settings.revision)
        try:
            weights = load_file(path)
            self.features = nn.Sequential()
            for index in self.CONVOLUTIONS:
                if index - 1 in self.POOLS:
                    self.features.append(nn.MaxPool2d(2))
                self.features.extend([_convolution(weights, f"features.{index}", padding=1), nn.ReLU(inplace=True)])
            fc6, fc7 = (_convolution(weights, f"pre_logits.{name}", padding=0) for name in ("fc1", "fc2"))
        except (SafetensorError, KeyError) as error:
            raise wrong_weights(path, settings.name, error) from error
        self.to_fc7 = nn.Sequential(nn.MaxPool2d(2), fc6, nn.ReLU(), fc7, nn.ReLU(), nn.Flatten())

    def see(self, x: Tensor) -> tuple[Tensor, Tensor]:
        # oneDNN is quickest with AVX-512. Without it, a CPU takes NNPACK's Winograd convolutions: fewer products.
        with torch.backends.mkldnn.flags(torch.backends.cpu.get_cpu_capability() == "AVX512", allow_tf32=None):
            last = self.features(x)  # [N, 512, 14, 14]
        return self.to_fc7(last), last.flatten(2).transpose(1, 2)


def load_network(settings: EncoderSettings) -> PictureNetwork:
    networks = {"siglip": Siglip, "dinov2-small": Dinov2, "resnet-50": ResNet50, "vgg16": Vgg16}
    return networks[settings.backbone.short_name](settings).eval().requires_grad_(False)


def load_pretrained(class_name: str, settings: EncoderSettings) -> Any:
    """An encoder, or one of its towers, with all its weights."""
    fetch(settings.name, "config.json", settings.revision)
    path = fetch(settings.name, "model.safetensors", settings.revision)
    model, missing = from_pretrained(class_name, settings.name, path.parent)
    if missing := [name for name in missing if not name.endswith("num_batches_tracked")]:
        raise wrong_weights(path, settings.name, f"no {missing[0]}")
    return model


def _convolution(weights: dict[str, Tensor], name: str, padding: int) -> nn.Conv2d:
    outputs, inputs, size, _ = weights[f"{name}.weight"].shape
    layer = nn.Conv2d(inputs, outputs, size, padding=padding, device="meta")
    layer.load_state_dict({part: weights[f"{name}.{part}"].float() for part in ("weight", "bias")}, assign=True)
    return layer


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
        # Half precision is float16 on a GPU, and bfloat16 on a CPU.
        with torch.autocast(self._device.type, enabled=self._settings.precision == "float16"):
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
    """Cached features. PyTorch makes them at half precision where that is quicker. The ranks share the work."""
    gpu = _has_gpu(accelerator)
    by_onnx = settings.name == DEFAULT_ENCODER and not gpu
    half = is_quick_at_half(accelerator.device) and not by_onnx
    settings = settings.at("float16") if half else running_settings(settings)

    def load() -> Encodes:
        if by_onnx:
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
