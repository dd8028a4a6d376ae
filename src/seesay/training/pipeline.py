"""Training a network, from corpora to a model folder."""

import json
from contextlib import nullcontext
from dataclasses import asdict
from functools import cached_property
from importlib import import_module
from typing import Any

import torch
from accelerate import Accelerator

from seesay.consent import NO_SPEAKER
from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import note
from seesay.model.english import TERMS
from seesay.training.attempts import Attempt, attempt_dev
from seesay.training.batches import Batches, feature_statistics
from seesay.training.checkpoints import Checkpoints
from seesay.training.dataset import Dataset, gather
from seesay.training.english_captions import english_captions
from seesay.training.english_start import start_from_english
from seesay.training.finish import write_model
from seesay.training.loop import Trainer
from seesay.training.model_writer import Trained
from seesay.training.networks.base import Network, TorchGraphs
from seesay.training.recipes.base import Recipe
from seesay.training.request import OWN_NETWORKS, Request
from seesay.training.retraining import refuse_losing_voice
from seesay.training.selection import all_captions, choose_pictures, folds, is_small
from seesay.training.stand_ins import stand_ins_for
from seesay.vision.settings import EncoderSettings, encoder_settings

_FOLD_CAPTIONS = 500  # that all folds together learn from, unless one alone has more


def train_network(request: Request, corpora: list[Corpus], bare: list[list[Caption]]) -> Trained:
    """Train, or finish a run that was stopped."""
    module = import_module(f"seesay.training.recipes.{str(request.recipe).replace('-', '_')}")
    recipe_type: type[Recipe[Any]] = module.RECIPE
    encoder_name = encoder_settings(request.encoder or recipe_type.default_encoder).name
    # A voice that is kept is not built again.
    values = request.settings | ({"speaker": NO_SPEAKER} if request.keep_voice else {})
    settings = recipe_type.read_settings(values, encoder_name)
    encoder = encoder_settings(encoder_name, settings.grid, settings.precision)
    use_all = request.recipe in OWN_NETWORKS and is_small(corpora)
    selection = choose_pictures(corpora, use_all, settings.pictures, settings.dev_pictures)
    recipe = recipe_type(settings, selection.corpora)
    if not (request.keep_voice or any(caption.audio for caption in all_captions(recipe.corpora))):
        refuse_losing_voice(request)
    has_gpu = torch.cuda.is_available() or torch.backends.mps.is_available()
    accelerator = Accelerator(cpu=not has_gpu)
    checkpoints = Checkpoints(request.out)
    trained = Trained(request.out, recipe.name, written=False)

    with checkpoints.held() if accelerator.is_main_process else nullcontext():
        dataset = gather(recipe, selection, bare, encoder, accelerator, request.allow_loss)
        plan = dataset.plan
        note(
            f"Training on {len(plan.targets)} captions and {len(dataset.rows)} pictures, "
            f"with a vocabulary of {len(plan.vocabulary)}, on {accelerator.device.type}."
        )
        if plan.from_english:
            note(TERMS)
        run = [request.recipe, plan.settings.model_dump(mode="json"), encoder.model_dump(), dataset.digest()]
        checkpoints.load(json.dumps(run), request.overwrite)
        runs = _Runs(recipe, dataset, encoder, accelerator, checkpoints)
        attempts = [] if dataset.dev.rows else runs.cross_validate()
        network, curves = runs.fit(dataset, choose=bool(dataset.dev.rows))
        if accelerator.is_main_process:
            trained = write_model(request, recipe, dataset, network, encoder, curves, attempts)
    if accelerator.is_main_process:
        checkpoints.remove()
    accelerator.end_training()
    return trained


class _Runs:
    """The networks that are trained on one dataset: one for each fold, and then the model's own."""

    def __init__(
        self,
        recipe: Recipe[Any],
        dataset: Dataset,
        encoder: EncoderSettings,
        accelerator: Accelerator,
        checkpoints: Checkpoints,
    ) -> None:
        self._recipe, self._dataset, self._encoder = recipe, dataset, encoder
        self._accelerator, self._checkpoints = accelerator, checkpoints

    @cached_property
    def _english(self) -> dict[int, list[list[int]]]:
        return english_captions(self._dataset.features, self._dataset.rows)

    def cross_validate(self) -> list[Attempt]:
        """Hold out as many of the folds in turn as is cheap."""
        dataset, finished = self._dataset, self._checkpoints.folds
        count = dataset.plan.settings.folds
        if count is None:
            count = max(1, round(_FOLD_CAPTIONS / (0.8 * len(dataset.plan.targets))))
        chosen = folds({row: dataset.selection.keys[row] for row in dataset.rows})[:count]
        for rows in chosen[len(finished) :]:
            note(f"Trial {len(finished) + 1} of {len(chosen)}: training without {len(rows)} pictures, to test on them.")
            part, attempts = dataset.holding_out(rows, self._recipe), []
            network, _ = self.fit(part, choose=False)
            if self._accelerator.is_main_process:
                attempts = attempt_dev(part, TorchGraphs(network), self._recipe.untuned_search(part.plan))
            finished.append(list(map(asdict, attempts)))
        if chosen:
            note(f"Training on all {len(dataset.rows)} pictures.")
        return [Attempt(**attempt) for fold in finished for attempt in fold]

    def fit(self, dataset: Dataset, choose: bool) -> tuple[Network, list[list[Any]]]:
        """The trained network and its curves. With `choose`, it is that of the best epoch on dev."""
        plan, accelerator, saved = dataset.plan, self._accelerator, self._checkpoints.take_saved()
        stand_ins = stand_ins_for(dataset, self._recipe, self._encoder, accelerator) if dataset.bare else None
        batches = Batches(dataset.features, stand_ins, dataset.everything.pictures, plan.targets, accelerator.device)
        torch.manual_seed(plan.settings.seed)
        network = self._recipe.build_network(plan, feature_statistics(dataset.features, dataset.rows))
        if plan.from_english and not saved:
            start_from_english(network, plan, dataset.everything.pictures, self._english)
        dev = dataset.dev if choose else None
        trainer = Trainer(self._recipe, plan, network, batches, dev, accelerator, self._checkpoints)
        return trainer.run(saved), trainer.progress.curves
