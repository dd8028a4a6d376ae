"""Image2Speech (van der Hout et al. 2020): a pyramidal LSTM reads the picture's cells in a row, and an LSTM
with attention writes phones.

The encoder, the attention and the decoder's input follow XNMT, the paper's toolkit. The decoder's
first state does not: it comes from the mean of the encoder's states. docs/image2speech.md lists the rest.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seesay.papers.lstm import State, lstm_step
from seesay.training.networks.base import Batch, Dropout, FeatureStatistics, Network, Standardise, teacher_forcing


def _initialise(lstm: nn.LSTM | nn.LSTMCell) -> None:
    """Glorot weights and a forget gate that starts open, as in XNMT."""
    for name, weight in lstm.named_parameters():
        if name.startswith("weight"):
            for gate in weight.data.chunk(4):
                nn.init.xavier_uniform_(gate)
        else:
            nn.init.zeros_(weight)
            if name.startswith("bias_ih"):
                weight.data.chunk(4)[1].fill_(1.0)


class PyramidalEncoder(nn.Module):
    """Bidirectional LSTM layers. Between layers, neighbouring states are concatenated: 196 -> 98 -> 49."""

    sources: Tensor
    spread: Tensor

    def __init__(self, cells: int, cell_size: int, size: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.size = size
        self.layers = nn.ModuleList(
            nn.LSTM(2 * size if n else cell_size, size // 2, batch_first=True, bidirectional=True)
            for n in range(layers)
        )
        self.dropout = Dropout(dropout)
        # The last cell is repeated until the length can be halved between all the layers.
        factor = 2 ** (layers - 1)
        sources = torch.arange(cells + -cells % factor).clamp(max=cells - 1)
        self.padded = len(sources) > cells
        self.register_buffer("sources", sources, persistent=False)
        # [states, cells]: each top state's share in the cells below it, to draw the attention on the picture.
        spread = functional.one_hot(sources, cells).float().reshape(-1, factor, cells).mean(dim=1)
        self.register_buffer("spread", spread, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        """[batch, cells, cell size] -> [batch, states, size]"""
        if self.padded:
            x = x.index_select(1, self.sources)
        for n, layer in enumerate(self.layers):
            if n:
                x = x.reshape(x.shape[0], -1, 2 * self.size)
            x, _ = layer(self.dropout(x))
        return x


class MlpAttention(nn.Module):
    """weights = softmax over the encoder's states of v . tanh(W state + b + U query)"""

    def __init__(self, encoder_size: int, decoder_size: int, query_size: int, hidden_size: int) -> None:
        super().__init__()
        self.w = nn.Linear(encoder_size, hidden_size)
        self.to_query = nn.Identity() if query_size == decoder_size else nn.Linear(decoder_size, query_size, False)
        self.u = nn.Linear(query_size, hidden_size, bias=False)
        self.v = nn.Linear(hidden_size, 1, bias=False)

    def forward(self, output: Tensor, states: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
        """The context [rows, encoder size] and the weights [rows, states]. `keys` is W states + b."""
        scores = self.v(torch.tanh(keys + self.u(self.to_query(output))[:, None]))  # [rows, states, 1]
        weights = scores.transpose(1, 2).softmax(dim=2)
        return torch.bmm(weights, states).squeeze(1), weights.squeeze(1)


class Image2Speech(Network):
    def __init__(
        self,
        vocabulary_size: int,
        features: FeatureStatistics,
        *,
        encoder_layers: int,
        encoder_size: int,
        attention_state: int,
        attention_hidden: int,
        decoder_layers: int,
        decoder_size: int,
        embedding_size: int,
        output_size: int,
        dropout: float,
        smoothing: float,
    ) -> None:
        super().__init__()
        self.smoothing = smoothing
        self.standardise = Standardise(features.cell_mean, features.cell_deviation)
        self.encoder = PyramidalEncoder(features.cells, len(features.cell_mean), encoder_size, encoder_layers, dropout)
        self.bridge = nn.Linear(encoder_size, decoder_layers * decoder_size)
        self.attention = MlpAttention(encoder_size, decoder_size, attention_state, attention_hidden)
        self.embedding = nn.Embedding(vocabulary_size, embedding_size)
        self.decoder = nn.ModuleList(
            nn.LSTMCell(decoder_size if n else embedding_size + encoder_size, decoder_size)
            for n in range(decoder_layers)
        )
        self.hidden_layer = nn.Linear(decoder_size + encoder_size, output_size)
        self.output = nn.Linear(output_size, vocabulary_size)
        self.dropout = Dropout(dropout)
        for module in self.modules():
            if isinstance(module, nn.LSTM | nn.LSTMCell):
                _initialise(module)

    def _encode(self, grid: Tensor) -> tuple[Tensor, Tensor, list[State]]:
        """The encoder's states [batch, states, size], their attention keys, and the decoder's first state."""
        states = self.encoder(self.standardise(grid))
        cells = self.bridge(states.mean(dim=1)).chunk(len(self.decoder), dim=1)
        return states, self.attention.w(states), [(cell.tanh(), cell) for cell in cells]

    def _logits(self, output: Tensor, context: Tensor) -> Tensor:
        """The decoder's output and the new context go through one tanh layer, then the softmax's layer."""
        both = self.dropout(torch.cat([output, context], dim=-1))
        return self.output(torch.tanh(self.hidden_layer(both)))

    def logits(self, grid: Tensor, inputs: Tensor) -> Tensor:
        """[batch, length] phones -> [batch, length, vocabulary] for the phones after them."""
        states, keys, decoder = self._encode(grid)
        context = torch.zeros_like(states[:, 0])
        outputs, contexts = [], []
        # Each step reads the last step's context, so the steps cannot be computed together.
        for embedded in self.dropout(self.embedding(inputs.T)):
            x = torch.cat([embedded, context], dim=1)
            for n, layer in enumerate(self.decoder):
                decoder[n] = layer(self.dropout(x) if n else x, decoder[n])
                x = decoder[n][0]
            context, _ = self.attention(x, states, keys)
            outputs.append(x)
            contexts.append(context)
        return self._logits(torch.stack(outputs, dim=1), torch.stack(contexts, dim=1))

    def forward(self, batch: Batch) -> Tensor:
        inputs, targets = teacher_forcing(batch.targets, batch.grid.device)
        logits = self.logits(batch.grid, inputs)
        return functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), label_smoothing=self.smoothing)

    def start(self, pooled: Tensor, grid: Tensor) -> dict[str, Tensor]:
        states, keys, decoder = self._encode(grid)
        outputs = {"memory_states": states, "memory_keys": keys, "state_context": torch.zeros_like(states[:, 0])}
        for n, (hidden, cell) in enumerate(decoder):
            outputs |= {f"state_hidden{n}": hidden, f"state_cell{n}": cell}
        return outputs

    def step(self, tokens: Tensor, **carried: Tensor) -> dict[str, Tensor]:
        x = torch.cat([self.embedding(tokens), carried["state_context"]], dim=1)
        outputs: dict[str, Tensor] = {}
        for n, layer in enumerate(self.decoder):
            state = carried[f"state_hidden{n}"], carried[f"state_cell{n}"]
            x, cell = lstm_step(x, state, list(layer.parameters()))
            outputs |= {f"next_state_hidden{n}": x, f"next_state_cell{n}": cell}
        context, weights = self.attention(x, carried["memory_states"], carried["memory_keys"])
        return outputs | {
            "next_state_context": context,
            "attention": weights @ self.encoder.spread,  # [rows, cells]
            "log_probs": self._logits(x, context).log_softmax(dim=1),
        }
