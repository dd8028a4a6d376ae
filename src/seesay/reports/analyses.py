"""Tan and Chan's analyses of any system: what words a corpus has, which of them a model uses, and its sweep."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seesay.captioner import Captioner
from seesay.corpus.caption_files import read_captions
from seesay.corpus.corpus import Corpus, Picture
from seesay.corpus.names import NameMatcher
from seesay.errors import SeesayError, UsageError, note, warn
from seesay.evaluation import describe_pictures, pictures_of
from seesay.language.chunks import split_words
from seesay.language.vocabulary import Vocabulary
from seesay.metrics.joining import join
from seesay.model.folder import open_model
from seesay.model.graphs import OnnxGraphs
from seesay.reports.analyses_sweep import SWEEP_FILE, SweepPoint, read_sweep, sweep
from seesay.vision.cache import cached_features
from seesay.wording import first_few


@dataclass(frozen=True)
class System:
    """One caption for each picture of a split, from a model or a file."""

    name: str
    captions: dict[str, str]  # by picture id


def load_system(source: str, corpus: Corpus, split: str) -> System:
    """The captions in a file, or those that a model gives for the split's pictures."""
    pictures, path = pictures_of(corpus, split), Path(source)
    if not path.is_file():
        descriptions, _ = describe_pictures(Captioner(source), pictures)
        return System(path.name, {key: (d.text or "") if d.tokens else "" for key, d in descriptions.items()})
    given = read_captions(path)
    names = NameMatcher(given)
    found = {p.id: given[key] for p in pictures if (key := names.find(p.id)) is not None}
    if not found:
        raise SeesayError(
            f"{path} describes no picture of the {split} split. It names {first_few(list(given)) or 'none'}, "
            f"and the split has {first_few([p.id for p in pictures])}. Check --split."
        )
    if len(found) < max(len(given), len(pictures)):
        note(f"{path} describes {len(found):,} of the {len(pictures):,} {split} pictures. Only those are counted.")
    items = join(found, None)
    return System(path.stem, {key: c.text or "" for key, c in zip(items.ids, items.hypotheses, strict=True)})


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
    referenced = _count(_texts([picture for picture in pictures_of(corpus, split) if picture.id in system.captions]))
    words = sorted(training.keys() & referenced.keys())
    rarest = sorted((word for word in words if word in produced), key=lambda word: training[word])
    commonest = sorted((word for word in words if word not in produced), key=lambda word: -training[word])
    return WordUse({w: training[w] for w in rarest[:count]}, {w: training[w] for w in commonest[:count]})


def sweep_model(model: str, corpus: Corpus | None, split: str) -> list[SweepPoint]:
    """A model's sweep on a split of a corpus, or else the one that its training ran."""
    folder = open_model(model)
    info = folder.info
    if info.search.method != "phrases":
        raise UsageError(f"Only phi-lstm models have a T and a K, and {model} is of recipe {info.recipe}.")
    if corpus is None:
        return read_sweep(folder.path / SWEEP_FILE)
    pictures = pictures_of(corpus, split)
    features = cached_features([picture.path for picture in pictures], info.encoder, folder.path)
    for reason in features.failed.values():
        warn(reason)
    references = [[words for c in picture.captions if (words := split_words(c.text or ""))] for picture in pictures]
    rows = [row for row, own in enumerate(references) if own and row not in features.failed]
    if not rows:
        raise SeesayError(f"The {split} split has no readable picture with a written caption. Run `seesay check`.")
    kept = [references[row] for row in rows]
    return sweep(OnnxGraphs(folder), features.take(rows), kept, Vocabulary(info.vocabulary), info.search)


def by_name(systems: Sequence[System]) -> dict[str, System]:
    """Systems whose names are alike, or like a split's, get their number too."""
    names = Counter([*(system.name for system in systems), "train", "dev", "test", "all"])
    return {s.name if names[s.name] == 1 else f"{s.name} ({n})": s for n, s in enumerate(systems, 1)}


def _texts(pictures: Sequence[Picture]) -> list[str]:
    return [caption.text for picture in pictures for caption in picture.captions if caption.text]


def _count(texts: Sequence[str]) -> Counter[str]:
    return Counter(word for text in texts for word in split_words(text))


def _training_counts(corpus: Corpus) -> Counter[str]:
    counts = _count(_texts(pictures_of(corpus, "train")))
    if not counts:
        raise SeesayError(f"{corpus.name} has no written training captions, and these analyses count words.")
    return counts
