"""The app's two graphs around SigLIP: one prepares a photo, and one decides what is said of it.

The choice and its doubt are traced from the model's own code. The checks of a picture branch too much for that,
so they are written here again without branches. They share their limits with `vision/`, and a test holds them to it.
"""

from collections.abc import Collection, Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from onnx import TensorProto

from seesay.arrays import unit_length
from seesay.fieldwork.app.tracing import Trace
from seesay.models.info import SureFrom
from seesay.models.nearest import Ranker
from seesay.vision import kinds, quality
from seesay.vision.settings import PICTURE_SIDE
from seesay.vision.things import known_things

# The graph gives a place in these.
KINDS = ("photo", "screenshot", "document", "chart", "drawing", "blank", "dark")
ADVICE = (None, "blurred", "glare", "dark", "covered")

_OFFERED = 4  # the answer and the next best


def preparing_graph() -> bytes:
    """From a canvas's `photo` to the encoder's `pixels`, with Pillow's bicubic filter, which no browser has."""
    trace = Trace()
    photo = trace.input("photo", TensorProto.UINT8, [1, "height", "width", 4])[:, :, :, :3]
    pillow: dict[str, Any] = {"mode": "cubic", "cubic_coeff_a": -0.5, "antialias": 1, "exclude_outside": 1}
    pixels = trace.add("Resize", photo, None, None, [1, PICTURE_SIDE, PICTURE_SIDE, 3], **pillow)
    return trace.graph({"pixels": pixels}, TensorProto.UINT8)


def answering_graph(ranker: Ranker, sure_from: SureFrom, known_kinds: Collection[str]) -> bytes:
    """From `pixels` and SigLIP's `pooled` to the `best` descriptions, `declined`, `unsure`, `kind` and `advice`."""
    trace = Trace()
    pixels = trace.input("pixels", TensorProto.UINT8, [1, PICTURE_SIDE, PICTURE_SIDE, 3]).floats()[0]
    pooled = trace.input("pooled", TensorProto.FLOAT, [1, ranker.gallery.pooled.shape[1]])
    direction = unit_length(pooled)
    kind, best = _kind(direction, pixels), ranker.ranking(pooled)[:, :_OFFERED]
    unsure = np.take_along_axis(ranker.doubts(pooled, sure_from), best[:, :1], 1)

    def is_kind(names: Collection[str]) -> Any:
        return reduce(or_, (kind == KINDS.index(name) for name in sorted(names)))

    no_camera = is_kind(("screenshot", "chart", "drawing")) & _is_flat(pixels)
    advice = _first([(is_kind(["dark"]), "dark"), (no_camera, None), *_faults(direction, pixels)])
    # As `screened`: of spoilt photos, only a blurred one may keep a sure answer, and that with doubt.
    is_spoilt = ~(advice == ADVICE.index(None))
    may_answer = ~is_spoilt | ((advice == ADVICE.index("blurred")) & ~unsure)
    declined = ~(may_answer & is_kind(known_kinds or KINDS))
    unsure = unsure | is_spoilt | declined
    outputs = {"best": best, "declined": declined, "unsure": unsure, "kind": kind, "advice": advice}
    return trace.graph(outputs, TensorProto.INT32)


def _first(cases: Sequence[tuple[Any, str | None]]) -> Any:
    """The advice of the first case that holds."""
    chosen: Any = ADVICE.index(None)
    for holds, advice in reversed(cases):
        chosen = np.where(holds, ADVICE.index(advice), chosen)
    return chosen


def _kind(direction: Any, pixels: Any) -> Any:
    """As `picture_kind`."""
    side = PICTURE_SIDE // kinds.BLOCK
    blocks = pixels.reshape(side, kinds.BLOCK, side, kinds.BLOCK, 3).mean(1).mean(2)
    light = blocks.max(-1).nth_largest(1 + kinds.STRAY_LIGHTS)
    detail = np.maximum(*(abs(np.diff(blocks, 2, axis)).mean(-1).max() for axis in (0, 1))) / 2
    possible = {"dark": light < kinds.DARK_LEVELS[1], "blank": detail < kinds.BLANK_LEVELS[1]}
    names, vectors = kinds.kind_prompts()
    kind: Any = KINDS.index("photo")
    best = (direction @ vectors[names == "photo"].T).max() + kinds.PHOTO_MARGIN
    for place, name in enumerate(KINDS[1:], 1):
        match = (direction @ vectors[names == name].T).max()
        wins = (match > best) & possible[name] if name in possible else match > best
        kind, best = np.where(wins, place, kind), np.where(wins, match, best)
    is_empty = (light < kinds.DARK_LEVELS[0]) | (detail < kinds.BLANK_LEVELS[0])
    return np.where(is_empty, np.where(possible["dark"], KINDS.index("dark"), KINDS.index("blank")), kind)


def _faults(direction: Any, pixels: Any) -> list[tuple[Any, str | None]]:
    """As `spoilt_by`."""
    grey = (pixels * quality.GREY).sum(-1)
    darkest, brightest = _percentiles(grey[::2, ::2], (PICTURE_SIDE // 2) ** 2, 1, 99)
    bends = [abs(np.diff(grey, 2, axis)).nth_largest(quality.EDGE_PIXELS) for axis in (0, 1)]
    least, most, contrast = np.minimum(*bends), np.maximum(*bends), np.maximum(brightest - darkest, 20)
    soft = most < quality.SOFT * contrast
    washed_out = _cue(direction, "glare") > np.maximum(quality.GLARE_CUE, _cue(direction, "photo") + quality.GLARE_LEAD)
    return [
        (brightest < quality.DARK_LEVEL, "dark"),
        (abs(pixels - pixels[0, 0]).max() == 0, None),
        (soft & _is_covered(direction, pixels), "covered"),
        (((grey > quality.WHITE_LEVEL).mean() > quality.MOSTLY) & (soft | washed_out), "glare"),
        (((grey < quality.BLACK_LEVEL).mean() > quality.MOSTLY) & soft & washed_out, "dark"),
        ((most < quality.BLURRED * contrast) | (least < quality.SMEARED * contrast), "blurred"),
    ]


def _is_flat(pixels: Any) -> Any:
    rows, side = pixels[::2], PICTURE_SIDE // 8
    change = abs(rows[:, 8:] - rows[:, :-8]) + abs(rows[:, 8:] - rows[:, 4:-4])
    levels = pixels[:, :, 1].reshape(side, 8, side, 8).mean((1, 3))
    (paper,) = _percentiles(levels, side**2, 85)
    is_scan = (paper > quality.PAPER_LEVEL) & ((abs(levels - paper) < 2).mean() > quality.PAPER_SHARE)
    return ((change.max(-1) == 0).mean() > quality.FLAT_SHARE) | is_scan


def _is_covered(direction: Any, pixels: Any) -> Any:
    small = pixels[::4, ::4]
    red, green, blue = (small[1:-1, 1:-1, colour] for colour in range(3))
    reddish = (red > green + 12) & (red > blue + 12) & (green < blue + 45)
    down, across = (abs(np.diff(small[:, :, 1], 2, axis)) for axis in (0, 1))
    skin = reddish & (down[:, 1:-1] + across[1:-1] < 8)
    finger, hand = _cue(direction, "finger"), _cue(direction, "hand")
    is_finger = (reddish.mean() > 0.2) & (finger > np.maximum(quality.FINGER_CUE, hand + quality.FINGER_LEAD))
    dimmest, brightest = _percentiles(np.where(skin, red, 256), np.maximum(skin.sum(), 1), 10, 90)
    is_skin = skin.mean() >= np.where(finger > quality.FINGER_CUE / 2, 0.5, 0.9)
    return is_finger | (is_skin & (dimmest > 0.7 * brightest))


def _cue(direction: Any, name: str) -> Any:
    return (direction @ known_things().cues[name].T).max()


def _percentiles(values: Any, count: Any, *percents: float) -> list[Any]:
    """Of the `count` smallest values."""
    trace, ordered = values.trace, np.sort(values.reshape(-1))

    def at(place: Any) -> Any:
        return trace.add("Gather", ordered, trace.add("Cast", place, to=TensorProto.INT64))

    places = [(count - 1) * percent / 100 for percent in percents]
    return [at(place) + (place - np.floor(place)) * (at(place + 1) - at(place)) for place in places]
