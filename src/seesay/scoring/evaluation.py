"""Scoring a model on one split of a corpus: what `seesay evaluate` does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seesay.arrays import regrouped
from seesay.captioner import Captioner
from seesay.corpus.corpus import SPLITS, Caption, Corpus, Picture
from seesay.corpus.names import NameMatcher
from seesay.corpus.splits import split_named
from seesay.description import Description
from seesay.errors import SeesayError, UsageError, counted, first_few, note, warn
from seesay.files.progress import track
from seesay.language.pronounce import is_english, pronounce_all
from seesay.language.vocabulary import SPECIALS, Vocabulary
from seesay.metrics.bleu import best_by_bleu
from seesay.metrics.cider import best_by_cider
from seesay.metrics.meaning import MEANING_FILE
from seesay.metrics.statistics import References
from seesay.model.folder import ModelFolder
from seesay.scoring.registry import default_metrics
from seesay.scoring.results import Scores
from seesay.scoring.scorer import Scorer
from seesay.vision.cache import cached_features

_BATCH = 32
_CHOOSERS: dict[str, Callable[[References], int]] = {"bleu": best_by_bleu, "cider": best_by_cider}


@dataclass(frozen=True)
class Evaluation:
    title: str
    unit: str
    pictures: dict[str, Picture]  # all three by id
    descriptions: dict[str, Description]
    references: dict[str, list[Caption]]
    scores: Scores
    failed: list[str]  # why each unreadable picture was left out


def scorer_for(model: ModelFolder, corpus: Corpus, metrics: str | None = None, **options: Any) -> Scorer:
    """A scorer in the model's own unit and language, with its meaning map if it has one."""
    kind, language = model.info.kind, model.info.language
    unit = "phones" if kind == "units" else kind
    mapped = (model.path / MEANING_FILE).is_file()
    extra = ["picturesim"] if mapped else ["chair"] if unit == "words" and is_english(language) else []
    return Scorer(
        unit,
        default_metrics(unit) + extra if metrics is None else metrics,
        model=model.path if mapped else None,
        images={picture.id: picture.path for picture in corpus.pictures},
        language=None if language == "und" and unit == "phones" else language,
        tokenize=kind != "units",
        **options,
    )


def evaluate(
    captioner: Captioner,
    corpus: Corpus,
    scorer: Scorer,
    split: str = "test",
    references: Mapping[str, list[Caption]] | None = None,
    fixed_by: str | None = None,
) -> Evaluation:
    """Describe the split's pictures and score the descriptions against the corpus's captions or `references`.

    With `fixed_by`, every picture gets instead the training caption that agrees best with the others by that metric.
    """
    model, pictures = captioner.folder, pictures_of(corpus, split)
    known = _own_captions(pictures, model) if references is None else _matching(references, pictures)
    if left_out := [picture.id for picture in pictures if picture.id not in known]:
        note(
            f"Left out {len(left_out):,} of {len(pictures):,} pictures, which have no reference: {first_few(left_out)}."
        )
    pictures = [picture for picture in pictures if picture.id in known]
    failed: list[str] = []
    if fixed_by:
        fixed = _fixed_caption(corpus, model, scorer, fixed_by)
        descriptions = {p.id: replace(fixed, id=p.id, image=str(p.path)) for p in pictures}
    else:
        descriptions, failed = describe_pictures(captioner, pictures)
    said = {key: scored_text(description, scorer.unit) for key, description in descriptions.items()}
    hypotheses = {key: Caption(phones=own) if scorer.unit == "phones" else Caption(own) for key, own in said.items()}
    known = {key: known[key] for key in hypotheses}
    system = "One fixed caption" if fixed_by else f"Model {model.path.resolve().name}"
    title = f"{system} on {corpus.name}, {split} split"
    by_id = {picture.id: picture for picture in pictures}
    return Evaluation(title, scorer.unit, by_id, descriptions, known, scorer.score(hypotheses, known), failed)


def scored_text(description: Description, unit: str) -> str:
    """What is scored. Where the model declined to describe, its text is no caption, and nothing is scored."""
    if unit == "phones" or not (description.tokens and description.text):
        return " ".join(description.tokens)
    return description.text


def pictures_of(corpus: Corpus, split: str) -> list[Picture]:
    try:
        pictures = list(corpus.pictures) if split == "all" else corpus.split(split_named(split, Path()) or "")
    except SeesayError:
        raise UsageError(f"There is no split '{split}'. Choose from: {', '.join(SPLITS)}, all.") from None
    if not pictures:
        others = ", ".join(name for name in SPLITS if corpus.split(name))
        raise SeesayError(f"{corpus.name} has no pictures in its {split} split. It has: {others} (see --split).")
    return pictures


def _own_captions(pictures: Sequence[Picture], model: ModelFolder) -> dict[str, list[Caption]]:
    """Each picture's captions in the form that the model gives: spelled, in phones, or in its sound units."""
    kind, language = model.info.kind, model.info.language
    owners = [picture.id for picture in pictures for _ in picture.captions]
    captions = [caption for picture in pictures for caption in picture.captions]
    made = None
    if kind == "units" and set(" ".join(c.phones or "" for c in captions).split()).isdisjoint(_single_units(model)):
        from seesay.listening.discovery import units_of

        made = units_of(captions, model.path) if any(c.audio for c in captions) else [[] for _ in captions]
    elif kind == "phones" and language != "und" and not any(caption.phones for caption in captions):
        made = pronounce_all([caption.text or "" for caption in captions], language)
    if made is not None:
        captions = [replace(c, phones=" ".join(phones)) for c, phones in zip(captions, made, strict=True)]
    found: dict[str, list[Caption]] = {}
    for owner, caption in zip(owners, captions, strict=True):
        if caption.text if kind in ("words", "chars") else caption.phones:
            found.setdefault(owner, []).append(caption)
    if not found:
        raise SeesayError(
            f"The model gives {kind}, and these pictures have no captions in {kind}. "
            "Name a file that has them with --references."
        )
    return found


def _single_units(model: ModelFolder) -> set[str]:
    vocabulary = Vocabulary(model.info.vocabulary)
    return set(vocabulary.tokens(range(len(SPECIALS), len(vocabulary))))


def _matching(references: Mapping[str, list[Caption]], pictures: Sequence[Picture]) -> dict[str, list[Caption]]:
    names = NameMatcher(references)
    keys = {picture.id: names.find(picture.id) or names.find(picture.path.as_posix()) for picture in pictures}
    if not any(keys.values()):
        raise SeesayError(
            f"The references are for none of these pictures. They name {first_few(list(references)) or 'none'}, "
            f"and the split has {first_few(list(keys))}. Check --split."
        )
    return {own: references[key] for own, key in keys.items() if key}


def describe_pictures(captioner: Captioner, pictures: Sequence[Picture]) -> tuple[dict[str, Description], list[str]]:
    features = cached_features([p.path for p in pictures], captioner.folder.info.encoder, captioner.folder.path)
    for reason in features.failed.values():
        warn(reason)
    rows = [row for row in range(len(pictures)) if row not in features.failed]
    if not rows:
        raise SeesayError("None of the pictures could be read. `seesay check` lists what is wrong with a corpus.")
    descriptions = {}
    for start in track(range(0, len(rows), _BATCH), f"Describing {len(rows):,} pictures, {_BATCH} at a time"):
        batch = rows[start : start + _BATCH]
        for row, description in zip(batch, captioner.describe_features(features.take(batch)), strict=True):
            description.id, description.image = pictures[row].id, str(pictures[row].path)
            descriptions[pictures[row].id] = description
    if declined := sum(not description.tokens for description in descriptions.values()):
        note(f"The model declined to describe {counted(declined, 'picture')}; that counts as an empty caption.")
    return descriptions, list(features.failed.values())


def _fixed_caption(corpus: Corpus, model: ModelFolder, scorer: Scorer, by: str) -> Description:
    if by not in _CHOOSERS:
        raise UsageError(f"A fixed caption is chosen by {' or '.join(_CHOOSERS)}, not by '{by}'.")
    groups = _own_captions(pictures_of(corpus, "train"), model)
    captions = [caption for group in groups.values() for caption in group]
    (tokens,), _ = scorer.tokenizer.sides(captions)
    best = _CHOOSERS[by](regrouped(tokens, groups.values()))
    description = Description(tokens=tokens[best], text=captions[best].text, phones=captions[best].phones)
    note(f"The fixed caption, chosen by {by}: {description}")
    return description
