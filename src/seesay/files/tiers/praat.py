"""Praat's TextGrid files: text (long, short or chronological) and binary.

All four hold the same values. In text they are the free-standing numbers, strings and flags, and
all else is comment. praatio is not used: it drops minus signs, and trips over labels like "item [".
"""

import io
import json
import math
import re
import struct
from functools import cache
from pathlib import Path

from seesay.errors import SeesayError
from seesay.files.audio import AUDIO_SUFFIXES
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.text import decode, read_bytes
from seesay.files.tiers.annotations import Annotations, Interval, Media, Tier, labelled

_BINARY = b"ooBinaryFile"
_CHRONOLOGICAL = "Praat chronological TextGrid text file"
_VALUE = re.compile(r'"(?P<text>[^"]*+(?:""[^"]*+)*+)"|!.*|(?P<word>[-+<\d][^\s!]*)|[^\s="]+')
_SOUNDS, _PICTURES = tuple(AUDIO_SUFFIXES), tuple(PICTURE_SUFFIXES)


class _TextValues:
    def __init__(self, text: str) -> None:
        self._values = (found for found in _VALUE.finditer(text) if found.lastgroup)

    def _next(self, kind: str) -> str:
        found = next(self._values, None)
        if found is None:
            raise EOFError
        if found.lastgroup != kind:
            raise ValueError(found[0])
        return found[kind]

    def time(self) -> float:
        return float(self._next("word"))

    def count(self) -> int:
        return int(self._next("word"))

    def exists(self) -> bool:
        return self._next("word") == "<exists>"

    def label(self) -> str:
        return self._next("text").replace('""', '"')

    kind = label


class _BinaryValues:
    def __init__(self, data: bytes) -> None:
        self._stream = io.BytesIO(data.removeprefix(_BINARY))

    def _read(self, size: int) -> bytes:
        if len(data := self._stream.read(size)) < size:
            raise EOFError
        return data

    def time(self) -> float:
        return struct.unpack(">d", self._read(8))[0]

    def count(self, size: int = 4) -> int:
        return int.from_bytes(self._read(size))

    def exists(self) -> bool:
        return bool(self.count(1))

    def kind(self) -> str:
        return self._read(self.count(1)).decode("ascii")

    def label(self) -> str:
        """ASCII; or, after a length of 0xFFFF, a number of letters in UTF-16."""
        if (size := self.count(2)) < 0xFFFF:
            return self._read(size).decode("latin-1")
        data = bytearray()
        for _ in range(self.count(2)):
            data += (unit := self._read(2))
            if 0xD8 <= unit[0] <= 0xDB:  # the first half of a surrogate pair
                data += self._read(2)
        return data.decode("utf-16-be")


_Values = _TextValues | _BinaryValues


def read_praat(path: Path) -> Annotations:
    data = read_bytes(path)
    values = _BinaryValues(data) if data.startswith(_BINARY) else _TextValues(decode(data, path))
    try:
        form = values.kind()
        kind = values.kind() if form.startswith("ooTextFile") else form
        if kind not in ("TextGrid", _CHRONOLOGICAL):
            raise SeesayError(f"{path} holds a {kind[:30]!r}. In Praat, select one TextGrid and save that.")
        start, _ = _time(values), _time(values)
        tiers = _chronological(values) if kind == _CHRONOLOGICAL else _tier_by_tier(values)
    except (EOFError, ValueError, KeyError):
        raise SeesayError(f"{path} is not a whole TextGrid. Open it in Praat and choose 'Save as text file'.") from None
    start = min(start, 0)
    media = tuple(Media((tier.intervals[0].label,), 0 - start) for tier in tiers if _is_link(tier))
    return Annotations(tuple(tier for tier in tiers if not _is_link(tier)), media, start)


def _is_link(tier: Tier) -> bool:
    """A TextGrid names no recording, so `seesay cut` writes a tier that does."""
    labels = [item.label.lower() for item in tier.intervals]
    return tier.name.lower() == "recording" and len(labels) == 1 and labels[0].endswith(_SOUNDS)


def _tier_by_tier(values: _Values) -> list[Tier]:
    tiers = []
    for _ in range(values.count() if values.exists() else 0):
        kind, name = _heading(values)
        tiers.append(Tier(name, labelled(_item(values, kind) for _ in range(values.count()))))
    return tiers


def _chronological(values: _Values) -> list[Tier]:
    headings = {number: _heading(values) for number in range(1, values.count() + 1)}
    items: dict[int, list[Interval]] = {number: [] for number in headings}
    while True:
        try:
            number = values.count()
        except EOFError:
            return [Tier(name, labelled(items[number])) for number, (_, name) in headings.items()]
        items[number].append(_item(values, headings[number][0]))


def _heading(values: _Values) -> tuple[str, str]:
    kind, name = values.kind(), _without_trigraphs(values.label())
    _time(values), _time(values)
    if kind not in ("IntervalTier", "TextTier"):
        raise ValueError(kind)
    return kind, name


def _item(values: _Values, kind: str) -> Interval:
    start = _time(values)
    end = _time(values) if kind == "IntervalTier" else start
    return Interval(start, end, _without_trigraphs(values.label()).strip())


def _time(values: _Values) -> float:
    if not math.isfinite(time := values.time()):
        raise ValueError(time)
    return time


def _without_trigraphs(label: str) -> str:
    r"""As Praat shows it: \sw is ə. The backslashes of a Windows path stay."""
    if "\\" not in label or label.strip().lower().endswith(_SOUNDS + _PICTURES):
        return label
    pattern, letters = _trigraphs()
    return pattern.sub(lambda found: letters[found[0]], label)


@cache
def _trigraphs() -> tuple[re.Pattern[str], dict[str, str]]:
    letters = json.loads(Path(__file__).with_name("trigraphs.json").read_bytes())
    return re.compile("|".join(map(re.escape, letters))), letters
