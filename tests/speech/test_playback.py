import shutil
import sys

import numpy as np
import pytest

from seesay.errors import SeesayError
from seesay.files.audio import Audio, read_audio
from seesay.speech.playback import deliver, play

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows plays sound without a program")
SOUND = Audio(np.linspace(-1, 1, 800, dtype=np.float32), 8000)


def install(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def test_the_first_player_that_works_gets_the_sound(tmp_path, monkeypatch):
    install(tmp_path, "paplay", "exit 1")
    install(tmp_path, "aplay", f'{shutil.which("cp")} "$2" "{tmp_path}/heard.wav"')
    monkeypatch.setenv("PATH", str(tmp_path))
    play(SOUND)
    assert (tmp_path / "heard.wav").read_bytes() == SOUND.to_wav_bytes()


def test_failures_say_why(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SeesayError, match="no player"):
        play(SOUND)
    install(tmp_path, "paplay", "echo Connection refused >&2; exit 1")
    with pytest.raises(SeesayError, match="paplay: Connection refused"):
        play(SOUND)


def test_playing_starts_before_the_text_is_all_made(tmp_path, monkeypatch):
    install(tmp_path, "aplay", f'echo played >> "{tmp_path}/log"')
    monkeypatch.setenv("PATH", str(tmp_path))
    was_playing = []

    def phrases():
        for _ in range(3):
            was_playing.append((tmp_path / "log").exists())
            yield SOUND

    play(phrases())
    assert was_playing[-1]
    assert (tmp_path / "log").read_text().split() == ["played"] * 3


def test_the_file_is_whole_although_nothing_can_play(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SeesayError, match="no player"):
        deliver([SOUND] * 4, tmp_path / "out.wav", aloud=True)
    assert read_audio(tmp_path / "out.wav").seconds == pytest.approx(4 * SOUND.seconds)
