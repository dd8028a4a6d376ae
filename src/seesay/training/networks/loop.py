"""The training loop that all networks share, and the folder in which an unfinished run keeps its state."""

import copy
import io
import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from accelerate import Accelerator

from seesay.errors import SeesayError, note
from seesay.files.atomic import clear_abandoned, write_bytes
from seesay.files.locks import locked
from seesay.files.progress import advance, track
from seesay.files.tables import write_table
from seesay.models.folder import TRAINING_SUFFIX
from seesay.training.networks.base import Network, TorchGraphs, is_quick_at_half
from seesay.training.networks.batches import Batches
from seesay.training.networks.dev import DevSet
from seesay.training.networks.plan import Plan

if TYPE_CHECKING:
    from seesay.training.recipes.network import NetworkRecipe

CURVE_COLUMNS = ("epoch", "loss", "dev_cider", "seconds")
_SECONDS_BETWEEN_CHECKPOINTS = 120
_ENOUGH_DEV_CAPTIONS = 500


class Checkpoints:
    """`MODEL.training/`, beside the model folder that the run will make."""

    def __init__(self, out: Path) -> None:
        self.folder = out.with_name(out.name + TRAINING_SUFFIX)
        self.curves = self.folder / "curves.csv"
        self.lock = self.folder / "seesay.lock"
        self.file = self.folder / "checkpoint.pt"
        self.folds: list[Any] = []  # the results of the finished ones
        self._saved: dict[str, Any] | None = None
        self._fingerprint = ""

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep a second command away from this run. A run that fails before its first checkpoint leaves nothing."""
        with ExitStack() as afterwards, locked(self.lock, f"training in {self.folder}", wait=False):
            try:
                yield
            except KeyboardInterrupt:
                note("Stopped. The same command goes on from the last checkpoint.")
                raise
            finally:
                if not self.file.exists():
                    afterwards.callback(self.remove)

    def load(self, fingerprint: str, overwrite: bool) -> None:
        """Read the last state of the run with these data and settings. `overwrite` passes over another's."""
        self._fingerprint = fingerprint
        if not self.file.is_file():
            return
        try:
            state: dict[str, Any] = torch.load(self.file, map_location="cpu", weights_only=True)
            if state["fingerprint"] == self._fingerprint:
                self._saved, self.folds = state, state.get("folds", [])
                return
            problem = "is from a run with other data or settings. Repeat that run's command to finish it"
        except Exception:  # torch raises whatever its zip and unpickling code does
            problem = "is damaged. Delete it"
        if not overwrite:
            raise SeesayError(f"The checkpoint in {self.folder} {problem}, or add --overwrite to start again.")

    def take_saved(self) -> dict[str, Any] | None:
        """The state that was read. It belongs to the first network that this process trains."""
        saved, self._saved = self._saved, None
        return saved

    def save(self, state: dict[str, Any]) -> None:
        buffer = io.BytesIO()
        torch.save(state | {"fingerprint": self._fingerprint, "folds": self.folds}, buffer)
        write_bytes(self.file, buffer.getvalue())

    def remove(self) -> None:
        """Delete what a run writes, and nothing else that may be in a folder of this name."""
        clear_abandoned(self.folder, seconds=0)
        for path in (self.file, self.curves, self.lock):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()


@dataclass
class TrainingState:
    epoch: int = 0  # finished epochs
    step: int = 0  # finished steps of the next one
    loss_sum: float = 0.0
    seconds: float = 0.0
    curves: list[list[Any]] = field(default_factory=list)  # a row of CURVE_COLUMNS for each epoch
    best: dict[str, Any] = field(default_factory=dict)  # the weights with the highest dev CIDEr


def share(batch: np.ndarray, rank: int, ranks: int) -> np.ndarray:
    """One process's part of a batch. Parts are disjoint, unless there are fewer examples than processes."""
    return batch[rank::ranks] if rank < len(batch) else batch[:1]


class Trainer:
    def __init__(
        self,
        recipe: "NetworkRecipe[Any]",
        plan: Plan[Any],
        network: Network,
        batches: Batches,
        dev: DevSet | None,
        accelerator: Accelerator,
        checkpoints: Checkpoints,
        is_trial: bool = False,
    ) -> None:
        self._recipe, self._settings, self._search = recipe, plan.settings, plan.search
        self._batches, self._dev, self._is_trial = batches, dev, is_trial
        self._accelerator, self._checkpoints = accelerator, checkpoints
        self.network = network.to(accelerator.device)
        self._scored = copy.deepcopy(network).to(accelerator.device) if self._settings.average else network
        self._optimizer = recipe.build_optimizer(plan, network)
        self._rates = [group["lr"] for group in self._optimizer.param_groups]
        self._parallel = accelerator.prepare(network)
        self._steps = math.ceil(len(batches) / self._settings.batch)
        self._last_saved = time.monotonic()
        self.progress = TrainingState()

    def run(self, saved: dict[str, Any] | None) -> Network:
        """Train from the start or from a checkpoint. It gives the best network on dev, or else the last."""
        if saved:
            self.network.load_state_dict(saved["network"])
            self._scored.load_state_dict(saved["scored"])
            self._optimizer.load_state_dict(saved["optimizer"])
            self.progress = TrainingState(**saved["progress"])
            note(f"Resuming after {self.progress.epoch} epochs and {self.progress.step} steps.")
            advance(self._batches.pieces() * (self.progress.epoch + self.progress.step / self._steps))
        while self.progress.epoch < self._settings.epochs:
            self._train_epoch()
            self._finish_epoch()
        if self.progress.best:
            self._scored.load_state_dict(self.progress.best)
        return self._scored.eval()

    def _train_epoch(self) -> None:
        settings, progress, accelerator = self._settings, self.progress, self._accelerator
        whole = self._batches.plan(settings.batch, settings.bucket, settings.seed, progress.epoch)
        batches = whole[progress.step :]
        label = f"Epoch {progress.epoch + 1} of {settings.epochs}"
        self.network.train()
        losses, since = [], time.monotonic()
        for batch in track(batches, label) if accelerator.is_main_process else batches:
            losses.append(self._step(share(batch, accelerator.process_index, accelerator.num_processes)))
            progress.step += 1
            advance(self._batches.pieces(batch))
            if progress.step == self._steps or time.monotonic() - since > _SECONDS_BETWEEN_CHECKPOINTS:
                progress.loss_sum += float(torch.stack(losses).sum())
                progress.seconds += time.monotonic() - since
                if not math.isfinite(progress.loss_sum):
                    raise SeesayError(f"Training diverged. Try --set rate={settings.rate / 3:.1g} --overwrite.")
                if progress.step < self._steps:
                    self._save()
                losses, since = [], time.monotonic()

    def _step(self, examples: np.ndarray) -> torch.Tensor:
        settings, accelerator = self._settings, self._accelerator
        done = self.progress.epoch * self._steps + self.progress.step
        # Seeding each step makes a resumed run equal to one that was never stopped.
        seeds = np.random.SeedSequence([settings.seed, done, accelerator.process_index])
        seed = int(seeds.generate_state(1)[0])
        torch.default_generator.manual_seed(seed)
        if accelerator.device.type == "cuda":
            torch.cuda.manual_seed(seed)
        factor = self._recipe.rate_factor((done + 0.5) / (self._steps * settings.epochs))
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * factor
        batch = self._batches.load(examples)
        half = settings.mixed_precision and is_quick_at_half(accelerator.device)
        with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=half):
            loss: torch.Tensor = self._parallel(batch)
        self._optimizer.zero_grad()
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(self.network.parameters(), settings.clip)
        self._optimizer.step()
        if settings.average:
            span = max(1.0, min(settings.average * self._steps, done / 4))
            with torch.no_grad():
                torch._foreach_lerp_(list(self._scored.parameters()), list(self.network.parameters()), 1 / span)
        return loss.detach()

    def _finish_epoch(self) -> None:
        done = self.progress
        self.progress = TrainingState(done.epoch + 1, curves=done.curves, best=done.best)
        if not self._accelerator.is_main_process:
            return
        loss, cider, remark = done.loss_sum / self._steps, None, ""
        if self._dev:
            cider = self._dev.cider(self._dev.captions(TorchGraphs(self._scored), self._search))
            remark = f", dev CIDEr {cider:.1f}"
            # A small dev set is noisy enough to favour a half-trained network, so then only late epochs compete.
            small = sum(map(len, self._dev.references)) < _ENOUGH_DEV_CAPTIONS
            first_rival = 3 * self._settings.epochs // 4 if small else 0
            if all(cider >= rival for _, _, rival, _ in done.curves[first_rival:]):
                weights = self._scored.state_dict()
                self.progress.best = {name: value.cpu().clone() for name, value in weights.items()}
                remark += " (kept)"
        self.progress.curves.append([done.epoch + 1, round(loss, 4), cider, round(done.seconds, 1)])
        # A small corpus's epoch can take less time than saving it.
        waited = time.monotonic() - self._last_saved > _SECONDS_BETWEEN_CHECKPOINTS / 4
        if self._dev or waited or self.progress.epoch == self._settings.epochs:
            self._save()
        if not self._is_trial:
            note(f"Epoch {done.epoch + 1}: loss {loss:.3f}{remark}")
        write_table(self._checkpoints.curves, CURVE_COLUMNS, self.progress.curves)

    def _save(self) -> None:
        self._last_saved = time.monotonic()
        if self._accelerator.is_main_process:
            self._checkpoints.save(
                {
                    "network": self.network.state_dict(),
                    "scored": self._scored.state_dict(),
                    "optimizer": self._optimizer.state_dict(),
                    "progress": vars(self.progress),
                }
            )
