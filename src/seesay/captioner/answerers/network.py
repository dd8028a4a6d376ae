"""Answering with a trained network and a search."""

import numpy as np

from seesay.captioner.answerers import Answer
from seesay.captioner.steering import Steering
from seesay.errors import UsageError
from seesay.language.vocabulary import Vocabulary
from seesay.model.confidence import Familiar, judge
from seesay.model.folder import ModelFolder
from seesay.model.graphs import OnnxGraphs
from seesay.search.decode import decode
from seesay.search.graphs import Candidate
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features


class NetworkAnswerer:
    def __init__(self, model: ModelFolder, search: SearchSettings) -> None:
        info = model.info
        if search.method != info.search.method:
            raise UsageError(
                f"This model's network suits the search method '{info.search.method}' only. Leave that setting out."
            )
        if (search.typicality is None) != (info.search.typicality is None):
            raise UsageError("Only the recipes words, phones and units have the setting 'typicality'. Leave it out.")
        if search.samples:
            raise UsageError("Only a model that started from `en` draws samples. Leave that setting out.")
        self._steering = Steering(info.vocabulary) if info.things else None
        self.graphs = OnnxGraphs(model)
        self._search, self._calibration = search, info.calibration
        self._vocabulary = Vocabulary(info.vocabulary)
        width = info.encoder.backbone.pooled_width
        self._familiar = Familiar.load(model.path, width) if info.calibration else None

    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        search = self._search.model_copy(update={"beam": max(self._search.beam, best)})
        favour = np.stack(list(map(self._steering.favour, features.pooled))) if self._steering else None
        found = decode(self.graphs, features, self._vocabulary, search, favour)
        likeness = self._familiar.likeness(features.pooled) if self._familiar else np.ones(len(features))
        return [[self._judged(one, float(likeness[n])) for one in own[:best]] for n, own in enumerate(found)]

    def _judged(self, candidate: Candidate, likeness: float) -> Answer:
        confidence, unsure = judge(self._calibration, candidate, likeness) if self._calibration else (None, False)
        pieces = self._vocabulary.pieces(candidate.ids)
        return Answer(pieces, confidence, unsure, candidate.phrases, candidate.attention)


ANSWERER = NetworkAnswerer
