"""What a run learns from and chooses on, and what its network says of the pictures that were held out."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from accelerate import Accelerator

from seesay.arrays import unit_length
from seesay.corpus.corpus import Caption
from seesay.errors import SeesayError, counted, warn
from seesay.listening.clusters import k_means
from seesay.models.consensus import MOST_CAPTIONS, MOST_PICTURES, Consensus
from seesay.models.gallery import Gallery, PictureEmbedder
from seesay.models.network import PictureClusters
from seesay.models.validation import Measure
from seesay.search.graphs import Candidate, Graphs
from seesay.search.settings import SearchSettings
from seesay.training.networks.backbones import training_features
from seesay.training.networks.dev import DevSet
from seesay.training.networks.plan import Examples, Plan
from seesay.training.recipes.base import Job
from seesay.training.retraining import standing_corrections
from seesay.training.selection import Selection, refuse_heavy_loss, warn_of_unreadable
from seesay.vision.cache import FeatureSet

if TYPE_CHECKING:
    from seesay.training.recipes.network import NetworkRecipe

_MOST_CENTRES = 256


def cluster_pictures(pooled: np.ndarray) -> PictureClusters:
    """Clusters of the pictures' directions, with ten pictures or more to a centre on average."""
    count = min(_MOST_CENTRES, 1 + len(pooled) // 10)
    return PictureClusters(unit_length(k_means(unit_length(pooled), count, seed=0)))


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
    def clusters(self) -> PictureClusters:
        return cluster_pictures(self.pooled[self.rows])

    @cached_property
    def stored(self) -> dict[int, list[int]]:
        """By picture, the numbers of the examples that a network which started from `en` holds."""
        numbers: dict[int, list[int]] = {}
        captions, pictures = self.everything.captions, self.everything.pictures
        # Corrections come first, so that they are kept.
        for n in sorted(range(len(captions)), key=lambda n: not captions[n].corrected):
            if pictures[n] >= 0:
                numbers.setdefault(pictures[n], []).append(n)
        return {row: numbers[row][:MOST_CAPTIONS] for row in list(numbers)[:MOST_PICTURES]}

    @cached_property
    def consensus(self) -> Consensus | None:
        if not self.plan.from_english:
            return None
        gallery = Gallery(self.pooled[list(self.stored)], PictureEmbedder.bundled(with_english=True))
        captions = [[self.plan.targets[n].ids for n in own] for own in self.stored.values()]
        return Consensus(gallery, captions, self.plan.vocabulary, self.measure.by_letters)

    def digest(self) -> str:
        """It differs if the data do, so that a checkpoint of other data is not resumed."""
        given = (self.selection.keys, self.everything.pictures, self.everything.sentences)
        parts = (given, self.plan.vocabulary.entries, self.dev.references)
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def holding_out(self, rows: Collection[int], recipe: "NetworkRecipe[Any]") -> "Dataset":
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
    return DevSet(features, list(references), list(references.values()), names, plan.vocabulary, plan.words)


def _tokenize(recipe: "NetworkRecipe[Any]", groups: Sequence[Sequence[Caption]], numbers: Sequence[int]) -> Examples:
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


def without_overturned(selection: Selection) -> list[list[Caption]]:
    """Each picture's captions, but for the corrections that a speaker has since called wrong."""
    keyed = zip(selection.keys, selection.pictures, strict=True)
    standing = set(standing_corrections([(key, caption) for key, picture in keyed for caption in picture.captions]))
    return [[one for one in picture.captions if one in standing or not one.corrected] for picture in selection.pictures]


def gather(recipe: "NetworkRecipe[Any]", job: Job, accelerator: Accelerator) -> Dataset:
    selection, bare, allow_loss = job.selection, job.bare, job.request.allow_loss
    pictures = selection.pictures
    paired = _tokenize(recipe, without_overturned(selection), range(len(pictures)))
    unpaired = _tokenize(recipe, bare, range(-1, -1 - len(bare), -1))
    train = paired.where(lambda row: pictures[row].split == "train")
    if not train.pictures or (bare and not unpaired.pictures):
        where = "--text" if train.pictures else "training"
        raise SeesayError(f"No {where} caption has any {recipe.kind}. `seesay check` shows what was read.")
    if not allow_loss:
        refuse_heavy_loss(recipe.corpora, len(train.pictures), recipe.advice_on_loss)

    features = training_features([picture.path for picture in pictures], job.encoder, accelerator)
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


@dataclass
class Attempt:
    """Plain values only, since it goes into checkpoints."""

    row: int  # the picture's
    pieces: list[list[str]]  # none if the network ended no sentence
    ids: list[int]
    log_prob: float
    doubt: float
    votes: float
    likeness: float  # to the training pictures, for confidence
    familiarity: float  # and for doubt
    by_network: bool  # or else by the stored captions alone
    references: list[list[str]]
    fixed: list[str]  # the best fixed caption of the training pictures

    @property
    def tokens(self) -> list[str]:
        return [token for piece in self.pieces for token in piece]

    @property
    def candidate(self) -> Candidate:
        return Candidate(self.ids, self.log_prob, doubt=self.doubt, votes=self.votes)


def attempt_dev(dataset: Dataset, graphs: Graphs | None, search: SearchSettings) -> list[Attempt]:
    """With no `graphs`, the stored captions answer alone."""
    consensus = dataset.consensus
    dev, pooled = replace(dataset.dev, consensus=consensus), dataset.pooled[dataset.dev.rows]
    likeness = consensus.gallery.closeness(pooled) if consensus else dataset.clusters.likeness(pooled)
    familiarity = consensus.gallery.familiarity(pooled) if consensus else likeness
    fixed = dataset.measure.best_fixed(dataset.examples.as_said()).tokens
    found = dev.decode(graphs, search) if graphs else consensus.choose_stored(pooled) if consensus else []
    attempts = []
    for n, candidates in enumerate(found):
        best = candidates[0] if candidates else Candidate([], 0.0)
        said = (dev.vocabulary.pieces(best.ids), best.ids, best.log_prob, best.doubt, best.votes)
        signs = (float(likeness[n]), float(familiarity[n]), graphs is not None)
        attempts.append(Attempt(dev.rows[n], *said, *signs, dev.references[n], fixed))
    return attempts
