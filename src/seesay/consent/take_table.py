"""The table of a record folder, which both seesay and a spreadsheet save.

A spreadsheet saves the rows that it opened, however old they are. So seesay logs its own changes, and the last
column's header says how many of them the table has. Those that it lacks are made again whenever it is read.
Nothing else is touched: other columns, title rows and line breaks stay as the user left them.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from seesay.errors import SeesayError, warn
from seesay.files.atomic import write_bytes, write_text
from seesay.files.cells import DELIMITERS, split_rows
from seesay.files.columns import Columns
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tables import TITLE_ROWS, guarded, unguarded
from seesay.files.text import read_bytes, read_text

TAKES = "captions.csv"
LOG = ".record/changes.json"

Cells = dict[str, str]
Aliases = Mapping[str, Sequence[str]]  # the other headers that the user may give a column

_USUAL = ("image", "audio", "speaker", "consent", "caption", "translation", "verdict", "note", "recorded")
_REVISION = "seesay revision "


class _Change(BaseModel):
    take: str  # its `audio` cell
    before: Cells | None  # None for a new row
    after: Cells | None  # None for a deleted one


_CHANGES = TypeAdapter(list[_Change])


class TakeTable:
    """The table as it is now, with any changes that a stale save dropped."""

    def __init__(self, folder: Path, aliases: Aliases, roles: Roles = NO_ROLES) -> None:
        columns = Columns({name: aliases.get(name, ()) for name in _USUAL}, roles=roles)
        self._path, self._log_file = folder / TAKES, folder / LOG
        text = read_text(self._path).lstrip("\n") if self._path.exists() else ""
        self._delimiter, self._titles, self._header, self._body = _parse(text or ",".join(_USUAL), columns, self._path)
        revision = self._take_revision()
        self._log = self._read_log()
        self._positions = columns.locate(self._header)
        for position, name in enumerate(map(str.strip, self._header)):
            if name and position not in self._positions.values():
                self._positions.setdefault(name, position)
        if revision is None:  # the user deleted that column, so the table is as old as its newest take
            takes = {row["audio"] for row in self.rows()}
            added = (n for n, one in enumerate(self._log, 1) if one.before is None and one.take in takes)
            revision = max(added, default=0)
        self.is_stale = revision < len(self._log)
        self._apply(self._log[revision:])

    def rows(self) -> list[Cells]:
        """With every usual column, and those that the user has added and named."""
        rows = ({name: self._cell(row, name) for name in (*_USUAL, *self._positions)} for row in self._body)
        return [row for row in rows if row["audio"]]

    def ever_added(self) -> set[str]:
        """The takes that seesay has given a row, also those that were deleted since."""
        return {change.take for change in self._log if change.before is None}

    def save(self, rows: Sequence[Cells]) -> None:
        """Change the table so that it has these rows. The caller holds the folder's lock."""
        changes = list(_differences(self.rows(), rows))
        self._apply(changes)
        self._log += changes
        self._forget({change.take for change in changes if change.after is None})
        write_bytes(self._log_file, _CHANGES.dump_json(self._log))
        text = self.text()
        write_text(self._path, text if text.isascii() else "\ufeff" + text)  # without the mark, Excel garbles IPA

    def text(self) -> str:
        stream = io.StringIO()
        header = [*self._header, f"{_REVISION}{len(self._log)}"]
        rows = [*self._titles, header, *([*row, ""] for row in self._body)]
        csv.writer(stream, delimiter=self._delimiter, lineterminator="\n").writerows(rows)
        return stream.getvalue()

    def _take_revision(self) -> int | None:
        """Read the revision, and remove its column unless the user has typed in it."""
        for position, name in enumerate(self._header):
            if found := re.fullmatch(rf"{_REVISION}(\d{{1,12}})", name.strip()):
                self._header[position] = ""
                if not any(row[position] for row in self._body):
                    for row in self._header, *self._body:
                        del row[position]
                return int(found[1])
        return None

    def _read_log(self) -> list[_Change]:
        try:
            return _CHANGES.validate_json(read_bytes(self._log_file)) if self._log_file.exists() else []
        except ValidationError:
            warn(f"{self._log_file} is damaged. If a spreadsheet has {TAKES} open, close it without saving.")
            return []

    def _cell(self, row: list[str], name: str) -> str:
        return unguarded(row[self._positions[name]].strip()) if name in self._positions else ""

    def _write(self, row: list[str], name: str, value: str) -> None:
        if name not in self._positions:
            self._positions[name] = len(self._header)
            self._header.append(name)
            for other in self._body:
                other.append("")
        row[self._positions[name]] = guarded(value)

    def _apply(self, changes: Sequence[_Change]) -> None:
        """Where the user has changed the same cell, theirs stands."""
        by_take = defaultdict(list)
        for row in self._body:
            by_take[self._cell(row, "audio")].append(row)
        for change in changes:
            rows = by_take.pop(change.take, [])
            if change.after is None:
                gone = set(map(id, rows))
                self._body = [row for row in self._body if id(row) not in gone]
                continue
            if change.before is None and not rows:
                rows = [[""] * len(self._header)]
                self._body += rows
                self._write(rows[0], "audio", change.take)
            for row in rows:
                for name, value in change.after.items():
                    if self._cell(row, name) == (change.before or {}).get(name, ""):
                        self._write(row, name, value)
            by_take[change.take] = rows

    def _forget(self, takes: set[str]) -> None:
        """Of a deleted take, the log keeps only the file's name."""
        for change in self._log:
            if change.take in takes:
                for cells in filter(None, (change.before, change.after)):
                    cells.clear()


def current_text(path: Path, aliases: Aliases, roles: Roles) -> str | None:
    """What to read in place of this file, if it is the table of a record folder."""
    is_ours = path.name == TAKES and (path.parent / LOG).exists()
    return TakeTable(path.parent, aliases, roles).text() if is_ours else None


def _parse(text: str, columns: Columns, path: Path) -> tuple[str, list[list[str]], list[str], list[list[str]]]:
    """The delimiter, the rows above the header, the header and the rows below it, all of one width."""
    headers = [
        (len(found), -top, delimiter)
        for delimiter in DELIMITERS
        for top, (_, row) in enumerate(islice(split_rows(text, delimiter), TITLE_ROWS))
        if "audio" in (found := columns.locate(row))
    ]
    if not headers:
        raise SeesayError(f"{path} has no column called audio. Put its header back.")
    _, height, delimiter = max(headers)  # a title may be a column's name too
    rows, top = [cells for _, cells in split_rows(text, delimiter)], -height
    width = max(map(len, rows[top:]))
    header, *body = (row + [""] * (width - len(row)) for row in rows[top:])
    return delimiter, rows[:top], header, body


def _differences(old: Sequence[Cells], new: Sequence[Cells]) -> Iterator[_Change]:
    was = defaultdict(list)
    for row in old:
        was[row["audio"]].append(row)
    for take in was.keys() - {row["audio"] for row in new}:
        yield _Change(take=take, before={}, after=None)
    for row in new:
        before = was[row["audio"]].pop(0) if was[row["audio"]] else None
        if after := {name: value for name, value in row.items() if value != (before or {}).get(name, "")}:
            replaced = before and {name: before.get(name, "") for name in after}
            yield _Change(take=row["audio"], before=replaced, after=after)
