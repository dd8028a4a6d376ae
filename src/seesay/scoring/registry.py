"""Every metric, by name. A new metric is a function of a `Run` and one line here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from seesay.errors import UsageError
from seesay.metrics.statistics import Statistics
from seesay.scoring.run import Run
from seesay.scoring.tokens import UNITS


@dataclass(frozen=True)
class Metric:
    label: str
    measure: Callable[[Run], Statistics]
    unit: str | None = None  # the only one that it counts
    default_for: tuple[str, ...] = UNITS
    lower_is_better: bool = False
    by_pairs: bool = True  # whether it can take one reference at a time


def _error_rate(name: str, unit: str) -> Metric:
    return Metric(name.upper(), partial(Run.error_rate, name=name), unit, (unit,), True)


def _similarity(name: str, *default_for: str) -> Metric:
    return Metric(name, partial(Run.similarity, name=name), None, default_for, by_pairs=False)


METRICS = {
    **{f"bleu{n}": Metric(f"BLEU-{n}", partial(Run.bleu, order=n)) for n in range(1, 9)},
    "meteor": Metric("METEOR", Run.meteor),
    "rouge_l": Metric("ROUGE-L", Run.rouge_l),
    "cider": Metric("CIDEr", Run.cider),
    "chrf": Metric("chrF++", Run.chrf, default_for=()),
    "wer": _error_rate("wer", "words"),
    "per": _error_rate("per", "phones"),
    "cer": _error_rate("cer", "chars"),
    "chair": Metric("CHAIR", Run.chair, "words", default_for=(), lower_is_better=True),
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
