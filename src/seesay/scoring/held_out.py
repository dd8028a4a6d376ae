"""Keeping the pictures that a model learnt from out of its test."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from seesay.captioner import Captioner
from seesay.captioner.speech import Speech
from seesay.corpus.corpus import SPLITS, Corpus, Picture
from seesay.corpus.splits import split_named
from seesay.description import Description
from seesay.errors import SeesayError, UsageError, counted, first_few, note, warn
from seesay.models.nearest import recording_path
from seesay.models.validation import TrainingPictures, Transcript, picture_key

BY_EAR = "`seesay record NEW-PICTURES --out FOLDER --model MODEL` counts how often a speaker finds it right"


def _in_split(corpus: Corpus, split: str) -> list[Picture]:
    try:
        return list(corpus.pictures) if split == "all" else corpus.split(split_named(split, Path()) or "")
    except SeesayError:
        raise UsageError(f"There is no split '{split}'. Choose from: {', '.join(SPLITS)}, all.") from None


def pictures_of(corpus: Corpus, split: str) -> list[Picture]:
    if pictures := _in_split(corpus, split):
        return pictures
    others = ", ".join(name for name in SPLITS if corpus.split(name))
    raise SeesayError(f"{corpus.name} has no pictures in its {split} split. It has: {others} (see --split).")


def fair_pictures(corpus: Corpus, split: str, learnt: TrainingPictures) -> tuple[list[Picture], bool]:
    """The pictures to score on, and whether they are those that training held out in turn."""
    known, asked = set(learnt.pictures), _in_split(corpus, split)
    seen = {picture.id for picture in asked if known and picture_key(picture.path) in known}
    fresh = [picture for picture in asked if picture.id not in seen]
    if seen and split != "all" and asked[0].split == "train":
        warn(f"The model learnt from {len(seen):,} of these {len(asked):,} pictures, so this is no test of it.")
        return asked, False
    tried = []
    if learnt.said and len(fresh) < max(len(seen), 1):  # it learnt from most of the split
        tried = [picture for picture in corpus.pictures if picture_key(picture.path) in learnt.said]
    if tried:
        note(
            f"The model learnt from this corpus, so these are cross-validated figures: each of {len(tried):,} "
            "pictures was described in training, by a model that had not seen it."
        )
        return tried, True
    if seen and not fresh:
        raise SeesayError(
            f"The model learnt from all {len(seen):,} of these pictures, so they cannot test it, "
            "and there are no cross-validated descriptions to score (a model of single names has "
            "none). Take new pictures of the same things, list them in a table with the columns "
            f"image and caption, and give that table with --split all. Without writing, {BY_EAR}."
        )
    if seen:
        warn(f"Left out {counted(len(seen), 'picture')} that the model learnt from: {first_few(sorted(seen))}.")
    return fresh or pictures_of(corpus, split), False


def held_out_descriptions(
    captioner: Captioner, pictures: Sequence[Picture], said: Mapping[str, Transcript]
) -> dict[str, Description]:
    """By id, what was said of each picture while it was held out, ready to be heard."""
    found = ((picture, said.get(picture_key(picture.path))) for picture in pictures)
    return {picture.id: _description(captioner, picture, own) for picture, own in found if own}


def _description(captioner: Captioner, picture: Picture, said: Transcript) -> Description:
    recording = None if said.recording is None else recording_path(captioner.folder.path, said.recording)
    in_sounds = captioner.folder.info.kind in ("phones", "units")
    return Description(
        id=picture.id,
        image=str(picture.path),
        tokens=said.tokens,
        text=said.text,
        phones=" ".join(said.tokens) if in_sounds else None,
        pieces=said.pieces,
        _speak=Speech(captioner.narrator, said.pieces, recording),
    )
