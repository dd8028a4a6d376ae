"""The kind `network`: a trained network and a search, with the clusters of the pictures that it learnt from."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from seesay.arrays import unit_length
from seesay.errors import UsageError
from seesay.files.atomic import write_bytes
from seesay.files.checksums import file_checksum
from seesay.files.onnx_sessions import open_session
from seesay.language.vocabulary import Vocabulary
from seesay.models.confidence import judge
from seesay.models.folder import BUNDLED, ModelFolder, damaged, read_arrays
from seesay.models.info import ModelInfo
from seesay.models.kinds import Answer
from seesay.models.real_words import load_real_words
from seesay.search.beam import decode
from seesay.search.graphs import Candidate
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features

_CLUSTERS_FILE = "familiar.safetensors"


class OnnxGraphs:
    """The `search.graphs.Graphs` of a model folder."""

    def __init__(self, model: ModelFolder) -> None:
        self._folder, self._vocabulary_size = model.path, len(model.info.vocabulary)
        self._graphs = {}
        for name, checksum in model.info.graphs.items():
            path = model.path / f"{name}.onnx"
            if not path.is_file():
                raise damaged(model.path, f"{path.name} is missing")
            if file_checksum(path) != checksum:
                raise damaged(model.path, f"{path.name} is not the file that was saved")
            is_bundled = model.path.parent == BUNDLED  # copies of all a user's models would fill the cache
            # The search reads every step's result, so a GPU would spend its time on copies.
            session = open_session(path, gpu=False, keep_optimised=is_bundled)
            needed, outputs = ([port.name for port in ports] for ports in (session.get_inputs(), session.get_outputs()))
            self._graphs[name] = (session, needed, outputs)

    def run(self, graph: str, /, **inputs: Any) -> dict[str, Any]:
        try:
            session, needed, outputs = self._graphs[graph]
            found = dict(zip(outputs, session.run(None, {name: inputs[name] for name in needed}), strict=True))
        except Exception as error:  # ONNX Runtime's errors share no narrower base class
            raise damaged(self._folder, f"{graph}.onnx does not fit model.json ({error})") from error
        if "log_probs" in found and found["log_probs"].shape[-1] != self._vocabulary_size:
            raise damaged(self._folder, f"the vocabulary in model.json does not fit {graph}.onnx")
        return found


class PictureClusters:
    """The centres of clusters of training pictures, as unit vectors."""

    def __init__(self, centres: np.ndarray) -> None:
        self._centres = centres.astype(np.float16).astype(np.float32)

    @classmethod
    def load(cls, folder: Path, width: int) -> "PictureClusters":
        """`width` is that of the encoder's pooled vector."""
        (centres,) = read_arrays(folder, _CLUSTERS_FILE, "centres")
        if centres.shape[1:] != (width,) or not len(centres) or not (np.abs(centres) <= 1).all():
            raise damaged(folder, f"{_CLUSTERS_FILE} holds no unit vectors of this encoder")
        return cls(centres)

    def save(self, folder: Path) -> None:
        write_bytes(folder / _CLUSTERS_FILE, save({"centres": self._centres.astype(np.float16)}))

    def likeness(self, pooled: np.ndarray) -> np.ndarray:
        """Each picture's cosine with the nearest centre."""
        return np.einsum("nd,kd->nk", unit_length(pooled), self._centres).max(axis=1)


def check_search(info: ModelInfo, search: SearchSettings) -> None:
    if search.method != info.search.method:
        raise UsageError(
            f"This model's network suits the search method '{info.search.method}' only. Leave that setting out."
        )
    if (search.typicality is None) != (info.search.typicality is None):
        raise UsageError("Only the recipes words, phones and units have the setting 'typicality'. Leave it out.")
    if search.samples:
        raise UsageError("Only a model that started from `en` draws samples. Leave that setting out.")


class NetworkModel:
    def __init__(self, model: ModelFolder, search: SearchSettings) -> None:
        info = model.info
        check_search(info, search)
        self.graphs = OnnxGraphs(model)
        self._search, self._calibration = search, info.calibration
        self._vocabulary = Vocabulary(info.vocabulary)
        self._words, self._sure_from = load_real_words(model), info.sure_from
        width = info.encoder.backbone.pooled_width
        self._clusters = PictureClusters.load(model.path, width) if info.calibration else None

    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        search = self._search.model_copy(update={"beam": max(self._search.beam, best)})
        found = decode(self.graphs, features, self._vocabulary, search, self._words)
        likeness = self._clusters.likeness(features.pooled) if self._clusters else np.ones(len(features))
        return [[self._judged(one, float(likeness[n])) for one in own[:best]] for n, own in enumerate(found)]

    def _judged(self, candidate: Candidate, likeness: float) -> Answer:
        confidence, unsure = judge(self._calibration, candidate, likeness) if self._calibration else (None, False)
        unsure = unsure or likeness < self._sure_from.familiarity
        pieces = self._vocabulary.pieces(candidate.ids)
        return Answer(pieces, confidence, unsure, candidate.phrases, candidate.attention)
