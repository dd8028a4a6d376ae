"""Trying the recipe `nearest` on pictures that it does not hold."""

from collections.abc import Sequence

import numpy as np

from seesay.model.learnt import Learnt, Said
from seesay.model.viewer import Viewer
from seesay.training.neighbours import Item, are_labels, fit_chooser
from seesay.training.selection import folds
from seesay.training.verdict import Measure, Verdict, weigh


class Trial:
    """It uses the dev split, or else each fold in turn. Names of things are not scored: no two are alike."""

    def __init__(self, pooled: np.ndarray, viewer: Viewer, items: list[Item], kind: str) -> None:
        self._pooled, self._viewer, self._items = pooled, viewer, items
        written = _written(items)
        self._scoring = Measure.of(kind, list(written.values()))
        texts = [said.text or " ".join(said.tokens) for group in written.values() for said in group]
        self.measure = None if not texts or are_labels(texts, kind == "phones") else self._scoring

    def run(self, keys: Sequence[str], dev: list[Item]) -> tuple[Learnt, Verdict | None]:
        items = self._items
        rows = {item.picture: keys[item.picture] for item in items}
        references = _written(dev) or _written(items)
        held_out = [list(references)] if _written(dev) else folds(rows)
        said: dict[int, Said] = {}
        fixed: dict[int, Said] = {}
        for fold in map(set, held_out if self.measure else []):
            kept, tried = [item for item in items if item.picture not in fold], sorted(fold & references.keys())
            if tried and (written := _written(kept)):
                answers = [item.said for item in kept if item.is_answer]
                ranking = fit_chooser(self._pooled, self._viewer, kept, self.measure).ranking(self._pooled[tried])
                said |= {row: answers[own[0]] for row, own in zip(tried, ranking, strict=True)}
                fixed |= dict.fromkeys(tried, self._scoring.best_fixed(list(written.values())))
        said = {row: one for row, one in said.items() if one.tokens}  # the others cannot be scored
        learnt = Learnt(
            pictures=sorted(set(rows.values())),
            said={rows[row]: one for row, one in said.items() if row in rows},
            fixed={rows[row]: one for row, one in fixed.items() if row in rows and row in said},
        )
        scored = list(said)
        own, baseline = [said[row] for row in scored], [fixed[row] for row in scored]
        return learnt, weigh(self._scoring, own, baseline, [references[row] for row in scored], not _written(dev))


def _written(items: Sequence[Item]) -> dict[int, list[Said]]:
    groups: dict[int, list[Said]] = {}
    for item in items:
        if item.said.tokens:
            groups.setdefault(item.picture, []).append(item.said)
    return groups
