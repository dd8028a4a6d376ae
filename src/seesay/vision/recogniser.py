"""Reading one strip of writing, and judging how far to trust it."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seesay.files.onnx_sessions import open_session
from seesay.vision.layout import GAP

STRIP_HEIGHT = 48  # pixels, as the network learnt it
_FRAME = 8  # it gives a character, or none, for so many pixels
_NARROWEST = 96

# Chosen on seed 0 of benchmarks/describing/reading.py and on real/vizwiz. First the network's confidence:
_LEGIBLE, _SURE_LINE = 0.5, 0.93  # on average
_SURE_LETTER, _SURE_DIGIT = 0.6, 0.9  # in each character
_SURE_BLANK = 0.5  # and in each frame with none
_INK, _SMUDGE = 0.5, 0.2  # of the strip's contrast
_LETTER_WIDTH = 10  # pixels
_REACH = 1.3  # how far a character's ink goes from its place, in usual steps from one character to the next

_MU = re.compile(r"(?<![α-ωΑ-Ω])μ(?![α-ω])")  # the network writes the micro sign as a Greek letter


@dataclass(frozen=True)
class RecognisedText:
    text: str  # with GAP where words were passed over, or GAP alone
    sure: bool
    confidence: float  # the mean of its characters'
    evidence: float  # how much it looks like writing that is the right way round


class TextRecogniser:
    """RapidOCR's network. The library keeps no confidence for the frames where a character may have been lost."""

    def __init__(self, network: Path) -> None:
        self._session = open_session(network, gpu=False, own=True)
        characters = self._session.get_modelmeta().custom_metadata_map["character"]
        self._characters = ["", *characters.replace(GAP, "...").splitlines(), " "]

    def read(self, strip: np.ndarray) -> RecognisedText:
        """`strip` is RGB, [STRIP_HEIGHT, width, 3]."""
        best, chances = self._frames(strip)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        runs = [(self._characters[best[a]], a, b) for a, b in zip(starts, [*starts[1:], len(best)], strict=True)]
        marks = [(mark, chances[a:b].max(), _FRAME * (a + b) / 2) for mark, a, b in runs if mark.strip()]
        if not marks:
            return RecognisedText(GAP, False, 0.0, 0.0)
        confidences, places = np.array([mark[1:] for mark in marks]).T
        confidence, evidence = float(confidences.mean()), float((confidences**4).sum())
        if confidence < _LEGIBLE:
            return RecognisedText(GAP, False, confidence, evidence)
        unread = _unread_ink(strip, places)
        much_unread = sum(b - a for a, b in unread) > strip.shape[1] / 4
        if much_unread and confidence < _SURE_LINE:  # as when Cyrillic is taken for Latin
            return RecognisedText(GAP, False, confidence, evidence)
        pieces = [(_FRAME * (a + b) / 2, mark) for mark, a, b in runs]
        pieces += [((a + b) / 2, f" {GAP} ") for a, b in unread if b - a > STRIP_HEIGHT]
        text = _MU.sub("µ", " ".join("".join(mark for _, mark in sorted(pieces)).split()))
        sure = (
            confidence >= _SURE_LINE
            and all(chance >= (_SURE_DIGIT if mark.isdigit() else _SURE_LETTER) for mark, chance, _ in marks)
            and all(chances[a:b].min() >= _SURE_BLANK for mark, a, b in runs if not mark.strip())
            and not unread
        )
        return RecognisedText(text, sure, confidence, evidence)

    def _frames(self, strip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's likeliest character, and its chance. A space and no character count as one."""
        planes = strip[..., ::-1].transpose(2, 0, 1).astype(np.float32) / 127.5 - 1
        planes = np.pad(planes, [(0, 0), (0, 0), (0, max(0, _NARROWEST - strip.shape[1]))])
        chances = self._session.run(None, {"x": planes[None]})[0][0]
        best = chances.argmax(1)
        empty = np.isin(best, (0, len(self._characters) - 1))
        return best, np.where(empty, chances[:, 0] + chances[:, -1], chances.max(1))


def _unread_ink(strip: np.ndarray, places: np.ndarray) -> list[tuple[int, int]]:
    """Where there is ink and no character was read.

    The network passes over a smudge, or a letter that it never learnt, with no sign of doubt.
    """
    ranges = np.ptp(strip[STRIP_HEIGHT // 5 : -STRIP_HEIGHT // 5].mean(2), axis=0)
    contrast = np.percentile(ranges, 90)
    distances = np.abs(np.arange(len(ranges))[:, None] - places).min(1)
    step = max(np.median(np.diff(places)) if len(places) > 3 else STRIP_HEIGHT * 0.6, 2 * _FRAME)
    unread = (ranges > _SMUDGE * contrast) & (distances > _REACH * step)
    shapes = _stretches(ranges > _INK * contrast)
    nearest = {np.abs(shapes - place).min(1).argmin() for place in places if len(shapes)}
    for number, (start, end) in enumerate(shapes):
        if end - start >= _LETTER_WIDTH and number not in nearest and distances[start:end].min() > _FRAME / 2:
            unread[start:end] = True
    columns = np.flatnonzero(unread)
    between = np.split(columns, np.flatnonzero(np.diff(np.searchsorted(places, columns))) + 1)
    return [(some[0], some[-1]) for some in between if len(some) > _FRAME / 2]


def _stretches(inked: np.ndarray) -> np.ndarray:
    """[N, 2]: where each run of true values starts and ends."""
    return np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
