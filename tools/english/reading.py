"""What `en` reads: captions with pictures, and captions of a wider world without them."""

import os
import random
import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from seesay.corpus.read import read_corpus
from seesay.language.vocabulary import Vocabulary
from seesay.language.words import tokenize_words
from seesay.vision.text import TextEncoder, cached_text_vectors

PAIRED = ("flickr8k", "coco/captions.tsv")
COCO_GROUPS = 6000  # of the 41,730 that the first weights have read
LONGEST = 24  # words
GROUP = 5  # captions that fit into one of SigLIP's texts

# What looks cannot tell, and people's names. The vocabulary lacks them, so the network cannot say them.
_UNSEEN = "edible inedible poisonous venomous toxic safe unsafe healthy unhealthy tasty delicious yummy organic"
_WORTH = "real fake genuine authentic dollar dollars euro euros $"
_PEOPLE = "elvis obama barack jesus christ trump"
NEVER_SAID = frozenset(f"{_UNSEEN} {_WORTH} {_PEOPLE}".split())

_DRAWN = re.compile(r"^(an? )?((vector|cartoon|hand drawn|hand - drawn) )*(illustration|drawing|sketch|cartoon) of ")
_VAGUE = re.compile(r"\b(a city|person|biological|artist|actor|character|film|tv|vector|stock|you|your|my|our|i)\b")


@dataclass
class Group:
    """The captions of one picture."""

    sentences: list[list[str]]
    picture: Path | None = None


def paired(split: str) -> list[Group]:
    corpora = [read_corpus(Path(os.environ["SEESAY_DATA"], name)) for name in PAIRED]
    pictures = [picture for corpus in corpora for picture in corpus.split(split)]
    return [Group([tokenize_words(caption.text or "") for caption in one.captions], one.path) for one in pictures]


def _texts(name: str) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for line in Path(os.environ["SEESAY_DATA"], name).read_text(encoding="utf-8").splitlines()[1:]:
        picture, _, text = line.partition("\t")
        groups.setdefault(picture, []).append(text)
    return list(groups.values())


def read_everything() -> tuple[list[Group], Vocabulary]:
    """The groups with a picture come first."""
    real, coco, nocaps = paired("train"), _texts("coco/text-only.tsv"), _texts("text/nocaps.tsv")
    written = [text for group in (*coco, *nocaps) for text in group]
    sentences = [*(own for group in real for own in group.sentences), *map(tokenize_words, written)]
    banned = NEVER_SAID | _proper_names(written)
    vocabulary = Vocabulary.count(([word for word in own if word not in banned] for own in sentences), min_count=6)

    texts = random.Random(0).sample([group for group in coco if len(group) == GROUP], COCO_GROUPS)
    texts += [group[first : first + GROUP] for group in nocaps for first in range(0, len(group), GROUP)]
    alt_texts = [_DRAWN.sub("a drawing of ", text) for (text,) in _texts("text/conceptual.tsv")]
    # Most alt texts are headlines, or have "person" in the place of a name.
    plain = [text for text in alt_texts if re.fullmatch(r"an? [a-z ]{12,70}\.?", text) and not _VAGUE.search(text)]
    texts += [[text] for text in plain if all(word in vocabulary.ids for word in tokenize_words(text))]
    groups = [*real, *(Group(list(map(tokenize_words, own))) for own in texts)]
    for group in groups:
        group.sentences = [own for own in group.sentences if 2 < len(own) <= LONGEST and NEVER_SAID.isdisjoint(own)]
    return [group for group in groups if group.sentences], vocabulary


def _proper_names(texts: list[str]) -> set[str]:
    """Rare words that people nearly always give a capital: brands, places and people."""
    inner = [word for text in texts if not text.istitle() for word in re.findall(r"\w+", text)[1:]]
    seen, capital = Counter(map(str.lower, inner)), Counter(word.lower() for word in inner if word.istitle())
    return {word for word, count in capital.items() if count > 0.6 * seen[word] and seen[word] < 40}


def text_vectors(texts: list[str]) -> np.ndarray:
    return cached_text_vectors([[text] for text in texts], partial(TextEncoder, "int8"), precision="int8")


def group_vectors(groups: list[Group]) -> np.ndarray:
    """A group's captions are read as one text, since SigLIP takes as long over a short one."""
    return text_vectors([" ".join(word for own in group.sentences[:GROUP] for word in own) for group in groups])
