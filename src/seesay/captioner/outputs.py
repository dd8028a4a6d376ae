"""Where a run of `describe` puts its results: speech, a file to resume into, and a table."""

import hashlib
import os
import struct
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from seesay.captioner.captioner import Captioner, Read
from seesay.captioner.corrections import write_corrections
from seesay.captioner.fingerprint import early_fingerprints, fingerprint
from seesay.captioner.results_file import Record, ResultsFile
from seesay.description import Description
from seesay.errors import SeesayError, UsageError, note
from seesay.files.atomic import write_bytes
from seesay.files.audio import Audio
from seesay.files.locks import sole_writer
from seesay.files.tables import check_table_suffix

STDOUT = Path("-")


class SpeechFiles:
    """Saves each picture's speech. In a folder, a file is replaced only by new speech for the same picture."""

    def __init__(self, target: Path, pictures: int) -> None:
        self._target = target
        self._single = target == STDOUT or (target.suffix.lower() == ".wav" and not target.is_dir())
        if self._single and pictures > 1:
            raise UsageError(f"{pictures} pictures cannot share {target}. Give --speak a folder.")
        if not self._single and (target.is_file() or target.suffix.lower() in (".mp3", ".ogg", ".flac", ".m4a")):
            raise UsageError(f"--speak takes FILE.wav or a folder, not {target}.")
        if target == STDOUT and sys.stdout.isatty():
            raise UsageError("--speak - writes a WAV file to stdout. Pipe it somewhere, or use --play.")
        self._taken: set[str] = set()  # folded, so that the files can move to a system that ignores case

    def save(self, audio: Audio, picture: Path) -> Path:
        if self._target == STDOUT:
            sys.stdout.buffer.write(audio.to_wav_bytes())
            sys.stdout.buffer.flush()
            return STDOUT
        # A RIFF chunk, which players skip, tells our file for this picture from a recording of the same name.
        mark = b"ssay" + struct.pack("<I", 16) + hashlib.sha256(os.fsencode(picture.resolve())).digest()[:16]
        path = self._target if self._single else self._free_name(picture.stem, mark)
        body = audio.to_wav_bytes()[8:] + mark
        write_bytes(path, b"RIFF" + struct.pack("<I", len(body)) + body)
        return path

    def _free_name(self, stem: str, mark: bytes) -> Path:
        path, number = self._target / f"{stem}.wav", 1
        while _folded(path) in self._taken or (path.exists() and not _ends_with(path, mark)):
            number += 1
            path = self._target / f"{stem}-{number}.wav"
        self._taken.add(_folded(path))
        return path


def _folded(path: Path) -> str:
    return unicodedata.normalize("NFC", path.name).casefold()


def _ends_with(path: Path, mark: bytes) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        stream.seek(-len(mark), os.SEEK_END)
        return stream.read() == mark
    return False


@dataclass(frozen=True)
class DescribeOptions:
    """What the command was asked for."""

    pictures: list[Path]
    speak: Path | None = None
    output: Path | None = None
    table: Path | None = None
    rate: float = 1.0
    best: int = 1
    read: Read = False


class Outputs:
    """`waiting` has the pictures that no earlier run has finished."""

    def __init__(self, captioner: Captioner, run: DescribeOptions) -> None:
        self.waiting, self._run, self._captioner = run.pictures, run, captioner
        self._speech = SpeechFiles(run.speak, len(run.pictures)) if run.speak else None
        self._results = None
        self.rows: list[tuple[Path, Record]] = []  # for the table
        if run.output:
            model = fingerprint(captioner, run.best, run.read)
            results = ResultsFile(run.output, model, early_fingerprints(captioner.folder))
            voiced = f"{captioner.narrator.voice_name} at {run.rate:g}" if run.speak else None
            self._results, self.waiting = results, results.resume(run.pictures, run.speak, voiced)
            self.rows = [(results.picture_of(one), one) for one in results.records if "error" not in one]
            if self.rows:
                note(f"{run.output} has {len(self.rows)} pictures already; {len(self.waiting)} to go.")

    def add(self, description: Description, audio: Audio | None) -> None:
        self._captioner.require(speech=bool(audio))
        picture = Path(description.image or "")
        if audio and self._speech:
            description.audio = str(self._speech.save(audio, picture))
        record = description.to_json()
        if self._results:
            self._results.add(record)
        if self._run.table and not description.error:
            self.rows.append((picture, record))


@contextmanager
def open_outputs(captioner: Captioner, run: DescribeOptions) -> Iterator[Outputs]:
    """Check every output before any work, and keep other runs away from them until the table is written."""
    if run.output == Path("-"):
        raise UsageError("--output takes a file. To print the lines, use --json.")
    if run.table:
        check_table_suffix(run.table)
    if run.table and run.output and run.table.resolve() == run.output.resolve():
        raise UsageError("--output and --table need a file each.")
    with ExitStack() as locks:
        for path in filter(None, (run.output, run.table)):
            locks.enter_context(sole_writer(path))
        if run.table and run.table.exists():
            raise SeesayError(f"{run.table} is there already, and may hold corrections. Choose another --table.")
        captioner.require(speech=bool(run.speak))
        outputs = Outputs(captioner, run)
        yield outputs
        if run.table:
            captioner.require()
            write_corrections(run.table, outputs.rows, captioner.folder.info.kind, bool(run.read))
