"""The cells of a table: splitting CSV and its kin, reading Excel workbooks, and any value as text.

The `csv` module either fails on a stray quotation mark or lets it swallow the rows that follow. Captions
and X-SAMPA are full of such marks, so here a cell counts as quoted only if it is also properly closed.
"""

import ast
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from seesay.errors import SeesayError
from seesay.files.atomic import atomic_path
from seesay.files.text import MAX_FILE_BYTES, escaped

YES = ("yes", "y", "true", "1", "1.0")  # in small letters

_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_LIST = rf"[\[(]\s*+(?:{_STRING}\s*+,?\s*+)*+[\])]"  # NumPy leaves the commas out
_FLAT, _NESTED = re.compile(_LIST), re.compile(rf"\[\s*+(?:{_LIST}\s*+,?\s*+)++\]")

MAX_COLUMNS = 1_000
DELIMITERS = "\t,;|"

PADDING = DELIMITERS + '"'  # a spreadsheet may save thousands of empty columns
# How a row of captions begins: with a number or a file's name.
ROW_START = r"\n(?:\d+|[^\s,;|]{1,255}\.\w{3,4}(?:#\w+)*)"

_SHEET_ROWS = 2**20  # Excel's own limit


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or value != value else str(value)  # NaN is pandas' empty cell


def cell_items(cell: str) -> list[str]:
    """The strings of a list as JSON, pandas or NumPy saves it; else the cell itself.

    An inner list holds the tokens of one item.
    """
    if not cell.startswith(("[", "('", '("')):
        return [cell]
    if _NESTED.fullmatch(cell):
        return [" ".join(cell_items(inner)) for inner in _FLAT.findall(cell[1:-1])]
    with suppress(ValueError, RecursionError):
        items = json.loads(cell, strict=False)
        if cell.startswith('["') and all(isinstance(item, str | None) for item in items):
            return [item or "" for item in items]
    if _FLAT.fullmatch(cell) and (cell[0] == "[" or re.search(r"""['"],""", cell)):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(item) for item in re.findall(_STRING, cell)]
    return [cell]


def split_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number and its cells. What lies past `MAX_COLUMNS` cells stays in one."""
    mark = re.escape(delimiter)
    cell = re.compile(rf' *+"([^"]*+(?:""[^"]*+)*+)" *+(?={mark}|\n|\Z)')
    plain_cell, rest_of_line = re.compile(rf"[^{mark}\n]*"), re.compile(r"[^\n]*")
    swallowed_row = re.compile(rf"{ROW_START}{mark}\S")
    start, line = 0, 1
    while start < len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        if text.find('"', start, end) < 0:
            cells = text[start:end].split(delimiter, MAX_COLUMNS)
        else:
            cells, end = [], start - 1
            while end < start or text[end : end + 1] == delimiter:
                quoted = cell.match(text, end + 1)
                if quoted and len(cells) < MAX_COLUMNS and not swallowed_row.search(quoted[1]):
                    cells.append(quoted[1].replace('""', '"'))
                    end = quoted.end()
                elif plain := (plain_cell if len(cells) < MAX_COLUMNS else rest_of_line).match(text, end + 1):
                    cells.append(plain[0])
                    end = plain.end()
        if len(cells) > MAX_COLUMNS and not cells[-1].strip(PADDING):
            cells = cells[: max((n for n, cell in enumerate(cells[:-1], 1) if cell), default=1)]
        yield line, cells
        line += 1 + text.count("\n", start, end)
        start = end + 1


def read_sheets(data: bytes, source: Path) -> dict[str, Iterable[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet. Formulas give their last computed value."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist() if member.filename.endswith(".xml"))
        if unpacked > MAX_FILE_BYTES:
            raise SeesayError(f"{source} unpacks to more than {MAX_FILE_BYTES >> 20} MB. Split it up.")
        with warnings.catch_warnings(action="ignore"):  # about styles and drawings, which are not read
            sheets = _workbook(data).worksheets
            return {sheet.title: _rows(sheet) for sheet in sheets if sheet.sheet_state == "visible"}
    except SeesayError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise SeesayError(
            f"{source} is not a readable Excel workbook ({error}). Save it again as .xlsx or 'CSV UTF-8'."
        ) from None


def _workbook(data: bytes) -> Any:
    from openpyxl.cell.text import Text
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS
    from openpyxl.xml.functions import fromstring

    class Reader(ExcelReader):
        def read_strings(self) -> None:
            """As they are stored. openpyxl undoes one escape, which makes the rest ambiguous."""
            if (part := self.package.find(SHARED_STRINGS)) is not None:
                strings = fromstring(self.archive.read(part.PartName[1:])).iterfind("{*}si")
                self.shared_strings = [Text.from_tree(string).content for string in strings]

    reader = Reader(io.BytesIO(data), read_only=True, data_only=True)
    reader.read()
    return reader.wb


def _rows(sheet: Any) -> list[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # other programs state them wrongly
    rows = enumerate(islice(sheet.iter_rows(values_only=True), _SHEET_ROWS), 1)
    return [(number, list(map(_text, row))) for number, row in rows if row.count(None) < len(row)]


def _text(value: Any) -> str:
    """Excel stores what XML cannot hold as UTF-16 units: _x000D_ is a carriage return."""
    from openpyxl.utils.escape import unescape

    if "_x" not in (text := as_text(value)):
        return text
    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def write_sheet(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """Write one sheet, in which no text is taken for a formula."""
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.active
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if value is None or isinstance(value, int | float):
                sheet.cell(number, column, value)
            else:
                text = openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE.sub(" ", escaped(str(value)))
                cell = sheet.cell(number, column, re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text))
                cell.data_type, cell.number_format = "s", "@"
    sheet.freeze_panes = "A2"
    with atomic_path(path) as draft:
        book.save(draft)
