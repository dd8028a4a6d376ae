"""Where `describe` puts its results: WAV files, a file that it can resume into, and a table to correct."""

import hashlib
import json
import os
import struct
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from seesay.corpus.names import seen_from
from seesay.errors import SeesayError, UsageError
from seesay.files.atomic import cannot_write, write_bytes, write_text
from seesay.files.audio import Audio
from seesay.files.tables import write_table
from seesay.files.text import escaped

Record = dict[str, Any]  # a description's JSON


def json_line(record: Record) -> str:
    """Readable IPA; a file name that is not valid Unicode is escaped."""
    return escaped(json.dumps(record, ensure_ascii=False))


class SpeechFiles:
    """Saves each picture's speech. In a folder, a file is replaced only by new speech for the same picture."""

    def __init__(self, target: Path, pictures: int) -> None:
        self._target = target
        self._single = target.suffix.lower() == ".wav" and not target.is_dir()
        if self._single and pictures > 1:
            raise UsageError(f"{pictures} pictures cannot share {target}. Give --speak a folder.")
        if not self._single and (target.is_file() or target.suffix.lower() in (".mp3", ".ogg", ".flac", ".m4a")):
            raise UsageError(f"--speak takes FILE.wav or a folder, not {target}.")
        self._taken: set[str] = set()  # folded, so that the files can move to a system that ignores case

    def save(self, audio: Audio, picture: Path) -> Path:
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


class ResultsFile:
    """JSON Lines that grow a picture at a time. Opened again, it keeps the pictures that are finished."""

    def __init__(self, path: Path, model: str, spoken: bool) -> None:
        """Each line notes the `model`'s fingerprint, so that two models' captions are never mixed."""
        self._path, self._model, self._begun = path, model, False
        records = self._read()
        if any(record["model"] != model for record in records):
            raise SeesayError(f"{path} holds the results of another model. Choose another --output.")
        self.finished = [
            record
            for record in records
            if "error" not in record and (not spoken or os.path.isfile(record["audio"] or ""))
        ]

    def _read(self) -> list[Record]:
        if not self._path.exists():
            return []
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            *lines, rest = self._path.read_bytes().split(b"\n")
            records = [json.loads(line) for line in lines if line.strip()]
            # What follows the last line end was being written when a run was stopped.
            ours = b'{"model": "'.startswith(rest[:11]) and (records or self._model.encode().startswith(rest[11:23]))
            if ours and all(map(_is_result, records)):
                return records
        raise SeesayError(f"{self._path} is there already, and `describe` did not write it. Choose another --output.")

    def add(self, record: Record) -> None:
        if not self._begun:  # only now that there is a new result are unfinished lines dropped
            write_text(self._path, "".join(json_line(kept) + "\n" for kept in self.finished))
            self._begun = True
        try:
            with self._path.open("ab") as stream:
                stream.write(json_line({"model": self._model} | record).encode() + b"\n")
        except OSError as error:
            raise cannot_write(self._path, error) from error


def _is_result(record: Record) -> bool:
    """Whether it has what resuming and the table of corrections read."""
    described = {"text", "confidence", "unsure", "audio"} <= record.keys() and isinstance(record["tokens"], list)
    strings = [record["model"], record["image"], record.get("audio") or "", *record.get("tokens", ())]
    return (described or "error" in record) and all(isinstance(value, str) for value in strings)


def write_corrections_table(path: Path, records: Iterable[Record], column: str) -> None:
    """A corpus table whose `phones` or `caption` column can be corrected and trained on."""
    rows = []
    for record in records:
        if "error" not in record:
            said = " ".join(record["tokens"]) if column == "phones" else record["text"]
            picture = seen_from(path, Path(record["image"]))
            rows.append(
                [
                    picture,
                    said if record["tokens"] or record.get("source") else "",
                    record["confidence"],
                    record["unsure"],
                ]
            )
    write_table(path, ["image", column, "confidence", "unsure"], rows)
