"""An evaluation with the files that it writes: `seesay.evaluate`, and what `seesay evaluate` calls."""

import json
from pathlib import Path
from typing import Unpack

from seesay.captioner import Captioner
from seesay.consent import format_ids
from seesay.corpus.corpus import Corpus
from seesay.errors import UsageError
from seesay.files.atomic import write_text
from seesay.files.tables import TABLE_SUFFIXES, write_table
from seesay.scoring import evaluation
from seesay.scoring.evaluation import Evaluation, EvaluationOptions, scored_text
from seesay.scoring.outputs import check_outputs


def evaluate(
    corpus: str | Path | Corpus,
    model: str | Path | Captioner = "en",
    *,
    save_captions: str | Path | None = None,
    per_caption: str | Path | None = None,
    report: str | Path | None = None,
    **options: Unpack[EvaluationOptions],
) -> Evaluation:
    """Describe one split of a corpus with a model, and score the descriptions.

    `seesay.scoring.evaluate` explains the options. The three here name files to write.
    """
    check_outputs([save_captions, report], [corpus, *options.values()], per_caption)
    if save_captions:
        _check_captions_path(Path(save_captions))
    result = evaluation.evaluate(corpus, model, **options)
    if per_caption:
        result.scores.write_per_caption(per_caption)
    if save_captions:
        _write_captions(Path(save_captions), result)
    if report:
        from seesay.reports.evaluation_page import write_evaluation_page

        write_evaluation_page(Path(report), result)
    return result


def _check_captions_path(path: Path) -> None:
    if path.suffix.lower() not in (".json", *TABLE_SUFFIXES):
        raise UsageError(
            f"Cannot tell a format from {path}. End it in .json (COCO results), {', '.join(TABLE_SUFFIXES)}."
        )


def _write_captions(path: Path, result: Evaluation) -> None:
    """Write COCO results if the name ends in .json, and else a table. `seesay score` reads both."""
    found, ids = result.descriptions, format_ids(result.ids)
    carried = {"speaker_ids": ids} if ids else {}
    if path.suffix.lower() == ".json":
        results = [{"image_id": _coco_id(key), "caption": scored_text(d, result.unit)} for key, d in found.items()]
        write_text(path, "[\n" + ",\n".join(json.dumps(r | carried, ensure_ascii=False) for r in results) + "\n]\n")
        return
    in_phones, rows = result.unit == "phones", []
    for key, said in found.items():
        cells = (
            [said.text if said.tokens else "", " ".join(said.tokens)] if in_phones else [scored_text(said, result.unit)]
        )
        rows.append([key, *cells, said.confidence, *carried.values()])
    write_table(path, ["image", "caption", *(["phones"] if in_phones else []), "confidence", *carried], rows)


def _coco_id(key: str) -> int | str:
    return int(key) if key.isdecimal() and str(int(key)) == key else key
