"""What the training loop, the search and the export need of a network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from seesay.language.vocabulary import END, START
from seesay.search.graphs import CARRIED

IGNORED = -100  # the target at padded places; PyTorch's losses skip it


@dataclass
class Batch:
    pooled: Tensor  # [batch, pooled size]
    grid: Tensor  # [batch, cells, cell size]
    has_grid: Tensor  # [batch] False for a caption that has a pseudo-feature and no picture
    targets: list[Any]  # one of `Recipe.targets` a row


@dataclass(frozen=True)
class FeatureStatistics:
    """Mean and deviation of each feature over the training pictures."""

    pooled_mean: Tensor
    pooled_deviation: Tensor
    cell_mean: Tensor
    cell_deviation: Tensor
    cells: int


def is_quick_at_half(device: torch.device) -> bool:
    """A CPU with instructions for bfloat16 multiplies it several times as fast as float32, and others slower."""
    return device.type == "cuda" or (device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())


class Dropout(nn.Dropout):
    """PyTorch's draws a random number for each value, which is slow on a CPU. This cuts each number into four."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or input.device.type != "cpu":
            return super().forward(input)
        numbers = torch.empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = numbers.view(torch.int16)[: input.numel()].view(input.shape)
        return input * (draws >= int(self.p * 2**16) - 2**15).to(input.dtype) / (1 - self.p)


class Standardise(nn.Module):
    """Gives each feature zero mean and unit variance, whichever encoder made it."""

    mean: Tensor
    scale: Tensor

    def __init__(self, mean: Tensor, deviation: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", mean.clone())
        # A feature that is nearly dead in training must not blow up on a new picture.
        self.register_buffer("scale", 1 / (deviation + 0.1 * deviation.mean() + 1e-6))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) * self.scale


def teacher_forcing(sentences: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Inputs `<s> w1 .. wn` and targets `w1 .. wn </s>`, both [batch, longest + 1]."""
    both = np.full((2, len(sentences), max(map(len, sentences)) + 1), END, dtype=np.int64)
    both[1] = IGNORED
    for row, sentence in enumerate(sentences):
        both[0, row, : len(sentence) + 1] = [START, *sentence]
        both[1, row, : len(sentence) + 1] = [*sentence, END]
    inputs, targets = torch.from_numpy(both).to(device, non_blocking=True)
    return inputs, targets


class Network(nn.Module):
    """`forward` gives a batch's loss. Each graph of `search.graphs` is a method of that name, which takes
    tensors by keyword and returns a dictionary of tensors."""

    # Inputs and outputs with a second axis that varies in size, besides the rows: name's prefix -> axis.
    growing_axes: ClassVar[dict[str, int]] = {}

    def forward(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def start_inputs(self, pooled: Tensor, grid: Tensor) -> dict[str, Tensor]:
        return {"pooled": pooled, "grid": grid}

    def example_inputs(self, pooled: Tensor, grid: Tensor) -> dict[str, dict[str, Tensor]]:
        """For each graph, inputs to trace it with. This default serves `start` and `step`."""
        graphs: Any = self
        first = self.start_inputs(pooled, grid)
        started = graphs.start(**first)
        inputs = {name: value for name, value in started.items() if name.startswith(CARRIED)}
        inputs["tokens"] = torch.full((len(pooled),), START)
        stepped = graphs.step(**inputs)
        inputs |= {name: stepped["next_" + name] for name in inputs if name.startswith("state_")}
        return {"start": first, "step": inputs}


class TorchGraphs:
    """Lets a search run a network that is still in PyTorch."""

    def __init__(self, network: Network) -> None:
        self._network = network.eval()
        self._device = next(network.parameters()).device

    @torch.no_grad()
    def run(self, graph: str, /, **inputs: Any) -> dict[str, Any]:
        tensors = {name: torch.as_tensor(value, device=self._device) for name, value in inputs.items()}
        outputs = getattr(self._network, graph)(**tensors)
        return {name: value if name.startswith(CARRIED) else value.cpu().numpy() for name, value in outputs.items()}
