"""The parts that the papers' LSTM networks share."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seesay.training.networks.base import Dropout, FeatureStatistics, Standardise

State = tuple[Tensor, Tensor]  # an LSTM's hidden state h and memory cell c, each [rows, size]


def lstm_step(x: Tensor, state: State, weights: Sequence[Tensor]) -> State:
    """One step of the LSTM that `nn.LSTM` and `nn.LSTMCell` compute, on their weights.

    i = sigmoid(W_i x + U_i h)    f = sigmoid(W_f x + U_f h)    o = sigmoid(W_o x + U_o h)
    u = tanh(W_u x + U_u h)       c' = i * u + f * c            h' = o * tanh(c')

    Unlike in these equations, which are the phi-LSTM paper's, each of the four sums also has a bias.
    """
    (hidden, cell), (w, u, w_bias, u_bias) = state, weights
    i, f, update, o = (functional.linear(x, w, w_bias) + functional.linear(hidden, u, u_bias)).chunk(4, dim=1)
    cell = i.sigmoid() * update.tanh() + f.sigmoid() * cell
    return o.sigmoid() * cell.tanh(), cell


def pack(sequences: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Sequences, longest first, with no padding: all first items, then all second items, and so on.

    Returns the items, and how many sequences reach each step.
    """
    lengths = np.array([len(sequence) for sequence in sequences])
    present = np.arange(lengths[0]) < lengths[:, None]  # [sequences, steps]
    padded = np.zeros(present.shape, dtype=np.int64)
    padded[present] = [item for sequence in sequences for item in sequence]
    return padded.T[present.T], present.sum(axis=0)


def send(device: torch.device, *arrays: np.ndarray | Sequence[int]) -> tuple[Tensor, ...]:
    """Lists of indices as tensors on the device, in one copy that does not wait for it."""
    joined = torch.from_numpy(np.concatenate([np.asarray(array, dtype=np.int64) for array in arrays]))
    return joined.to(device, non_blocking=True).split([len(array) for array in arrays])


def bits(logits: Tensor, targets: Tensor) -> Tensor:
    """The negative log2 likelihood of the targets, summed."""
    return functional.cross_entropy(logits, targets, reduction="sum") / math.log(2)


class PictureEmbedding(nn.Module):
    """The picture's one vector, embedded linearly. It is an LSTM's first input."""

    def __init__(self, features: FeatureStatistics, size: int, dropout: float) -> None:
        super().__init__()
        self.standardise = Standardise(features.pooled_mean, features.pooled_deviation)
        self.dropout = Dropout(dropout)
        self.linear = nn.Linear(len(features.pooled_mean), size)
        # Not in the paper. RMSprop moves every weight by about the same step, so without this scale
        # the sum over thousands of features would grow fast and saturate the LSTM.
        self.scale = 4 / math.sqrt(len(features.pooled_mean))
        nn.init.normal_(self.linear.weight, std=0.05)

    def forward(self, pooled: Tensor) -> Tensor:
        return self.linear(self.dropout(self.standardise(pooled)) * self.scale)


def read_picture(embedded: Tensor, weights: Sequence[Tensor]) -> State:
    """An LSTM's state after its first input, the picture."""
    nothing = torch.zeros_like(embedded)
    return lstm_step(embedded, (nothing, nothing), weights)


def word_embedding(vocabulary_size: int, size: int) -> nn.Embedding:
    embedding = nn.Embedding(vocabulary_size, size)
    nn.init.normal_(embedding.weight, std=0.1)
    return embedding
