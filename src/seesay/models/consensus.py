"""The kind `consensus`: a small network and its nearest training pictures both propose captions, and both vote.

A network that saw a few hundred captions often strays. The training captions are sound sentences, but may
not fit. Each proposal is scored by its expected CIDEr, or chrF++, against a new description of the picture.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from seesay.errors import UsageError
from seesay.files.atomic import write_bytes
from seesay.language.vocabulary import UNKNOWN, Vocabulary
from seesay.metrics.pairwise import Rarity, pairwise_chrf, pairwise_cider
from seesay.models.confidence import judge
from seesay.models.folder import ModelFolder, damaged, read_arrays
from seesay.models.gallery import OWN_AGREEMENT, Gallery, PictureEmbedder
from seesay.models.kinds import Answer
from seesay.models.nearest import StoredDescription, load_descriptions
from seesay.models.network import OnnxGraphs
from seesay.models.real_words import load_real_words
from seesay.search.graphs import Candidate, Graphs
from seesay.search.real_words import RealWords
from seesay.search.sampling import sample
from seesay.search.settings import SearchSettings
from seesay.vision.features import Features

MOST_PICTURES, MOST_CAPTIONS = 2000, 5  # that a consensus holds, and of each picture

_FILE = "jury.safetensors"
_NEIGHBOURS = 60


@dataclass(frozen=True)
class Consensus:
    gallery: Gallery
    captions: list[list[list[int]]]  # each picture's, as the vocabulary's ids
    vocabulary: Vocabulary
    by_letters: bool  # compare by chrF++, since whole words seldom match

    @cached_property
    def _rarity(self) -> Rarity:
        return Rarity.count([list(map(self.vocabulary.tokens, own)) for own in self.captions])

    def decode(
        self, graphs: Graphs, features: Features, settings: SearchSettings, words: RealWords | None = None
    ) -> list[list[Candidate]]:
        """Each picture's candidates, best first. `consensus` weighs the neighbours' votes against the network's."""
        typicality = np.full(len(features), settings.typicality or 0, "f")
        started = graphs.run("start", pooled=features.pooled, grid=features.grid, typicality=typicality)
        found = []
        for n, shares in enumerate(self.gallery.shares(features.pooled)):
            ranked = self._rank(sample(graphs, started, n, settings, words), shares, settings.consensus)
            found.append([one for one in ranked if not words or settings.new_words or words.allows(one.ids)])
        return found

    def choose_stored(self, pooled: np.ndarray) -> list[list[Candidate]]:
        """As `decode`, with no network."""
        return [self._rank([], own, 1) for own in self.gallery.shares(pooled)]

    def _rank(self, drawn: list[list[int]], shares: np.ndarray, weight: float) -> list[Candidate]:
        nearest = [row for row in np.argsort(-shares, kind="stable")[:_NEIGHBOURS] if shares[row] > 0]
        stored = [ids for row in nearest for ids in self.captions[row]]
        votes = np.array([shares[row] / len(self.captions[row]) for row in nearest for _ in self.captions[row]])
        proposals, draws = drawn + stored, len(drawn)
        likeness = self._compare(list(map(self.vocabulary.tokens, proposals)))
        np.fill_diagonal(likeness, [0] * draws + [OWN_AGREEMENT] * len(stored))
        by_network = likeness[:, :draws].sum(axis=1) / np.maximum(draws - (np.arange(len(proposals)) < draws), 1)
        by_neighbours = likeness[:, draws:] @ votes / votes.sum()
        agreement = (by_network + weight * by_neighbours) / (1 + weight)
        ranked: dict[tuple[str, ...], Candidate] = {}
        for n in np.argsort(-agreement, kind="stable"):
            if UNKNOWN not in (ids := proposals[n]):
                candidate = Candidate(ids, 0, agreement=float(agreement[n]), votes=float(by_neighbours[n]))
                ranked.setdefault(tuple(self.vocabulary.tokens(ids)), candidate)
        return list(ranked.values())

    def _compare(self, sentences: list[list[str]]) -> np.ndarray:
        if self.by_letters:
            return pairwise_chrf([" ".join(words) for words in sentences])
        return pairwise_cider(sentences, self._rarity)

    def save(self, folder: Path) -> None:
        flat = [ids for own in self.captions for ids in own]
        arrays: dict[str, np.ndarray] = {
            "pooled": np.ascontiguousarray(self.gallery.pooled, np.float16),
            "counts": np.array([len(own) for own in self.captions], np.int32),
            "lengths": np.array([len(ids) for ids in flat], np.int32),
            "ids": np.concatenate(flat).astype(np.int32),
            "by_letters": np.array([self.by_letters]),
        }
        write_bytes(folder / _FILE, save(arrays))
        self.gallery.embedder.save(folder)

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, width: int) -> "Consensus":
        pooled, by_letters, *whole = read_arrays(folder, _FILE, "pooled", "by_letters", "counts", "lengths", "ids")
        counts, lengths, ids = (array.astype(np.int64).ravel() for array in whole)
        fits = pooled.shape == (len(counts), width) and (counts.sum(), lengths.sum()) == (len(lengths), len(ids))
        in_range = fits and len(ids) and min(counts.min(), lengths.min(), ids.min()) > 0 and ids.max() < len(vocabulary)
        if not (in_range and len(counts) <= MOST_PICTURES and counts.max() <= MOST_CAPTIONS):
            raise damaged(folder, f"{_FILE} does not fit model.json")
        flat = iter(np.split(ids, np.cumsum(lengths)[:-1]))
        captions = [[next(flat).tolist() for _ in range(count)] for count in counts]
        gallery = Gallery(pooled.astype(np.float32), PictureEmbedder.load(folder, width))
        return cls(gallery, captions, vocabulary, bool(by_letters.any()))


class ConsensusModel:
    def __init__(self, model: ModelFolder, search: SearchSettings) -> None:
        if search.method != "beam" or not search.samples:
            raise UsageError("This model draws its captions, so it needs samples of 1 or more, and no other method.")
        self.graphs = OnnxGraphs(model)
        self._model, self._search = model, search
        width = model.info.encoder.backbone.pooled_width
        self._consensus = Consensus.load(model.path, Vocabulary(model.info.vocabulary), width)
        captions = [ids for own in self._consensus.captions for ids in own]
        self._words = load_real_words(model, captions)
        self._stored: dict[tuple[str, ...], list[StoredDescription]] = {}
        if model.info.format >= 3:  # before that, it kept neither its pictures' names nor the recordings
            stored = load_descriptions(model.path)
            if [one.picture for one in stored] != [n for n, own in enumerate(self._consensus.captions) for _ in own]:
                raise damaged(model.path, f"{_FILE} does not fit its descriptions")
            for ids, one in zip(captions, stored, strict=True):
                self._stored.setdefault(tuple(self._consensus.vocabulary.tokens(ids)), []).append(one)

    def answer(self, features: Features, best: int) -> list[list[Answer]]:
        found = self._consensus.decode(self.graphs, features, self._search, self._words)
        return [self._answers(own[:best], features.pooled[[n]]) for n, own in enumerate(found)]

    def _answers(self, candidates: list[Candidate], pooled: np.ndarray) -> list[Answer]:
        """Those of one picture."""
        info, gallery, vocabulary = self._model.info, self._consensus.gallery, self._consensus.vocabulary
        closeness, likeness = float(gallery.closeness(pooled)[0]), gallery.likeness(pooled)[0]
        strange = bool(gallery.familiarity(pooled)[0] < info.sure_from.familiarity)
        answers = []
        for candidate in candidates:
            confidence, unsure = judge(info.calibration, candidate, closeness) if info.calibration else (None, False)
            answer = Answer(vocabulary.pieces(candidate.ids), confidence, unsure or strange)
            if copies := self._stored.get(tuple(vocabulary.tokens(candidate.ids))):
                stored = max(copies, key=lambda one: (one.recording is not None, likeness[one.picture]))
                answer.source, answer.recording = stored.source, stored.recording_in(self._model.path)
            answers.append(answer)
        return answers
