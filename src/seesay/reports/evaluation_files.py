"""An evaluation with the files that it writes: `seesay.evaluate`, and what `seesay evaluate` calls."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from seesay.captioner import Captioner
from seesay.consent import format_ids
from seesay.corpus.corpus import Corpus
from seesay.errors import UsageError, recorded
from seesay.files.atomic import write_text
from seesay.files.roles import RoleMap, mapped
from seesay.files.tables import TABLE_SUFFIXES, write_table
from seesay.overrides import parse_assignments
from seesay.scoring.evaluation import Evaluation, evaluate_split, scored_text, scorer_for
from seesay.scoring.outputs import check_outputs
from seesay.scoring.scorer import MetricOptions
from seesay.scoring.sources import Source, read_references, scored_corpus


def evaluate(
    corpus: str | Path | Corpus,
    model: str | Path | Captioner = "en",
    *,
    split: str = "test",
    references: Source | None = None,
    captions: str | Path | None = None,
    settings: Mapping[str, Any] | Sequence[str] | None = None,
    fixed_caption: bool = False,
    fixed_by: str | None = None,
    metrics: str | Iterable[str] | None = None,
    map: RoleMap = None,
    save_captions: str | Path | None = None,
    per_caption: str | Path | None = None,
    report: str | Path | None = None,
    **options: Unpack[MetricOptions],
) -> Evaluation:
    """Describe one split of a corpus, and score the descriptions against its captions or `references`.

    `settings` change the search: {"beam": 3}. With `fixed_caption`, every picture gets instead the
    training caption that agrees best with the others, by BLEU or by the metric `fixed_by`.
    `save_captions`, `per_caption` and `report` name files to write.
    """
    check_outputs([save_captions, report], [corpus, references, captions, *options.values()], per_caption)
    if save_captions:
        _check_captions_path(Path(save_captions))
    with recorded() as warnings:
        captioner = _captioner(model, settings)
        with mapped(map) as roles:
            corpus = scored_corpus(corpus, captions, roles)
            known = read_references(references, roles) if references else None
            scorer = scorer_for(captioner.folder, corpus, metrics, roles=roles, **options)
            _ = scorer.documents  # read under the same map
        by = fixed_by or ("bleu" if fixed_caption else None)
        result = evaluate_split(captioner, corpus, scorer, split, known, by)
    result = replace(result, warnings=warnings)
    if per_caption:
        result.scores.write_per_caption(per_caption)
    if save_captions:
        _write_captions(Path(save_captions), result)
    if report:
        from seesay.reports.evaluation_page import write_evaluation_page

        write_evaluation_page(Path(report), result)
    return result


def _captioner(model: str | Path | Captioner, settings: Mapping[str, Any] | Sequence[str] | None) -> Captioner:
    if isinstance(model, Captioner):
        if settings:
            raise UsageError("A loaded model has its search already. Give the settings to `load`.")
        return model
    if isinstance(settings, Mapping):
        return Captioner(model, search=dict(settings))
    return Captioner(model, search=parse_assignments(list(settings or ())))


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
