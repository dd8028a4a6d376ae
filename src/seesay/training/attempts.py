"""What a network says of pictures that it did not learn from."""

from dataclasses import dataclass, replace

from seesay.search.graphs import Candidate, Graphs
from seesay.search.settings import SearchSettings
from seesay.training.dataset import Dataset


@dataclass
class Attempt:
    """Plain values only, since it goes into checkpoints."""

    row: int  # the picture's
    pieces: list[list[str]]  # none if the network ended no sentence
    ids: list[int]
    log_prob: float
    doubt: float
    agreement: float
    likeness: float  # to the training pictures
    references: list[list[str]]
    fixed: list[str]  # the best fixed caption of the training pictures

    @property
    def tokens(self) -> list[str]:
        return [token for piece in self.pieces for token in piece]

    @property
    def candidate(self) -> Candidate:
        return Candidate(self.ids, self.log_prob, doubt=self.doubt, agreement=self.agreement)


def attempt_dev(dataset: Dataset, graphs: Graphs, search: SearchSettings) -> list[Attempt]:
    dev = replace(dataset.dev, jury=dataset.jury)
    pooled = dataset.pooled[dev.rows]
    likeness = dev.jury.gallery.closeness(pooled) if dev.jury else dataset.familiar.likeness(pooled)
    fixed = dataset.measure.best_fixed(dataset.examples.as_said()).tokens
    attempts = []
    for n, candidates in enumerate(dev.decode(graphs, search)):
        best = candidates[0] if candidates else Candidate([], 0.0)
        found = (dev.vocabulary.pieces(best.ids), best.ids, best.log_prob, best.doubt, best.agreement)
        attempts.append(Attempt(dev.rows[n], *found, float(likeness[n]), dev.references[n], fixed))
    return attempts
