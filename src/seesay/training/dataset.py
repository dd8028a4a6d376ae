"""From corpora to what a run learns from and chooses on: tokens, targets and features."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from accelerate import Accelerator

from seesay.corpus.corpus import Caption
from seesay.errors import SeesayError, counted, warn
from seesay.model.confidence import Familiar
from seesay.model.gallery import Gallery
from seesay.model.jury import MOST_CAPTIONS, MOST_PICTURES, Jury
from seesay.model.viewer import Viewer
from seesay.training.backbones import training_features
from seesay.training.calibration import find_familiar
from seesay.training.dev import DevSet
from seesay.training.recipes.base import Examples, Plan, Recipe
from seesay.training.selection import Selection, refuse_heavy_loss, warn_of_unreadable
from seesay.training.verdict import Measure
from seesay.vision.cache import FeatureSet
from seesay.vision.settings import EncoderSettings


@dataclass
class Dataset:
    selection: Selection
    features: FeatureSet  # by row
    bare: list[list[Caption]]  # captions without a picture, grouped by the picture that they describe
    everything: Examples  # one for each target; the n-th bare group is picture -1 - n
    plan: Plan[Any]
    dev: DevSet  # it may be empty
    measure: Measure

    @cached_property
    def examples(self) -> Examples:
        """The training captions that have a picture."""
        return self.everything.where(lambda picture: picture >= 0)

    @cached_property
    def rows(self) -> list[int]:
        """The pictures that are really trained on."""
        return sorted(set(self.examples.pictures))

    @cached_property
    def pooled(self) -> np.ndarray:
        return self.features.pooled()

    @cached_property
    def familiar(self) -> Familiar:
        return find_familiar(self.pooled[self.rows])

    @cached_property
    def jury(self) -> Jury | None:
        """The training captions, for a network that started from `en`."""
        if not self.plan.from_english:
            return None
        captions: dict[int, list[list[int]]] = {}
        # Corrections come first, so that they are kept.
        known = zip(self.everything.pictures, self.everything.captions, self.plan.targets, strict=True)
        for row, _, target in sorted(known, key=lambda one: not one[1].corrected):
            if row >= 0:
                captions.setdefault(row, []).append(target.ids)
        rows = list(captions)[:MOST_PICTURES]
        gallery = Gallery(self.pooled[rows], Viewer.bundled(with_english=True))
        kept = [captions[row][:MOST_CAPTIONS] for row in rows]
        return Jury(gallery, kept, self.plan.vocabulary, self.measure.by_letters)

    def digest(self) -> str:
        """It differs if the data do, so that a checkpoint of other data is not resumed."""
        given = (self.selection.keys, self.everything.pictures, self.everything.sentences)
        parts = (given, self.plan.vocabulary.entries, self.dev.references)
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def holding_out(self, rows: Collection[int], recipe: Recipe[Any]) -> "Dataset":
        """The same, with those training pictures as dev."""
        held = set(rows)
        kept = self.everything.where(lambda picture: picture not in held)
        plan = recipe.plan(kept)
        tried = self.everything.where(lambda picture: picture in held)
        dev = _dev_set(tried, self.features, self.selection, plan)
        return replace(self, everything=kept, plan=plan, dev=dev)


def _dev_set(examples: Examples, features: FeatureSet, selection: Selection, plan: Plan[Any]) -> DevSet:
    references = examples.by_picture()
    names = [selection.corpus_names[row] for row in references]
    return DevSet(features, list(references), list(references.values()), names, plan.vocabulary)


def _tokenize(recipe: Recipe[Any], groups: Sequence[Sequence[Caption]], numbers: Sequence[int]) -> Examples:
    """The usable captions of each group, whose picture has that number."""
    flat = [(n, caption) for n, group in zip(numbers, groups, strict=True) for caption in group]
    sentences = recipe.tokenize([caption for _, caption in flat]) if flat else []
    longest = recipe.settings.longest
    if empty := sum(not sentence for sentence in sentences):
        warn(f"{empty} of {len(flat)} captions have no {recipe.kind}, and are left out.")
    if overlong := sum(len(sentence) > longest for sentence in sentences):
        warn(f"{overlong} captions have over {longest} {recipe.kind}, and are left out. --set longest=N keeps them.")
    if unused := sum(caption.corrected and not own for (_, caption), own in zip(flat, sentences, strict=True)):
        warn(f"Among them are {counted(unused, 'correction')}: this recipe needs them written in {recipe.kind}.")
    kept = [n for n, sentence in enumerate(sentences) if 0 < len(sentence) <= longest]
    return Examples([flat[n][1] for n in kept], [sentences[n] for n in kept], [flat[n][0] for n in kept])


def gather(
    recipe: Recipe[Any],
    selection: Selection,
    bare: list[list[Caption]],
    encoder: EncoderSettings,
    accelerator: Accelerator,
    allow_loss: bool,
) -> Dataset:
    pictures = selection.pictures
    paired = _tokenize(recipe, [picture.captions for picture in pictures], range(len(pictures)))
    unpaired = _tokenize(recipe, bare, range(-1, -1 - len(bare), -1))
    train = paired.where(lambda row: pictures[row].split == "train")
    if not train.pictures or (bare and not unpaired.pictures):
        where = "--text" if train.pictures else "training"
        raise SeesayError(f"No {where} caption has any {recipe.kind}. `seesay check` shows what was read.")
    if not allow_loss:
        refuse_heavy_loss(recipe.corpora, len(train.pictures), recipe.advice_on_loss)

    features = training_features([picture.path for picture in pictures], encoder, accelerator)
    warn_of_unreadable(features.failed)
    train = train.where(lambda row: row not in features.failed)
    dev = paired.where(lambda row: pictures[row].split == "dev" and row not in features.failed)
    if not train.pictures:
        raise SeesayError("No training picture can be read. Mend the files named above.")
    if not dev.pictures and pictures[-1].split == "dev":
        raise SeesayError(f"No dev picture can be read and has any {recipe.kind}. `seesay check` shows what was read.")
    if not allow_loss:
        refuse_heavy_loss(recipe.corpora, len(train.pictures), "Mend the pictures named above.")

    everything = train + unpaired
    plan = recipe.plan(everything)
    dev_set = _dev_set(dev, features, selection, plan)
    measure = Measure.of(recipe.kind, train.as_said())
    return Dataset(selection, features, bare, everything, plan, dev_set, measure)
