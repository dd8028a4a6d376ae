"""The features of many pictures, cached by picture content and the encoder's full settings."""

import functools
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np

from seesay.errors import SeesayError
from seesay.files.atomic import cannot_write
from seesay.files.cache import cache_folder
from seesay.files.checksums import file_checksum
from seesay.files.locks import locked
from seesay.files.onnx_sessions import thread_count
from seesay.files.pictures import PictureError, unreadable
from seesay.files.progress import track
from seesay.vision.encoder import load_encoder, prepare_picture, running_settings
from seesay.vision.features import Features
from seesay.vision.settings import ENCODER_FILE, GRAPH_VERSION, EncoderSettings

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


class Encodes(Protocol):
    def encode(self, prepared: Sequence[np.ndarray]) -> Features: ...


class FeatureSet:
    """Features in the order of the paths asked for, read from the disk as they are needed.

    `failed` gives the reason for each picture that could not be read. Its features are zeros.
    """

    def __init__(
        self, settings: EncoderSettings, rows: np.ndarray, positions: np.ndarray, failed: dict[int, str]
    ) -> None:
        self.settings, self.failed = settings, failed
        self._rows, self._positions = rows, positions

    def __len__(self) -> int:
        return len(self._positions)

    def take(self, indices: Sequence[int] | np.ndarray) -> Features:
        positions, backbone = self._positions[np.asarray(indices, np.intp)], self.settings.backbone
        pooled = self._read(positions, slice(backbone.pooled_width))
        grid = self._read(positions, slice(backbone.pooled_width, None))
        return Features(pooled, grid.reshape(len(positions), self.settings.grid**2, backbone.grid_width))

    def pooled(self) -> np.ndarray:
        """[N, D]"""
        return self._read(self._positions, slice(self.settings.backbone.pooled_width))

    def _read(self, positions: np.ndarray, columns: slice) -> np.ndarray:
        rows = np.asarray(self._rows)[:, columns]
        values = np.zeros((len(positions), rows.shape[1]), np.float32)
        for index in np.flatnonzero(positions >= 0):
            values[index] = rows[positions[index]]
        return values


def cached_features(paths: Sequence[Path], settings: EncoderSettings, folder: Path | None = None) -> FeatureSet:
    """Features by ONNX Runtime. `folder` is the model folder, which may hold its own encoder."""
    graph = folder / ENCODER_FILE if folder else None
    # A model folder's graph may be anything, whatever it is called, so it gets features of its own.
    origin = _file_key(graph).hex() if graph and graph.is_file() else ""
    if not origin:
        settings = running_settings(settings)
    return extract(paths, settings, lambda: load_encoder(settings, folder, many=True), origin=origin)


def extract(
    paths: Sequence[Path],
    settings: EncoderSettings,
    load: Callable[[], Encodes],
    *,
    origin: str = "",
    batch_size: int = 16,
    rank: int = 0,
    ranks: int = 1,
) -> FeatureSet:
    """Encode the pictures that the cache lacks, storing each batch. `load` is called only for those."""
    backbone, store = settings.backbone, _store(settings, origin)
    keys, failed = _picture_keys(paths)
    path_of = {key: paths[index] for index, key in keys.items()}
    faults: dict[bytes, str] = {}
    load = functools.cache(load)

    def prepare(key: bytes) -> np.ndarray | None:
        try:
            return prepare_picture(path_of[key], settings.preprocessing)
        except PictureError as error:
            faults[key] = str(error)
            return None

    def compute(missing: list[bytes]) -> Iterator[tuple[list[bytes], np.ndarray]]:
        batches = [missing[start : start + batch_size] for start in range(0, len(missing), batch_size)]
        with ThreadPoolExecutor(thread_count()) as pool:
            ahead = pool.map(prepare, batches[0])
            label = f"Encoding {len(missing)} pictures, {batch_size} at a time"
            for batch, following in track(zip(batches, [*batches[1:], []], strict=True), label, len(batches)):
                pixels = {key: array for key, array in zip(batch, ahead, strict=True) if array is not None}
                ahead = pool.map(prepare, following)  # decoded while this batch is encoded
                if pixels:
                    features = load().encode(list(pixels.values()))
                    yield list(pixels), np.hstack([features.pooled, features.grid.reshape(len(pixels), -1)])

    if not settings.grid:  # the pooled vectors may be at hand beside the encoder's whole grid
        whole = _store(settings.model_copy(update={"grid": backbone.side}), origin)

        def copy(known: list[bytes]) -> Iterator[tuple[list[bytes], np.ndarray]]:
            yield known, whole.rows()[[whole.positions[key] for key in known], : backbone.pooled_width]

        store.fill(whole.positions.keys() & keys.values(), copy)
    store.fill(keys.values(), compute, rank, ranks)
    positions = np.full(len(paths), -1)
    for index, key in keys.items():
        if key in store.positions:
            positions[index] = store.positions[key]
        else:  # files with the same content share the fault, but not the name
            failed[index] = faults[key].replace(os.fspath(path_of[key]), os.fspath(paths[index]), 1)
    return FeatureSet(settings, store.rows(), positions, dict(sorted(failed.items())))


def _store(settings: EncoderSettings, origin: str) -> RowStore:
    backbone = settings.backbone
    identity = content_key(f"{GRAPH_VERSION} {settings.model_dump_json(exclude_defaults=True)} {origin}".encode())
    name = f"{backbone.short_name}-grid{settings.grid}-{settings.precision}-{identity.hex()[:12]}"
    return RowStore(cache_folder("features") / name, backbone.pooled_width + settings.grid**2 * backbone.grid_width)


def _picture_keys(paths: Sequence[Path]) -> tuple[dict[int, bytes], dict[int, str]]:
    keys, failed = {}, {}
    for index, path in enumerate(track(paths, "Looking pictures up in the feature cache")):
        try:
            keys[index] = _file_key(path)
        except OSError as error:
            failed[index] = str(unreadable(path, error))
    return keys, failed


def _file_key(path: Path) -> bytes:
    return content_key(bytes.fromhex(file_checksum(path)))
