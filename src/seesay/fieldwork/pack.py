"""Packing a model with its picture encoder and its voice, for a computer that was never online."""

import shutil
from pathlib import Path

from seesay.captioner import Captioner
from seesay.consent import IDS_FILE, ids_in, mark, require
from seesay.consent.made import WITHDRAWN_FILE
from seesay.errors import SeesayError, note
from seesay.files.atomic import atomic_folder
from seesay.files.overwriting import refuse_foreign_in
from seesay.models.folder import PACK_FILE, ModelFolder, note_model, read_model, write_info
from seesay.models.info import INFO_FILE
from seesay.speech.piper import voice_files
from seesay.speech.voice_names import ESPEAK_NAMES, PACKED_VOICES, PIPER_NAME
from seesay.vision.settings import DEFAULT_ENCODER, ENCODER_FILE
from seesay.vision.siglip import tower_graph

_GUIDE = """This folder is a seesay model with all that it needs. It runs with no network:

    seesay describe photo.jpg --model THIS_FOLDER --speak out.wav
    seesay serve --model THIS_FOLDER

README.md is the model's card, with its terms.
{encoder_file} is the picture encoder {encoder}, and the voice is {voice}. Their own licences apply.
"""


def pack_model(model: str | Path, out: Path, overwrite: bool = False) -> None:
    """Copy the model to `out`, with what it would otherwise download or build."""
    captioner = Captioner(model)  # which finds a damaged model here, and not in the village
    folder, voice = captioner.folder, captioner.narrator.voice_name
    folder.require("share")
    _check_target(out, folder, overwrite)
    with atomic_folder(out.resolve()) as draft:
        for file in _own_files(folder):
            _copy(file, draft / file.relative_to(folder.path))
        for marked in draft.rglob(IDS_FILE):
            mark(marked.parent, ids_in(marked.parent))  # with a salt of its own
        encoder = folder.info.encoder
        if encoder.name == DEFAULT_ENCODER and not (draft / ENCODER_FILE).is_file():
            _save_as_one_file(tower_graph("vision", encoder), draft / ENCODER_FILE)
        if PIPER_NAME.fullmatch(voice):
            for file, suffix in zip(voice_files(voice, folder.path), (".onnx", ".onnx.json"), strict=True):
                _copy(file, draft / PACKED_VOICES / f"{voice}{suffix}")
        guide = _GUIDE.format(encoder_file=ENCODER_FILE, encoder=encoder.name, voice=voice)
        (draft / PACK_FILE).write_text(guide, encoding="utf-8")
        files = tuple(file.relative_to(draft).as_posix() for file in _files_in(draft))
        write_info(draft, folder.info.model_copy(update={"voice": voice, "files": files}))
        captioner.require(speech=True)
        require(folder.ids, "share", f"Nothing was written, since {folder.path}", "train it with --shareable.")
    note_model("pack", read_model(out))
    size = sum(file.stat().st_size for file in _files_in(out))
    note(f"Packed {size / 1e6:,.0f} MB into {out}. Copy that folder, and use it with --model.")
    if voice in ESPEAK_NAMES:
        note("Its voice is espeak-ng, so install seesay with the 'phones' extra there.")


def _files_in(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, folder.rglob("*")))


def _own_files(model: ModelFolder) -> list[Path]:
    """What training wrote. Notes or recordings that the user has put beside that stay at home."""
    own = {Path(name).parts[:1] for name in (*model.info.files, INFO_FILE, IDS_FILE, "voice")}
    files = _files_in(model.path)
    return [file for file in files if not model.info.files or file.relative_to(model.path).parts[:1] in own]


def _check_target(out: Path, model: ModelFolder, overwrite: bool) -> None:
    """Only an earlier pack is replaced, and only if it holds nothing else."""
    if out.resolve().is_relative_to(model.path.resolve()):
        raise SeesayError(f"{out} is the model's own folder, or lies in it. Choose another --out.")
    if not (out / PACK_FILE).is_file():
        return refuse_foreign_in(out, (), "Choose another --out.")
    if not overwrite:
        raise SeesayError(f"{out} holds a packed model. Add --overwrite to replace it.")
    refuse_foreign_in(out, (*read_model(out).info.files, WITHDRAWN_FILE), "Move that away, or choose another --out.")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _save_as_one_file(graph: Path, target: Path) -> None:
    """With its weights inside, so that the file's hash stands for the whole encoder."""
    import onnx

    onnx.save(onnx.load(graph), target)
