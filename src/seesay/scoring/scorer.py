"""Scoring captions against references and pictures: what `seesay score` does."""

import gc
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from seesay.arrays import regrouped
from seesay.errors import SeesayError, UsageError, counted, first_few, note, recorded, warn
from seesay.files.roles import NO_ROLES, RoleMap, Roles, mapped
from seesay.language.inventories import Inventory, load_inventory
from seesay.metrics.edit_distances import ERROR_RULES
from seesay.metrics.statistics import Statistics
from seesay.scoring.joining import Items, by_id, join, on_shared_ids
from seesay.scoring.outputs import check_outputs
from seesay.scoring.registry import METRICS, MetricRun, UndefinedError, default_metrics, metric_names
from seesay.scoring.results import Scores
from seesay.scoring.sources import PathLike, Source, gather
from seesay.scoring.tokens import UNITS, Side, Tokenizer
from seesay.version import __version__

if TYPE_CHECKING:
    from seesay.scoring.similarity import Similarity

MAX_TOKENS = 10_000  # in one caption


class TokenOptions(TypedDict, total=False):
    """The options of `Scorer` that `correlate` takes as keywords."""

    fold: bool | None
    inventory: PathLike | None
    meteor_data: PathLike | None


class MetricOptions(TokenOptions, total=False):
    """Those that `evaluate` takes."""

    one_at_a_time: bool
    error_rule: str
    idf: Source | None


class ScoreOptions(MetricOptions, total=False):
    """Those that `score` takes."""

    model: PathLike | None
    images: PathLike | Mapping[Any, PathLike] | None
    language: str | None
    tokenize: bool


def score(
    hypotheses: Source,
    references: Source | None = None,
    unit: str = "words",
    metrics: str | Iterable[str] | None = None,
    *,
    parallel: bool = False,
    map: RoleMap = None,
    per_caption: PathLike | None = None,
    **options: Unpack[ScoreOptions],
) -> Scores:
    """Score one caption for each id against that id's references. `Scorer` explains the options.

    Each side is a file, a mapping by id, a list of COCO's records, or a list that pairs by position.

    >>> result = score({"a": "a dog runs"}, {"a": ["a dog is running", "the dog runs"]}, metrics="bleu1")
    >>> round(result.scores["bleu1"]), round(result.per_caption["a"]["bleu1"])
    (100, 100)
    """
    check_outputs([], [hypotheses, references, *options.values()], per_caption)
    scorer = Scorer(unit, metrics, **options)
    (scores,) = scorer.score_systems([hypotheses], references, parallel, map)
    if per_caption:
        scores.write_per_caption(per_caption)
    return scores


@contextmanager
def _no_cycle_search() -> Iterator[None]:
    """A large run makes a million lists and no cycles. Python's collector would walk them again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@dataclass
class Scorer:
    """Every option of scoring. They are checked before any work starts."""

    unit: str = "words"  # or "phones", "chars"
    metrics: str | Iterable[str] | None = None
    model: PathLike | None = None  # whose meaning map phonesim and picturesim use
    images: PathLike | Mapping[Any, PathLike] | None = None  # a folder, or each id's picture
    language: str | None = None  # of spelled captions; by default English is told from the rest
    tokenize: bool = True  # False: captions are split at white space and not changed
    fold: bool | None = None  # ARPABET to CMU's 39 phones; by default when the sides use different sets
    inventory: PathLike | Inventory | None = None  # the language's phones, or its letters and their sounds
    one_at_a_time: bool = False  # pool the counts over all pairs of a hypothesis and one reference
    error_rule: str = "lowest-rate"
    idf: Source | None = None  # a corpus, or captions by id, for CIDEr's frequencies
    meteor_data: PathLike | None = None
    roles: Roles = NO_ROLES  # for the files of `inventory` and `idf`

    def __post_init__(self) -> None:
        for what, value, choices in (("unit", self.unit, UNITS), ("error rule", self.error_rule, ERROR_RULES)):
            if value not in choices:
                raise UsageError(f"There is no {what} '{value}'. Choose from: {', '.join(choices)}.")
        if self.unit != "phones" and self.fold:
            raise UsageError("Folding is for phones. Add --unit phones.")
        self._names = None if self.metrics is None else metric_names(self.metrics, self.unit)
        self.folder = None
        if self.model is not None:
            from seesay.models.folder import open_model

            self.folder = open_model(self.model if isinstance(self.model, str) else Path(self.model))
        inventory = self.inventory or None
        if isinstance(inventory, str | os.PathLike):
            inventory = load_inventory(Path(inventory), self.roles)
        self.tokenizer = Tokenizer(self.unit, self.tokenize, self.language, inventory, self.fold)

    def score(self, hypotheses: Source, references: Source | None = None) -> Scores:
        return self.score_systems([hypotheses], references)[0]

    @_no_cycle_search()
    def score_systems(
        self, systems: Sequence[Source], references: Source | None, parallel: bool = False, map: RoleMap = None
    ) -> list[Scores]:
        """Score systems so that they compare: on the pictures that all describe, and in one set of tokens."""
        with recorded() as warnings:
            with mapped(map) as roles:
                given, known = gather(systems, references, parallel, roles)
                self.roles = roles
                _ = self.documents  # read under the same map
            joined = [join(own, known) for own in on_shared_ids(given)]
            results = [self.measure(own, [other for other in joined if other is not own]) for own in joined]
            count, available = results[0].count, results[0].available
            if count < available:
                warn(
                    f"Scored {count:,} of the {available:,} pictures that have references "
                    f"({count / available:.1%}); the others have no hypothesis."
                )
        return [replace(scores, warnings=warnings) for scores in results]

    @_no_cycle_search()
    def measure(self, items: Items, rivals: Sequence[Items] = ()) -> Scores:
        """Score items that are already paired. Their ids may repeat.

        `rivals` are other systems' items. They are not scored, but the tokens are made to suit them too.
        """
        names = self._names_for(items)
        run, tokens_name = self._tokenized(items, rivals)
        sizes = [len(group) for group in run.references]
        statistics: dict[str, Statistics] = {}
        undefined = {}
        for name in names:
            try:
                if self.one_at_a_time and METRICS[name].by_pairs:
                    statistics[name] = METRICS[name].measure(run.in_pairs).pooled(sizes)
                else:
                    statistics[name] = METRICS[name].measure(run)
            except UndefinedError as reason:
                if len(names) == 1:
                    raise SeesayError(str(reason)) from None
                warn(str(reason))
                undefined[name] = str(reason)
        settings = {
            "seesay": __version__,
            "unit": self.unit,
            "tokens": tokens_name,
            "refs": "-".join(map(str, sorted({min(sizes), max(sizes)}))),
            "use": "one-at-a-time" if self.one_at_a_time else "together",
        } | run.settings
        signature = "|".join(f"{key}:{value}" for key, value in settings.items())
        ids, available = run.items.ids, run.items.available
        return Scores(signature, available, undefined, ids, run.hypotheses, statistics, run.references, run.documents)

    def _names_for(self, items: Items) -> list[str]:
        pictured = ["picturesim"] if self.images is not None else []
        names = self._names or (default_metrics(self.unit) if items.references else []) + pictured
        if items.references is None and names != ["picturesim"]:
            raise UsageError("Give references. Only picturesim, with --images, can do without them.")
        if "picturesim" in names and not pictured:
            raise UsageError("picturesim looks at the pictures. Name their folder with --images.")
        return names

    def _tokenized(self, items: Items, rivals: Sequence[Items]) -> tuple[MetricRun, str]:
        """The items that have a reference, in tokens, and a name for how those were made."""
        groups, documents = items.references or [[] for _ in items.ids], self.documents or []
        flat = [[caption for group in side for caption in group] for side in (groups, documents)]
        others = [rival.hypotheses for rival in rivals]
        (hypotheses, *tokens), name = self.tokenizer.sides(items.hypotheses, *flat, *others)
        references, document_tokens = regrouped(tokens[0], groups), regrouped(tokens[1], documents)
        if max(map(len, hypotheses + tokens[0])) > MAX_TOKENS:
            captions = ([own, *group] for own, group in zip(hypotheses, references, strict=True))
            place = next(n for n, own in enumerate(captions) if max(map(len, own)) > MAX_TOKENS)
            raise SeesayError(f"A caption of {items.ids[place]} has over {MAX_TOKENS:,} tokens. Shorten it.")
        if not all(tokens[0]):
            items, hypotheses, references = _without_empty_references(items, hypotheses, references)
        if empty := [key for key, own in zip(items.ids, hypotheses, strict=True) if not own]:
            note(f"An empty hypothesis matches nothing: {first_few(empty)}.")
        options = self.tokenizer, self.error_rule, self.meteor_data, lambda: self.similarity
        return MetricRun(*options, items, hypotheses, references, document_tokens or None), name

    @cached_property
    def documents(self) -> list[list[Any]] | None:
        """The captions for CIDEr's frequencies, a group for each picture."""
        if self.idf is None:
            return None
        _, given = gather([], Path(self.idf) if isinstance(self.idf, str) else self.idf, roles=self.roles)
        groups = list(filter(None, by_id(given or {}).values()))
        if not groups:
            raise SeesayError("The corpus for CIDEr's frequencies has no captions. Name another with --idf.")
        return groups

    @cached_property
    def similarity(self) -> "Similarity":
        from seesay.scoring.similarity import Similarity

        return Similarity(self.unit, self.language, self.folder, self.images, self.tokenizer.inventory)


def _without_empty_references(items: Items, hypotheses: Side, references: list[Side]) -> tuple[Items, Side, list[Side]]:
    gaps = [key for key, group in zip(items.ids, references, strict=True) for tokens in group if not tokens]
    kept = [n for n, group in enumerate(references) if any(group)]
    if not kept:
        raise SeesayError(
            "There are no captions to score against: every reference is empty. Check that they are the right ones."
        )
    warn(f"Skipped {counted(len(gaps), 'empty reference')}, of {first_few(list(dict.fromkeys(gaps)))}.")
    if lost := [key for key, group in zip(items.ids, references, strict=True) if not any(group)]:
        warn(f"That leaves no reference for {first_few(lost)}, so {counted(len(lost), 'picture')} went unscored.")
    given = items.references or []
    captions = [[c for c, tokens in zip(given[n], references[n], strict=True) if tokens] for n in kept]
    ids, typed = [items.ids[n] for n in kept], [items.hypotheses[n] for n in kept]
    left = Items(ids, typed, captions, items.available - len(lost))
    return left, [hypotheses[n] for n in kept], [list(filter(None, references[n])) for n in kept]
