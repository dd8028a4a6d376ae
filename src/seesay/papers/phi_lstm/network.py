"""phi-LSTM (Tan and Chan 2016): one LSTM writes noun phrases, and a second writes sentences of them.

    phrase level     picture, <phrase start>, a, red, bike    ->  a, red, bike, </s>
                     its last hidden state is the phrase's vector z
    sentence level   picture, <s>, z(a man), rides, z(a red bike)  ->  <phrase>, rides, <phrase>, </s>

A caption's target is a list of units, each a tuple of word ids: one for a word, more for a phrase.
The phrase token has no place in the vocabulary. It is the sentence level's one extra output, the last.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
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

Unit = tuple[int, ...]


@dataclass
class Losses:
    """The parts of a batch's loss."""

    phrase_bits: Tensor  # negative log2 likelihoods, summed over the phrase level's predictions
    sentence_bits: Tensor  # the same at the sentence level
    selection: Tensor  # phrase selection costs, summed
    predictions: int  # at both levels


def draw_wrong_phrases(phrases: Sequence[Unit], count: int) -> list[Unit]:
    """For each phrase, `count` others of the batch at random, none with the same words: [count * phrases]."""
    ordered = sorted(phrases)
    first: dict[Unit, int] = {}
    last: dict[Unit, int] = {}
    for place, phrase in enumerate(ordered):
        first.setdefault(phrase, place)
        last[phrase] = place
    if len(first) < 2:
        return []
    start = np.array([first[phrase] for phrase in phrases])
    copies = np.array([last[phrase] for phrase in phrases]) - start + 1
    lots = torch.rand(count, len(phrases), dtype=torch.float64).numpy()
    draws = (lots * (len(phrases) - copies)).astype(int)
    draws += copies * (draws >= start)  # step over its own copies
    return [ordered[place] for place in draws.ravel()]


class PhiLSTM(Network):
    warm_up: Tensor  # training steps left before phrase selection takes the paper's cost

    def __init__(
        self,
        vocabulary_size: int,
        features: FeatureStatistics,
        *,
        size: int,
        dropout: float,
        wrong_phrases: int,
        warm_up: int,
    ) -> None:
        super().__init__()
        self.wrong_phrases = wrong_phrases  # the paper's H; 0 trains without phrase selection
        self.phrase_token = vocabulary_size
        self.words = word_embedding(vocabulary_size, size)  # both levels use it
        self.dropout = Dropout(dropout)

        self.phrase_picture = PictureEmbedding(features, size, dropout)
        self.phrase_start = nn.Parameter(0.1 * torch.randn(size))
        self.phrase_lstm = nn.LSTM(size, size)
        self.phrase_output = nn.Linear(size, vocabulary_size)  # equation 9 leaves this layer out

        self.sentence_picture = PictureEmbedding(features, size, dropout)
        self.sentence_lstm = nn.LSTMCell(size, size)  # stepped by hand, because selection needs each step's c
        self.sentence_output = nn.Linear(size, vocabulary_size + 1)
        self.selection = nn.Linear(size, 1, bias=False)  # the paper's w
        self.register_buffer("warm_up", torch.tensor(warm_up))

    # Training

    def forward(self, batch: Batch) -> Tensor:
        """(negative log2 likelihoods + selection costs) / predictions. The optimiser adds the weight decay.

        These are equations 13 to 16 with the signs that minimise perplexity, and without equation 14's
        division by the number of sentences, which only rescales the loss.
        """
        costs = self.costs(batch)
        self.warm_up = self.warm_up - int(self.training)
        return (costs.phrase_bits + costs.sentence_bits + costs.selection) / costs.predictions

    def costs(self, batch: Batch) -> Losses:
        """A part with nothing to add up is a zero that still reaches its weights, as several processes require."""
        order = sorted(range(len(batch.targets)), key=lambda row: -len(batch.targets[row]))
        sentences: list[Sequence[Unit]] = [batch.targets[row] for row in order]
        pooled = batch.pooled[send(batch.pooled.device, order)[0]]  # [sentences, features]

        # Every phrase of the batch, with its sentence and its place there. Then H wrong phrases for each.
        places = [(row, at) for row, units in enumerate(sentences) for at, u in enumerate(units) if len(u) > 1]
        true = [sentences[row][at] for row, at in places]
        wrong = draw_wrong_phrases(true, self.wrong_phrases)
        # A wrong phrase is read with the sentence's own picture, as every candidate is in generation.
        # Otherwise selection would only learn to tell which picture a vector came from.
        owners = [row for row, _ in places] * (1 + len(wrong) // max(len(true), 1))

        vectors, phrase_bits = self._phrase_level(pooled, true + wrong, owners, len(true))
        (hidden, cell), steps, sentence_bits = self._sentence_level(pooled, sentences, places, vectors[: len(true)])

        selection = self.selection(hidden[:0]).sum()  # 0
        if wrong:
            # The packed states of step t start at first[t]. Step 0 reads <s>, so step `at + 1` reads the phrase.
            first = np.cumsum(steps) - steps
            rows, ats = np.array(places).T
            before, after = send(pooled.device, np.tile(first[ats] + rows, self.wrong_phrases), first[ats + 1] + rows)
            # One step on each wrong phrase, from the state that the true phrase met. Nothing goes on from it.
            state = hidden.index_select(0, before), cell.index_select(0, before)
            wrong_hidden, _ = self.sentence_lstm(self.dropout(vectors[len(true) :]), state)
            selection = self._selection_cost(hidden.index_select(0, after), wrong_hidden)

        predictions = sum(len(phrase) + 1 for phrase in true) + len(hidden)
        return Losses(phrase_bits, sentence_bits, selection, predictions)

    def _phrase_level(self, pooled: Tensor, phrases: list[Unit], owners: list[int], true: int) -> tuple[Tensor, Tensor]:
        """Each phrase's vector [phrases, size], and the bits that it takes to predict the first `true` phrases."""
        weights = list(self.phrase_lstm.parameters())
        state = read_picture(self.dropout(self.phrase_picture(pooled)), weights)
        hidden, cell = lstm_step(self.phrase_start.expand_as(state[0]), state, weights)  # [sentences, size]
        if not phrases:
            return hidden[:0], self.phrase_output(hidden[:0]).sum()

        order = np.argsort([-len(phrase) for phrase in phrases], kind="stable")
        words, steps = pack([phrases[n] for n in order])
        following, _ = pack([[*phrases[n][1:], END] if n < true else [-1] * len(phrases[n]) for n in order])
        scored = np.flatnonzero(following >= 0)
        targets = np.concatenate([[phrase[0] for phrase in phrases[:true]], following[scored]])
        sorted_rows, true_rows, read, kept, predicted, unsort = send(
            pooled.device, np.array(owners)[order], owners[:true], words, scored, targets, np.argsort(order)
        )

        x = PackedSequence(self.dropout(self.words(read)), torch.from_numpy(steps))
        started = hidden.index_select(0, sorted_rows)[None], cell.index_select(0, sorted_rows)[None]
        outputs, (last_hidden, _) = self.phrase_lstm(x, started)
        # The state after the start token predicts the first word, and the state after each word the next.
        predicting = torch.cat([hidden.index_select(0, true_rows), outputs.data.index_select(0, kept)])
        vectors = last_hidden[0].index_select(0, unsort)
        return vectors, bits(self.phrase_output(self.dropout(predicting)), predicted)

    def _sentence_level(
        self, pooled: Tensor, sentences: list[Sequence[Unit]], places: list[tuple[int, int]], vectors: Tensor
    ) -> tuple[State, np.ndarray, Tensor]:
        """The packed states [predictions, size], how many there are at each step, and the bits of all predictions."""
        # One table holds the words' embeddings and, after them, the phrases' vectors, gradients and all.
        table = torch.cat([self.words.weight, vectors])
        entries = [[unit[0] for unit in units] for units in sentences]
        for number, (row, at) in enumerate(places):
            entries[row][at] = self.phrase_token + number
        inputs, steps = pack([[START, *units] for units in entries])
        targets = np.minimum(pack([[*units, END] for units in entries])[0], self.phrase_token)
        read, predicted = send(pooled.device, inputs, targets)

        picture = self.dropout(self.sentence_picture(pooled))
        states = [read_picture(picture, list(self.sentence_lstm.parameters()))]
        for x in self.dropout(functional.embedding(read, table)).split(steps.tolist()):
            hidden, cell = states[-1]
            states.append(self.sentence_lstm(x, (hidden[: len(x)], cell[: len(x)])))
        hidden, cell = (torch.cat(parts) for parts in zip(*states[1:], strict=True))
        return (hidden, cell), steps, bits(self.sentence_output(self.dropout(hidden)), predicted)

    def _selection_cost(self, true_hidden: Tensor, wrong_hidden: Tensor) -> Tensor:
        """The sum of kappa * sigmoid(1 - y h.w): y = 1 and kappa = 1 if true, y = -1 and kappa = 1/H if wrong.

        That cost is 1.46 a phrase at h.w = 0, and only 1 if every phrase is firmly rejected, where its gradient
        vanishes. A new network falls into that trap. So the first steps use softplus, which has no such floor.
        """

        def cost(hidden: Tensor, y: int) -> Tensor:
            margin = 1 - y * self.selection(hidden)
            return torch.where(self.warm_up > 0, functional.softplus(margin), margin.sigmoid()).sum()

        return cost(true_hidden, 1) + cost(wrong_hidden, -1) / self.wrong_phrases

    # Generation: the graphs that search/phrases.py runs. `start` and `step` are the phrase level.

    def start(self, pooled: Tensor, grid: Tensor) -> dict[str, Tensor]:
        hidden, cell = read_picture(self.phrase_picture(pooled), list(self.phrase_lstm.parameters()))
        return {"state_hidden": hidden, "state_cell": cell}

    def step(self, tokens: Tensor, state_hidden: Tensor, state_cell: Tensor) -> dict[str, Tensor]:
        hidden, cell = self._read_phrase_word(tokens, (state_hidden, state_cell))
        log_probs = self.phrase_output(hidden).log_softmax(dim=1)
        return {"log_probs": log_probs, "next_state_hidden": hidden, "next_state_cell": cell}

    def phrase_vector(self, tokens: Tensor, state_hidden: Tensor, state_cell: Tensor) -> dict[str, Tensor]:
        """`step` without its prediction. After a phrase's last word, `vectors` is the phrase's vector."""
        hidden, cell = self._read_phrase_word(tokens, (state_hidden, state_cell))
        return {"vectors": hidden + 0, "next_state_hidden": hidden, "next_state_cell": cell}

    def _read_phrase_word(self, tokens: Tensor, state: State) -> State:
        x = torch.where(tokens[:, None] == START, self.phrase_start, self.words(tokens))
        return lstm_step(x, state, list(self.phrase_lstm.parameters()))

    def sentence_start(self, pooled: Tensor) -> dict[str, Tensor]:
        hidden, cell = read_picture(self.sentence_picture(pooled), list(self.sentence_lstm.parameters()))
        return {"state_hidden": hidden, "state_cell": cell}

    def sentence_step(
        self, tokens: Tensor, vectors: Tensor, state_hidden: Tensor, state_cell: Tensor
    ) -> dict[str, Tensor]:
        """Read a word, or a row of `vectors` where `tokens` holds the phrase token."""
        words = self.words(tokens.clamp(max=self.phrase_token - 1))
        x = torch.where(tokens[:, None] == self.phrase_token, vectors, words)
        hidden, cell = lstm_step(x, (state_hidden, state_cell), list(self.sentence_lstm.parameters()))
        log_probs = self.sentence_output(hidden).log_softmax(dim=1)
        predicted = {"log_probs": log_probs[:, :-1], "phrase_log_prob": log_probs[:, -1]}
        return predicted | {"next_state_hidden": hidden, "next_state_cell": cell}

    def select(self, vectors: Tensor, state_hidden: Tensor, state_cell: Tensor) -> dict[str, Tensor]:
        """h.w after reading a phrase. Above 0, the phrase fits here."""
        hidden, _ = lstm_step(vectors, (state_hidden, state_cell), list(self.sentence_lstm.parameters()))
        return {"fit": self.selection(hidden)[:, 0]}

    def example_inputs(self, pooled: Tensor, grid: Tensor) -> dict[str, dict[str, Tensor]]:
        inputs = super().example_inputs(pooled, grid)
        state = {name: inputs["step"][name] for name in ("state_hidden", "state_cell")}
        vectors = state["state_hidden"].clone()
        return inputs | {
            "phrase_vector": inputs["step"],
            "sentence_start": {"pooled": pooled},
            "sentence_step": {"tokens": inputs["step"]["tokens"], "vectors": vectors, **state},
            "select": {"vectors": vectors, **state},
        }
