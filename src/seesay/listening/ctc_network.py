"""A small convolutional network that learns symbols from frames, by CTC (Graves et al., 2006)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from seesay.files.progress import track

_WIDTH, _KERNEL, _DILATIONS = 128, 5, (1, 1, 2, 1)
_DROPOUT = 0.15
_BATCH_FRAMES = 1000
_RATE = 4e-3
_ALIGNED_WEIGHT = 0.5
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 12, 500, 4000


class Example(NamedTuple):
    frames: np.ndarray  # [T, D]
    symbols: Sequence[int]
    aligned: np.ndarray  # [T] the symbol that the aligner gives each frame, or the blank


class CtcNetwork(nn.Module):
    mean: torch.Tensor
    scale: torch.Tensor
    parts: torch.Tensor

    def __init__(self, mean: np.ndarray, scale: np.ndarray, parts: np.ndarray, width: int) -> None:
        """`mean` and `scale` are those of typical frames. `parts` [symbols, P] says what each symbol is made of."""
        super().__init__()
        for name, array in (("mean", mean), ("scale", scale), ("parts", parts)):
            self.register_buffer(name, torch.tensor(array, dtype=torch.float32))
        self.entry = nn.Linear(len(mean), width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in _DILATIONS)
        self.layers = nn.ModuleList(nn.Linear(_KERNEL * width, width) for _ in _DILATIONS)
        self.exit = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * parts.shape[1]))

    @classmethod
    def of(cls, arrays: dict[str, np.ndarray]) -> "CtcNetwork":
        """The way back from `arrays`. Raises a KeyError or a RuntimeError if they do not fit together."""
        network = cls(arrays["mean"], arrays["scale"], arrays["parts"], len(arrays["entry.bias"]))
        network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
        return network.eval()

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: tensor.numpy() for name, tensor in self.state_dict().items()}

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        """[T, 2, symbols] logits: for CTC, and for the aligner's symbol, which only helps it to learn."""
        frames = (frames - self.mean) / self.scale
        if self.training:
            frames = frames * _mask(frames, 2 * _DROPOUT, run=25)
            frames = frames * _mask(frames[:, :1], _DROPOUT / 2, run=3)
        hidden = self.entry(frames)
        for norm, layer, dilation in zip(self.norms, self.layers, _DILATIONS, strict=True):
            change = layer(_with_neighbours(norm(hidden), dilation)).relu()
            hidden = hidden + (change * _mask(change, _DROPOUT, run=4) if self.training else change)
        return self.exit(hidden).unflatten(1, (2, -1)) @ self.parts.T

    def log_probabilities(self, frames: np.ndarray) -> np.ndarray:
        """[T, symbols]"""
        with torch.inference_mode():
            return self(torch.from_numpy(frames).float())[:, 0].log_softmax(dim=1).numpy()


def _with_neighbours(frames: torch.Tensor, dilation: int) -> torch.Tensor:
    """A linear layer on these is a convolution. PyTorch's own is slower when lengths vary."""
    padded = functional.pad(frames, (0, 0, _KERNEL // 2 * dilation, _KERNEL // 2 * dilation))
    return torch.cat([padded.narrow(0, n * dilation, len(frames)) for n in range(_KERNEL)], dim=1)


def _mask(frames: torch.Tensor, share: float, run: int) -> torch.Tensor:
    """Dropout that hides a feature for a run of frames, since neighbouring frames say much the same."""
    kept = torch.rand(len(frames) // run + 1, frames.shape[1]) > share
    return (kept / (1 - share)).repeat_interleave(run, dim=0)[: len(frames)]


def learn_network(examples: Sequence[Example], parts: np.ndarray, seed: int = 0) -> CtcNetwork:
    random = np.random.default_rng(seed)
    total = sum(len(example.frames) for example in examples)
    size = math.ceil(len(examples) * _BATCH_FRAMES / total)
    steps = int(np.clip(_EPOCHS * len(examples) / size, _LEAST_STEPS, _MOST_STEPS))
    epochs = steps * size // len(examples) + 1
    order = np.concatenate([random.permutation(len(examples)) for _ in range(epochs)])
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        sample = np.concatenate([examples[n].frames for n in order[: 20 * size]])
        mean, scale = sample.mean(axis=0, dtype=np.float32), sample.astype(np.float32).std(axis=0) + 1e-3
        network = CtcNetwork(mean, scale, parts, _WIDTH)
        optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.1, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps, pct_start=0.15)
        for step in track(range(steps), "Learning to transcribe"):
            optimiser.zero_grad()
            _loss(network, [examples[n] for n in order[step * size : (step + 1) * size]]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
    return network.eval()


def _loss(network: CtcNetwork, batch: Sequence[Example]) -> torch.Tensor:
    """The utterances go through the network end to end, as one, so that no time is spent on padding."""
    lengths = [len(example.frames) for example in batch]
    logits = network(torch.cat([torch.from_numpy(example.frames) for example in batch]).float())
    ctc = functional.ctc_loss(
        nn.utils.rnn.pad_sequence(list(logits[:, 0].log_softmax(dim=1).split(lengths))),
        torch.tensor([symbol for example in batch for symbol in example.symbols]),
        torch.tensor(lengths),
        torch.tensor([len(example.symbols) for example in batch]),
        reduction="sum",
        zero_infinity=True,
    )
    aligned = torch.from_numpy(np.concatenate([example.aligned for example in batch]))
    return ctc / len(logits) + _ALIGNED_WEIGHT * functional.cross_entropy(logits[:, 1], aligned)
