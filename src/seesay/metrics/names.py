"""The metrics by name."""

from collections.abc import Iterable

from seesay.errors import UsageError, first_few

BLEU = tuple(f"bleu{order}" for order in range(1, 9))
ERROR_RATES = {"words": "wer", "phones": "per", "chars": "cer"}
LABELS = {
    **{name: f"BLEU-{name[-1]}" for name in BLEU},
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    **{name: name.upper() for name in ERROR_RATES.values()},
    "chair": "CHAIR",
    "phonesim": "phonesim",
    "picturesim": "picturesim",
}

_SPELLINGS = {name.replace("_", ""): (name,) for name in LABELS} | {
    "bleu": BLEU[:4],
    "rouge": ("rouge_l",),
    "ciderd": ("cider",),
}


def default_metrics(unit: str) -> list[str]:
    return [*BLEU, "meteor", "rouge_l", "cider", ERROR_RATES.get(unit, "wer"), *["phonesim"] * (unit == "phones")]


def metric_names(asked: str | Iterable[str], unit: str) -> list[str]:
    """Checked names from a list, or from a string with commas. "BLEU-4" and "bleu4" are one name."""
    names: list[str] = []
    for word in filter(str.strip, asked.split(",") if isinstance(asked, str) else asked):
        key = "".join(filter(str.isalnum, word.lower()))
        if key not in _SPELLINGS and key != "default":
            raise UsageError(f"There is no metric {first_few([word])}. Choose from: default, {', '.join(LABELS)}.")
        names += _SPELLINGS.get(key) or default_metrics(unit)
    for own_unit, name in [*ERROR_RATES.items(), ("words", "chair")]:
        if name in names and own_unit != unit:
            raise UsageError(
                f"{name} counts {own_unit}, and these captions are scored as {unit}. Leave it out, or change the unit."
            )
    if not names:
        raise UsageError(f"Name at least one metric: {', '.join(LABELS)}.")
    return list(dict.fromkeys(names))
