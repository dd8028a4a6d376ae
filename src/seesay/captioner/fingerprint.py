"""Twelve characters that change with anything that changes a description."""

import hashlib
import json

from seesay.captioner.captioner import Captioner, Read
from seesay.consent import IDS_FILE
from seesay.files.checksums import file_checksum
from seesay.models.folder import ModelFolder
from seesay.vision.encoder import running_settings
from seesay.vision.settings import ENCODER_FILE, GRAPH_VERSION
from seesay.vision.things import THINGS_FILE

# The tables and vectors of a model. Its graphs' checksums are in model.json already.
_DATA_SUFFIXES = (".safetensors", ".npz", ".tsv", ".json", ".jsonl", ".txt", ".gz")
_FIRST_BUNDLED = {"named": "7cc65fdfa243", "pronounced": "0e50e1b72206"}  # `en` and `en-phones` had other networks


def fingerprint(captioner: Captioner, best: int, read: Read) -> str:
    folder, info = captioner.folder.path, captioner.folder.info
    files = [folder / name for name in info.files if name.endswith(_DATA_SUFFIXES) or name == ENCODER_FILE]
    files = [file for file in files if file.name != IDS_FILE]
    if info.things:
        files.append(THINGS_FILE)
    parts = [
        info.model_dump_json(exclude_defaults=True),
        [running_settings(info.encoder).precision, GRAPH_VERSION],
        captioner.search.model_dump_json(exclude_defaults=True),
        [captioner.any_kind, best, read],
        [file_checksum(file) for file in files if file.is_file()],
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def early_fingerprints(model: ModelFolder) -> set[str]:
    """What seesay 0.1.0 wrote for this model."""
    return {_FIRST_BUNDLED.get(model.info.answerer, model.fingerprint)}
