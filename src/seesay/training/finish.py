"""Turning the best network of a run into a model folder."""

from typing import Any

import numpy as np

from seesay.errors import SeesayError, note
from seesay.files.atomic import atomic_folder, write_text
from seesay.files.tables import write_table
from seesay.model.folder import ModelFolder, write_info
from seesay.model.graphs import OnnxGraphs
from seesay.model.info import INFO_FILE, ModelInfo
from seesay.search.decode import decode
from seesay.speech.language_files import write_language_files
from seesay.training.calibration import calibrate, find_familiar, learnt_kinds
from seesay.training.card import model_card
from seesay.training.dataset import Dataset
from seesay.training.export import export_encoder, export_graphs, round_weights
from seesay.training.loop import CURVE_COLUMNS
from seesay.training.meaning import fit_meaning_map
from seesay.training.networks.base import Network, TorchGraphs
from seesay.training.recipes.base import Recipe
from seesay.training.request import Request
from seesay.vision.features import Features
from seesay.vision.settings import DEFAULT_ENCODER, EncoderSettings

_CHECKED_PICTURES = 5


def write_model(
    request: Request,
    recipe: Recipe[Any],
    dataset: Dataset,
    network: Network,
    encoder: EncoderSettings,
    curves: list[list[float]],
) -> None:
    """Choose the search and fit confidence on dev, then write the whole folder at once."""
    note("Choosing the search on dev, and writing the model.")
    dev, examples, pooled = dataset.dev, dataset.examples, dataset.features.pooled()
    round_weights(network)
    with atomic_folder(request.out) as draft:
        search = recipe.tune_search(dataset.plan.search, TorchGraphs(network), dev, draft)
        found = dev.decode(TorchGraphs(network), search)
        captions = dev.tokens(found)
        said = [n for n, candidates in enumerate(found) if candidates]
        if not said:
            raise SeesayError("The network ends no sentence. Train for longer: --epochs N --overwrite.")
        familiar = find_familiar(pooled[dataset.rows])
        likeness = familiar.likeness(pooled[dev.rows])
        calibration, bins = calibrate([found[n][0] for n in said], likeness[said], dev.each_cider(captions)[said])
        info = ModelInfo(
            recipe=recipe.name,
            kind=recipe.kind,
            language=recipe.language,
            writing=recipe.writing,
            voice=recipe.voice(),
            encoder=encoder,
            search=search,
            picture_kinds=learnt_kinds(pooled[dataset.rows]) if encoder.name == DEFAULT_ENCODER else None,
            calibration=calibration,
            graphs=export_graphs(network, dataset.features.take([dev.rows[0], dataset.rows[0]]), draft),
            vocabulary=tuple(dataset.plan.vocabulary.entries),
        )
        _check_export(ModelFolder(draft, info), network, dataset, dataset.features.take(dev.rows[:_CHECKED_PICTURES]))
        familiar.save(draft)
        export_encoder(encoder, draft)
        spelled = recipe.spelled_sentences(examples, dataset.plan.vocabulary)
        write_language_files(draft, info.kind, info.language, spelled, info.writing)
        if info.kind in ("phones", "units"):
            fit_meaning_map(examples.sentences, pooled[examples.pictures]).save(draft)
        remarks = recipe.write_parts(draft, examples)
        write_table(draft / "curves.csv", CURVE_COLUMNS, curves)
        write_text(draft / "README.md", model_card(request, recipe, dataset, info, captions, bins, remarks))
        files = sorted([INFO_FILE, *(path.name for path in draft.iterdir())])
        write_info(draft, info.model_copy(update={"files": tuple(files)}))
        request.check()  # again, since hours may have passed


def _check_export(model: ModelFolder, network: Network, dataset: Dataset, features: Features) -> None:
    best = [
        [
            max((c.log_prob for c in found), default=0.0)
            for found in decode(graphs, features, dataset.plan.vocabulary, model.info.search)
        ]
        for graphs in (TorchGraphs(network), OnnxGraphs(model))
    ]
    # Rounding can break a tie in the search another way, but not for most pictures.
    if np.median(np.abs(np.subtract(best[0], best[1]))) > 0.01:
        raise SeesayError(
            "The exported graphs do not decode as the network does. The checkpoint is kept: "
            "install another version of PyTorch, and run the command again."
        )
