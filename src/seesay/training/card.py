"""The model card: a model folder's README.md."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seesay.files.text import read_text
from seesay.models.info import CARD_FILE, ModelInfo
from seesay.models.validation import FEWEST_JUDGED, Verdict
from seesay.reports.score_tables import format_table
from seesay.training.request import Request
from seesay.training.voice.build import NOTICE_OPENING

TOO_FEW = f"that takes {FEWEST_JUDGED} held-out pictures with written sentences"

_TERMS_HEADING = "## Data and terms"
_NO_TERMS = "The terms of the training data were not stated (`--terms`). Ask its owners before you share this model."
_LIMITS = (
    "The model knows only what its training captions speak of, and shares their biases. It sees a small, square copy "
    "of a picture, reads no writing, and can be wrong while sure. Do not rely on it where safety is at stake."
)


@dataclass
class Card:
    """What a recipe has to say of its model."""

    summary: str
    sources: list[tuple[str, int | str, int]]  # name, pictures, captions
    remarks: list[str] = field(default_factory=list)  # what anyone who gets the model must know
    credits: list[str] = field(default_factory=list)
    verdict: Verdict | None = None  # None if there was too little to score it on
    unscored: str = TOO_FEW  # and why
    scores: list[str] = field(default_factory=list)
    confidence: str = "`confidence` is null. Pictures unlike those that it learnt from are unsure."

    @property
    def outcome(self) -> str:
        return str(self.verdict or f"The model was not scored: {self.unscored}. Try it on new pictures, and listen.")


def table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    return format_table([list(map(str, row)) for row in (header, *rows)], [], markdown=True)


def confidence_section(bins: Sequence[tuple[int, float, float]]) -> str:
    rows = [[count, f"{confidence:.2f}", f"{good:.2f}"] for count, confidence, good in bins]
    return (
        "`confidence` estimates the chance that a caption's CIDEr reaches the median of this model's captions of "
        "held-out pictures. On those, where it was fitted, in fifths from lowest to highest:\n\n"
        + table(["Captions", "Mean confidence", "Share that reached the median"], rows)
    )


def card_text(request: Request, names: list[str], info: ModelInfo, card: Card) -> str:
    paragraphs = [
        f"# {request.out.name}",
        f"A seesay model, recipe `{info.recipe}`. {card.summary} Encoder: `{info.encoder.name}`. "
        f"Tokens: {info.kind}. Language: `{info.language}`. Voice: `{info.voice}`.",
        f"    {request.command(names)}",
        *card.remarks,
        _TERMS_HEADING,
        table(["Source", "Pictures", "Captions"], card.sources),
        *(request.terms or [_NO_TERMS]),
        *(["## Credits", "\n".join(f"    {line}" for line in card.credits)] if card.credits else []),
        "## Scores",
        card.outcome,
        *card.scores,
        "## Confidence",
        card.confidence,
        "## Limits",
        _LIMITS,
    ]
    return "\n\n".join(paragraphs) + "\n"


def _card_of(folder: Path) -> str:
    return read_text(folder / CARD_FILE) if (folder / CARD_FILE).is_file() else ""


def stated_terms(folder: Path) -> list[str]:
    """The terms on a model's card, as `--terms` or an editor put them there."""
    section = _card_of(folder).partition(_TERMS_HEADING)[2].partition("\n## ")[0]
    paragraphs = (paragraph.strip() for paragraph in section.split("\n\n"))
    return [one for one in paragraphs if one and one != _NO_TERMS and not one.startswith("|")]


def voice_paragraphs(folder: Path) -> list[str]:
    return [one for one in _card_of(folder).split("\n\n") if one.startswith(NOTICE_OPENING)]
