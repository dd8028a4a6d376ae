"""Scoring a model on one split of a corpus."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from seesay.arrays import regrouped
from seesay.captioner import Captioner
from seesay.consent import Ids, allows, confirm
from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.description import Description
from seesay.errors import SeesayError, UsageError, counted, first_few, note, warn
from seesay.files.progress import track
from seesay.language.identify import is_english
from seesay.metrics.bleu import best_by_bleu
from seesay.metrics.cider import best_by_cider
from seesay.metrics.meaning import MEANING_FILE
from seesay.metrics.statistics import References
from seesay.models.folder import ModelFolder
from seesay.models.nearest import load_descriptions
from seesay.models.validation import TrainingPictures
from seesay.scoring.held_out import BY_EAR, fair_pictures, held_out_descriptions, pictures_of
from seesay.scoring.references import given_captions, own_captions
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
    pictures: dict[str, Picture] = field(repr=False)  # all three by id
    descriptions: dict[str, Description] = field(repr=False)
    references: dict[str, list[Caption]] = field(repr=False)
    scores: Scores
    failed: list[str]  # why each unreadable picture was left out
    warnings: list[str] = field(default_factory=list)  # every warning and note that the run gave
    model: ModelFolder | None = field(default=None, repr=False)  # None for a fixed caption
    quotable: bool = True  # False if the descriptions are the words of speakers who do not allow sharing
    cross_validated: bool = False  # the model learnt from these pictures, and was tried on them in training
    ids: Ids = field(default=frozenset(), repr=False)  # of the speakers whose words the descriptions may be

    def __getitem__(self, metric: str) -> float:
        return self.scores[metric]

    def to_json(self) -> dict[str, Any]:
        return self.scores.to_json() | {"cross_validated": self.cross_validated}


def scorer_for(
    model: ModelFolder, corpus: Corpus, metrics: str | Iterable[str] | None = None, **options: Any
) -> Scorer:
    """A scorer in the model's own unit and language, with its meaning map if it has one."""
    kind, language = model.info.kind, model.info.language
    unit = "phones" if kind == "units" else kind
    has_map = (model.path / MEANING_FILE).is_file()
    extra = ["picturesim"] if has_map else []
    if unit != "phones" and not is_english(language):
        extra.append("chrf")
    elif unit == "words" and not has_map:
        extra.append("chair")
    if unit != "phones" and model.info.writing and not options.get("inventory"):
        options["inventory"] = model.info.writing.inventory  # it says which signs are letters
    return Scorer(
        unit,
        default_metrics(unit) + extra if metrics is None else metrics,
        model=model.path if has_map else None,
        images={picture.id: picture.path for picture in corpus.pictures},
        language=None if language == "und" and unit == "phones" else language,
        tokenize=kind != "units",
        **options,
    )


def evaluate_split(
    captioner: Captioner,
    corpus: Corpus,
    scorer: Scorer,
    split: str = "test",
    references: Mapping[str, list[Caption]] | None = None,
    fixed_by: str | None = None,
) -> Evaluation:
    if fixed_by and fixed_by not in _CHOOSERS:
        raise UsageError(f"A fixed caption is chosen by {' or '.join(_CHOOSERS)}, not by '{fixed_by}'.")
    model, learnt = captioner.folder, TrainingPictures.load(captioner.folder.path)
    if model.info.answerer == "nearest" and not fixed_by:
        _check_stored_are_written(model)
    pictures, crossed = fair_pictures(corpus, split, learnt)
    if crossed and captioner.search != model.info.search:
        raise UsageError("Cross-validated figures are those of the model's own search. Leave out --set.")
    known = _references(references, corpus, pictures, model)
    pictures = [picture for picture in pictures if picture.id in known]

    failed: list[str] = []
    quotable, ids = is_quotable(model), model.learnt_ids
    if crossed:
        descriptions = held_out_descriptions(captioner, pictures, learnt.fixed if fixed_by else learnt.said)
        if fixed_by:
            note("The fixed caption is the one that training chose in each fold, by CIDEr or chrF++.")
            quotable = model.allows("share")
    elif fixed_by:
        fixed, chosen = _fixed_caption(corpus, model, scorer, fixed_by)
        quotable, ids = allows(chosen, "share"), chosen.ids
        descriptions = {p.id: replace(fixed, id=p.id, image=str(p.path)) for p in pictures}
    else:
        descriptions, failed = describe_pictures(captioner, pictures)

    hypotheses = {key: _hypothesis(said, scorer.unit) for key, said in descriptions.items()}
    known = {key: known[key] for key in hypotheses}
    captioner.require()
    confirm((caption for own in known.values() for caption in own), "any", "the evaluation")
    system = "One fixed caption" if fixed_by else f"Model {model.path.resolve().name}"
    part = "cross-validated" if crossed else f"{split} split"
    return Evaluation(
        title=f"{system} on {corpus.name}, {part}",
        unit=scorer.unit,
        pictures={picture.id: picture for picture in pictures},
        descriptions=descriptions,
        references=known,
        scores=scorer.score(hypotheses, known),
        failed=failed,
        model=None if fixed_by else model,
        quotable=quotable,
        cross_validated=crossed,
        ids=ids,
    )


def _check_stored_are_written(model: ModelFolder) -> None:
    stored = load_descriptions(model.path)
    unwritten = sum(not description.tokens for description in stored)
    if unwritten == len(stored):
        raise SeesayError(
            f"{model.path} plays recordings that have no transcription, so there is nothing to score. "
            f"Transcribe them and train it again. Without writing, {BY_EAR}."
        )
    if unwritten:
        warn(
            f"{unwritten:,} of the model's {len(stored):,} recordings have no transcription. "
            "A new picture that gets one of them scores as an empty caption."
        )


def _references(
    given: Mapping[str, list[Caption]] | None, corpus: Corpus, pictures: list[Picture], model: ModelFolder
) -> dict[str, list[Caption]]:
    known = own_captions(pictures, model) if given is None else given_captions(given, corpus, pictures, model)
    if left_out := [picture.id for picture in pictures if picture.id not in known]:
        note(
            f"Left out {len(left_out):,} of {len(pictures):,} pictures, which have no reference: {first_few(left_out)}."
        )
    return known


def is_quotable(model: ModelFolder) -> bool:
    """Whether a page may show what it says. Some models answer in their speakers' own words."""
    return not model.info.holds_captions or model.allows("share")


def _hypothesis(description: Description, unit: str) -> Caption:
    text = scored_text(description, unit)
    return Caption(phones=text) if unit == "phones" else Caption(text)


def scored_text(description: Description, unit: str) -> str:
    """What is scored. Where the model declined to describe, its text is no caption, and nothing is scored."""
    if unit == "phones" or not (description.tokens and description.text):
        return " ".join(description.tokens)
    return description.text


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
    if declined := sum(description.declined for description in descriptions.values()):
        note(f"The model declined to describe {counted(declined, 'picture')}; that counts as an empty caption.")
    return descriptions, list(features.failed.values())


def _fixed_caption(corpus: Corpus, model: ModelFolder, scorer: Scorer, by: str) -> tuple[Description, Caption]:
    """As a description, and as the corpus has it."""
    pictures = pictures_of(corpus, "train")
    allowed = [replace(p, captions=tuple(c for c in p.captions if allows(c, "train"))) for p in pictures]
    groups = own_captions(allowed, model)
    captions = [caption for group in groups.values() for caption in group]
    (tokens,), _ = scorer.tokenizer.sides(captions)
    best = _CHOOSERS[by](regrouped(tokens, groups.values()))
    description = Description(tokens=tokens[best], text=captions[best].text, phones=captions[best].phones)
    note(f"The fixed caption, chosen by {by}: {description}")
    return description, captions[best]
