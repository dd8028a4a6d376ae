"""Speakers who each have a word and a pitch of their own, so that anything made of their takes gives them away."""

import base64
import io
import re
import secrets

import numpy as np
import soundfile
from support.field import EVERYTHING, hum, open_recorder

import seesay
from seesay.fieldwork import consent, review
from seesay.fieldwork.store import TAKES

VOICES = {"Ana": ("nanana", 220), "Ben": ("bobobo", 330), "Cy": ("kikiki", 495)}
NEAREST = ["--recipe", "nearest", "--language", "mdw", "--set", "start=none"]


class Village:
    def __init__(self, folder):
        self.folder, self.recorder, self.keys = folder, open_recorder(folder), {}
        self.store, self.takes, self.pictures = self.recorder.store, folder / "takes", folder / "pictures"
        self.table, self.picture = self.takes / TAKES, self.pictures / "red-circle.png"

    def join(self, name, uses=EVERYTHING, named=True):
        self.keys[name] = secrets.token_hex(16)
        speaker = consent.answer(self.store, self.keys[name], uses)
        if named:
            consent.rename(self.store, speaker.id, name)
        return self

    def record(self, name, takes=1, voice_of=None):
        """Returns the last take's name, or None if they have described every picture."""
        (word, pitch), key, audio = VOICES[voice_of or name], self.keys[name], None
        for _ in range(takes):
            if shown := self.recorder.next_picture(key):
                self.recorder.keep(key, take := secrets.token_hex(6), shown.id, hum(pitch).to_wav_bytes())
                (audio,) = [row["audio"] for row in self.store.rows(TAKES) if take in row["audio"]]
                review.write_cell(self.store, audio, "caption", f"{word} {word}")
        return audio

    def withdraw(self, name):
        consent.answer(self.store, self.keys[name], [], withdrawn=True)

    def train(self, out="model", *corpora, **options):
        settings = {"start": "none"} | options.pop("settings", {})
        corpora = corpora or [self.takes]
        return seesay.train(
            corpora, self.folder / out, recipe="nearest", language="mdw", settings=settings, **options
        ).path


def village_of(folder, *names, takes=2):
    village = Village(folder)
    for name in names:
        village.join(name).record(name, takes)
    return village


def heard(sound):
    """Who hums in the bytes of a sound file."""
    samples, rate = soundfile.read(io.BytesIO(sound))
    power = np.abs(np.fft.rfft(samples)) ** 2
    pitches = np.fft.rfftfreq(len(samples), 1 / rate)
    return {name for name, (_, pitch) in VOICES.items() if power[abs(pitches - pitch) < 8].sum() > 0.2 * power.sum()}


def read(text):
    return {name for name, (word, _) in VOICES.items() if word in text}


def found_in(path):
    """Whose words or sounds a file or a folder holds."""
    if path.is_dir():
        return set().union(*map(found_in, path.iterdir()))
    if not path.exists():
        return set()
    content = path.read_bytes()
    if path.suffix in (".wav", ".flac", ".mp3"):
        return heard(content)
    text = content.decode(errors="ignore")
    sounds = map(base64.b64decode, re.findall(r"data:audio/\w+;base64,([\w+/=]+)", text))
    return read(text).union(*map(heard, sounds))
