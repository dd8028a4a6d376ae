"""Excel workbooks, as rows of text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from seesay.errors import SeesayError
from seesay.files.atomic import atomic_path
from seesay.files.cells import as_text
from seesay.files.text import MAX_FILE_BYTES, escaped

_SHEET_ROWS = 2**20  # Excel's own limit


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
