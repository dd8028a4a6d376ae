"""Answering with the stored description, and its recording, that fits a picture best."""

from seesay.captioner.answerers import Answer
from seesay.errors import UsageError
from seesay.model.folder import ModelFolder, damaged
from seesay.model.gallery import CLOSE
from seesay.model.stored import RECORDINGS, Chooser, load_descriptions, recording_path
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features


class NearestAnswerer:
    def __init__(self, model: ModelFolder, search: SearchSettings) -> None:
        if search != model.info.search:
            raise UsageError("This model answers with stored descriptions, and has no search. Leave out --set.")
        self._folder, self._stored = model.path, load_descriptions(model.path)
        self._chooser = Chooser.load(model.path, self._stored, model.info.encoder.backbone.pooled_width)
        for number in (stored.recording for stored in self._stored):
            if number is not None and not recording_path(model.path, number).is_file():
                raise damaged(model.path, f"{RECORDINGS}/{number}.flac is missing")

    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        rankings = self._chooser.ranking(features.pooled)[:, :best].tolist()
        strange = (self._chooser.gallery.closeness(features.pooled) < CLOSE).tolist()
        return [[self._answer(n, unsure) for n in own] for own, unsure in zip(rankings, strange, strict=True)]

    def _answer(self, number: int, unsure: bool) -> Answer:
        stored = self._stored[number]
        return Answer(
            [list(piece) for piece in stored.pieces],
            unsure=unsure,
            source=stored.source,
            text=stored.text,
            recording=None if stored.recording is None else recording_path(self._folder, stored.recording),
        )


ANSWERER = NearestAnswerer
