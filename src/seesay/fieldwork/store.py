"""The folder that `seesay record` fills: its files, its tables, and taking turns to change them.

The table is the store itself. It is read again before every change, so that the user's own edits stay.
"""

import hashlib
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from seesay.consent import AUDIO, PRIVATE
from seesay.consent import TAKES as TAKES
from seesay.consent.take_table import TakeTable
from seesay.corpus.table_columns import ALIASES
from seesay.errors import SeesayError, counted, first_few, warn
from seesay.fieldwork.speakers import Register
from seesay.files.atomic import cannot_write, write_bytes
from seesay.files.tables import read_table, write_table

VERDICTS = "verdicts.csv"
HISTORY = "consent/history.csv"
PICTURES, PHOTOS, CONSENT = "pictures", "photos", "consent"

Row = dict[str, str]

_REGISTER = "speakers.json"
_COLUMNS = {
    VERDICTS: ("shown", "by", "verdict", "model", "said", "recorded", "checksum"),
    HISTORY: ("recorded", "by", "consent", "set by"),
}
_UNSAFE = re.compile(r'[\x00-\x1f\\/:*?"<>|\ud800-\udfff]')  # in a file's name, on some system


def picture_id(content: bytes) -> str:
    """The `picture_key` of a file that holds this."""
    return hashlib.sha256(content).hexdigest()[:16]


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def safe_stem(path: Path) -> str:
    return _UNSAFE.sub("_", path.stem).lstrip(". ")[:60] or "picture"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.private = self.folder / PRIVATE
        self._register_file = self.private / _REGISTER
        self._threads = threading.Lock()
        if not self._register_file.is_file():
            raise SeesayError(f"{folder} is not a folder that `seesay record` wrote. Check --out.")

    @classmethod
    def open_or_create(cls, folder: Path) -> "Store":
        register = folder / PRIVATE / _REGISTER
        if not register.is_file():
            ours = (TAKES, VERDICTS, AUDIO, PHOTOS, CONSENT)
            if taken := [name for name in ours if (folder / name).exists()]:
                raise SeesayError(
                    f"{folder} holds {first_few(taken)}, but not the hidden folder {PRIVATE} that "
                    "`seesay record` keeps beside its own. Choose another --out."
                )
            try:
                register.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise cannot_write(folder, error) from error
            Register.new().save(register)
        store = cls(folder)
        with store.turn():
            if (table := store.takes()).is_stale:
                store.save_rows(TAKES, table.rows())
        store._warn_of_strays()
        return store

    def _warn_of_strays(self) -> None:
        table = self.takes()
        listed = table.ever_added() | {row["audio"] for row in table.rows()}
        files = map(self.name_of, sorted(self.folder.glob(f"{AUDIO}/*/[!.]*.wav")))
        if strays := [name for name in files if name not in listed]:
            warn(
                f"{TAKES} has no row for {counted(len(strays), 'take')}: {first_few(strays)}. "
                "If the server stopped before it confirmed a take, the phone sends it again. Else add the row."
            )

    def register(self) -> Register:
        return Register.current(self.folder)

    @contextmanager
    def turn(self) -> Iterator[Register]:
        """Change the folder alone, among threads and processes. The register is saved at the end."""
        with self._threads:
            with Register.changing(self.folder) as register:
                yield register
            _flush_name(self._register_file)

    def takes(self) -> TakeTable:
        return TakeTable(self.folder, ALIASES)

    def rows(self, table: str) -> list[Row]:
        """With every usual column, and those that the user has added."""
        if table == TAKES:
            return self.takes().rows()
        path, usual = self.folder / table, _COLUMNS[table]
        if not path.exists():
            return []
        found = read_table(path, dict.fromkeys(usual, ()), required=usual[:2], others=True)
        return [dict.fromkeys(usual, "") | row for row in found]

    def save_rows(self, table: str, rows: Sequence[Row]) -> None:
        if table == TAKES:
            self.takes().save(rows)
        else:
            header = list(dict.fromkeys([*_COLUMNS[table], *(name for row in rows for name in row)]))
            write_table(self.folder / table, header, ([row.get(name) for name in header] for row in rows))
        _flush_name(self.folder / table)

    def save_file(self, name: str, content: bytes) -> None:
        write_bytes(self.folder / name, content)
        _flush_name(self.folder / name)

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def adopt(self, picture: Path) -> str:
        """The picture's name in the folder. One from outside is copied in, so that the folder is whole."""
        if picture.is_relative_to(self.folder) and not picture.is_relative_to(self.private):
            return self.name_of(picture)
        content, stem = picture.read_bytes(), safe_stem(picture)
        name = f"{PICTURES}/{stem}{picture.suffix}"
        if (self.folder / name).exists() and (self.folder / name).read_bytes() != content:
            name = f"{PICTURES}/{stem}-{picture_id(content)[:8]}{picture.suffix}"
        if not (self.folder / name).exists():
            self.save_file(name, content)
        return name


def _flush_name(path: Path) -> None:
    """A file's new name survives a power cut only once its folder is flushed too. Windows cannot do that."""
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
