"""A trigram model of words, with interpolated Kneser-Ney smoothing, pruned to about a megabyte at most."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from seesay.arrays import look_up
from seesay.errors import SeesayError
from seesay.files.atomic import write_bytes
from seesay.files.text import read_bytes

WORD_MODEL_FILE = "word_model.npz"
BOUNDARY = 0  # the id of a sentence's start and of its end; word n of `words` has the id n + 1
MAX_WORDS = 2**16 - 2

_DISCOUNT = 0.75
_MOST_NGRAMS = {2: 130_000, 3: 110_000}
_LEAST_COUNT = {2: 1, 3: 2}
_COST_STEP = 0.1  # costs are stored in one byte each
_MAX_UNPACKED_BYTES = 2**27


@dataclass(frozen=True)
class Ngrams:
    """The n-grams of one order. Costs are negative natural logarithms of probabilities."""

    keys: np.ndarray  # [N] sorted; 16 bits a word, the last word lowest
    costs: np.ndarray  # [N] of the last word after the others
    backoffs: np.ndarray  # [N] of leaving this n-gram, as a history, for a shorter one

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The row of each key, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        rows, found = look_up(self.keys, keys)
        return np.where(found, rows, -1)


@dataclass(frozen=True)
class WordModel:
    words: list[str]
    unigrams: Ngrams  # one for every id
    bigrams: Ngrams
    trigrams: Ngrams

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"words": np.frombuffer("\n".join(self.words).encode(), np.uint8)}
        for order, ngrams in enumerate((self.unigrams, self.bigrams, self.trigrams), 1):
            # Differences of sorted keys, byte by byte, compress to a third.
            steps = np.diff(ngrams.keys, prepend=0).astype("<i8")
            arrays[f"keys{order}"] = steps.view(np.uint8).reshape(-1, 8).T.copy()
            costs = np.stack([ngrams.costs, ngrams.backoffs]) / _COST_STEP
            arrays[f"costs{order}"] = costs.round().clip(0, 255).astype(np.uint8)
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)
        write_bytes(path, buffer.getvalue())


def read_word_model(path: Path) -> WordModel:
    try:
        with np.load(io.BytesIO(read_bytes(path)), allow_pickle=False) as file:
            if sum(member.file_size for member in file.zip.infolist()) > _MAX_UNPACKED_BYTES:
                raise ValueError("too large")
            words = file["words"].tobytes().decode().split("\n")
            orders = []
            for order in (1, 2, 3):
                keys = file[f"keys{order}"].T.copy().view("<i8")[:, 0].cumsum()
                costs, backoffs = file[f"costs{order}"].reshape(2, len(keys)) * _COST_STEP
                orders.append(Ngrams(keys, costs, backoffs))
        if len(orders[0].keys) != len(words) + 1:
            raise ValueError("words and unigrams differ")
    except SeesayError:
        raise
    except Exception as error:  # zipfile, zlib and NumPy each have errors of their own
        raise SeesayError(f"{path} is damaged. Copy, download or train the model again.") from error
    return WordModel(words, *orders)


def word_model_beside(lexicon_path: Path) -> WordModel | None:
    path = lexicon_path.with_name(WORD_MODEL_FILE)
    return read_word_model(path) if path.is_file() else None


def train_word_model(sentences: Sequence[Sequence[str]], words: Sequence[str]) -> WordModel:
    """Count the sentences. An n-gram with a word outside `words` is left out."""
    ids = {word: number for number, word in enumerate(words, 1)}
    text = np.array([BOUNDARY] + [n for s in sentences for n in [*(ids.get(w, -1) for w in s), BOUNDARY]])
    first, middle, last = text[:-2], text[1:-1], text[2:]
    whole = (first >= 0) & (middle > BOUNDARY) & (last >= 0)
    triples, triple_counts = np.unique((first << 32 | middle << 16 | last)[whole], return_counts=True)
    left, right = text[:-1], text[1:]
    known = (left >= 0) & (right >= 0)
    pairs, pair_counts = np.unique((left << 16 | right)[known], return_counts=True)

    # Kneser-Ney: a lower order counts the different words that came before, not the occurrences.
    ends, contexts = np.unique(triples & 0xFFFFFFFF, return_counts=True)
    pair_weights = pair_counts.astype(float)
    pair_weights[np.searchsorted(pairs, ends)] = contexts
    single_weights = np.bincount(pairs & 0xFFFF, minlength=len(words) + 1) + 0.25
    singles = np.arange(len(words) + 1)
    single_chances = single_weights / single_weights.sum()

    kept_pairs = _most_frequent(pair_counts, 2)
    pair_chances, single_backoffs = interpolate(
        pairs >> 16, pair_weights, kept_pairs, single_chances[pairs & 0xFFFF], len(singles)
    )
    histories = np.searchsorted(pairs, triples >> 16)
    tails = np.searchsorted(pairs, triples & 0xFFFFFFFF)
    kept_triples = _most_frequent(triple_counts * (kept_pairs[histories] & kept_pairs[tails]), 3)
    triple_chances, pair_backoffs = interpolate(histories, triple_counts, kept_triples, pair_chances[tails], len(pairs))
    return WordModel(
        list(words),
        Ngrams(singles, -np.log(single_chances), -np.log(single_backoffs)),
        Ngrams(pairs[kept_pairs], -np.log(pair_chances[kept_pairs]), -np.log(pair_backoffs[kept_pairs])),
        Ngrams(triples[kept_triples], -np.log(triple_chances[kept_triples]), np.zeros(kept_triples.sum())),
    )


def _most_frequent(counts: np.ndarray, order: int) -> np.ndarray:
    kept = np.zeros(len(counts), bool)
    kept[np.argsort(-counts, kind="stable")[: _MOST_NGRAMS[order]]] = True
    return kept & (counts >= _LEAST_COUNT[order])


def interpolate(
    histories: np.ndarray,
    counts: np.ndarray,
    kept: np.ndarray,
    lower: np.ndarray,
    size: int,
    discount: float = _DISCOUNT,
) -> tuple[np.ndarray, np.ndarray]:
    """Kneser-Ney smoothing: each n-gram's probability, and the share that each history leaves to the order below.

    That share is the discount of the n-grams that are kept, and the whole count of those that are pruned.
    """
    totals = np.maximum(np.bincount(histories, counts, size), 1)
    own = np.where(kept, counts - discount, 0) / totals[histories]
    backoffs = 1 - np.bincount(histories, own, size)
    return own + backoffs[histories] * lower, backoffs
