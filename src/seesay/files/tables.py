"""Reading and writing tables: CSV, TSV, Excel workbooks, JSON Lines and JSON lists of objects."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from seesay.errors import SeesayError, UsageError, note, warn
from seesay.files.atomic import write_text
from seesay.files.cells import DELIMITERS, MAX_COLUMNS, PADDING, as_text, read_sheets, split_rows, write_sheet
from seesay.files.columns import Columns, took_and_left
from seesay.files.roles import NO_ROLES, Roles, column_key
from seesay.files.text import decode, parse_json, parse_json_lines, read_bytes

MAX_ROWS = 2_000_000
MAX_CELLS = 30_000_000
TITLE_ROWS = 30  # how far down the header may stand
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")

_FORMULA = re.compile(r"'*[=+\-@]")  # a spreadsheet would compute a cell that starts so
_NUMBER = re.compile(r"[+-]?(\d++(\.\d++)?|\.\d++)(e[+-]?\d+)?")

Cells = Iterable[tuple[int, list[str]]]  # each row's line number and cells


class MissingColumnError(SeesayError):
    """No row near the top of the file names the columns that are needed."""


class Row(dict[str, str]):
    """Stripped cells by column name. An empty cell is ""; a column that the file lacks has no key."""

    __slots__ = ("line",)
    line: int


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]  # the keys of each row
    rows: list[Row]
    headers: dict[str, str] = field(default_factory=dict)  # what the file calls each wanted column
    chosen: frozenset[str] = frozenset()  # the roles that `--map` settled
    warnings: tuple[str, ...] = ()  # what was taken and what was left, where several things fitted

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def number(self, row: Row, column: str) -> float:
        """A cell as a finite number, written with a decimal point or a decimal comma."""
        cell = row[column].replace(",", ".").replace("\u2212", "-").lower()
        if not _NUMBER.fullmatch(cell) or abs(float(cell)) == float("inf"):
            raise SeesayError(
                f"{self.path}, line {row.line}: {column} is {row[column]!r}. Write a number, such as 2.5."
            )
        return float(cell)


def read_table(
    path: Path,
    columns: Mapping[str, Sequence[str]],
    required: Sequence[str | tuple[str, ...]] = (),
    others: bool = False,
    free_text: Sequence[str] = (),
    roles: Roles = NO_ROLES,
) -> Table:
    """Read a table, whose format, delimiter and header row are told from its content.

    `columns` maps each wanted name to the other headers that mean the same. `required` lists names, or tuples
    of names of which one is enough. With `others`, the remaining columns come too, under their own headers.
    If the last column is one of `free_text`, it may hold the delimiter without quotation marks.
    Where several columns fit a name, a warning says which was taken, unless nothing is required.
    """
    path, wanted = Path(path), Columns(columns, required, others, free_text, quiet=not required, roles=roles)
    data = read_bytes(path)
    workbook = binary_table(data, path, wanted)
    return parse_table(decode(data, path), path, wanted) if workbook is None else workbook


def binary_table(data: bytes, path: Path, wanted: Columns) -> Table | None:
    """The table in a workbook; None if the bytes may be text."""
    if data.startswith(b"PK\x03\x04"):
        return _workbook_table(read_sheets(data, path), path, wanted)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SeesayError(f"{path} is an old or locked Excel file. Save it as .xlsx, without a password.")
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        raise SeesayError(f"{path} is a Parquet file. Save it as CSV or JSON Lines (in pandas, with to_csv).")
    return None


def _workbook_table(sheets: dict[str, Cells], path: Path, wanted: Columns) -> Table:
    """The sheet that `--map sheet=NAME` chooses, or else the first that has the columns."""
    names = list(sheets)
    wanted.roles.record_use(["sheet"], names)
    asked = [names[position] for position in wanted.roles.chosen("sheet", names) or ()]
    fitting = [name for name in asked or names if _has_columns(sheets[name], wanted)]
    table = _best_table(path, ((sheets[name], None) for name in fitting[:1] or asked or names), wanted)
    if len(fitting) < 2:
        return table
    message = f"{path}: {took_and_left('sheet', fitting[:1], fitting[1:])}"
    if not wanted.quiet:
        warn(message)
    return replace(table, warnings=(*table.warnings, message))


def _has_columns(sheet: Cells, wanted: Columns) -> bool:
    return any(not wanted.missing(wanted.locate(row)) for _, row in islice(sheet, TITLE_ROWS))


def parse_table(text: str, path: Path, wanted: Columns) -> Table:
    """As `read_table`, for text.

    Its size is first judged by counting marks, because parsing takes ten times the text's memory.
    """
    if re.match(r"\s*\[\s*[{\]]", text):
        _check_size(path, text.count("{"), 0)
        return records_table(list(enumerate(parse_json(text, path), 1)), path, wanted)
    _check_size(path, text.count("\n"), 0)
    if len(text) > MAX_CELLS and text.count(commonest := max(DELIMITERS, key=text.count)) > MAX_CELLS:
        _check_size(path, 0, sum(line.rstrip(PADDING).count(commonest) for line in text.split("\n")))
    if re.match(r'\s*\{\s*"', text):
        return records_table(parse_json_lines(text, path), path, wanted)
    marks = [mark for mark in DELIMITERS if mark in text] or [","]
    return _best_table(path, ((split_rows(text, mark), mark) for mark in marks), wanted)


def _check_size(path: Path, rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise SeesayError(
            f"{path} has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Split it into smaller files."
        )


def records_table(records: Sequence[tuple[int, Any]], path: Path, wanted: Columns) -> Table:
    """A table of numbered JSON objects. A cell that holds a list or an object stays JSON text."""
    for line, record in records:
        if not isinstance(record, dict):
            raise SeesayError(f'{path}, record {line}: expected an object, such as {{"id": ...}}. Mend it.')
    header = list(dict.fromkeys(key for _, record in records for key in record))
    found = wanted.locate(header)
    if records and wanted.missing(found):
        raise _missing_columns(path, records[0][0], header, wanted)
    keys = {name: header[position] for name, position in _with_others(path, header, found, wanted).items()}
    rows = []
    _check_size(path, len(records), len(records) * len(keys))
    for line, record in records:
        row = Row({name: as_text(record.get(key)).strip() for name, key in keys.items()})
        row.line = line
        rows.append(row)
    sample = [[as_text(record.get(key)) for key in header] for _, record in _spread(records)]
    return _finished(Table(path, tuple(keys), rows), header, sample, wanted)


def _spread(items: Sequence[Any]) -> Sequence[Any]:
    return items[:: 1 + len(items) // 200]


def _finished(table: Table, header: list[str], sample: list[list[str]], wanted: Columns) -> Table:
    """The table with its account of which columns were taken."""
    wanted.roles.record_use([*wanted.aliases, *wanted.narrower.values()], header)
    settled = {role for role in wanted.aliases if wanted.chosen(role, header) is not None}
    settled |= {role for role in wanted.narrower.values() if wanted.roles.chosen(role, header) is not None}
    doubts = tuple(wanted.doubts(table.path, header, sample))
    for message in wanted.unmet(table.path, header):
        note(message)
    if not wanted.quiet:
        for message in doubts:
            warn(message)
    headers = {role: header[position].strip() for role, position in wanted.locate(header).items()}
    return replace(table, headers=headers, chosen=frozenset(settled), warnings=doubts)


def _best_table(path: Path, readings: Iterable[tuple[Cells, str | None]], wanted: Columns) -> Table:
    """Of several ways to read a file (delimiters or sheets), take the one whose header fits best."""
    headers = []
    for cells, delimiter in readings:
        rows = ((line, row) for line, row in cells if "".join(row).strip())
        top = list(islice(rows, TITLE_ROWS))
        for index, (line, header) in enumerate(top):
            found = wanted.locate(header)
            # Best is a row with all needed columns; then with most wanted ones; then no title; then the top.
            fit = (not wanted.missing(found), len(found), min(sum(map(bool, header)), 2), -line)
            headers.append((fit, line, header, chain(top[index + 1 :], rows), delimiter))
    if not headers:
        raise SeesayError(f"{path} is empty. Check that this is the right file, and that it was saved.")
    (complete, *_), line, header, body, delimiter = max(headers, key=lambda found: found[0])
    if not complete:
        raise _missing_columns(path, line, header, wanted)
    return _fill_table(path, line, header, body, delimiter, wanted)


def _missing_columns(path: Path, line: int, header: list[str], wanted: Columns) -> MissingColumnError:
    roles = wanted.missing(wanted.locate(header))[0][:3]  # the usual ones
    names = " or ".join(map(repr, [*wanted.roles.asked_for(roles[0]), *roles]))
    seen = ", ".join(repr(cell.strip()[:40]) for cell in header[:12] if cell.strip())
    return MissingColumnError(
        f"{path}, line {line}: no column is called {names}; this row has {seen}. "
        f"Name the columns in a header row, or choose one with --map {roles[0]}=NAME."
    )


def _with_others(path: Path, header: list[str], found: dict[str, int], wanted: Columns) -> dict[str, int]:
    if len(header) > MAX_COLUMNS:
        raise SeesayError(f"{path} has more than {MAX_COLUMNS:,} columns. Delete those that are not needed.")
    rest = {cell.strip(): n for n, cell in enumerate(header) if cell.strip() and n not in found.values()}
    taken = {*wanted.aliases, *found}
    return found | {name: n for name, n in rest.items() if wanted.others and name not in taken}


def _fill_table(
    path: Path, header_line: int, header: list[str], body: Cells, delimiter: str | None, wanted: Columns
) -> Table:
    while not header[-1].strip():
        header = header[:-1]
    found = wanted.locate(header)
    positions = _with_others(path, header, found, wanted)
    width, keys = len(header), [column_key(cell) for cell in header]
    for position in found.values():
        if keys[position] and keys.count(keys[position]) > 1 and not _told_apart(position, header, wanted):
            raise SeesayError(f"{path}, line {header_line}: two columns are called {header[position]!r}. Rename one.")
    ends_in_text = any(found.get(name) == width - 1 for name in wanted.free_text)
    lines, rows, joined = list(body), [], []
    _check_size(path, len(lines), len(lines) * width)
    for line, cells in lines:
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif delimiter and len(cells) > width and "".join(cells[width:]).strip():
            if not ends_in_text:
                raise SeesayError(
                    f"{path}, line {line}: {len(cells)} cells under {width} headers. "
                    f"Put a cell that holds {delimiter!r} in quotation marks, or name the extra column."
                )
            cells[width - 1 :] = [delimiter.join(cells[width - 1 :]).rstrip(delimiter)]
            joined.append(line)
        if cells[0] == header[0] and cells[:width] == header:  # files joined end to end repeat their header
            continue
        row = Row({name: cells[position].strip() for name, position in positions.items()})
        for name, cell in row.items():
            if delimiter and cell.startswith("'"):
                row[name] = unguarded(cell)
        row.line = line
        rows.append(row)
    if joined:
        warn(f"{path}, line {joined[0]}: cells past the last header were read as part of {header[-1]!r}.")
    sample = [cells for _, cells in _spread(lines)]
    return _finished(Table(path, tuple(positions), rows), header, sample, wanted)


def _told_apart(position: int, header: list[str], wanted: Columns) -> bool:
    """Whether `--map` chose this column among those of like names."""
    return any(position in (wanted.chosen(role, header) or ()) for role in wanted.aliases)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table in the format that the suffix names. Each row has its values in the header's order.

    In CSV and TSV, text that would run as a formula gets an apostrophe, which `read_table` removes.
    """
    path = Path(path)
    suffix = check_table_suffix(path)
    if suffix == ".xlsx":
        write_sheet(path, chain([header], rows))
    elif suffix == ".jsonl":
        records = (dict(zip(header, row, strict=True)) for row in rows)
        write_text(path, "".join(json.dumps(r, ensure_ascii=False, default=str) + "\n" for r in records))
    else:
        stream = io.StringIO()
        writer = csv.writer(stream, delimiter="," if suffix == ".csv" else "\t", lineterminator="\n")
        writer.writerows(map(guarded, row) for row in chain([header], rows))
        text = stream.getvalue()
        # Without a byte-order mark, Excel opens a CSV file in the local code page and garbles IPA.
        write_text(path, text if text.isascii() or suffix == ".tsv" else "\ufeff" + text)


def check_table_suffix(path: Path) -> str:
    """The suffix, if `write_table` can write it. Call this before long work."""
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise UsageError(f"Cannot tell a table format from {path}. End it in {', '.join(TABLE_SUFFIXES)}.")
    return path.suffix.lower()


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def guarded(value: Any) -> Any:
    """The value as a cell of a CSV file, which no spreadsheet takes for a formula."""
    if value is None or isinstance(value, int | float):
        return value
    text = re.sub(r"[\t\r\n]+", " ", str(value)).strip()  # one row is one line
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
