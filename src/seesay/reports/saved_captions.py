"""`seesay evaluate --save-captions`: a model's captions, in a form that `seesay score` reads."""

import json
from pathlib import Path

from seesay.errors import UsageError
from seesay.files.atomic import write_text
from seesay.files.tables import TABLE_SUFFIXES, write_table
from seesay.scoring.evaluation import Evaluation, scored_text


def check_captions_path(path: Path) -> None:
    if path.suffix.lower() not in (".json", *TABLE_SUFFIXES):
        raise UsageError(
            f"Cannot tell a format from {path}. End it in .json (COCO results), {', '.join(TABLE_SUFFIXES)}."
        )


def write_captions(path: Path, evaluation: Evaluation) -> None:
    """Write COCO results if the name ends in .json, and else a table. `seesay score` reads both."""
    check_captions_path(path)
    found = evaluation.descriptions
    if path.suffix.lower() == ".json":
        results = [{"image_id": _coco_id(key), "caption": scored_text(d, evaluation.unit)} for key, d in found.items()]
        write_text(path, "[\n" + ",\n".join(json.dumps(r, ensure_ascii=False) for r in results) + "\n]\n")
    elif evaluation.unit == "phones":
        rows = [(key, d.text if d.tokens else "", " ".join(d.tokens), d.confidence) for key, d in found.items()]
        write_table(path, ["image", "caption", "phones", "confidence"], rows)
    else:
        words = [(key, scored_text(d, evaluation.unit), d.confidence) for key, d in found.items()]
        write_table(path, ["image", "caption", "confidence"], words)


def _coco_id(key: str) -> int | str:
    return int(key) if key.isdecimal() and str(int(key)) == key else key
