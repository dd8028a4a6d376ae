"""Telling photos from the pictures that a captioner trained on photos cannot describe."""

import functools
from pathlib import Path

import numpy as np

PROMPTS_FILE = Path(__file__).with_name("kind_prompts.npz")  # made by tools/kind_prompts.py

# How far, in cosine, another kind's best prompt must lead the best photo prompt. Chosen on dev.
PHOTO_MARGIN = 0.003
EMPTY_MATCH = 0.08  # the cosine that "blank" or "dark" needs without pixels: plain photos come near it
# Levels of 255. Under the first of a pair the pixels settle it; under the second SigLIP's match may.
DARK_LEVELS = 28, 70  # of the brightest parts
BLANK_LEVELS = 3, 12  # of the sharpest local contrast
STRAY_LIGHTS = 6  # bright blocks that a dark frame may have
BLOCK = 4  # pixels a side that are averaged first, so that sensor noise does not count as detail


def picture_kind(pooled_row: np.ndarray, prepared: np.ndarray | None = None) -> str:
    """One of "photo", "screenshot", "document", "chart", "drawing", "blank" and "dark".

    `pooled_row` is the default encoder's pooled vector, and `prepared` its input. Without those pixels,
    "blank" and "dark" rest on SigLIP's match alone.
    """
    matches = kind_matches(pooled_row)
    matches["photo"] += PHOTO_MARGIN
    if prepared is None:
        possible = {kind: matches[kind] >= EMPTY_MATCH for kind in ("dark", "blank")}
    else:
        light, detail = _light_and_detail(prepared)
        possible = {"dark": light < DARK_LEVELS[1], "blank": detail < BLANK_LEVELS[1]}
        if light < DARK_LEVELS[0] or detail < BLANK_LEVELS[0]:
            return "dark" if possible["dark"] else "blank"
    return max((kind for kind in matches if possible.get(kind, True)), key=matches.__getitem__)


def kind_matches(pooled_row: np.ndarray) -> dict[str, float]:
    """For each kind, the cosine between the picture and the prompt of that kind that fits it best."""
    kinds, vectors = kind_prompts()
    cosines = np.einsum("pd,d->p", vectors, pooled_row) / max(float(np.linalg.norm(pooled_row)), 1e-12)
    return {kind: float(cosines[kinds == kind].max()) for kind in dict.fromkeys(kinds.tolist())}


@functools.cache
def kind_prompts() -> tuple[np.ndarray, np.ndarray]:
    with np.load(PROMPTS_FILE) as stored:
        return stored["kinds"], stored["vectors"].astype(np.float32)


def _light_and_detail(prepared: np.ndarray) -> tuple[float, float]:
    side = len(prepared) // BLOCK
    rows = prepared.reshape(side, BLOCK, side, BLOCK, 3).mean(1)  # one axis at a time is far quicker
    blocks = rows.mean(2)  # [56, 56, 3]
    light = np.sort(blocks.max(-1), axis=None)[-1 - STRAY_LIGHTS]
    # Second differences are zero on an even gradient, such as a wall under a lamp.
    detail = max(np.abs(np.diff(blocks, n=2, axis=axis)).mean(-1).max() for axis in (0, 1)) / 2
    return light, detail
