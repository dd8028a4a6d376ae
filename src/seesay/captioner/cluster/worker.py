"""What runs in Ray's processes: reading the files, and describing them."""

import functools
import logging
import os
import pickle
import platform
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from logging.handlers import BufferingHandler
from pathlib import Path

from seesay.captioner.batches import BATCH
from seesay.captioner.captioner import Captioner, Read
from seesay.captioner.fingerprint import fingerprint
from seesay.description import Description
from seesay.errors import SeesayError
from seesay.files.audio import Audio
from seesay.search.settings import SearchSettings

Row = dict[str, bytes]  # Ray Data's row. Its one column, "batch", is a pickle
File = tuple[str, bytes | None]  # a picture's name, and its content if that can be sent

_LARGEST_FILE = 2**26


@dataclass(frozen=True)
class DescribeTask:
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
    """One batch's results, with None for a picture that is left to the command. A `failure` ends the run."""

    results: list[tuple[Description, Audio | None] | None] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    machine: str = field(default_factory=platform.node)


def read_files(row: Row) -> Iterator[Row]:
    """From the command's folder and all its pictures' names, to batches of names with their bytes."""
    folder, names = pickle.loads(row["batch"])
    for start in range(0, len(names), BATCH):
        files = [(name, _content(folder / name)) for name in names[start : start + BATCH]]
        yield {"batch": pickle.dumps(files)}


def _content(path: Path) -> bytes | None:
    """A pipe can be read only by the command, and a huge file would fill Ray's store."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _LARGEST_FILE:
            return path.read_bytes()
    return None


def describe_files(row: Row, job: DescribeTask) -> Row:
    done = Done()
    log, heard = logging.getLogger("seesay"), BufferingHandler(capacity=2**20)
    heard.setLevel(logging.WARNING)
    try:
        captioner = _captioner(job)  # the command has given the model's own warnings
        log.addHandler(heard)
        for found in _descriptions(captioner, pickle.loads(row["batch"]), job):
            done.results.append((found, found.speak(job.rate) if job.rate else None) if found else None)
    except Exception as error:  # Ray would hide what it says
        done.failure = str(error) if isinstance(error, SeesayError) else repr(error)
    finally:
        log.removeHandler(heard)
    done.warnings = [record.getMessage() for record in heard.buffer]
    return {"batch": pickle.dumps(done)}


def _descriptions(captioner: Captioner, files: list[File], job: DescribeTask) -> Iterator[Description | None]:
    described = captioner.describe_many([content for _, content in files if content], job.best, job.read)
    for name, content in files:
        if content and not (description := next(described)).error:
            description.id, description.image = Path(name).name, name
            yield description
        else:
            yield None


@functools.cache
def _captioner(job: DescribeTask) -> Captioner:
    """Ray keeps a worker's process from batch to batch, so this loads once in each."""
    os.environ |= {"SEESAY_THREADS": "1", "SEESAY_DEVICE": "cpu"}  # a worker has one core
    captioner = Captioner(job.model, job.voice, job.search, job.any_kind)
    if fingerprint(captioner, job.best, job.read) != job.fingerprint:
        raise SeesayError(f"Its {job.model} is not the command's. Give each machine the same seesay and model.")
    return captioner
