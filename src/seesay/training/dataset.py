"""From corpora to what a run learns from and chooses on: tokens, targets and features."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from accelerate import Accelerator

from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.errors import SeesayError, note, warn
from seesay.training.backbones import training_features
from seesay.training.dev import DevSet
from seesay.training.recipes.base import Examples, Plan, Recipe, Settings
from seesay.vision.cache import FeatureSet
from seesay.vision.settings import EncoderSettings

_NAMED_FAILURES = 10


@dataclass
class Dataset:
    pictures: list[Picture]  # for training; the n-th has row n of `features`
    corpus_names: list[str]  # for each of them
    features: FeatureSet
    examples: Examples
    bare: list[list[Caption]]  # captions without a picture, grouped by the picture that they describe
    sources: list[int]  # for each target: its picture's row, or -1 - n for the n-th bare group
    plan: Plan[Any]
    dev: DevSet

    @property
    def rows(self) -> list[int]:
        """The pictures that are really trained on."""
        return sorted(set(self.examples.pictures))

    def digest(self) -> str:
        parts = ([picture.id for picture in self.pictures], self.sources, self.examples.sentences)
        return hashlib.sha256(repr((parts, self.plan.vocabulary.entries, self.dev.references)).encode()).hexdigest()


def _sample(pictures: list[tuple[str, Picture]], size: int | None) -> list[tuple[str, Picture]]:
    """The same sample for every seed, and a smaller one is part of a larger one."""
    if size is None or size >= len(pictures):
        return pictures
    order = random.Random(0).sample(range(len(pictures)), len(pictures))
    return [pictures[n] for n in sorted(order[:size])]


def choose_pictures(corpora: Sequence[Corpus], settings: Settings) -> list[Corpus]:
    """The corpora with only the pictures that this run learns from or chooses on."""
    train, dev = (
        [(corpus.name, picture) for corpus in corpora for picture in corpus.split(split) if picture.captions]
        for split in ("train", "dev")
    )
    chosen_on = {
        picture.path.resolve() for corpus in corpora for picture in corpus.pictures if picture.split != "train"
    }
    train = [pair for pair in train if pair[1].path.resolve() not in chosen_on]  # corpora may share pictures
    if not dev and len(train) >= 4:
        dev = _sample(train, min(1000, max(2, len(train) // 10)))
        held_out = {picture.path for _, picture in dev}
        train = [pair for pair in train if pair[1].path not in held_out]
        note(f"The corpus has no dev split, so {len(dev)} training pictures are held out to choose on.")
    if not train or not dev:
        raise SeesayError("Too few pictures to train: both train and dev need some. `seesay check` shows the splits.")
    kept = _sample(train, settings.pictures) + [
        (n, replace(p, split="dev")) for n, p in _sample(dev, settings.dev_pictures)
    ]
    return [replace(corpus, pictures=tuple(p for name, p in kept if name == corpus.name)) for corpus in corpora]


def _tokenize(recipe: Recipe[Any], groups: Sequence[Sequence[Caption]]) -> list[tuple[int, Caption, list[str]]]:
    """Each usable caption with its group's number and its tokens."""
    flat = [(n, caption) for n, group in enumerate(groups) for caption in group]
    sentences = recipe.tokenize([caption for _, caption in flat]) if flat else []
    longest = recipe.settings.longest
    if empty := sum(not sentence for sentence in sentences):
        warn(f"{empty} of {len(flat)} captions have no {recipe.kind}, and are left out.")
    if overlong := sum(len(sentence) > longest for sentence in sentences):
        warn(f"{overlong} captions have over {longest} {recipe.kind}, and are left out. --set longest=N keeps them.")
    return [(*pair, sentence) for pair, sentence in zip(flat, sentences, strict=True) if 0 < len(sentence) <= longest]


def gather(
    bare: list[list[Caption]], recipe: Recipe[Any], encoder: EncoderSettings, accelerator: Accelerator
) -> Dataset:
    train, dev = ([(c.name, p) for c in recipe.corpora for p in c.split(split)] for split in ("train", "dev"))
    paired = _tokenize(recipe, [picture.captions for _, picture in train])
    unpaired = _tokenize(recipe, bare)
    dev_captions = _tokenize(recipe, [picture.captions for _, picture in dev])
    if not paired or not dev_captions or (bare and not unpaired):
        where = "--text" if paired and dev_captions else "dev" if paired else "training"
        raise SeesayError(f"No {where} caption has any {recipe.kind}. `seesay check` shows what was read.")

    features = training_features([picture.path for _, picture in train + dev], encoder, accelerator)
    for message in list(features.failed.values())[:_NAMED_FAILURES]:
        warn(message)
    if features.failed:
        warn(f"{len(features.failed)} pictures cannot be read, and are left out.")
    paired = [entry for entry in paired if entry[0] not in features.failed]
    references: dict[int, list[list[str]]] = {}
    for n, _, sentence in dev_captions:
        if len(train) + n not in features.failed:
            references.setdefault(n, []).append(sentence)
    if not paired or not references:
        raise SeesayError(f"No {'dev' if paired else 'training'} picture can be read. Mend the files named above.")

    pictures, captions, sentences = (list(column) for column in zip(*paired, strict=True))
    sources = pictures + [-1 - n for n, _, _ in unpaired]
    plan = recipe.plan(Examples(captions + [c for _, c, _ in unpaired], sentences + [s for *_, s in unpaired], sources))
    names, rows = [dev[n][0] for n in references], [len(train) + n for n in references]
    return Dataset(
        pictures=[picture for _, picture in train],
        corpus_names=[name for name, _ in train],
        features=features,
        examples=Examples(captions, sentences, pictures),
        bare=bare,
        sources=sources,
        plan=plan,
        dev=DevSet(features, rows, list(references.values()), names, plan.vocabulary),
    )
