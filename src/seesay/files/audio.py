"""Sound in memory, and reading it from files as people record them."""

import io
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from seesay.errors import SeesayError, require
from seesay.files.atomic import write_bytes

_NEEDS_FFMPEG = frozenset({".m4a", ".aac", ".webm", ".mp4", ".amr", ".awb", ".3gp", ".3gpp", ".3ga"})
AUDIO_SUFFIXES = _NEEDS_FFMPEG | {".wav", ".flac", ".mp3", ".opus", ".ogg", ".oga", ".aif", ".aiff"}
LONGEST_READ = 3600  # seconds held in memory at once; `read_pieces` has no limit
_MOST_SAMPLES = LONGEST_READ * 48_000 * 2  # of all channels: a small file of silence may unpack to any size
_RATES = range(1000, 768_001)
_SILENCE = 1e-4  # a peak of -80 dB: three steps of 16-bit sound
_CONTAINER = re.compile(rb".{4}ftyp|\x1aE\xdf\xa3|#!AMR", re.S)  # how MP4, WebM and AMR files begin


class AudioError(SeesayError):
    """A recording that cannot be used. The message names the file."""


@dataclass(frozen=True, eq=False)
class Audio:
    """One channel of sound: float32 samples from -1 to 1, `rate` of them a second."""

    samples: np.ndarray
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def silent(self) -> bool:
        return not len(self.samples) or float(np.ptp(self.samples)) < 2 * _SILENCE

    def resample(self, rate: int) -> "Audio":
        if rate == self.rate:
            return self
        import soxr

        return Audio(soxr.resample(self.samples, self.rate, rate), rate)

    def pcm(self) -> bytes:
        """The samples as little-endian 16-bit integers."""
        return np.round(np.clip(self.samples, -1, 1) * 32767).astype("<i2").tobytes()

    def to_wav_bytes(self) -> bytes:
        """The sound as a 16-bit WAV file."""
        import wave

        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as file:
            file.setparams((1, 2, self.rate, len(self.samples), "NONE", ""))
            file.writeframes(self.pcm())
        return buffer.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a 16-bit WAV file."""
        write_bytes(Path(path), self.to_wav_bytes())


def audio_seconds(path: str | os.PathLike[str]) -> float:
    """The length of a recording, from its header where that gives it."""
    with _open(Path(path)) as source:
        return source.seconds


def read_audio(
    path: str | os.PathLike[str],
    rate: int | None = None,
    start: float | None = None,
    end: float | None = None,
) -> Audio:
    """Read a recording, or the stretch between two times in seconds, as one channel at `rate`."""
    path, start = Path(path), max(start or 0.0, 0.0)
    with _open(path) as source:
        longest = min(LONGEST_READ, _MOST_SAMPLES / (source.rate * max(source.channels, 1)))
        if min(source.seconds, math.inf if end is None else end) - start > longest:
            raise AudioError(f"{path} is over {longest / 60:.3g} minutes long. Cut it, or give a start and an end.")
        channels = source.read(start, end)  # [samples, channels]
        if not len(channels):
            place = f" from {start:g} s on: it lasts {source.seconds:.1f} s" if start else ""
            raise AudioError(f"{path} holds no sound{place}. Check the file and the times.")
        audio = Audio(_mix(channels), source.rate)
    return audio.resample(rate or audio.rate)


def read_pieces(
    path: Path, rate: int, longest: float, start: float | None = None, end: float | None = None
) -> Iterator[tuple[float, Audio]]:
    """Read a recording of any length as (start time, piece), cutting where it is quietest."""
    at, end = max(start or 0.0, 0.0), min(audio_seconds(path), math.inf if end is None else end)
    while end - at > longest:
        samples = read_audio(path, rate, at, at + longest).samples
        step = rate // 50
        energy = np.square(samples[: len(samples) // step * step]).reshape(-1, step).sum(axis=1)
        if len(energy) < 0.9 * longest * 50:  # the file is shorter than its header says
            yield at, Audio(samples, rate)
            return
        # Smoothing finds a pause, and not the short silence before a p or a t.
        around = np.convolve(energy, np.hanning(15), "same")
        first = len(energy) // 3
        cut = (first + int(np.argmin(around[first : len(energy) - 7]))) * step
        yield at, Audio(samples[:cut], rate)
        at += cut / rate
    yield at, read_audio(path, rate, at, end)


def _mix(channels: np.ndarray) -> np.ndarray:
    """Average the channels, unless they cancel, as they do with a miswired microphone."""
    channels = np.nan_to_num(channels, nan=0.0, posinf=0.0, neginf=0.0)
    peak = float(np.abs(channels).max())
    if peak > 1:  # float files may go past full scale
        channels /= peak
    mean = channels.mean(axis=1, dtype=np.float32)
    if channels.shape[1] > 1:
        energy = np.square(channels).sum(axis=0)
        if np.square(mean).sum() < 0.1 * energy.max():
            return np.ascontiguousarray(channels[:, energy.argmax()])
    return mean


class _SoundFile:
    """WAV, FLAC, MP3, Ogg and AIFF, through libsndfile."""

    def __init__(self, file: Any) -> None:
        self.file, self.rate, self.seconds = file, file.samplerate, file.frames / file.samplerate
        self.channels = file.channels

    def read(self, start: float, end: float | None) -> np.ndarray:
        first = round(start * self.rate)
        last = self.file.frames if end is None else min(round(end * self.rate), self.file.frames)
        if last <= first:
            return np.zeros((0, 1), np.float32)
        # An MP3 frame borrows bits from those before it, so decoding starts early.
        early = min(first, self.rate // 2) if self.file.format == "MP3" else 0
        if first > early:
            self.file.seek(first - early)
        return self.file.read(last - first + early, dtype="float32", always_2d=True)[early:]


class _Container:
    """M4A, WebM, AMR and the sound of videos, through FFmpeg."""

    def __init__(self, container: Any, av: Any) -> None:
        self.container, self.stream = container, container.streams.audio[0]
        self.rate, self.channels = self.stream.rate or 0, self.stream.channels
        self.to_float = av.AudioResampler(format="fltp")
        self.origin = float((self.stream.start_time or 0) * self.stream.time_base)
        if self.stream.duration:
            self.seconds = float(self.stream.duration * self.stream.time_base)
        else:  # browsers write no length
            self.seconds = sum(frame.samples / frame.rate for frame in container.decode(self.stream))
            container.seek(0)

    def read(self, start: float, end: float | None) -> np.ndarray:
        if start > 1:
            self.container.seek(int((self.origin + start - 1) / self.stream.time_base), stream=self.stream)
        blocks, first = [], None
        for frame in self.container.decode(self.stream):
            time = (frame.time or 0.0) - self.origin
            if end is not None and time >= end:
                break
            first = time if first is None else first
            blocks += [block.to_ndarray().T for block in self.to_float.resample(frame)]
        if first is None or not blocks:
            return np.zeros((0, 1), np.float32)
        last = None if end is None else round((end - first) * self.rate)
        return np.concatenate(blocks)[max(round((start - first) * self.rate), 0) : last]


@contextmanager
def _open(path: Path) -> Iterator[_SoundFile | _Container]:
    import soundfile

    broken = f"{path} is damaged, or is not a recording. Export it as WAV, FLAC, MP3, Opus or M4A."
    try:
        with path.open("rb", buffering=0) as stream:
            head = stream.read(12)
            if not head:
                raise AudioError(f"{path} is an empty file. Copy it from the recorder again.")
            stream.seek(0)
            try:
                file = soundfile.SoundFile(os.dup(stream.fileno()))
            except soundfile.SoundFileError:
                file = None
            if file is not None:
                with file:
                    if file.frames < 2**62:  # else the header gives no length
                        yield _checked(_SoundFile(file), path)
                        return
            elif not _CONTAINER.match(head) and path.suffix.lower() not in _NEEDS_FFMPEG:
                raise AudioError(broken)
        av = require("av", "media", f"Reading {path}")
        try:
            formats = {"format_whitelist": "mov,mp4,m4a,matroska,webm,aac,ogg,flac,wav,mp3,amr"}  # no playlists
            with (
                path.open("rb") as content,
                av.open(content, "r", options=formats, metadata_errors="ignore") as media,
            ):
                if not media.streams.audio or media.streams.audio[0].codec_context is None:
                    raise AudioError(f"{path} has no sound track that can be read. Export its sound as WAV.")
                yield _checked(_Container(media, av), path)
        except (av.FFmpegError, ValueError) as error:
            raise AudioError(broken) from error
    except soundfile.SoundFileError as error:
        raise AudioError(broken) from error
    except OSError as error:
        cause = f"Cannot read {path}: {error.strerror or error}"
        raise AudioError(f"{cause}. Check the name and its permissions.") from error


def _checked(source: _SoundFile | _Container, path: Path) -> _SoundFile | _Container:
    if source.rate not in _RATES:
        raise AudioError(f"{path} is damaged: it claims {source.rate} samples a second. Export it again.")
    return source
