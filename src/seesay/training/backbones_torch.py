"""The pretrained picture networks in PyTorch, behind one interface."""

from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from seesay.files.downloads import fetch
from seesay.files.networks import from_pretrained, wrong_weights
from seesay.vision.settings import EncoderSettings

_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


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
        # Without oneDNN, a CPU takes NNPACK's Winograd convolutions, which need far fewer products.
        with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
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
