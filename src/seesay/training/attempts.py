"""What a network says of pictures that it did not learn from."""

from dataclasses import dataclass

from seesay.model.learnt import Said
from seesay.search.graphs import Candidate, Graphs
from seesay.search.settings import SearchSettings
from seesay.training.calibration import find_familiar
from seesay.training.dataset import Dataset
from seesay.training.verdict import Measure


@dataclass
class Attempt:
    """Plain values only, since it goes into checkpoints."""

    row: int  # the picture's
    pieces: list[list[str]]  # none if the network ended no sentence
    ids: list[int]
    log_prob: float
    doubt: float
    likeness: float  # to the training pictures
    references: list[list[str]]
    fixed: list[str]  # the best fixed caption of the training pictures

    @property
    def tokens(self) -> list[str]:
        return [token for piece in self.pieces for token in piece]

    @property
    def candidate(self) -> Candidate:
        return Candidate(self.ids, self.log_prob, doubt=self.doubt)


def attempt_dev(dataset: Dataset, graphs: Graphs, search: SearchSettings, measure: Measure) -> list[Attempt]:
    dev, pooled = dataset.dev, dataset.features.pooled()
    likeness = find_familiar(pooled[dataset.rows]).likeness(pooled[dev.rows])
    fixed = measure.best_fixed(said_groups(dataset)).tokens
    attempts = []
    for n, candidates in enumerate(dev.decode(graphs, search)):
        best = candidates[0] if candidates else Candidate([], 0.0)
        found = (dev.vocabulary.pieces(best.ids), best.ids, best.log_prob, best.doubt)
        attempts.append(Attempt(dev.rows[n], *found, float(likeness[n]), dev.references[n], fixed))
    return attempts


def said_groups(dataset: Dataset) -> list[list[Said]]:
    """Each training picture's captions."""
    groups = dataset.examples.by_picture().values()
    return [[Said(pieces=[[token] for token in tokens]) for tokens in group] for group in groups]
