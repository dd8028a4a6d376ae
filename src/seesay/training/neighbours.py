"""Fitting a `nearest` model's chooser: kernel ridge regression from pictures to agreement.

For each stored picture, the target is how well every stored description agrees with that picture's own. So a
description wins by the consensus of a new picture's neighbours, and not because one of them is nearest.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from seesay.arrays import group_means
from seesay.language.phones import split_phones
from seesay.metrics.pairwise import Rarity, pairwise_cider
from seesay.model.gallery import OWN_AGREEMENT, Gallery
from seesay.model.learnt import Said
from seesay.model.stored import Chooser
from seesay.model.viewer import Viewer
from seesay.training.verdict import Measure

English = Callable[[list[int]], dict[int, list[list[int]]]]  # gives those rows' captions, as word ids

_LOOKS_WEIGHT = 0.3  # beside the agreement of `en`'s captions
_LABEL_WORDS, _LABEL_PHONES, _LABEL_BYTES = 2, 10, 24
_LABEL_SECONDS = 2.0
_LENGTH_SPREAD = 0.15  # recordings whose lengths differ by more than this share hardly agree
_ENOUGH_WRITTEN = 0.9  # of the descriptions, for going by their text


@dataclass(frozen=True)
class Item:
    """One description, as the regression sees it."""

    picture: int  # its row
    said: Said  # without tokens if it is not transcribed
    seconds: float | None  # of its recording, if the model may hold that
    is_answer: bool  # the others only vote


def are_labels(texts: Sequence[str], in_phones: bool) -> bool:
    """Whether they are names of things, as in a picture dictionary."""
    if in_phones:
        is_short = [len(split_phones(text)) <= _LABEL_PHONES for text in texts]
    else:  # the bytes tell a sentence in a script that has no spaces
        is_short = [len(text.split()) <= _LABEL_WORDS and len(text.encode()) < _LABEL_BYTES for text in texts]
    return 2 * sum(is_short) > len(texts)


def fit_chooser(
    pooled: np.ndarray, viewer: Viewer, items: Sequence[Item], measure: Measure | None, english: English | None = None
) -> Chooser:
    """Its descriptions are the items that are answers. With no `measure`, their texts are not compared.

    For sentences that are not transcribed, `en`'s captions of their pictures stand in for the text.
    """
    rows, owners = np.unique([item.picture for item in items], return_inverse=True)
    answers = np.flatnonzero([item.is_answer for item in items])
    gallery = Gallery(pooled[rows], viewer)
    seconds = [item.seconds for item in items if item.is_answer]
    if measure and sum(bool(item.said.tokens) for item in items) >= _ENOUGH_WRITTEN * len(items):
        agreement = _by_text(items, owners, measure)[:, answers]
    else:
        alike = gallery.likeness(gallery.pooled).clip(0) ** 4
        if english and _are_sentences(seconds):
            alike = _LOOKS_WEIGHT * alike + _by_english(english(rows.tolist()))
        agreement = alike[:, owners[answers]] * _usual_length(seconds)
    base = agreement.mean(axis=0)
    weights = gallery.inverse @ (agreement - base)
    return Chooser(gallery, weights, base, owners[answers])


def _by_text(items: Sequence[Item], owners: np.ndarray, measure: Measure) -> np.ndarray:
    """[pictures, items]: each item's mean score against the picture's descriptions. Items come by picture."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    groups = [[items[n].said for n in own] for own in np.split(np.arange(len(items)), firsts[1:])]
    scores = measure.pairwise(groups)
    np.fill_diagonal(scores, OWN_AGREEMENT)
    return np.add.reduceat(scores.T, firsts) / np.bincount(owners)[:, None].astype(np.float32)


def _by_english(captions: Mapping[int, list[list[int]]]) -> np.ndarray:
    """[pictures, pictures]: the mean CIDEr of the second one's captions against the first one's."""
    groups = [[list(map(str, ids)) for ids in own or [[]]] for own in captions.values()]
    scores = pairwise_cider([words for group in groups for words in group], Rarity.count(groups))
    return group_means(group_means(scores, groups).T, groups)


def _are_sentences(seconds: Sequence[float | None]) -> bool:
    known = [one for one in seconds if one]
    return bool(known) and bool(np.median(known) >= _LABEL_SECONDS)


def _usual_length(seconds: Sequence[float | None]) -> np.ndarray:
    """From 0 to 1: a recording much longer or shorter than most is less likely to fit another picture."""
    if not _are_sentences(seconds):
        return np.ones(len(seconds))
    usual = np.median([one for one in seconds if one])
    lengths = np.log([one or usual for one in seconds])
    density = np.exp(-0.5 * ((lengths - lengths[:, None]) / _LENGTH_SPREAD) ** 2).mean(axis=1)
    return np.sqrt(density / density.max())
