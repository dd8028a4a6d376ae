"""Answering with the caption on which a small corpus's network and its nearest training pictures agree best."""

from seesay.captioner.answerers import Answer
from seesay.errors import UsageError
from seesay.language.vocabulary import Vocabulary
from seesay.model.confidence import judge
from seesay.model.folder import ModelFolder
from seesay.model.graphs import OnnxGraphs
from seesay.model.jury import Jury
from seesay.search.graphs import Candidate
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features


class ConsensusAnswerer:
    def __init__(self, model: ModelFolder, search: SearchSettings) -> None:
        if search.method != "beam" or not search.samples:
            raise UsageError("This model draws its captions, so it needs samples of 1 or more, and no other method.")
        self.graphs = OnnxGraphs(model)
        self._search, self._calibration = search, model.info.calibration
        width = model.info.encoder.backbone.pooled_width
        self._jury = Jury.load(model.path, Vocabulary(model.info.vocabulary), width)

    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        found = self._jury.decode(self.graphs, features, self._search)
        closeness = self._jury.gallery.closeness(features.pooled).tolist()
        return [[self._judged(one, closeness[n]) for one in own[:best]] for n, own in enumerate(found)]

    def _judged(self, candidate: Candidate, closeness: float) -> Answer:
        confidence, unsure = judge(self._calibration, candidate, closeness) if self._calibration else (None, False)
        return Answer(self._jury.vocabulary.pieces(candidate.ids), confidence, unsure)


ANSWERER = ConsensusAnswerer
