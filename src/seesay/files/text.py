"""Reading text, JSON and XML files, however an editor or a spreadsheet saved them."""

import codecs
import io
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, iterparse

from seesay.errors import SeesayError, warn

MAX_FILE_BYTES = 512 * 2**20  # Karpathy's COCO file, the largest in common use, has 140 MB
MAX_NESTING = 64
MAX_JSON_VALUES = 30_000_000

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_NOT_WESTERN = re.compile(rb"[\0\x81\x8d\x8f\x90\x9d]|[\x80-\xff]{4}")  # other code pages have long runs
_SAVE_AS_UTF8 = "Save it as UTF-8 (in a spreadsheet, as 'CSV UTF-8' or .xlsx)."


def read_bytes(path: Path) -> bytes:
    """The whole file, if it is no larger than `MAX_FILE_BYTES`."""
    path, data = Path(path), bytearray()
    try:
        size = path.stat().st_size
        with path.open("rb") as stream:  # in pieces, because a pipe has no size
            while size <= MAX_FILE_BYTES and (piece := stream.read(2**24)):
                data += piece
                size = len(data)
    except FileNotFoundError:
        raise SeesayError(f"{path} does not exist. Check the name and the folder.") from None
    except IsADirectoryError:
        raise SeesayError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise SeesayError(f"Cannot read {path}: {error.strerror}. Check the name and its permissions.") from None
    if size > MAX_FILE_BYTES:
        raise SeesayError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB. Split it into smaller files.")
    return bytes(data)


def decode(data: bytes, source: Path | str) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with a line feed for each line end.

    A lone carriage return ends a line only in a file without line feeds. Elsewhere it belongs to its line.
    """
    encoding = _unicode_form(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        # UTF-8 with one damaged byte is not Windows-1252.
        if encoding != "utf-8" or _NOT_WESTERN.search(data) or not data.decode("utf-8", "ignore").isascii():
            raise SeesayError(f"{source}, line {line}: this is not Unicode text. {_SAVE_AS_UTF8}") from None
        warn(f"{source}, line {line}: not UTF-8, so the file was read as Windows-1252. Check its accents.")
        text = data.decode("cp1252")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise SeesayError(f"{source}, line {line}: this is binary data, not text. {_SAVE_AS_UTF8}")
    text = text.replace("\ufeff", "").removesuffix("\x1a")  # joined files keep their marks; DOS ends with ^Z
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def _unicode_form(data: bytes) -> str:
    """By the byte-order mark, or else by the zero bytes of UTF-16.

    The rule is fixed because detectors misread, even when limited to our encodings:
    charset-normalizer takes Windows-1252 "niño" for UTF-16, and chardet takes Chinese and Russian
    code pages for Windows-1252.
    """
    if data.startswith(_BYTE_ORDER_MARKS):
        return json.detect_encoding(data)
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > 4 * min(even, odd) + min(len(data), 4096) // 20:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def escaped(text: str) -> str:
    """With a backslash escape for what is not Unicode, as in some file names."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def split_lines(text: str) -> list[str]:
    """The lines, blank ones included. Unlike `str.splitlines`, U+2028 and its kin end no line."""
    return text.removesuffix("\n").split("\n") if text else []


def read_lines(path: Path) -> list[str]:
    return split_lines(read_text(path))


def parse_json(text: str, source: Path | str, first_line: int = 1) -> Any:
    too_deep = f"the JSON is nested more than {MAX_NESTING} levels deep. Check that this is the right file."
    if text.count(",") > MAX_JSON_VALUES:
        raise SeesayError(f"{source} has more than {MAX_JSON_VALUES:,} values. Split it into smaller files.")
    try:
        value = _JSON.decode(text)
    except json.JSONDecodeError as error:
        raise SeesayError(
            f"{source}, line {first_line + error.lineno - 1}: not valid JSON "
            f"({error.msg}, column {error.colno}). Mend it there, or write the file again."
        ) from None
    except RecursionError:
        raise SeesayError(f"{source}, line {first_line}: {too_deep}") from None
    except ValueError as error:
        raise SeesayError(f"{source}, in the JSON from line {first_line}: {error}") from None
    if text.count("[") + text.count("{") > MAX_NESTING and _nested_too_deeply(value):
        raise SeesayError(f"{source}, line {first_line}: {too_deep}")
    return value


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {repeated!r} stands twice in one object. Keep one of them.")
    return record


_JSON = json.JSONDecoder(object_pairs_hook=_without_repeated_keys, strict=False)


def _nested_too_deeply(value: Any) -> bool:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(MAX_NESTING):
        members = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for children in members for child in children if type(child) in (list, dict)]
    return bool(level)


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def parse_json_lines(text: str, source: Path | str) -> list[tuple[int, Any]]:
    """Each line's number and value, without the blank lines."""
    lines = enumerate(split_lines(text), 1)
    return [(number, parse_json(line, source, number)) for number, line in lines if line.strip()]


def read_xml(path: Path, root: str, kind: str) -> Element:
    """The document, whose root must have this tag. `kind` is for errors: "a LIFT file"."""
    text, depth, again = read_text(path), 0, "Save it again from the program that made it."
    if "<!ENTITY" in text:
        raise SeesayError(f"{path} defines XML entities, unlike {kind}. {again}")
    try:
        for event, element in iterparse(io.StringIO(text.lstrip()), ("start", "end")):
            if not depth and element.tag != root:
                raise SeesayError(f"{path} is not {kind}. {again}")
            depth += 1 if event == "start" else -1
            if depth > MAX_NESTING:
                raise SeesayError(f"{path} is nested more than {MAX_NESTING} levels deep.")
    except ParseError as error:
        raise SeesayError(f"{path}, line {error.position[0]}: not valid XML. {again}") from None
    return element  # the root ends last
