"""Every metric, by name. A new metric is a method of `MetricRun` and one line in `METRICS`."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from seesay.errors import UsageError, note, warn
from seesay.language.identify import is_english
from seesay.language.phones import phone_set
from seesay.metrics.bleu import bleu_statistics
from seesay.metrics.chair import chair
from seesay.metrics.chrf import chrf_statistics
from seesay.metrics.cider import cider, cider_of
from seesay.metrics.edit_distances import error_rate_statistics, rouge_l
from seesay.metrics.meteor.english import EnglishTables, find_english_tables
from seesay.metrics.meteor.score import meteor_statistics
from seesay.metrics.ngrams import Sentences
from seesay.metrics.statistics import Statistics
from seesay.scoring.joining import Items
from seesay.scoring.sources import PathLike
from seesay.scoring.tokens import UNITS, Side, Tokenizer, caption_text

if TYPE_CHECKING:
    from seesay.scoring.similarity import Similarity


class UndefinedError(Exception):
    """A metric has no value for these captions. The message says why."""


@dataclass
class MetricRun:
    tokenizer: Tokenizer
    error_rule: str
    meteor_data: PathLike | None
    open_similarity: Callable[[], "Similarity"]  # slow, so only its metrics call it
    items: Items  # the captions as they were given
    hypotheses: Side
    references: list[Side]
    documents: list[Side] | None  # for CIDEr's frequencies
    settings: dict[str, str] = field(default_factory=dict)  # what the metrics add to the signature

    @cached_property
    def in_pairs(self) -> "MetricRun":
        """The same captions, with an item for each pair of a hypothesis and one reference."""
        owners = [n for n, group in enumerate(self.references) for _ in group]
        references = [[tokens] for group in self.references for tokens in group]
        hypotheses = [self.hypotheses[n] for n in owners]
        return replace(self, items=self.items.in_pairs(), hypotheses=hypotheses, references=references)

    @cached_property
    def _sentences(self) -> Sentences:
        return Sentences(self.hypotheses, self.references)

    @property
    def _typed_references(self) -> list[list[str]]:
        return [[caption_text(c, self.tokenizer.unit) for c in group] for group in self.items.references or []]

    def bleu(self, order: int) -> Statistics:
        return bleu_statistics(self._sentences, order)

    def rouge_l(self) -> Statistics:
        return Statistics.of_mean(rouge_l(self._sentences))

    def chair(self) -> Statistics:
        return Statistics.of_mean(chair(self.hypotheses, self.references))

    def error_rate(self, name: str) -> Statistics:
        self.settings[name] = self.error_rule
        return error_rate_statistics(self._sentences, self.error_rule)

    def similarity(self, name: str) -> Statistics:
        measure = self.open_similarity().measure
        values, self.settings[name] = measure(name, self.items, self.hypotheses, self.references)
        return Statistics.of_mean(values)

    def cider(self) -> Statistics:
        groups = self.references if self.documents is None else self.documents
        first = set(map(tuple, groups[0]))
        if all(set(map(tuple, group)) == first for group in groups):
            raise UndefinedError(
                "CIDEr is undefined here: it weighs each n-gram by how few pictures have it, and there is only "
                "one picture (or one set of references). Score more pictures, or take frequencies from --idf CORPUS."
            )
        if self.documents is None:
            self.settings["idf"] = "references"
            return Statistics.of_mean(cider_of(self._sentences))
        self.settings["idf"] = f"corpus-{len(self.documents)}"
        return Statistics.of_mean(cider(self.hypotheses, self.references, self.documents))

    def chrf(self) -> Statistics:
        """Spelled captions count as they were typed. Phones count once they are in one notation."""
        unit = self.tokenizer.unit
        self.settings["chrf"] = "c6-w2-" + ("phones" if unit == "phones" else "as-typed")
        if unit == "phones":
            groups = [list(map(" ".join, group)) for group in self.references]
            return chrf_statistics(list(map(" ".join, self.hypotheses)), groups)
        texts = [caption_text(caption, unit) for caption in self.items.hypotheses]
        groups = self._typed_references
        typed = chrf_statistics(texts, groups)
        composed_texts, composed_groups = _composed(texts), list(map(_composed, groups))
        if (composed_texts == texts) != (composed_groups == groups):
            composed = chrf_statistics(composed_texts, composed_groups).corpus()
            if composed > typed.corpus() + 0.001:
                warn(
                    "Only one side writes accents as separate characters, and chrF++ takes captions as "
                    f"they were typed. With accents composed on both sides it would be {100 * composed:.2f}."
                )
        return typed

    def meteor(self) -> Statistics:
        tables = self._english_tables()
        self.settings["meteor"] = "1.5-english" if tables else "1.5-neutral"
        return meteor_statistics(self.hypotheses, self.references, tables)

    def _english_tables(self) -> EnglishTables | None:
        unit, language = self.tokenizer.unit, self.tokenizer.language
        if unit == "phones":
            flat = [tokens for group in self.references for tokens in group]
            if not is_english(language or "en") or phone_set(flat) not in ("cmu", "janus"):
                return None
        elif unit == "chars":
            return None
        elif not self.tokenizer.is_english([text for group in self._typed_references for text in group]):
            if language is None:
                note("The references do not look English, so METEOR ran in its language-neutral form (see --language).")
            return None
        tables = find_english_tables(self.meteor_data)
        if tables is None:
            note(
                "METEOR's English tables were not found, so it ran in its language-neutral form, whose scores do "
                "not compare with published ones. Install pycocoevalcap, or pass --meteor-data FOLDER."
            )
        return tables


def _composed(texts: list[str]) -> list[str]:
    return [unicodedata.normalize("NFC", text) for text in texts]


@dataclass(frozen=True)
class Metric:
    label: str
    measure: Callable[[MetricRun], Statistics]
    unit: str | None = None  # the only one that it counts
    default_for: tuple[str, ...] = UNITS
    lower_is_better: bool = False
    by_pairs: bool = True  # whether it can take one reference at a time


def _error_rate(name: str, unit: str) -> Metric:
    return Metric(name.upper(), partial(MetricRun.error_rate, name=name), unit, (unit,), True)


def _similarity(name: str, *default_for: str) -> Metric:
    return Metric(name, partial(MetricRun.similarity, name=name), None, default_for, by_pairs=False)


METRICS = {
    **{f"bleu{n}": Metric(f"BLEU-{n}", partial(MetricRun.bleu, order=n)) for n in range(1, 9)},
    "meteor": Metric("METEOR", MetricRun.meteor),
    "rouge_l": Metric("ROUGE-L", MetricRun.rouge_l),
    "cider": Metric("CIDEr", MetricRun.cider),
    "chrf": Metric("chrF++", MetricRun.chrf, default_for=()),
    "wer": _error_rate("wer", "words"),
    "per": _error_rate("per", "phones"),
    "cer": _error_rate("cer", "chars"),
    "chair": Metric("CHAIR", MetricRun.chair, "words", default_for=(), lower_is_better=True),
    "phonesim": _similarity("phonesim", "phones"),
    "picturesim": _similarity("picturesim"),
}
LABELS = {name: metric.label for name, metric in METRICS.items()}

_SPELLINGS = {name.replace("_", ""): [name] for name in METRICS} | {
    "bleu": ["bleu1", "bleu2", "bleu3", "bleu4"],
    "rouge": ["rouge_l"],
    "ciderd": ["cider"],
}


def default_metrics(unit: str) -> list[str]:
    return [name for name, metric in METRICS.items() if unit in metric.default_for]


def metric_names(asked: str | Iterable[str], unit: str) -> list[str]:
    """Checked names from a list, or from a string with commas. "BLEU-4" and "bleu4" are one name."""
    spellings = {"default": default_metrics(unit)} | _SPELLINGS
    names: list[str] = []
    for word in filter(str.strip, asked.split(",") if isinstance(asked, str) else asked):
        key = "".join(filter(str.isalnum, word.lower()))
        if key not in spellings:
            raise UsageError(f"There is no metric {word}. Choose from: default, {', '.join(METRICS)}.")
        names += spellings[key]
    for name in names:
        if METRICS[name].unit not in (None, unit):
            raise UsageError(
                f"{name} counts {METRICS[name].unit}, and these captions are scored as {unit}. "
                "Leave it out, or change the unit."
            )
    if not names:
        raise UsageError(f"Name at least one metric: {', '.join(METRICS)}.")
    return list(dict.fromkeys(names))
