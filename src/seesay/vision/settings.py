"""The picture encoders that seesay knows, and the settings that fix their features."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from seesay.errors import UsageError

DEFAULT_ENCODER = "google/siglip-base-patch16-224"
ENCODER_FILE = "encoder.onnx"  # in the folder of a model that uses another encoder
PICTURE_SIDE = 224
GRAPH_VERSION = 2  # raise it when a change alters the features: cached graphs and features are then made anew

Precision = Literal["int8", "float16", "float32"]
Preprocessing = Literal["squash-224-bicubic", "squash-224-bilinear"]


@dataclass(frozen=True)
class Backbone:
    """What is fixed about a pretrained network."""

    short_name: str
    revision: str
    layer: str  # where the grid and the pooled vector are taken
    side: int  # of its own grid
    pooled_width: int
    grid_width: int
    preprocessing: Preprocessing = "squash-224-bicubic"


BACKBONES = {
    DEFAULT_ENCODER: Backbone("siglip", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed", "last+head", 14, 768, 768),
    "timm/vgg16.tv_in1k": Backbone(
        "vgg16", "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f", "conv5_3+fc7", 14, 4096, 512, "squash-224-bilinear"
    ),
    "microsoft/resnet-50": Backbone(
        "resnet-50", "34c2154c194f829b11125337b98c8f5f9965ff19", "stage3+pool", 14, 2048, 1024
    ),
    "facebook/dinov2-small": Backbone(
        "dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "last+cls", 16, 384, 384
    ),
}


class EncoderSettings(BaseModel):
    """All that decides a picture's features. It is kept in model.json and keys the feature cache."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    revision: str = Field(pattern=r"^\w[\w.-]*$")
    layer: str
    grid: int = Field(ge=0, le=16)  # cells a side; 0 for the pooled vector alone
    preprocessing: Preprocessing
    precision: Precision
    merged: bool = False  # whether SigLIP merges like tokens as it runs

    @property
    def backbone(self) -> Backbone:
        return BACKBONES[_full_name(self.name)]

    def at(self, precision: Precision) -> "EncoderSettings":
        """The same encoder at another precision."""
        return self.model_copy(update={"precision": precision})

    def whole(self) -> "EncoderSettings":
        """The same encoder with no tokens merged."""
        return self.model_copy(update={"merged": False})


def encoder_settings(name: str = DEFAULT_ENCODER, grid: int = 4, precision: Precision | None = None) -> EncoderSettings:
    """Settings for an encoder by its hub name or short name. SigLIP runs in int8 unless told otherwise."""
    name = _full_name(name)
    backbone = BACKBONES[name]
    if not 0 <= grid <= backbone.side:
        raise UsageError(f"The grid of {name} can have 0 to {backbone.side} cells a side, not {grid}.")
    offered: list[Precision] = ["int8", "float32"] if name == DEFAULT_ENCODER else ["float32"]
    if precision and precision not in offered:
        raise UsageError(f"{name} runs in {' or '.join(offered)}, not in {precision}.")
    return EncoderSettings(
        name=name,
        revision=backbone.revision,
        layer=backbone.layer,
        grid=grid,
        preprocessing=backbone.preprocessing,
        precision=precision or offered[0],
    )


def _full_name(name: str) -> str:
    for full_name, backbone in BACKBONES.items():
        if name.lower().replace("-", "") in (full_name.replace("-", ""), backbone.short_name.replace("-", "")):
            return full_name
    choices = ", ".join(f"{full_name} ({backbone.short_name})" for full_name, backbone in BACKBONES.items())
    raise UsageError(f"There is no encoder '{name}'. Choose from: {choices}.")
