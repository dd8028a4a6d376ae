"""Saving each picture's speech as a WAV file."""

import hashlib
import os
import struct
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

from seesay.errors import UsageError
from seesay.files.atomic import write_bytes
from seesay.files.audio import Audio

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
