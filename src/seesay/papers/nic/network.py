"""NIC (Vinyals et al. 2015), phi-LSTM's baseline: one LSTM that reads the picture, then the sentence."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from seesay.language.vocabulary import END, START
from seesay.papers.lstm import (
    PictureEmbedding,
    State,
    bits,
    lstm_step,
    pack,
    read_picture,
    send,
    word_embedding,
)
from seesay.training.networks.base import Batch, Dropout, FeatureStatistics, Network


class NIC(Network):
    def __init__(self, vocabulary_size: int, features: FeatureStatistics, *, size: int, dropout: float) -> None:
        super().__init__()
        self.picture = PictureEmbedding(features, size, dropout)
        self.words = word_embedding(vocabulary_size, size)
        self.lstm = nn.LSTM(size, size)
        self.output = nn.Linear(size, vocabulary_size)
        self.dropout = Dropout(dropout)

    def _look(self, pooled: Tensor) -> State:
        return read_picture(self.dropout(self.picture(pooled)), list(self.lstm.parameters()))

    def forward(self, batch: Batch) -> Tensor:
        """The negative log2 likelihood of a word, averaged: the log2 of the batch's perplexity."""
        order = sorted(range(len(batch.targets)), key=lambda row: -len(batch.targets[row]))
        sentences = [batch.targets[row] for row in order]
        inputs, steps = pack([[START, *sentence] for sentence in sentences])
        targets, _ = pack([[*sentence, END] for sentence in sentences])
        rows, read, predicted = send(batch.pooled.device, order, inputs, targets)

        hidden, cell = self._look(batch.pooled[rows])  # [batch, size]
        x = PackedSequence(self.dropout(self.words(read)), torch.from_numpy(steps))
        outputs = self.lstm(x, (hidden[None], cell[None]))[0].data  # [predictions, size]
        return bits(self.output(self.dropout(outputs)), predicted) / len(predicted)

    def start(self, pooled: Tensor, grid: Tensor) -> dict[str, Tensor]:
        hidden, cell = self._look(pooled)
        return {"state_hidden": hidden, "state_cell": cell}

    def step(self, tokens: Tensor, state_hidden: Tensor, state_cell: Tensor) -> dict[str, Tensor]:
        hidden, cell = lstm_step(self.words(tokens), (state_hidden, state_cell), list(self.lstm.parameters()))
        log_probs = self.output(hidden).log_softmax(dim=1)
        return {"log_probs": log_probs, "next_state_hidden": hidden, "next_state_cell": cell}
