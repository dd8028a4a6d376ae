"""Excel workbooks, as rows of text."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from seesay.errors import SeesayError
from seesay.files.atomic import atomic_path
from seesay.files.text import MAX_FILE_BYTES, escaped

_SHEET_ROWS = 2**20  # Excel's own limit


def read_sheets(data: bytes, source: Path) -> Iterator[list[tuple[int, list[Any]]]]:
    """The numbered rows of each visible sheet. Formulas give their last computed value."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist() if member.filename.endswith(".xml"))
        if unpacked > MAX_FILE_BYTES:
            raise SeesayError(f"{source} unpacks to more than {MAX_FILE_BYTES >> 20} MB. Split it up.")
        with warnings.catch_warnings(action="ignore"):  # about styles and drawings, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # other programs state them wrongly
                with warnings.catch_warnings(action="ignore"):
                    rows = enumerate(islice(sheet.iter_rows(values_only=True), _SHEET_ROWS), 1)
                    filled = [(number, list(row)) for number, row in rows if row.count(None) < len(row)]
                yield filled
    except SeesayError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise SeesayError(
            f"{source} is not a readable Excel workbook ({error}). Save it again as .xlsx or 'CSV UTF-8'."
        ) from None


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
                cell = sheet.cell(number, column, text)
                cell.data_type, cell.number_format = "s", "@"
    sheet.freeze_panes = "A2"
    with atomic_path(path) as draft:
        book.save(draft)
