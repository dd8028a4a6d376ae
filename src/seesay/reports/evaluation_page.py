"""`seesay evaluate --report`: the scores, and the best and worst captions beside their pictures."""

import io
import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from seesay.consent import allows, ids_of, note_made, require
from seesay.description import Description
from seesay.errors import SeesayError, counted, note, recorded, warn
from seesay.files.atomic import write_text
from seesay.reports.page import data_uri, render, thumbnail
from seesay.reports.score_tables import score_rows, score_summary
from seesay.scoring.evaluation import Evaluation, is_quotable
from seesay.scoring.registry import METRICS

NOT_QUOTED = "The report shows no captions: they are the words of speakers who do not allow sharing them."

_EXAMPLES = 12  # at each end
_PICTURE_SIDE = 320
_SHORTEST_STRETCH = 3  # phones under one attention picture
_MOST_STRETCHES = 24
_SOUND_RATE = 16_000


def write_evaluation_page(path: Path, evaluation: Evaluation) -> None:
    scores = evaluation.scores
    metric = "cider" if "cider" in scores.scores else next(iter(scores.scores))
    sign = 1 if METRICS[metric].lower_is_better else -1
    with recorded() as warnings:
        ranked = sorted(_shareable(evaluation), key=lambda key: sign * scores.per_caption[key][metric])
        best = ranked[: min(_EXAMPLES, math.ceil(len(ranked) / 2))]
        worst = ranked[len(best) :][::-1][:_EXAMPLES]
        sounds = _sounds(evaluation, best + worst)
    page = render(
        "evaluation.html",
        title=evaluation.title,
        rows=score_rows(scores, scores.intervals()),
        remarks=score_summary(scores),
        warnings=[*_shareable_warnings(evaluation), *warnings],
        metric=METRICS[metric].label,
        personal_voice=bool(sounds) and _has_personal_voice(evaluation),
        sounds=sounds,
        sections={
            name: [_example(evaluation, key, metric) for key in keys]
            for name, keys in (("Best", best), ("Worst", worst))
            if keys
        },
    )
    ids = ids_of(c for key in best + worst for c in evaluation.references[key] if allows(c, "share"))
    if evaluation.model and (sounds or (best and evaluation.model.info.holds_captions)):
        ids |= evaluation.model.ids
    require(ids, "share", f"Nothing was written, since {path}", "run the same command again.")
    write_text(path, page)
    note_made("report", path, ids)


def _shareable(evaluation: Evaluation) -> list[str]:
    """The pictures that may stand in the page. It is one file, made to be passed on."""
    if not _is_quotable(evaluation):
        note(NOT_QUOTED)
        return []
    ids = evaluation.scores.ids
    shown = [key for key in ids if any(allows(caption, "share") for caption in evaluation.references[key])]
    if withheld := sum(not allows(caption, "share") for key in ids for caption in evaluation.references[key]):
        note(
            f"The report withholds {counted(withheld, 'reference')} whose speakers do not allow sharing, "
            "and any picture that has no other. They still count in the scores."
        )
    return shown


def _shareable_warnings(evaluation: Evaluation) -> list[str]:
    """A note may quote a description, as the one on the fixed caption does."""
    if _is_quotable(evaluation):
        return evaluation.warnings
    withheld = set(map(str, evaluation.descriptions.values())) - {""}
    return [message for message in evaluation.warnings if not any(text in message for text in withheld)]


def _is_quotable(evaluation: Evaluation) -> bool:
    model = evaluation.model
    return evaluation.quotable and (model is None or is_quotable(model))


def _has_personal_voice(evaluation: Evaluation) -> bool:
    model = evaluation.model
    return model is not None and model.holds_speech


def _sounds(evaluation: Evaluation, keys: list[str]) -> dict[str, str]:
    """What the model says of each picture, as far as it can speak."""
    if evaluation.model is None or not keys:
        return {}
    if _has_personal_voice(evaluation) and not evaluation.model.allows("share"):
        note("The report has no sound: the model speaks in the voice of someone who does not allow sharing it.")
        return {}
    sounds: dict[str, str] = {}
    for key in keys:
        try:
            audio = evaluation.descriptions[key].speak().resample(_SOUND_RATE)
        except SeesayError as error:
            warn(f"The report lacks {'some' if sounds else 'the'} sound. {error}")
            if not sounds:  # there is no voice, and each try would wait for it again
                break
        else:
            sounds[key] = data_uri(audio.to_wav_bytes(), "audio/wav")
    return sounds


def _example(evaluation: Evaluation, key: str, metric: str) -> dict[str, Any]:
    description = evaluation.descriptions[key]
    references = [caption for caption in evaluation.references[key] if allows(caption, "share")]
    in_phones = evaluation.unit == "phones"
    return {
        "id": key,
        "picture": thumbnail(evaluation.pictures[key].path, _PICTURE_SIDE),
        "text": description.text or " ".join(description.tokens) or str(description),
        "phones": " ".join(description.tokens) if in_phones and description.text else "",
        "score": evaluation.scores.per_caption[key][metric],
        "confidence": description.confidence,
        "references": [caption.text or caption.phones or "" for caption in references],
        "looks": _looks(description, _SHORTEST_STRETCH if in_phones else 1),
    }


def _looks(description: Description, shortest: int) -> list[tuple[str, str]]:
    """For each stretch of the caption, its tokens and a mask that darkens where the network did not look."""
    attention = description.attention
    if attention is None or attention.shape[1] < 4:
        return []
    shortest = max(shortest, len(description.tokens) // _MOST_STRETCHES)
    looks, start = [], 0
    for end in range(1, len(description.pieces) + 1):
        tokens = [token for piece in description.pieces[start:end] for token in piece]
        if len(tokens) >= shortest or end == len(description.pieces):
            looks.append((" ".join(tokens), _mask(attention[start:end].mean(axis=0))))
            start = end
    return looks


def _mask(weights: np.ndarray) -> str:
    """A black PNG, one pixel a grid cell, that is clearest where the weight is greatest."""
    side = math.isqrt(len(weights))
    share = (weights / max(weights.max(), 1e-9)).reshape(side, side)
    pixels = np.stack([np.zeros_like(share), 225 * (1 - share)], axis=-1).astype(np.uint8)
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return data_uri(stream.getvalue(), "image/png")
