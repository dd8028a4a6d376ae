"""METEOR's five million English paraphrases, as a memory-mapped index of phrase hashes."""

import gzip
import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seesay.arrays import look_up, run_starts
from seesay.errors import SeesayError, note
from seesay.files.atomic import atomic_path
from seesay.files.cache import cache_folder

_LONGEST_PHRASE = 7
_BASE = 0x9E3779B97F4A7C15
_BLOCK_BYTES = 1 << 19

Span = tuple[int, int]  # start, length


@dataclass(frozen=True)
class Paraphrases:
    """The part of the table that one run's sentences can use. Phrases are numbers."""

    found: list[list[tuple[int, Span]]]  # for each sentence: its phrases, by start and then by length
    targets: dict[int, dict[int, list[int]]]  # key phrase -> target phrase -> its places in the table


class _SpanHasher:
    """A 64-bit polynomial hash of many stretches of one text at once, from running sums."""

    def __init__(self, size: int) -> None:
        self._powers = np.cumprod(np.full(size, _BASE, np.uint64))
        self._inverses = np.cumprod(np.full(size, pow(_BASE, -1, 1 << 64), np.uint64))

    def __call__(self, text: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        sums = np.zeros(len(text) + 1, np.uint64)
        np.cumsum(text * self._powers[: len(text)], out=sums[1:])
        return (sums[ends] - sums[starts]) * self._inverses[starts]


class ParaphraseIndex:
    def __init__(self, table: Path) -> None:
        with table.open("rb") as stream:
            stream.seek(max(table.stat().st_size - 4096, 0))  # a gzip file ends with its checksum
            name = hashlib.sha256(stream.read()).hexdigest()[:16]
        path = cache_folder("meteor") / f"paraphrases-{name}.npy"
        try:
            packed = np.load(path, mmap_mode="r")
        except (OSError, ValueError, EOFError):
            note("Indexing METEOR's paraphrases; this happens once.")
            packed = _build(table)
            with atomic_path(path) as draft:
                np.save(draft, packed)
        packed = np.asarray(packed)
        phrases = int(packed[0])
        self._hashes = packed[2 : 2 + 2 * phrases].view(np.uint64)  # [phrases] sorted
        self._offsets = packed[2 + 2 * phrases : 3 + 3 * phrases]  # [phrases + 1] into the targets
        self._targets = packed[3 + 3 * phrases :]  # [entries]

    def among(self, sentences: Sequence[Sequence[str]]) -> Paraphrases:
        sentence, start, length, phrase = self._find_phrases(sentences)
        present = np.zeros(len(self._hashes), bool)
        present[phrase] = True
        targets: dict[int, dict[int, list[int]]] = {}
        for key in np.flatnonzero(present).tolist():
            listed = self._targets[self._offsets[key] : self._offsets[key + 1]]
            for place, target in enumerate(listed[present[listed]].tolist()):
                targets.setdefault(key, {}).setdefault(target, []).append(place)
        useful = set(targets).union(*targets.values())
        found: list[list[tuple[int, Span]]] = [[] for _ in sentences]
        for s, a, n, p in zip(*(column.tolist() for column in (sentence, start, length, phrase)), strict=True):
            if p in useful:
                found[s].append((p, (a, n)))
        return Paraphrases(found, targets)

    def _find_phrases(self, sentences: Sequence[Sequence[str]]) -> tuple[np.ndarray, ...]:
        """The sentence, start, length and number of each stretch that is a phrase of the table."""
        text = np.frombuffer("".join(f"{t} " for s in sentences for t in s).encode(errors="replace"), np.uint8)
        ends = np.flatnonzero(text == ord(" "))  # [tokens]
        starts = np.concatenate([[0], ends + 1])
        sizes = np.array([len(sentence) for sentence in sentences])
        owner = np.repeat(np.arange(len(sizes)), sizes)
        place = np.arange(len(ends)) - (np.cumsum(sizes) - sizes)[owner]
        first, extra = np.nonzero(np.arange(_LONGEST_PHRASE) < (sizes[owner] - place)[:, None])
        hashes = _SpanHasher(len(text))(text, starts[first], ends[first + extra])
        phrase, known = np.empty(len(hashes), np.int64), np.empty(len(hashes), bool)
        order = np.argsort(hashes)  # looking up in order suits the processor's cache
        phrase[order], known[order] = look_up(self._hashes, hashes[order])
        return owner[first[known]], place[first[known]], extra[known] + 1, phrase[known]


def _build(table: Path) -> np.ndarray:
    """One array of 32-bit words: the number of phrases, their hashes, offsets, and targets in file order."""
    lines = _hash_lines(table)
    if not len(lines) or len(lines) % 3:
        raise SeesayError(
            f"{table} is not METEOR's paraphrase table: its lines do not come in threes. Install it again."
        )
    keys, targets = lines[1::3], lines[2::3]
    new_key = run_starts(keys)
    hashes, numbers = np.unique(np.concatenate([keys[new_key], targets]), return_inverse=True)
    key_numbers = numbers[np.cumsum(new_key) - 1]
    target_numbers = numbers[-len(targets) :][np.argsort(key_numbers, kind="stable")]
    offsets = np.concatenate([[0], np.cumsum(np.bincount(key_numbers, minlength=len(hashes)))])
    parts = [np.array([len(hashes), 0]), hashes.view(np.uint32), offsets, target_numbers]
    return np.concatenate([part.astype(np.uint32) for part in parts])


def _hash_lines(table: Path) -> np.ndarray:
    hasher, hashes = _SpanHasher(2 * _BLOCK_BYTES), [np.zeros(0, np.uint64)]
    try:
        with gzip.open(table) as stream:
            while block := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES - 1):
                text = np.frombuffer(block.removesuffix(b"\n") + b"\n", np.uint8)
                ends = np.flatnonzero(text == ord("\n"))
                hashes.append(hasher(text, np.concatenate([[0], ends[:-1] + 1]), ends))
    except (OSError, EOFError, zlib.error) as error:
        raise SeesayError(f"Cannot read METEOR's paraphrases in {table}: {error}. Install them again.") from error
    return np.concatenate(hashes)
