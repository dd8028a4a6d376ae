"""Playing sound through the player that the system has."""

import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seesay.errors import SeesayError
from seesay.files.audio import Audio
from seesay.speech.effects import saving

_PLAYERS = (
    ("afplay",),
    ("pw-play",),
    ("paplay",),
    ("aplay", "-q"),
    ("play", "-q"),
    ("ffplay", "-nodisp", "-autoexit", "-loglevel", "error"),
    ("mpv", "--no-video", "--really-quiet"),
)
_GRACE_SECONDS = 15  # for a sound server that never answers


def play(speech: Audio | Iterable[Audio]) -> None:
    """Play a sound, or the phrases of a text: each is made while the one before it plays."""
    phrases = iter([speech] if isinstance(speech, Audio) else speech)
    with ThreadPoolExecutor(1) as maker:
        audio = next(phrases, None)
        while audio is not None:
            following = maker.submit(next, phrases, None)
            _play_one(audio)
            audio = following.result()


def deliver(phrases: Iterable[Audio], path: Path | None, aloud: bool) -> None:
    """Save speech, play it, or both. The file is written even if the loudspeaker fails."""
    phrases = saving(phrases, path) if path else iter(phrases)
    try:
        if aloud:
            play(phrases)
    except SeesayError:
        deque(phrases if path else (), maxlen=0)
        raise
    deque(phrases, maxlen=0)


def _play_one(audio: Audio) -> None:
    """Play to the end. Each installed player is tried until one works."""
    if sys.platform == "win32":
        import winsound

        try:
            winsound.PlaySound(audio.to_wav_bytes(), winsound.SND_MEMORY)
        except RuntimeError as error:
            raise SeesayError(f"Cannot play sound: {error}. Write a WAV file instead.") from error
        return
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        audio.save(path)
        for name, *options in _PLAYERS:
            if program := shutil.which(name):
                if not (failure := _run([program, *options, str(path)], audio.seconds + _GRACE_SECONDS)):
                    return
                failures.append(f"{name}: {failure}")
    if failures:
        raise SeesayError(f"Cannot play sound ({'; '.join(failures)}). Check the speakers, or write a WAV file.")
    names = ", ".join(name for name, *_ in _PLAYERS[1:])
    raise SeesayError(f"Cannot play sound: no player was found. Install one of {names}, or write a WAV file.")


def _run(command: list[str], seconds: float) -> str:
    """What went wrong, or "" if nothing did."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return "no answer"
    except OSError as error:
        return error.strerror or "it does not start"
    last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:100]
    # ffplay reports a missing sound device, yet exits with 0.
    failed = done.returncode != 0 or (Path(command[0]).stem == "ffplay" and bool(last_line))
    return (last_line or f"exit code {done.returncode}") if failed else ""
