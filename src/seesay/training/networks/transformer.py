"""seesay's own decoder: a small pre-norm transformer that attends to the pooled vector and a coarse grid."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from seesay.training.networks.base import Batch, Dropout, FeatureStatistics, Network, Standardise, teacher_forcing

HEAD_SIZE = 64
_SLOTS = 4  # the pooled vector is spread over this many memory entries
_PRESENCE_SIZE = 128
_PRESENCE_WEIGHT = 0.02  # of its loss, beside that of the words


@dataclass(frozen=True, slots=True)
class Target:
    """A caption, and how much more it agrees with its picture's other captions than they do, in deviations.

    The decoder is told this while it learns, so that later it can be asked for what most people would say.
    """

    ids: list[int]
    typicality: float = 0.0

    def __len__(self) -> int:
        return len(self.ids)


def _heads(vectors: Tensor) -> Tensor:
    """[batch, length, width] -> [batch, heads, length, head size]"""
    return vectors.reshape(vectors.shape[0], vectors.shape[1], -1, HEAD_SIZE).transpose(1, 2)


def _attend(query: Tensor, keys: Tensor, values: Tensor, visible: Tensor) -> Tensor:
    """For sentences this short, PyTorch's fused attention is several times slower on a CPU."""
    scores = (query * HEAD_SIZE**-0.5 @ keys.transpose(2, 3)).float().masked_fill(~visible, -torch.inf)
    return (scores.softmax(dim=3) @ values).transpose(1, 2).flatten(2)


def _attend_once(query: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
    """One query [rows, width] a row. Returns the result [rows, width] and the weights [rows, heads, length]."""
    query = query.reshape(query.shape[0], -1, HEAD_SIZE, 1) * HEAD_SIZE**-0.5
    weights = (keys @ query).squeeze(3).softmax(dim=2)
    return (weights.unsqueeze(2) @ values).flatten(1), weights


class _Layer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.own_in = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.own_out = nn.Linear(width, width)
        self.picture_query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.picture_in = nn.Linear(width, 2 * width)
        self.picture_out = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.GELU(), nn.Linear(3 * width, width)
        )
        self.dropout = Dropout(dropout)

    def read_memory(self, memory: Tensor) -> tuple[Tensor, Tensor]:
        keys, values = self.picture_in(memory).chunk(2, dim=-1)
        return _heads(keys), _heads(values)

    def forward(self, x: Tensor, memory: Tensor, visible: Tensor) -> Tensor:
        """All positions at once: x is [batch, length, width]."""
        query, keys, values = map(_heads, self.own_in(x).chunk(3, dim=-1))
        earlier = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool, device=x.device).tril()
        x = x + self.dropout(self.own_out(_attend(query, keys, values, earlier)))
        query = _heads(self.picture_query(x))
        x = x + self.dropout(self.picture_out(_attend(query, *self.read_memory(memory), visible)))
        return x + self.dropout(self.feed_forward(x))

    def step(
        self, x: Tensor, keys: Tensor, values: Tensor, picture_keys: Tensor, picture_values: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """One position, x [rows, width], given the earlier positions' keys and values."""
        query, key, value = self.own_in(x).chunk(3, dim=-1)
        keys = torch.cat([keys, _heads(key.unsqueeze(1))], dim=2)
        values = torch.cat([values, _heads(value.unsqueeze(1))], dim=2)
        x = x + self.own_out(_attend_once(query, keys, values)[0])
        mixed, weights = _attend_once(self.picture_query(x), picture_keys, picture_values)
        x = x + self.picture_out(mixed)
        return x + self.feed_forward(x), keys, values, weights


class TransformerDecoder(Network):
    growing_axes: ClassVar[dict[str, int]] = {"state_keys": 2, "state_values": 2}

    def __init__(
        self,
        vocabulary_size: int,
        features: FeatureStatistics,
        *,
        longest: int,
        width: int,
        layers: int,
        dropout: float,
        feature_noise: float,
        grid_dropout: float,
        smoothing: float,
    ) -> None:
        super().__init__()
        self.feature_noise, self.grid_dropout, self.smoothing = feature_noise, grid_dropout, smoothing
        self.cells = features.cells
        pooled_size = len(features.pooled_mean)
        self.standardise_pooled = Standardise(features.pooled_mean, features.pooled_deviation)
        self.to_slots = nn.Linear(pooled_size, _SLOTS * width)
        if self.cells:
            self.standardise_cells = Standardise(features.cell_mean, features.cell_deviation)
            self.to_cells = nn.Linear(len(features.cell_mean), width)
            self.cell_places = nn.Parameter(0.1 * torch.randn(self.cells, width))
        self.typical = nn.Parameter(0.3 * torch.randn(width))
        self.memory_norm = nn.LayerNorm(width)
        self.embedding = nn.Embedding(vocabulary_size, width)  # also the output layer's weights
        self.positions = nn.Embedding(longest + 1, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        nn.init.normal_(self.positions.weight, std=0.3)
        self.layers = nn.ModuleList(_Layer(width, dropout) for _ in range(layers))
        self.final_norm = nn.LayerNorm(width)
        self.output_bias = nn.Parameter(torch.zeros(vocabulary_size))
        self.dropout = Dropout(dropout)
        # Which pieces would a description of this picture hold? It sees the picture and no sentence, so
        # it is a second opinion on a word that the decoder wrote only because it sounded right.
        self.to_presence = nn.Sequential(
            nn.Linear(pooled_size, 2 * width),
            nn.GELU(),
            Dropout(0.3),
            nn.Linear(2 * width, _PRESENCE_SIZE),
        )
        self.presence = nn.Linear(_PRESENCE_SIZE, vocabulary_size)
        nn.init.constant_(self.presence.bias, -8.0)

    def _noisy(self, features: Tensor) -> Tensor:
        return features + self.feature_noise * torch.randn_like(features) if self.training else features

    def _look(self, pooled: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
        """The memory [batch, slots + cells, width], and presence logits [batch, vocabulary]."""
        pooled = self._noisy(self.standardise_pooled(pooled))
        memory = self.to_slots(pooled).reshape(pooled.shape[0], _SLOTS, -1)
        if self.cells:
            cells = self.to_cells(self._noisy(self.standardise_cells(grid))) + self.cell_places
            memory = torch.cat([memory, cells], dim=1)
        return self.dropout(self.memory_norm(memory)), self.presence(self.to_presence(pooled))

    def _gist(self, memory: Tensor, typicality: Tensor) -> Tensor:
        """What is added to every position's input: [batch, width]."""
        return memory[:, 0] + typicality.unsqueeze(1) * self.typical

    def _embed(self, tokens: Tensor, positions: Tensor) -> Tensor:
        return self.embedding(tokens) * self.embedding.embedding_dim**0.5 + self.positions(positions)

    def _logits(self, x: Tensor) -> Tensor:
        return functional.linear(self.final_norm(x), self.embedding.weight, self.output_bias)

    def logits(self, batch: Batch, inputs: Tensor, typicality: Tensor) -> tuple[Tensor, Tensor]:
        """Next-piece logits [batch, length, vocabulary], and presence logits."""
        memory, presence = self._look(batch.pooled, batch.grid)
        shown = batch.has_grid
        if self.training:  # hiding real grids too keeps what is learnt from bare text useful on pictures
            shown = shown & (torch.rand(len(shown), device=shown.device) >= self.grid_dropout)
        visible = shown[:, None] | (torch.arange(memory.shape[1], device=shown.device) < _SLOTS)
        x = self._embed(inputs, torch.arange(inputs.shape[1], device=inputs.device))
        x = self.dropout(x + self._gist(memory, typicality).unsqueeze(1))
        for layer in self.layers:
            x = layer(x, memory, visible[:, None, None, :])
        return self._logits(x), presence

    def forward(self, batch: Batch) -> Tensor:
        inputs, targets = teacher_forcing([target.ids for target in batch.targets], batch.pooled.device)
        typicality = torch.tensor([target.typicality for target in batch.targets])
        typicality = typicality.to(inputs.device, non_blocking=True)
        logits, presence = self.logits(batch, inputs, typicality)
        logits = logits.flatten(0, 1).float()
        words = functional.cross_entropy(logits, targets.flatten(), label_smoothing=self.smoothing)
        held = torch.zeros_like(presence).scatter_(1, inputs, 1.0)
        bag = functional.binary_cross_entropy_with_logits(presence, held, reduction="sum")
        return words + _PRESENCE_WEIGHT * bag / len(inputs)

    def start_inputs(self, pooled: Tensor, grid: Tensor) -> dict[str, Tensor]:
        return super().start_inputs(pooled, grid) | {"typicality": torch.ones(len(pooled))}

    def start(self, pooled: Tensor, grid: Tensor, typicality: Tensor) -> dict[str, Tensor]:
        memory, presence = self._look(pooled, grid)
        outputs = {
            "presence": -functional.softplus(-presence),
            "memory_gist": self._gist(memory, typicality),
            "state_position": torch.zeros_like(pooled[:, 0], dtype=torch.int64),
        }
        for n, layer in enumerate(self.layers):
            assert isinstance(layer, _Layer)
            keys, values = layer.read_memory(memory)
            outputs |= {f"memory_keys{n}": keys, f"memory_values{n}": values}
            outputs |= {f"state_keys{n}": keys[:, :, :0], f"state_values{n}": values[:, :, :0]}
        return outputs

    def step(self, tokens: Tensor, **carried: Tensor) -> dict[str, Tensor]:
        position = carried["state_position"]
        x = self._embed(tokens, position.clamp(max=self.positions.num_embeddings - 1)) + carried["memory_gist"]
        outputs = {"next_state_position": position + 1}
        looks = []
        for n, layer in enumerate(self.layers):
            assert isinstance(layer, _Layer)
            names = ("state_keys", "state_values", "memory_keys", "memory_values")
            x, keys, values, weights = layer.step(x, *(carried[f"{name}{n}"] for name in names))
            outputs |= {f"next_state_keys{n}": keys, f"next_state_values{n}": values}
            looks.append(weights)
        if self.cells:
            on_cells = torch.cat(looks, dim=1).mean(dim=1)[:, _SLOTS:]  # [rows, cells]
            outputs["attention"] = on_cells / (on_cells.sum(dim=1, keepdim=True) + 1e-9)
        return outputs | {"log_probs": self._logits(x).log_softmax(dim=-1)}
