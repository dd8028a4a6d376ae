"""What runs in Ray's processes: reading the files, and describing them."""

import functools
import logging
import os
import pickle
import platform
from collections.abc import Iterator
from dataclasses import dataclass, field
from logging.handlers import BufferingHandler
from pathlib import Path

from seesay.captioner.batches import BATCH
from seesay.captioner.captioner import Captioner, Read
from seesay.captioner.fingerprint import fingerprint
from seesay.description import Description
from seesay.errors import SeesayError
from seesay.files.audio import Audio
from seesay.files.pictures import PictureError, unreadable
from seesay.search.settings import SearchSettings

Row = dict[str, bytes]  # Ray Data's row. Its one column, "batch", is a pickle


@dataclass(frozen=True)
class Job:
    """All that a worker needs to answer as the command's own captioner would."""

    model: str
    voice: str | None
    search: SearchSettings
    any_kind: bool
    best: int
    read: Read
    rate: float | None  # None for no speech
    fingerprint: str


@dataclass
class Done:
    """One batch's results. `failure` came after them, and ends the run."""

    results: list[tuple[Description, Audio | None]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    machine: str = field(default_factory=platform.node)


def read_files(row: Row) -> Iterator[Row]:
    """From the command's folder and all its pictures' names, to batches of names with their bytes."""
    folder, names = pickle.loads(row["batch"])
    for start in range(0, len(names), BATCH):
        files = [(name, _content(folder, name)) for name in names[start : start + BATCH]]
        yield {"batch": pickle.dumps(files)}


def _content(folder: Path, name: str) -> bytes | PictureError:
    try:
        return (folder / name).read_bytes()
    except (OSError, MemoryError) as error:
        return unreadable(name, error)


def describe_files(row: Row, job: Job) -> Row:
    done = Done()
    log, heard = logging.getLogger("seesay"), BufferingHandler(capacity=2**20)
    heard.setLevel(logging.WARNING)
    log.addHandler(heard)
    try:
        for description in _descriptions(pickle.loads(row["batch"]), job):
            audio = description.speak(job.rate) if job.rate and not description.error else None
            done.results.append((description, audio))
    except SeesayError as error:
        done.failure = str(error)
    finally:
        log.removeHandler(heard)
    done.warnings = [record.getMessage() for record in heard.buffer]
    return {"batch": pickle.dumps(done)}


def _descriptions(files: list[tuple[str, bytes | PictureError]], job: Job) -> Iterator[Description]:
    readable = [content for _, content in files if isinstance(content, bytes)]
    described = _captioner(job).describe_many(readable, job.best, job.read)
    for name, content in files:
        if isinstance(content, bytes):
            description = next(described)
            description.error = description.error and description.error.replace("the picture", name, 1)
        else:
            description = Description(error=str(content))
        description.id, description.image = Path(name).name, name
        yield description


@functools.cache
def _captioner(job: Job) -> Captioner:
    """Ray keeps a worker's process from batch to batch, so this loads once in each."""
    os.environ |= {"SEESAY_THREADS": "1", "SEESAY_DEVICE": "cpu"}  # a worker has one core
    captioner = Captioner(job.model, job.voice, job.search, job.any_kind)
    if fingerprint(captioner, job.best, job.read) != job.fingerprint:
        raise SeesayError(f"Its {job.model} is not the command's. Give each machine the same seesay and model.")
    return captioner
