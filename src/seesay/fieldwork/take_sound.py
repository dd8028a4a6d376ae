"""Checking the sound that a page sends. The page judges a take by the same limits, before it is kept."""

import io
from dataclasses import dataclass

import numpy as np
import soundfile

from seesay.fieldwork.speakers import RefusedError

LONGEST_TAKE = 120  # seconds
SHORTEST_TAKE = 0.3
FRAME = 0.03  # seconds over which loudness is measured
SILENT_BELOW = 0.002  # the loudest frame's RMS, of full scale: -54 dB
LEAST_CONTRAST = 3.0  # the loudest frame over the quiet ones; steady noise has less
FULL_SCALE = 0.985
CLIPPED_ABOVE = 0.0005  # the share of samples at full scale

_RATES = range(8000, 192_001)


@dataclass(frozen=True)
class TakeSound:
    wav: bytes
    fault: str  # "clipped", "faint" or ""


def checked_sound(data: bytes) -> TakeSound:
    """The same samples in a new WAV file, which holds nothing else."""
    not_sound = RefusedError("not_sound", "A take is a mono WAV file of 16 or 24 bits.")
    if data[:4] != b"RIFF":
        raise not_sound
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            rate, subtype = file.samplerate, file.subtype
            if subtype not in ("PCM_16", "PCM_24") or file.channels != 1 or rate not in _RATES:
                raise not_sound
            if file.frames > LONGEST_TAKE * rate:
                raise RefusedError("too_long", f"A take lasts at most {LONGEST_TAKE} seconds.")
            samples = file.read(dtype="int32")
    except soundfile.SoundFileError as error:
        raise not_sound from error
    if _is_cut_short(data):
        raise RefusedError("broke_off", "The take is shorter than its header says. Send it again.")
    fault = _fault(samples / 2**31, rate)
    if fault == "silent":
        raise RefusedError("silent", "The take is silent, or too short.")
    stream = io.BytesIO()
    soundfile.write(stream, samples, rate, subtype, format="WAV")
    return TakeSound(stream.getvalue(), fault)


def _is_cut_short(wav: bytes) -> bool:
    """libsndfile reads such a file without complaint."""
    start = 12
    while start + 8 <= len(wav):
        size = int.from_bytes(wav[start + 4 : start + 8], "little")
        if wav[start : start + 4] == b"data":
            return start + 8 + size > len(wav)
        start += 8 + size + size % 2
    return True


def _fault(samples: np.ndarray, rate: int) -> str:
    if len(samples) < SHORTEST_TAKE * rate:
        return "silent"
    size = round(FRAME * rate)
    levels = samples[: len(samples) // size * size].reshape(-1, size).std(axis=1)
    if levels.max() < SILENT_BELOW:
        return "silent"
    if np.mean(np.abs(samples) >= FULL_SCALE) > CLIPPED_ABOVE:
        return "clipped"
    return "faint" if levels.max() < LEAST_CONTRAST * np.percentile(levels, 10) else ""
