"""Tan and Chan's Tables 2 and 3: what words a corpus has, and which of them a system uses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from seesay.corpus.corpus import Corpus, Picture
from seesay.errors import SeesayError
from seesay.papers.phi_lstm.chunks import split_words
from seesay.papers.phi_lstm.systems import System, by_name
from seesay.scoring.held_out import pictures_of


@dataclass(frozen=True)
class WordCounts:
    """A row of Table 2. The vocabulary is the words that training has often enough."""

    sentences: int
    types: int
    words: int
    mean_length: float
    types_in_vocabulary: int
    words_in_vocabulary: int


def corpus_statistics(corpus: Corpus, split: str, systems: Sequence[System], min_count: int) -> dict[str, WordCounts]:
    vocabulary = {word for word, count in _training_counts(corpus).items() if count >= min_count}
    pictures = pictures_of(corpus, split)
    texts = {
        "train": _texts(pictures_of(corpus, "train")),
        split: _texts(pictures),
        f"{split}, first captions": [text for picture in pictures for text in _texts([picture])[:1]],
    } | {name: list(system.captions.values()) for name, system in by_name(systems).items()}
    table = {}
    for name, sentences in texts.items():
        counts = _count(sentences)
        known = [count for word, count in counts.items() if word in vocabulary]
        mean_length = counts.total() / max(len(sentences), 1)
        table[name] = WordCounts(len(sentences), len(counts), counts.total(), mean_length, len(known), sum(known))
    return table


@dataclass(frozen=True)
class WordUse:
    """A system's part of Table 3: words of the references, with their counts in training."""

    rarest_produced: dict[str, int]
    commonest_missed: dict[str, int]


def word_use(corpus: Corpus, split: str, system: System, count: int = 5) -> WordUse:
    training = _training_counts(corpus)
    produced = _count(list(system.captions.values()))
    described = [picture for picture in pictures_of(corpus, split) if picture.id in system.captions]
    referenced = _count(_texts(described))
    words = sorted(training.keys() & referenced.keys())
    rarest = sorted((word for word in words if word in produced), key=lambda word: training[word])
    commonest = sorted((word for word in words if word not in produced), key=lambda word: -training[word])
    return WordUse({w: training[w] for w in rarest[:count]}, {w: training[w] for w in commonest[:count]})


def _texts(pictures: Sequence[Picture]) -> list[str]:
    return [caption.text for picture in pictures for caption in picture.captions if caption.text]


def _count(texts: Sequence[str]) -> Counter[str]:
    return Counter(word for text in texts for word in split_words(text))


def _training_counts(corpus: Corpus) -> Counter[str]:
    counts = _count(_texts(pictures_of(corpus, "train")))
    if not counts:
        raise SeesayError(
            f"{corpus.name} has no written training captions, and these analyses count words. Add some with --captions."
        )
    return counts
