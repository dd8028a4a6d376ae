"""The folder in which an unfinished run keeps its state."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import torch

from seesay.errors import SeesayError, note
from seesay.files.atomic import write_bytes
from seesay.files.drafts import clear_abandoned
from seesay.files.locks import locked
from seesay.model.folder import TRAINING_SUFFIX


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
