"""A captioner that says what a test tells it to, for testing the server and its page apart from any model."""

import io
import threading
from types import SimpleNamespace

import numpy as np
from PIL import Image

from seesay.description import Description
from seesay.files.audio import Audio

_stream = io.BytesIO()
Image.new("RGB", (64, 48), "red").save(_stream, "PNG")
PHOTO = _stream.getvalue()
HUM = Audio(np.full(8000, 0.1, np.float32), 8000)


class ScriptedCaptioner:
    folder = SimpleNamespace(path=None, info=SimpleNamespace(language="en", kind="words"))
    narrator = SimpleNamespace(voice_name="hum", preload=lambda: None, speak_text=lambda text: HUM)

    def __init__(self):
        self.says, self.lines, self.reads, self.rates = {}, [], [], []
        self.may_answer = threading.Event()
        self.may_answer.set()

    def describe(self, picture, best=1, read=False):
        self.reads.append(read)
        assert self.may_answer.wait(120)
        fields = {"tokens": ["a", "dog"], "text": "A dog.", "writing": self.lines if read else []} | self.says
        return Description(**fields, _speak=self._speak)

    def _speak(self, rate):
        self.rates.append(rate)
        return HUM
