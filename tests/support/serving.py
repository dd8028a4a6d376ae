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
    """Its speech has `phrase_count` phrases. Those after the first wait for `may_go_on`."""

    narrator = SimpleNamespace(voice_name="hum", preload=lambda: None, speak_text=lambda text: HUM)

    def __init__(self, language="en"):
        self.folder = SimpleNamespace(path=None, info=SimpleNamespace(language=language, kind="words"))
        self.says, self.lines, self.reads, self.rates = {}, [], [], []
        self.phrase_count, self.phrase, self.refusal = 1, HUM, None
        self.may_answer, self.may_go_on = threading.Event(), threading.Event()
        self.may_answer.set()
        self.may_go_on.set()

    def latest(self):
        return self

    def require(self, speech=False):
        if self.refusal:
            raise self.refusal

    def describe(self, picture, best=1, read=False):
        self.reads.append(read)
        assert self.may_answer.wait(120)
        writing = self.lines if read else []
        lines = [{"text": text, "unsure": False} for text in writing]
        fields = {"tokens": ["a", "dog"], "text": "A dog.", "writing": writing, "lines": lines} | self.says
        return Description(**fields, _speak=self)

    def __call__(self, rate):
        self.rates.append(rate)
        return self.phrase

    def phrases(self, rate):
        for place in range(self.phrase_count):
            assert not place or self.may_go_on.wait(120)
            yield self(rate)
