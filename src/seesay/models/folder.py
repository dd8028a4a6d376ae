"""Finding a model folder by name, checking it, and changing its `model.json`."""

import hashlib
import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load_file

from seesay.consent import ConsentError, Ids, Use, ids_in, note_made, require
from seesay.consent.decide import refusal
from seesay.consent.made import VOICE_FOLDERS, WITHDRAWN_FILE, refused_by_notice
from seesay.errors import SeesayError, first_fault, note
from seesay.files.atomic import write_text
from seesay.files.downloads import fetch_folder
from seesay.files.text import read_json
from seesay.models.info import FORMAT, INFO_FILE, ModelInfo

DEFAULT_MODEL = "en"
TRAINING_SUFFIX = ".training"  # ends the name of an unfinished run's folder
PACK_FILE = "PACKED.txt"
BUNDLED = Path(__file__).parents[1] / "pretrained"

_NEEDS: dict[Use, tuple[Use, ...]] = {
    "train": ("train",),
    "voice": ("train", "voice"),
    "share": ("train", "voice", "share"),
}
_NEW_IN_3: dict[str, Any] = {"sure_from": True, "search": {"new_words"}, "calibration": {"by_votes"}}
_DATA_FILES = ("*.json", "*.onnx", "*.safetensors", "*.tsv", "*.gz", "*.txt", "*.md", "*.flac", "*.npz")


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    info: ModelInfo
    learnt_ids: Ids = frozenset()  # of the speakers whom it learnt from, as they were when it was opened
    voice_ids: Ids = frozenset()  # of those whose speech it holds

    @property
    def ids(self) -> Ids:
        return self.learnt_ids | self.voice_ids

    @property
    def holds_speech(self) -> bool:
        """Whether it has a recorded voice, or whole recordings."""
        return holds_speech(self.path)

    def require(self, use: Use) -> None:
        """Stop unless it may answer ("train"), also play its speakers' speech ("voice"), or also go to others."""
        for needed in _NEEDS[use]:
            self._require(needed)
        if use == "share" and self.info.shareable is None and not self.path.is_relative_to(BUNDLED):
            note(f"{self.path} records no consent. Make sure that what its speakers said may be shared.")

    def allows(self, use: Use, alone: bool = False) -> bool:
        """Whether `require` passes. With `alone`, only that one use counts."""
        try:
            for needed in (use,) if alone else _NEEDS[use]:
                self._require(needed)
        except ConsentError:
            return False
        return True

    def _require(self, use: Use) -> None:
        again = self._again(use)
        if use == "share" and self.info.shareable is False:
            raise ConsentError(
                f"{self.path} holds the words of a speaker who has not agreed that they be shared. "
                f"Make it again without them: {again}"
            )
        require({"train": self.learnt_ids, "voice": self.voice_ids, "share": self.ids}[use], use, self.path, again)
        if use in refused_by_notice(self.path):
            raise refusal(use, f"By its {WITHDRAWN_FILE}, {self.path}", again)

    def _again(self, use: Use) -> str:
        here, is_pack = shlex.quote(str(self.path)), (self.path / PACK_FILE).exists()
        train = f"seesay train CORPUS --out {'MODEL' if is_pack else here} --overwrite"
        train += " --shareable" if is_pack or use == "share" else ""
        return f"{train}, and then seesay pack MODEL --out {here} --overwrite" if is_pack else train

    @property
    def fingerprint(self) -> str:
        """Twelve characters that tell this network from any other."""
        return hashlib.sha256(json.dumps(self.info.graphs).encode()).hexdigest()[:12]


def damaged(folder: Path, cause: str) -> SeesayError:
    return SeesayError(f"The model in {folder} is damaged: {cause}. Copy, download or train it again.")


def read_arrays(folder: Path, file: str, *names: str) -> list[np.ndarray]:
    """Those arrays of one of the folder's safetensors files."""
    try:
        stored = load_file(folder / file)
        arrays = [stored[name] for name in names]
    except (OSError, SafetensorError, KeyError, TypeError) as error:
        raise damaged(folder, f"{file} cannot be read") from error
    if not all(np.isfinite(array).all() for array in arrays):
        raise damaged(folder, f"{file} holds values that are not finite")
    return arrays


def open_model(model: str | Path = DEFAULT_MODEL) -> ModelFolder:
    """A model by its folder, its bundled name, or its Hugging Face repository. Its speakers must still allow it."""
    folder = read_model(model)
    folder.require("train")
    return folder


def read_model(model: str | Path) -> ModelFolder:
    """As `open_model`, whatever its speakers allow: to replace it."""
    path = _locate(model)
    if not (path / INFO_FILE).is_file():
        raise SeesayError(f"{path} is not a model folder: it has no {INFO_FILE}. `seesay train` makes one.")
    try:
        stored = read_json(path / INFO_FILE)
    except SeesayError as error:
        raise damaged(path, str(error).rstrip(".")) from error
    version = stored.get("format") if isinstance(stored, dict) else None
    if not isinstance(version, int) or version < 1:
        raise damaged(path, f"{INFO_FILE} gives no format version")
    if version > FORMAT:
        raise SeesayError(
            f"The model in {path} has format {version}; this seesay reads up to {FORMAT}. Upgrade seesay."
        )
    try:
        return ModelFolder(path, ModelInfo.model_validate(stored), ids_in(path), voice_ids(path))
    except ValidationError as error:
        place, fault = first_fault(error)
        raise damaged(path, f"{INFO_FILE}, {place or 'as a whole'}: {fault}") from error


def holds_speech(folder: Path) -> bool:
    return any((folder / name).is_dir() for name in VOICE_FOLDERS)


def voice_ids(folder: Path) -> Ids:
    return frozenset[str]().union(*(ids_in(folder / name) for name in VOICE_FOLDERS))


def note_model(kind: Literal["model", "pack"], model: ModelFolder) -> None:
    """Put it on the list that the linguist gets when one of its speakers withdraws."""
    note_made(kind, model.path, model.learnt_ids)
    note_made("voice", model.path, model.voice_ids)


def write_info(folder: Path, info: ModelInfo) -> None:
    """One line a key, so that the settings stay readable above the long vocabulary."""
    fields = info.model_dump(mode="json", exclude=_NEW_IN_3 if info.format < 3 else None).items()
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields)
    write_text(folder / INFO_FILE, "{\n" + ",\n".join(lines) + "\n}\n")


def _locate(model: str | Path) -> Path:
    path = Path(model)
    bundled = sorted(found.parent.name for found in BUNDLED.glob(f"*/{INFO_FILE}"))
    if str(model) in bundled and not (path / INFO_FILE).is_file():
        return BUNDLED / model
    if path.is_dir():
        _refuse_outside_links(path)
        return path
    if isinstance(model, str) and model.count("/") == 1 and model[0].isalnum() and not path.parent.is_dir():
        return fetch_folder(model, _DATA_FILES)
    if Path(f"{path}{TRAINING_SUFFIX}").is_dir():
        raise SeesayError(f"The training of {model} has not finished. If it was stopped, run its command again.")
    raise SeesayError(
        f"There is no model '{model}'. Give a model folder, a Hugging Face repository such as 'owner/name', "
        f"or a bundled name: {', '.join(bundled)}."
    )


def _refuse_outside_links(folder: Path) -> None:
    home = folder.resolve()
    if not (home / INFO_FILE).exists():
        return
    inside = [home]
    if home.parent.name == "snapshots" and (home.parent.parent / "blobs").is_dir():
        # In the hub's cache, a model's files are links to its own blobs, or on to those that all repositories share.
        inside += [home.parents[1], (home.parents[2] / "blobs").resolve()]
    for path in folder.rglob("*"):
        if path.is_symlink() and not any(map(path.resolve().is_relative_to, inside)):
            raise SeesayError(f"{path} is a link to a file outside the model folder. Put the file itself there.")
