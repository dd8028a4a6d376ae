"""What a speaker's consent means for scoring. Whoever allows nothing is left out altogether."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from seesay.corpus.corpus import Corpus
from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError, counted, warn


def scored_corpus(corpus: str | Path | Corpus, captions: str | Path | None = None) -> Corpus:
    """The corpus, read if need be, without the captions whose speakers allow nothing."""
    if not isinstance(corpus, Corpus):
        corpus = read_corpus(Path(corpus), Path(captions) if captions else None)
    kept = without_refused({picture.id: picture.captions for picture in corpus.pictures})
    pictures = (replace(p, captions=tuple(kept[p.id])) for p in corpus.pictures if kept[p.id] or not p.captions)
    return replace(corpus, pictures=tuple(pictures))


def without_refused(groups: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    """Each picture's captions, but for those that may not be used."""
    refused = [caption for group in groups.values() for caption in group if _is_refused(caption)]
    kept = {key: [caption for caption in group if not _is_refused(caption)] for key, group in groups.items()}
    if not refused:
        return kept
    if not any(kept.values()):
        raise SeesayError("By their record of consent, none of these captions may be used.")
    warn(f"Left out {counted(len(refused), 'caption')} that the record of consent allows no use of.")
    return kept


def _is_refused(caption: Any) -> bool:
    return getattr(caption, "consent", None) == frozenset()
