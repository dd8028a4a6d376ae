"""Rows of float16 on disk, found by key, that processes share and a kill cannot spoil."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from seesay.errors import SeesayError
from seesay.files.atomic import cannot_write
from seesay.files.locks import locked

_KEY_BYTES = 16

# Given the keys that are missing, yields batches of keys and their rows [B, width]. It may leave keys out.
Compute = Callable[[list[bytes]], Iterable[tuple[Sequence[bytes], np.ndarray]]]


def content_key(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_KEY_BYTES]


class RowStore:
    """Two files that only grow: the rows, and their keys in the same order.

    A row reaches the disk before its key, so every whole key has a whole row. What a killed writer left
    past the last whole key is written over by the next.
    """

    def __init__(self, folder: Path, width: int) -> None:
        self._folder, self._width = folder, width
        self._keys_file, self._rows_file = folder / "keys.bin", folder / "rows.f16"
        self._row_bytes = 2 * width
        self._count = 0
        self.positions: dict[bytes, int] = {}
        self._refresh()

    def rows(self) -> np.ndarray:
        """[count, width], mapped from the disk."""
        if not self._count:
            return np.empty((0, self._width), "<f2")
        return np.memmap(self._rows_file, "<f2", "r", shape=(self._count, self._width))

    def fill(self, keys: Iterable[bytes], compute: Compute, rank: int = 0, ranks: int = 1) -> None:
        """Compute the rows that no process has stored yet.

        The keys fall into one share for each rank. A rank does its own share and then goes round the
        others. It finds those done, or waits for them, unless that rank has a disk of its own.
        """
        distinct = list(dict.fromkeys(keys))
        for share in ((rank + step) % ranks for step in range(ranks)):
            wanted = [key for key in distinct if int.from_bytes(key[:4]) % ranks == share]
            if all(key in self.positions for key in wanted):
                continue
            with locked(self._folder / f"share-{share}-of-{ranks}.lock", "computing features"):
                self._refresh()
                if missing := [key for key in wanted if key not in self.positions]:
                    for batch, rows in compute(missing):
                        self._append(batch, rows)

    def _refresh(self) -> None:
        if not (self._keys_file.is_file() and self._rows_file.is_file()):
            return
        with self._keys_file.open("rb") as stream:
            stream.seek(self._count * _KEY_BYTES)
            keys = stream.read()
        stored = self._rows_file.stat().st_size // self._row_bytes  # fewer than the keys in a cut-off copy
        for index in range(min(len(keys) // _KEY_BYTES, stored - self._count)):
            self.positions[keys[index * _KEY_BYTES : (index + 1) * _KEY_BYTES]] = self._count
            self._count += 1

    def _append(self, keys: Sequence[bytes], rows: np.ndarray) -> None:
        halves = rows.astype("<f2", copy=False).reshape(len(keys), self._width)
        if not np.isfinite(halves).all():
            raise SeesayError("The encoder gave values that are not finite. Delete its weights and run again.")
        with locked(self._folder / "write.lock", "storing features"):
            self._refresh()
            try:
                _write_from(self._keys_file, self._count * _KEY_BYTES, b"")  # drop keys that have no row
                _write_from(self._rows_file, self._count * self._row_bytes, halves.tobytes())
                _write_from(self._keys_file, self._count * _KEY_BYTES, b"".join(keys))
            except OSError as error:
                raise cannot_write(self._rows_file, error) from error
            self._refresh()


def _write_from(path: Path, offset: int, content: bytes) -> None:
    with path.open("ab") as stream:
        if stream.tell() != offset:
            stream.truncate(offset)
        if content:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
