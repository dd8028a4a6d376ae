"""Trying the recipe `nearest` on pictures that it does not hold."""

from collections.abc import Sequence

import numpy as np

from seesay.model.learnt import Learnt, Said
from seesay.model.viewer import Viewer
from seesay.training.neighbours import Item, are_labels, fit_chooser
from seesay.training.selection import folds
from seesay.training.verdict import Measure, Verdict, weigh


def text_measure(items: Sequence[Item], kind: str) -> Measure | None:
    """What the descriptions' texts are compared by. None for names of things: no two are alike."""
    groups = list(_written(items).values())
    texts = [said.text or " ".join(said.tokens) for group in groups for said in group]
    if not texts or are_labels(texts, kind == "phones"):
        return None
    return Measure.of(kind, groups)


def try_nearest(
    pooled: np.ndarray,
    viewer: Viewer,
    measure: Measure | None,
    keys: Sequence[str],
    items: Sequence[Item],
    dev: Sequence[Item],
) -> tuple[Learnt, Verdict | None]:
    """Try it on the dev split, or else on each fold in turn."""
    key_of = {item.picture: keys[item.picture] for item in items}
    pictures = sorted(set(key_of.values()))
    if measure is None:
        return Learnt(pictures=pictures), None
    cross_validated = not _written(dev)
    references = _written(items if cross_validated else dev)
    said: dict[int, Said] = {}
    fixed: dict[int, Said] = {}
    for fold in map(set, folds(key_of) if cross_validated else [list(references)]):
        kept = [item for item in items if item.picture not in fold]
        tried = sorted(fold & references.keys())
        if not (tried and _written(kept)):
            continue
        answers = [item.said for item in kept if item.is_answer]
        ranking = fit_chooser(pooled, viewer, kept, measure).ranking(pooled[tried])
        best_fixed = measure.best_fixed(list(_written(kept).values()))
        for row, best in zip(tried, ranking[:, 0], strict=True):
            if answers[best].tokens:  # a recording alone cannot be scored
                said[row], fixed[row] = answers[best], best_fixed

    held_out = list(said) if cross_validated else []
    learnt = Learnt(
        pictures=pictures,
        said={key_of[row]: said[row] for row in held_out},
        fixed={key_of[row]: fixed[row] for row in held_out},
    )
    meant = [references[row] for row in said]
    return learnt, weigh(measure, list(said.values()), list(fixed.values()), meant, cross_validated)


def _written(items: Sequence[Item]) -> dict[int, list[Said]]:
    groups: dict[int, list[Said]] = {}
    for item in items:
        if item.said.tokens:
            groups.setdefault(item.picture, []).append(item.said)
    return groups
