"""Automatic scores of the captions that were rated."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from seesay.corpus.corpus import Caption
from seesay.errors import MissingExtraError, SeesayError, note
from seesay.files.roles import RoleMap, mapped
from seesay.language.words import looks_unspaced
from seesay.scoring import Scores, score
from seesay.scoring.sources import without_refused
from seesay.scoring.tokens import says_the_same
from seesay.study.database import Study
from seesay.study.inputs import read_references, references_for
from seesay.study.records import Item


@dataclass(frozen=True)
class Scoring:
    """The options of `seesay score`. What is None follows from the study."""

    references: Path | None = None
    unit: str | None = None
    metrics: str | None = None
    model: str | None = None
    language: str | None = None
    roles: RoleMap = None


@dataclass(frozen=True)
class MetricScores:
    unit: str
    metric: str
    corpus: float
    by_item: dict[str, float]
    signature: str
    by_system: dict[str, tuple[float, int]]  # each one's own score, and over how many captions


def metric_scores(study: Study, items: list[Item], scoring: Scoring) -> list[MetricScores]:
    """Each metric for those of the items whose pictures have references. All systems are scored in one run."""
    known = _known_references(study, scoring.references, scoring.roles)
    references = _fair_references([item for item in items if item.text or item.phones], known)
    items = [item for item in items if item.key in references]
    if not items:
        return []
    found: list[MetricScores] = []
    with tempfile.TemporaryDirectory() as folder:
        images = None
        if "picturesim" in (scoring.metrics or "").lower():
            images = Path(folder)
            for item in items:
                (images / f"{item.key}.jpg").write_bytes(study.media(item.image) or b"")
        for unit in [scoring.unit] if scoring.unit else _units(items, references, scoring.metrics):
            run = partial(_scored, references, unit, scoring, images)
            try:
                scores = run(items)
            except MissingExtraError as error:
                if not found:
                    raise
                note(f"The metrics are not given in {unit} too. {error}")
                continue
            systems = _by_system(items, scores, run)
            for metric, corpus in scores.scores.items():
                by_system = {name: (own[metric], own.count) for name, own in systems.items() if metric in own.scores}
                by_item = {key: own[metric] for key, own in scores.per_caption.items()}
                found.append(MetricScores(unit, metric, corpus, by_item, scores.signature, by_system))
    return found


def _known_references(study: Study, path: Path | None, roles: RoleMap) -> dict[str, list[Caption]]:
    if path is None:
        return study.references()
    with mapped(roles) as chosen:
        given = without_refused(read_references(path, chosen))
    if known := references_for([item.picture for item in study.items.values()], given):
        return known
    raise SeesayError(f"{path} has no caption for any picture of the study. Name them alike.")


def _scored(
    references: dict[str, list[Caption]], unit: str, scoring: Scoring, images: Path | None, items: list[Item]
) -> Scores:
    return score(
        {item.key: item.caption for item in items},
        {item.key: references[item.key] for item in items},
        unit,
        scoring.metrics,
        model=scoring.model,
        language=scoring.language,
        images=images,
    )


def _by_system(items: list[Item], together: Scores, run: Callable[[list[Item]], Scores]) -> dict[str, Scores]:
    """Each system scored alone, as `seesay score` would: CIDEr's weights depend on which captions are scored."""
    names = list(dict.fromkeys(item.system for item in items))
    if len(names) == 1:
        return {names[0]: together}
    found = {}
    for name in names:
        with suppress(SeesayError):  # the one metric that was asked for has no value on so few captions
            found[name] = run([item for item in items if item.system == name])
    return found


def _units(items: list[Item], references: dict[str, list[Caption]], metrics: str | None) -> list[str]:
    texts = [item.text for item in items if item.text]
    written = len(texts) == len(items) and all(c.text for own in references.values() for c in own)
    if not written or {"per", "phonesim"} & set((metrics or "").lower().replace(",", " ").split()):
        return ["phones"]
    both = not metrics and all(item.phones for item in items)
    return ["chars" if looks_unspaced(texts) else "words", *["phones"] * both]


def _fair_references(items: list[Item], known: dict[str, list[Caption]]) -> dict[str, list[Caption]]:
    """Each item's references. A "system" that is one of the people is not scored against its own captions."""
    references: dict[str, list[Caption]] = {}
    for system in dict.fromkeys(item.system for item in items):
        own = {
            item: [c for c in known.get(item.picture, []) if c.text or c.phones]
            for item in items
            if item.system == system
        }
        others = {item: [c for c in own[item] if not says_the_same(c, item.caption)] for item in own}
        if 2 * sum(others[item] != own[item] for item in own) > len(own):
            note(f"The captions of '{system}' are among the references, so each is scored against the others.")
            own = others
        references |= {item.key: captions for item, captions in own.items() if captions}
    return references
