"""Reading the writing in a picture, with the networks in RapidOCR's wheel.

A box has four corners, as complex numbers x + iy. It is read from its first corner to its second.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from seesay.errors import SeesayError, require
from seesay.files.onnx_sessions import thread_count  # before RapidOCR: it turns telemetry off
from seesay.files.pictures import PictureSource, load_picture
from seesay.vision.layout import Line, in_reading_order

_SEARCHED_SIDE = 1280  # writing is found in a copy of this size, and read from the full picture
_SMALLEST_SIDE = 640
_VOTERS = 3  # the longest boxes settle which way is up
_SLANT = 20  # degrees
_WIDEST_STEP = 2.15  # from one character to the next, against the line's mean step
_BROKEN_NUMBER = re.compile(r"(?<![\d.,:/])\d\d? \d\d?(?![\d.,:/])")  # as 150 with its 5 lost
_OBLONG = 1.5
# The recogniser's confidence that a line needs: on average, in each letter, and in each digit.
_SURE_LINE, _SURE_LETTER, _SURE_DIGIT = 0.93, 0.5, 0.8


@dataclass(frozen=True)
class _Reading:
    text: str
    confidences: list[float]  # one a character
    places: list[int]  # along the line, of the characters that are no spaces

    @property
    def sure(self) -> bool:
        pairs = zip(self.text, self.confidences, strict=False)
        marks = [(mark, confidence) for mark, confidence in pairs if not mark.isspace()]
        return (
            any(mark.isalnum() for mark, _ in marks)
            and not self._has_hole
            and float(np.mean([confidence for _, confidence in marks])) >= _SURE_LINE
            and all(sure >= (_SURE_DIGIT if mark.isdigit() else _SURE_LETTER) for mark, sure in marks)
        )

    @property
    def _has_hole(self) -> bool:
        """The recogniser passes over a smudged character with no sign of doubt, but leaves its room."""
        steps = np.diff(self.places)
        wide = len(steps) > 2 and steps.max() > _WIDEST_STEP * steps.mean()
        return bool(wide or _BROKEN_NUMBER.search(self.text))

    @property
    def evidence(self) -> float:
        """How much it looks like writing that is the right way up."""
        return sum(confidence**4 for confidence in self.confidences)


class WritingReader:
    def __init__(self) -> None:
        rapidocr = require("rapidocr", "read", "Reading the writing in a picture")
        settings: dict[str, Any] = {
            "Global.log_level": "critical",
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "EngineConfig.onnxruntime.intra_op_num_threads": thread_count(),
            "Det.limit_type": "max",
            "Det.limit_side_len": _SEARCHED_SIDE,
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
            "Rec.rec_img_shape": [3, 48, 96],  # and a short line to this width
        }
        # Given no path, RapidOCR would download a network.
        for network in ("Det", "Rec"):
            found = sorted(Path(rapidocr.__file__).parent.glob(f"models/*_{network.lower()}_*.onnx"))
            if not found:
                raise SeesayError("RapidOCR's networks are missing. Run: pip install --force-reinstall rapidocr")
            settings[f"{network}.model_path"] = str(found[-1])
        self._engine = rapidocr.RapidOCR(params=settings | {"Global.return_word_box": True})

    def read(self, source: PictureSource) -> list[Line]:
        """The lines in reading order, however the picture is turned. Doubtful ones are among them."""
        picture = load_picture(source)
        boxes = self._find(picture)
        if not boxes:
            return []
        voters = [self._either_way(picture, box) for box in boxes[:_VOTERS]]
        votes = sum(reading.evidence * _direction(box) for box, reading in voters)
        page = max((_direction(box) for box, _ in voters), key=lambda way: (votes / way).real)
        known = {box.tobytes(): reading for box, reading in voters}
        if abs(turn := np.angle(page, deg=True)) > _SLANT:  # upright writing is found far better
            picture = picture.rotate(float(turn), Image.Resampling.BICUBIC, expand=True)
            boxes, page, known = self._find(picture), 1, {}
        along, across = [], []
        for box in boxes:
            ways = [np.roll(box, steps) for steps in range(4)]
            upright = max(ways, key=lambda way: (_direction(way) / page).real)
            if _height(upright) > _OBLONG * _width(upright):  # as on the side of a packet
                turned, reading = self._either_way(picture, box)
                if len(reading.text) > 2:
                    across.append(_line(turned, reading, _direction(turned)))
                    continue
            reading = known.get(upright.tobytes()) or self._recognise(picture, upright)
            along.append(_line(upright, reading, page))
        return in_reading_order([line for line in along if line.text]) + across

    def _either_way(self, picture: Image.Image, box: np.ndarray) -> tuple[np.ndarray, _Reading]:
        tried = [(way, self._recognise(picture, way)) for way in (box, np.roll(box, 2))]
        return max(tried, key=lambda pair: pair[1].evidence)

    def _find(self, picture: Image.Image) -> list[np.ndarray]:
        """The boxes of writing, the longest first, each starting along a long side."""
        longest = max(picture.size)
        scale = min(max(longest, _SMALLEST_SIDE), _SEARCHED_SIDE) / longest
        size = [max(32, round(side * scale)) for side in picture.size]
        found = self._engine(_bgr(picture.resize((size[0], size[1]))), use_det=True, use_cls=False, use_rec=False)
        corners = [] if found.boxes is None else found.boxes * np.divide(picture.size, size)
        boxes = [points[:, 0] + 1j * points[:, 1] for points in corners]
        boxes = [box if _width(box) >= _height(box) else np.roll(box, 1) for box in boxes]
        return sorted(boxes, key=_width, reverse=True)

    def _recognise(self, picture: Image.Image, box: np.ndarray) -> _Reading:
        size = max(1, round(_width(box))), max(1, round(_height(box)))
        quad = [part for corner in box[[0, 3, 2, 1]] for part in (corner.real, corner.imag)]
        strip = picture.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)
        found = self._engine.recognize_txt([_bgr(strip)])
        text, words = found.txts[0], found.word_results[0]
        places = [place for word in words.word_cols for place in word]
        return _Reading(text, list(words.confs) if text.strip() else [], places)


def _bgr(picture: Image.Image) -> np.ndarray:
    return np.ascontiguousarray(np.asarray(picture)[..., ::-1])


def _direction(box: np.ndarray) -> complex:
    return complex(np.exp(1j * np.angle(box[1] - box[0])))


def _width(box: np.ndarray) -> float:
    return float(abs(box[1] - box[0]))


def _height(box: np.ndarray) -> float:
    return float(abs(box[3] - box[0]))


def _line(box: np.ndarray, reading: _Reading, page: complex) -> Line:
    level = box / page
    text = " ".join(reading.text.split())
    return Line(text, reading.sure, level.real.min(), level.real.max(), level.imag.mean(), _height(box))
