"""Finding the writing in a picture and which way it runs, with the networks in RapidOCR's wheel.

A box has four corners, as complex numbers x + iy. It is read from its first corner to its second, and its
first corner is at the top. So the order of the corners can turn writing, and mirror it.
"""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from seesay.errors import SeesayError, require
from seesay.files.onnx_sessions import thread_count  # before RapidOCR: it turns telemetry off
from seesay.files.pictures import PictureSource, load_picture
from seesay.vision.layout import Line, in_reading_order
from seesay.vision.recogniser import STRIP_HEIGHT, RecognisedText, TextRecogniser

_REMEMBERED = 8  # readings, so that the rest of one can be said without reading it again
_SHORTEST_SIDE, _LONGEST_SIDE = 736, 2000  # RapidOCR's, for finding writing; it is read from the full picture
_COARSE_SIDE = 416
_VOTERS = 3  # the longest boxes settle which way is up
_OBLONG = 1.5

# Chosen on seed 0 of benchmarks/describing/reading.py, and on real/.
_PLAIN_CONFIDENCE, _PLAIN_EVIDENCE = 0.98, 8  # of a line that need not be tried any other way
_POOR_CONFIDENCE = 0.8
_WORD_EVIDENCE = 2
_MIRROR_LEAD = 1.05
_MARGIN, _WORD_MARGIN = 0.08, 0.6  # in line heights, from the frame: for a cut letter, and for a cut at a space
_GLARE_LEVEL, _PAPER_LEVEL = 245, 240  # of 255


class WritingReader:
    def __init__(self) -> None:
        rapidocr = require("rapidocr", "read", "Reading the writing in a picture")
        models = Path(rapidocr.__file__).with_name("models")
        detectors, recognisers = (sorted(models.glob(f"*_{network}_*.onnx")) for network in ("det", "rec"))
        if not (detectors and recognisers):
            raise SeesayError("RapidOCR's networks are missing. Run: pip install --force-reinstall rapidocr")
        settings: dict[str, Any] = {
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": thread_count(),
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Det.limit_type": "max",
            "Det.limit_side_len": 2 * _LONGEST_SIDE,  # so that it scales nothing itself
            "Det.model_path": str(detectors[-1]),  # given no path, RapidOCR would download a network
        }
        self._detector = rapidocr.RapidOCR(params=settings)
        self._recogniser = TextRecogniser(recognisers[-1])
        self._readings: dict[bytes, list[Line]] = {}

    def read(self, source: PictureSource) -> list[Line]:
        """A line for all that was found, in reading order, however the picture is turned or mirrored."""
        picture = load_picture(source)
        key = hashlib.sha256(repr(picture.size).encode() + picture.tobytes()).digest()
        lines = self._readings[key] if key in self._readings else self._read(picture)
        self._readings = dict([*self._readings.items(), (key, lines)][-_REMEMBERED:])
        return list(lines)

    def _read(self, picture: Image.Image) -> list[Line]:
        known: dict[bytes, RecognisedText] = {}

        def read(box: np.ndarray) -> RecognisedText:
            if box.tobytes() not in known:
                known[box.tobytes()] = self._recogniser.read(_strip(picture, box))
            return known[box.tobytes()]

        def best_way(box: np.ndarray) -> np.ndarray:
            return box if _is_plain(read(box)) else max(box, np.roll(box, 2), key=lambda way: read(way).evidence)

        boxes = self._find(picture)
        if not boxes:
            return []
        voters = [best_way(box) for box in boxes[:_VOTERS]]
        if not any(_is_plain(read(box)) for box in voters):
            mirrored = [best_way(_mirrored(box)) for box in voters]
            as_found, in_mirror = (sum(read(box).evidence for box in ways) for ways in (voters, mirrored))
            if in_mirror > _MIRROR_LEAD * as_found + 0.2 and max(read(box).confidence for box in mirrored) > 0.95:
                voters, boxes = mirrored, list(map(_mirrored, boxes))
        votes = sum((read(box).evidence + 0.01) * _direction(box) for box in voters)
        way_up = max(map(_direction, voters), key=lambda way: (votes / way).real)

        along, across = [], []
        for box in boxes:
            upright = max((np.roll(box, steps) for steps in range(4)), key=lambda way: (_direction(way) / way_up).real)
            askew = _height(upright) > _OBLONG * _width(upright)  # as on the side of a packet
            if askew or read(upright).confidence < _POOR_CONFIDENCE:
                turned = best_way(box)
                better = read(turned).evidence > max(_WORD_EVIDENCE, 2 * read(upright).evidence)
                if askew and (better or _is_long(box)):
                    across.append(turned)
                    continue
                if better and read(turned).confidence > _POOR_CONFIDENCE:
                    known[upright.tobytes()] = read(turned)
            along.append(upright)
        # Fur, leaves and creases get boxes too. But beside writing, such a box may be a block of blurred lines.
        written = [box for box in along + across if _is_writing(box, read(box))]
        if not written:
            return []
        page = _slope(along) if along else way_up
        glared = _glared(picture, along + across)
        sides = {side for box in written for side in _sides_reached(box, picture.size, _MARGIN)}

        def line(box: np.ndarray, way: complex) -> Line:
            level, cut = box / way, _sides_reached(box, picture.size, _WORD_MARGIN) & sides
            top, bottom = level.imag[:2].mean(), level.imag[2:].mean()
            middle = (top + bottom) / 2 * np.sign(bottom - top)
            sure = read(box).sure and not cut and not any(box is other for other in glared)
            return Line(read(box).text, sure, level.real.min(), level.real.max(), middle, _height(box), cut)

        return in_reading_order([line(box, page) for box in along]) + [line(box, _direction(box)) for box in across]

    def _find(self, picture: Image.Image) -> list[np.ndarray]:
        """The boxes of writing, the longest for their height first."""
        scale = min(max(1, _SHORTEST_SIDE / min(picture.size)), _LONGEST_SIDE / max(picture.size))
        boxes = self._detect(picture, scale)
        # Writing that is blurred or very large shows only in a small copy.
        coarse = self._detect(picture, _COARSE_SIDE / max(picture.size))
        boxes += [box for box in coarse if not any(_covers(box, old) or _covers(old, box) for old in boxes)]
        return sorted(boxes, key=lambda box: _height(box) / _width(box))

    def _detect(self, picture: Image.Image, scale: float) -> list[np.ndarray]:
        """Each box starts along a long side."""
        width, height = (max(32, round(side * scale / 32) * 32) for side in picture.size)
        blue_first = np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR))[..., ::-1].copy()
        found = getattr(self._detector(blue_first, use_det=True, use_cls=False, use_rec=False), "boxes", None)
        corners = [] if found is None else found * np.divide(picture.size, (width, height))
        boxes = [points[:, 0] + 1j * points[:, 1] for points in corners]
        return [box if _width(box) >= _height(box) else np.roll(box, 1) for box in boxes]


def _is_plain(transcript: RecognisedText) -> bool:
    return transcript.confidence > _PLAIN_CONFIDENCE and transcript.evidence > _PLAIN_EVIDENCE


def _is_writing(box: np.ndarray, transcript: RecognisedText) -> bool:
    """Whether it has a clear character or several likely ones, or has the shape of a line."""
    clear = transcript.sure and transcript.text.isalnum() and transcript.confidence > _PLAIN_CONFIDENCE
    return clear or transcript.evidence > 1.2 or _is_long(box)


def _is_long(box: np.ndarray) -> bool:
    return max(_width(box), _height(box)) > 3 * min(_width(box), _height(box))


def _strip(picture: Image.Image, box: np.ndarray) -> np.ndarray:
    size = max(1, round(_width(box))), max(1, round(_height(box)))
    quad = [part for corner in box[[0, 3, 2, 1]] for part in (corner.real, corner.imag)]
    strip = picture.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)
    return np.asarray(strip.resize((max(1, round(STRIP_HEIGHT * size[0] / size[1])), STRIP_HEIGHT)))


def _glared(picture: Image.Image, boxes: list[np.ndarray]) -> list[np.ndarray]:
    """The boxes in or next to a patch that is burnt white, where characters vanish without trace."""
    grey = picture.convert("L")
    strips = [_strip(grey, box + _height(box) * _direction(box) * np.array([-1, 1, 1, -1])) for box in boxes]
    if np.percentile([np.median(strip) for strip in strips], 25) > _PAPER_LEVEL:  # a screenshot or a scan
        return []
    burnt = [(strip[STRIP_HEIGHT // 4 : -STRIP_HEIGHT // 4].min(0) > _GLARE_LEVEL).sum() for strip in strips]
    return [box for box, columns in zip(boxes, burnt, strict=True) if columns > STRIP_HEIGHT / 4]


def _sides_reached(box: np.ndarray, size: tuple[int, int], margin: float) -> frozenset[str]:
    """The sides of the picture that a line would touch, if it were a little longer."""
    reach = box + margin * _height(box) * _direction(box) * np.array([-1, 1, 1, -1])
    x, y = reach.real, reach.imag
    room = {"left": x.min(), "right": size[0] - x.max(), "top": y.min(), "bottom": size[1] - y.max()}
    return frozenset(side for side, pixels in room.items() if pixels <= 1)


def _covers(box: np.ndarray, other: np.ndarray) -> bool:
    """Whether the other's centre lies in it."""
    centre = (other.mean() - box.mean()) / _direction(box)
    return bool(abs(centre.real) < _width(box) / 2 and abs(centre.imag) < _height(box) / 2)


def _slope(boxes: list[np.ndarray]) -> complex:
    """The direction of the page. A long box shows it best."""
    return complex(np.exp(1j * np.angle(sum(_direction(box) * _width(box) ** 2 for box in boxes))))


def _mirrored(box: np.ndarray) -> np.ndarray:
    return box[[1, 0, 3, 2]]


def _direction(box: np.ndarray) -> complex:
    return complex(np.exp(1j * np.angle(box[1] - box[0])))


def _width(box: np.ndarray) -> float:
    return float(abs(box[1] - box[0]))


def _height(box: np.ndarray) -> float:
    return float(abs(box[3] - box[0]))
