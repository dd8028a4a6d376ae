"""Finding the likeliest symbols in a CTC network's output, helped by which symbols follow which."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from seesay.language.word_model import interpolate

_BLANK = _EDGE = 0  # the blank's number stands for an utterance's start and end in the n-grams
_ORDER, _DISCOUNT = 7, 0.85
_BEAM, _UNLIKELY = 16, -7.0
_WEIGHT, _BONUS = 0.5, 1.0  # of the n-grams, and for each symbol

Symbols = tuple[int, ...]


def count_grams(utterances: Iterable[Sequence[int]]) -> np.ndarray:
    """[grams, order + 1] Each run of symbols, and how often it comes."""
    padded = [(*[_EDGE] * (_ORDER - 1), *utterance, _EDGE) for utterance in utterances]
    counts = Counter(each[start : start + _ORDER] for each in padded for start in range(len(each) - _ORDER + 1))
    return np.array([(*gram, count) for gram, count in sorted(counts.items())], np.int32)


class SymbolModel:
    """Interpolated Kneser-Ney n-grams of symbols and word breaks, so also of short words."""

    def __init__(self, grams: np.ndarray, symbols: int) -> None:
        """`grams` is what `count_grams` gives."""
        self._after: dict[Symbols, Counter[int]] = defaultdict(Counter)
        self._known: dict[Symbols, np.ndarray] = {}
        self._symbols = symbols
        for *gram, last, count in grams.tolist():
            for start in range(len(gram) + 1):
                counts = self._after[tuple(gram[start:])]
                is_new = last not in counts
                counts[last] += 1 if start else count
                if not is_new:  # a shorter history counts each longer one only once
                    break

    def next(self, prefix: Symbols) -> list[float]:
        """The log probability of each symbol after these."""
        return np.log(self._chances(((_EDGE,) * _ORDER + prefix[-_ORDER:])[1 - _ORDER :])).tolist()

    def _chances(self, history: Symbols) -> np.ndarray:
        if history in self._known:
            return self._known[history]
        chances = self._chances(history[1:]) if history else np.full(self._symbols, 1 / self._symbols)
        if counts := self._after.get(history):
            seen = np.bincount(list(counts), list(counts.values()), self._symbols)
            chances, _ = interpolate(np.zeros(self._symbols, int), seen, seen > 0, chances, 1, _DISCOUNT)
            self._known[history] = chances
        return chances


def best_symbols(log_probabilities: np.ndarray, model: SymbolModel) -> Symbols:
    """Prefix beam search. A prefix has two scores: ending in a blank, and in its last symbol."""
    beam: dict[Symbols, list[float]] = {(): [0.0, -np.inf]}
    for frame in log_probabilities:
        likely = (np.flatnonzero(frame[1:] > _UNLIKELY) + 1).tolist()
        grown: dict[Symbols, list[float]] = defaultdict(lambda: [-np.inf, -np.inf])
        for prefix, (blank, held) in beam.items():
            either = np.logaddexp(blank, held)
            grown[prefix][0] = either + frame[_BLANK]
            if prefix:
                grown[prefix][1] = np.logaddexp(grown[prefix][1], held + frame[prefix[-1]])
            expected = model.next(prefix) if likely else []
            for symbol in likely:
                before = blank if prefix[-1:] == (symbol,) else either
                scores = grown[(*prefix, symbol)]
                gain = frame[symbol] + _WEIGHT * expected[symbol] + _BONUS
                scores[1] = np.logaddexp(scores[1], before + gain)
        beam = dict(sorted(grown.items(), key=lambda item: -max(item[1]))[:_BEAM])
    return max(beam, key=lambda prefix: np.logaddexp.reduce(beam[prefix]) + _WEIGHT * model.next(prefix)[_EDGE])
