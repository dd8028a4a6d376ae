"""The three uses that a speaker may allow, and how a cell of a table writes them."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, TypeVar

from seesay.errors import SeesayError, place
from seesay.files.cells import YES

Use = Literal["train", "voice", "share"]
Need = Use | Literal["any"]  # scoring and transcribing need only that a speaker allows something
Consent = frozenset[str] | None  # the uses that are allowed; None where nothing is recorded
Ids = frozenset[str]  # of the speakers whose takes went into something

USES = {"train": "train a model", "voice": "be a model's voice", "share": "be shared"}
EVERYTHING, NOTHING = frozenset(USES), frozenset[str]()

_WORDS = {
    **dict.fromkeys((*YES, "all"), EVERYTHING),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "none", "withdrawn"), NOTHING),
}


class ConsentError(SeesayError):
    """A speaker does not allow this."""


class Attributed(Protocol):
    """A caption or an utterance."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def speaker(self) -> str | None: ...
    @property
    def consent(self) -> Consent: ...
    @property
    def ids(self) -> Ids: ...
    @property
    def audio_path(self) -> Path | None: ...


S = TypeVar("S", bound=Attributed)


def parse_consent(cell: str, source: Path, line: int | None = None) -> Consent:
    """Yes, no, or some of the uses, such as "train, share". None for an empty cell."""
    if not cell.strip():
        return None
    words = re.findall(r"[^\s,;+|&/\[\]\"']+", unicodedata.normalize("NFKC", cell).casefold())
    if len(words) == 1 and words[0] in _WORDS:
        return _WORDS[words[0]]
    if set(words) - {"and"} <= USES.keys():
        return frozenset(words) - {"and"}
    raise SeesayError(
        f"{place(source, line)}: the consent is {cell[:40]!r}. "
        "Write yes, no, or what is allowed: any of train, voice and share."
    )


def format_consent(consent: Consent) -> str | None:
    """The cell that `parse_consent` reads."""
    if consent is None:
        return None
    if consent == EVERYTHING:
        return "yes"
    return " ".join(use for use in USES if use in consent) or "no"


def in_words(uses: Collection[str]) -> str:
    """What follows "may" in a message."""
    return " or ".join(words for use, words in USES.items() if use in uses) or "be used"


def strictest(*consents: Consent) -> Consent:
    """What all of those allow that are recorded."""
    recorded = [consent for consent in consents if consent is not None]
    return frozenset.intersection(*recorded) if recorded else None


def person_key(name: str) -> str:
    """Equal for one name in any case, composition or width, with or without invisible marks."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    return " ".join(visible.replace("i\u0307", "i").split())  # Turkish İ folds to i and a dot
