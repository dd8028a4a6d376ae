"""`seesay train`, from corpora to a model folder."""

import json
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from typing import Any

import torch
from accelerate import Accelerator

from seesay.corpus.caption_files import read_captions
from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError, note
from seesay.model.overrides import checked
from seesay.training.batches import Batches, feature_statistics
from seesay.training.checkpoints import Checkpoints
from seesay.training.dataset import choose_pictures, gather
from seesay.training.finish import write_model
from seesay.training.loop import Trainer
from seesay.training.recipes.base import Recipe
from seesay.training.request import Request
from seesay.training.stand_ins import stand_ins_for
from seesay.vision.settings import encoder_settings


def train(request: Request) -> bool:
    """Train, or finish a run that was stopped. Returns whether this process is the one that wrote the model."""
    request = replace(request, out=request.out.resolve())
    request.check()
    recipe_type: type[Recipe[Any]] = import_module(f"seesay.training.recipes.{request.recipe.replace('-', '_')}").RECIPE
    settings = checked(recipe_type.settings_type, request.settings)
    encoder = encoder_settings(request.encoder or recipe_type.default_encoder, settings.grid, settings.precision)
    corpora = [read_corpus(path, request.captions) for path in request.corpora]
    bare = [captions for path in request.text for captions in read_captions(path).values()]
    if request.text and not bare:
        raise SeesayError(f"{request.text[0]} holds no captions. Give --text a table with id and caption columns.")
    recipe = recipe_type(settings, choose_pictures(corpora, settings))
    accelerator = Accelerator(cpu=not (torch.cuda.is_available() or torch.backends.mps.is_available()))
    checkpoints = Checkpoints(request.out)

    with checkpoints.held() if accelerator.is_main_process else nullcontext():
        dataset = gather(bare, recipe, encoder, accelerator)
        plan = dataset.plan
        note(
            f"Training on {len(plan.targets)} captions and {len(dataset.rows)} pictures, "
            f"with a vocabulary of {len(plan.vocabulary)}, on {accelerator.device.type}."
        )
        run = [request.recipe, plan.settings.model_dump(mode="json"), encoder.model_dump(), dataset.digest()]
        saved = checkpoints.load(json.dumps(run), request.overwrite)
        stand_ins = stand_ins_for(dataset, recipe, encoder, accelerator) if bare else None
        batches = Batches(dataset.features, stand_ins, dataset.sources, plan.targets, accelerator.device)
        torch.manual_seed(settings.seed)
        network = recipe.build_network(plan, feature_statistics(dataset.features, dataset.rows))
        trainer = Trainer(recipe, dataset, network, batches, accelerator, checkpoints)
        best = trainer.run(saved)
        if accelerator.is_main_process:
            write_model(request, recipe, dataset, best, encoder, trainer.progress.curves)
    if accelerator.is_main_process:
        checkpoints.remove()
    accelerator.end_training()
    return bool(accelerator.is_main_process)
