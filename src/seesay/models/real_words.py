"""The file that holds the words which a model's search may say, and what stands in for it in an earlier format."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from seesay.files.atomic import write_bytes
from seesay.language.lexicon import LEXICON_FILE, read_lexicon
from seesay.language.vocabulary import JOIN, SPECIALS, Vocabulary, continues_word
from seesay.models.folder import ModelFolder, damaged, read_arrays
from seesay.models.info import has_word_breaks
from seesay.search.real_words import RealWords, Run

_FILE = "words.safetensors"


def save_real_words(folder: Path, words: RealWords) -> None:
    runs = sorted(words.runs)
    arrays: dict[str, np.ndarray] = {
        "overlap": np.array([words.overlap], np.int32),
        "lengths": np.array(list(map(len, runs)), np.int32),
        "ids": np.array([piece for run in runs for piece in run], np.int32),
    }
    write_bytes(folder / _FILE, save(arrays))


def load_real_words(model: ModelFolder, captions: Sequence[Sequence[int]] = ()) -> RealWords | None:
    """None if the search is free. Before format 3, the model's `captions` or its lexicon tell the words."""
    info, vocabulary = model.info, Vocabulary(model.info.vocabulary)
    if _FILE in info.files or (model.path / _FILE).exists():
        return _read(model.path, vocabulary)
    if info.format >= 3:
        return None
    if captions:
        return RealWords.learn(captions, vocabulary, has_word_breaks(info.kind, info.writing))
    is_cut = info.kind == "words" and any(map(continues_word, info.vocabulary))
    if not (is_cut and info.writing and (model.path / LEXICON_FILE).is_file()):
        return None
    marks = [entry for entry in info.vocabulary[len(SPECIALS) :] if not info.writing.spelling.is_word(entry)]
    words = [*read_lexicon(model.path / LEXICON_FILE).entries, *marks]
    return RealWords(filter(None, (_fewest_pieces(word, vocabulary) for word in words)), 0, vocabulary)


def _read(folder: Path, vocabulary: Vocabulary) -> RealWords:
    arrays = read_arrays(folder, _FILE, "overlap", "lengths", "ids")
    overlap, lengths, ids = (array.astype(np.int64).ravel() for array in arrays)
    fits = len(overlap) == 1 and len(ids) and lengths.sum() == len(ids) and lengths.min() > 0
    if not (fits and overlap[0] >= 0 and ids.min() >= 0 and ids.max() < len(vocabulary)):
        raise damaged(folder, f"{_FILE} does not fit model.json")
    flat, ends = ids.tolist(), np.cumsum(lengths)
    runs = (tuple(flat[first:last]) for first, last in zip(ends - lengths, ends, strict=True))
    return RealWords(runs, int(overlap[0]), vocabulary)


def _fewest_pieces(word: str, vocabulary: Vocabulary) -> Run:
    """Empty if the pieces cannot spell it."""
    best: dict[int, Run] = {0: ()}
    for end in range(1, len(word) + 1):
        last = {at: vocabulary.ids.get(JOIN * (at > 0) + word[at:end]) for at in best}
        if ways := [(*best[at], piece) for at, piece in last.items() if piece]:
            best[end] = min(ways, key=len)
    return best.get(len(word), ())
