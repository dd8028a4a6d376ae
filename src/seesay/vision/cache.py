"""The features of many pictures, cached by picture content and the encoder's full settings."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np

from seesay.files.cache import cache_folder
from seesay.files.checksums import file_checksum
from seesay.files.onnx_sessions import thread_count
from seesay.files.pictures import PictureError, unreadable
from seesay.files.progress import track
from seesay.vision.encoder import load_encoder, prepare_picture, running_settings
from seesay.vision.features import Features
from seesay.vision.settings import ENCODER_FILE, GRAPH_VERSION, EncoderSettings
from seesay.vision.store import RowStore, content_key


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
    backbone = settings.backbone
    identity = content_key(
        f"{GRAPH_VERSION} {settings.model_dump_json(exclude_defaults=True)} {origin}".encode()
    ).hex()[:12]
    name = f"{backbone.short_name}-grid{settings.grid}-{settings.precision}-{identity}"
    store = RowStore(cache_folder("features", name), backbone.pooled_width + settings.grid**2 * backbone.grid_width)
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

    store.fill(keys.values(), compute, rank, ranks)
    positions = np.full(len(paths), -1)
    for index, key in keys.items():
        if key in store.positions:
            positions[index] = store.positions[key]
        else:  # files with the same content share the fault, but not the name
            failed[index] = faults[key].replace(os.fspath(path_of[key]), os.fspath(paths[index]), 1)
    return FeatureSet(settings, store.rows(), positions, dict(sorted(failed.items())))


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
