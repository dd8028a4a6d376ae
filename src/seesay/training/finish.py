"""Turning the best network of a run into a model folder."""

from pathlib import Path
from typing import Any

import numpy as np

from seesay.errors import SeesayError, note
from seesay.files.atomic import atomic_folder
from seesay.files.tables import write_table
from seesay.metrics.cider import cider
from seesay.model.english import TERMS
from seesay.model.folder import ModelFolder
from seesay.model.gallery import CLOSE
from seesay.model.info import Calibration, ModelInfo
from seesay.model.learnt import Learnt, Said
from seesay.speech.language_files import write_language_files
from seesay.speech.narrator import Narrator
from seesay.speech.recorded.voice import FOLDER as VOICE_FOLDER
from seesay.speech.voice_names import RECORDED
from seesay.training.attempts import Attempt, attempt_dev
from seesay.training.calibration import calibrate
from seesay.training.card import Card, confidence_section
from seesay.training.dataset import Dataset
from seesay.training.export import check_export, export_encoder, export_graphs, round_weights
from seesay.training.loop import CURVE_COLUMNS
from seesay.training.meaning import fit_meaning_map
from seesay.training.model_writer import Trained, complete, count_sources, learnt_kinds
from seesay.training.networks.base import Network, TorchGraphs
from seesay.training.recipes.base import Recipe
from seesay.training.request import Request
from seesay.training.retraining import keep_voice
from seesay.training.verdict import Verdict, weigh
from seesay.vision.settings import DEFAULT_ENCODER, EncoderSettings

_CHECKED_PICTURES = 5
_HOLDS_CAPTIONS = "It holds its training captions, and often answers with one of them."
_CHOSEN_ON_DEV = (
    "The epoch and the search were chosen on dev, so a test split is the fairer measure: `seesay evaluate`. "
    "`curves.csv` has each epoch."
)


def write_model(
    request: Request,
    recipe: Recipe[Any],
    dataset: Dataset,
    network: Network,
    encoder: EncoderSettings,
    curves: list[list[Any]],
    attempts: list[Attempt],
) -> Trained:
    """Choose the search, fit confidence, and write the whole folder at once.

    `attempts` are those of cross-validation. Where there is a dev split, the network is tried on that.
    """
    note("Writing the model.")
    dev, plan, examples, pooled = dataset.dev, dataset.plan, dataset.examples, dataset.pooled
    remarks = [_HOLDS_CAPTIONS, TERMS] if plan.from_english else []
    card = Card(recipe.summary, _sources(request, dataset), remarks)
    round_weights(network)
    with atomic_folder(request.out) as draft:
        search = recipe.untuned_search(plan)
        if dev.rows:
            search = recipe.tune_search(search, TorchGraphs(network), dev, draft)
            attempts = attempt_dev(dataset, TorchGraphs(network), search)
            card.scores = [_CHOSEN_ON_DEV, dev.scores_table([attempt.tokens for attempt in attempts])]
        if attempts and not any(attempt.ids for attempt in attempts):
            raise SeesayError("The network ends no sentence. Train for longer: --epochs N --overwrite.")
        two_pictures = dataset.features.take([dataset.rows[-1], dataset.rows[0]])
        info = ModelInfo(
            recipe=recipe.name,
            answerer="consensus" if dataset.jury else "network",
            kind=recipe.kind,
            language=recipe.language,
            writing=recipe.writing,
            voice=recipe.voice(),
            encoder=encoder,
            search=search,
            picture_kinds=learnt_kinds(pooled[dataset.rows]) if encoder.name == DEFAULT_ENCODER else None,
            calibration=_calibration(attempts, card, by_jury=bool(dataset.jury)),
            graphs=export_graphs(network, two_pictures, draft),
            vocabulary=tuple(plan.vocabulary.entries),
        )
        checked = dataset.features.take((dev.rows or dataset.rows)[:_CHECKED_PICTURES])
        check_export(ModelFolder(draft, info), network, checked, dataset.jury)
        (dataset.jury or dataset.familiar).save(draft)
        export_encoder(encoder, draft)
        spelled = recipe.spelled_sentences(examples, plan.vocabulary)
        write_language_files(draft, info.kind, info.language, spelled, info.writing)
        if info.kind in ("phones", "units"):
            fit_meaning_map(examples.sentences, pooled[examples.pictures]).save(draft)
        if request.keep_voice:
            card.remarks += keep_voice(request, draft)
        card.remarks += recipe.write_parts(draft, examples)
        if (draft / VOICE_FOLDER).is_dir():
            info = info.model_copy(update={"voice": RECORDED})
        write_table(draft / "curves.csv", CURVE_COLUMNS, curves)
        verdict = _judge(draft, info, dataset, attempts)
        bare = [caption for group in dataset.bare for caption in group]
        complete(draft, request, recipe.corpora, info, card, verdict, bare)
    return Trained(request.out, recipe.name, verdict)


def _sources(request: Request, dataset: Dataset) -> list[tuple[str, int | str, int]]:
    sources = count_sources(dataset.selection.corpus_names, dataset.examples.pictures)
    if request.text:
        bare = sum(picture < 0 for picture in dataset.everything.pictures)
        sources.append((", ".join(path.name for path in request.text), "none", bare))
    return sources


def _calibration(attempts: list[Attempt], card: Card, by_jury: bool) -> Calibration | None:
    said = [attempt for attempt in attempts if attempt.ids]
    if not said and by_jury:
        return Calibration(unfamiliar_below=CLOSE, spread=1)
    if not said:
        card.confidence = "No picture was held out, so `confidence` is null and no picture is unsure."
        return None
    scores = cider([attempt.tokens for attempt in said], [attempt.references for attempt in said])
    likeness = np.array([attempt.likeness for attempt in said])
    calibration, bins = calibrate([attempt.candidate for attempt in said], likeness, scores, by_jury)
    if bins:
        card.confidence = confidence_section(bins)
    return calibration


def _judge(draft: Path, info: ModelInfo, dataset: Dataset, attempts: list[Attempt]) -> Verdict | None:
    """Weigh the attempts against the fixed caption, and note in the folder which pictures were learnt."""
    narrator = Narrator(draft, info.kind, info.language, info.voice, info.writing)

    def as_said(pieces: list[list[str]]) -> Said:
        is_spelled = pieces and info.kind in ("words", "chars")
        return Said(pieces=pieces, text=narrator.read(pieces).text if is_spelled else None)

    def written(tokens: list[str]) -> Said:
        return as_said([[token] for token in tokens])

    said = [as_said(attempt.pieces) for attempt in attempts]
    fixed = [written(attempt.fixed) for attempt in attempts]
    keys, cross_validated = dataset.selection.keys, not dataset.dev.rows
    held_out = list(enumerate(keys[one.row] for one in attempts)) if cross_validated else []
    Learnt(
        pictures=sorted({keys[row] for row in dataset.rows}),
        said={key: said[n] for n, key in held_out},
        fixed={key: fixed[n] for n, key in held_out},
    ).save(draft)
    references = [list(map(written, attempt.references)) for attempt in attempts]
    return weigh(dataset.measure, said, fixed, references, cross_validated)
