"""The file of JSON Lines that `describe` writes, and resumes into.

Besides a description's keys, a line has `model`, the fingerprint of the model and its settings,
and `input`: the picture's `place` as seen from this file, its `sha256`, and how it was `voiced`.
The lines of seesay 0.1.0 have no `input`, and their fingerprint is of the network alone.
"""

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from seesay.corpus.names import seen_from
from seesay.errors import SeesayError, counted, warn
from seesay.files.atomic import cannot_write, write_text
from seesay.files.checksums import file_checksum
from seesay.files.overwriting import refusal
from seesay.files.text import escaped

Record = dict[str, Any]  # a description's JSON

_OPENING = b'{"model": "'


def json_line(record: Record) -> str:
    """Readable IPA; a file name that is not valid Unicode is escaped."""
    return escaped(json.dumps(record, ensure_ascii=False))


class ResultsFile:
    """Grows a picture at a time. `records` are the earlier lines that still hold."""

    def __init__(self, path: Path, model: str, networks: Collection[str] = ()) -> None:
        """`networks` are the fingerprints that seesay 0.1.0 gave this model."""
        self._path, self._home, self._model = path, Path(os.path.realpath(path)), model
        self._voiced: str | None = None
        self._begun = False
        self.records = self._read()
        self._names = {record["image"]: self.picture_of(record) for record in self.records}
        early = [record for record in self.records if "input" not in record]
        if any(record["model"] not in ([model] if "input" in record else networks) for record in self.records):
            raise SeesayError(
                f"{path} holds the results of another model, or of other settings "
                "(--set, --best, --read, --any-kind). Use the same, or choose another --output."
            )
        if early:
            warn(
                f"{path} has {counted(len(early), 'line')} from an earlier seesay, which noted neither "
                "its settings nor its folder. They are kept, as results for the files of those names here."
            )

    def _read(self) -> list[Record]:
        if not self._path.exists():
            return []
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            *lines, rest = self._path.read_bytes().split(b"\n")
            records = [json.loads(line) for line in lines if line.strip()]
            with suppress(ValueError):  # an editor may have dropped the last line end
                records, rest = [*records, json.loads(rest)], b""
            # What follows the last line end was being written when a run was stopped.
            start = _OPENING if records else _OPENING + self._model.encode()
            if start.startswith(rest[: len(start)]) and all(map(_is_result, records)):
                return records
        raise refusal([self._path], "Choose another --output.")

    def picture_of(self, record: Record) -> Path:
        if "input" in record:
            return _located(self._home.parent / record["input"]["place"])
        return _located(Path(record["image"]))

    def resume(self, pictures: Iterable[Path], speech: Path | None, voiced: str | None) -> list[Path]:
        """The pictures that are new, changed or unfinished, each once. Their earlier lines are dropped.

        With `speech`, a picture is finished only if it has a WAV file there, `voiced` in this way.
        """
        self._voiced = voiced
        waiting = {_located(picture): picture for picture in pictures}
        kept = []
        for record in self.records:
            picture = self.picture_of(record)
            if picture not in waiting:
                if "error" not in record or os.path.lexists(picture):
                    kept.append(record)
            elif self._is_finished(record, picture, speech):
                kept.append(record)
                del waiting[picture]
        self.records = kept
        return list(waiting.values())

    def _is_finished(self, record: Record, picture: Path, speech: Path | None) -> bool:
        noted = record.get("input")
        if "error" in record or (noted and noted["sha256"] != _content(picture)):
            return False
        if speech is None:
            return True
        audio = _located(Path(record["audio"] or ""))
        in_place = speech.resolve() in (audio, audio.parent) and audio.is_file()
        return in_place and (not noted or noted["voiced"] == self._voiced)

    def add(self, record: Record) -> None:
        picture = _located(Path(record["image"]))
        if self._names.setdefault(record["image"], picture) != picture:
            # Another folder's picture has this name already.
            audio = record.get("audio")
            record = record | {"image": str(picture)} | ({"audio": os.path.abspath(audio)} if audio else {})
        noted = {"place": seen_from(self._home, picture), "sha256": _content(picture), "voiced": self._voiced}
        line = {"model": self._model} | record | {"input": noted}
        if not self._begun:  # only now that there is a new result are unfinished lines dropped
            write_text(self._home, "".join(json_line(kept) + "\n" for kept in self.records))
            self._begun = True
        try:
            with self._path.open("ab") as stream:
                stream.write(json_line(line).encode() + b"\n")
        except OSError as error:
            raise cannot_write(self._path, error) from error


def _located(file: Path) -> Path:
    """One path for a file, however its folder was named. A link to it keeps its own name."""
    return Path(os.path.realpath(file.parent), file.name)


def _content(picture: Path) -> str | None:
    with suppress(OSError):
        if picture.is_file():  # reading a pipe would empty it
            return file_checksum(picture)
    return None


def _is_result(record: Record) -> bool:
    """Whether it has what resuming and the table of corrections read."""
    described = {"text", "confidence", "unsure", "audio"} <= record.keys()
    strings = [record["model"], record["image"], record.get("audio") or ""]
    strings += [*record.get("tokens", ()), *record.get("writing", ())]
    if "input" in record:
        strings += [record["input"][key] or "" for key in ("sha256", "voiced")]
        strings.append(record["input"]["place"])
    if not all(isinstance(value, str) and "\0" not in value for value in strings):
        return False
    return "error" in record or (described and isinstance(record["tokens"], list))
