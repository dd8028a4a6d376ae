"""The file of JSON Lines that `describe` writes, and resumes into."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from seesay.errors import SeesayError
from seesay.files.atomic import cannot_write, write_text
from seesay.files.text import escaped

Record = dict[str, Any]  # a description's JSON


def json_line(record: Record) -> str:
    """Readable IPA; a file name that is not valid Unicode is escaped."""
    return escaped(json.dumps(record, ensure_ascii=False))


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
