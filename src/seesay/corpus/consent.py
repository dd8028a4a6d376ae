"""What each speaker allows: that their descriptions train a model, be its voice, or be shared."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from seesay.corpus.corpus import Corpus, Picture
from seesay.corpus.names import person_key
from seesay.errors import SeesayError, counted, first_few, note, place, warn

Use = Literal["train", "voice", "share"]
Consent = frozenset[str] | None  # None where nothing is recorded

USES = {"train": "train a model", "voice": "be a model's voice", "share": "be shared"}

_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "all"), frozenset(USES)),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "none", "withdrawn"), frozenset[str]()),
}


class Spoken(Protocol):
    """A caption or an utterance."""

    @property
    def speaker(self) -> str | None: ...
    @property
    def consent(self) -> Consent: ...


S = TypeVar("S", bound=Spoken)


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
    if consent == USES.keys():
        return "yes"
    return " ".join(use for use in USES if use in consent) or "no"


def settled(items: Sequence[Spoken], warnings: list[str], earlier: Sequence[Spoken] = ()) -> list[Consent]:
    """Each item's consent. A speaker's strictest answer holds for all that they said.

    `earlier` has answers from another file. Where anyone's is recorded, no answer counts as no.
    """
    if all(item.consent is None for item in (*items, *earlier)):
        return [None] * len(items)
    answers: dict[str | None, set[frozenset[str]]] = {}
    for item in (*items, *earlier):
        if item.speaker and item.consent is not None:
            answers.setdefault(_person(item), set()).add(item.consent)
    strictest = {person: frozenset.intersection(*own) for person, own in answers.items()}
    if unsure := [item for item in items if len(answers.get(_person(item), ())) > 1]:
        warnings.append(
            f"Consent differs from row to row for {_who(unsure)}. Only what all of a speaker's rows allow is allowed."
        )
    consents = [strictest.get(_person(item), item.consent) for item in items]
    if blank := [item for item, own in zip(items, consents, strict=True) if own is None]:
        warnings.append(
            f"No consent is given for {counted(len(blank), 'caption')} of {_who(blank)}, which counts as no."
        )
    return [consent or frozenset() for consent in consents]


def settled_across(corpora: Sequence[Corpus]) -> list[Corpus]:
    """What a speaker refuses in one corpus is refused in the others too."""
    captions = [caption for corpus in corpora for picture in corpus.pictures for caption in picture.captions]
    strictest: dict[str | None, frozenset[str]] = {}
    for caption in captions:
        if caption.speaker and caption.consent is not None:
            strictest[_person(caption)] = caption.consent & strictest.get(_person(caption), caption.consent)

    def settle(picture: Picture) -> Picture:
        own = (replace(c, consent=strictest.get(_person(c), c.consent)) for c in picture.captions)
        return replace(picture, captions=tuple(own))

    return [replace(c, pictures=tuple(map(settle, c.pictures))) if strictest else c for c in corpora]


def _person(item: Spoken) -> str | None:
    return person_key(item.speaker) if item.speaker else None


def _who(items: Iterable[Spoken]) -> str:
    return first_few(list(dict.fromkeys(item.speaker or "an unnamed speaker" for item in items)))


def allows(item: Spoken, use: Use) -> bool:
    """Where no consent is recorded, everything is allowed."""
    return item.consent is None or use in item.consent


def consenting(items: Sequence[S], use: Use, source: object) -> list[S]:
    """The items that may be used so. It says who is left out, and stops if that is everyone."""
    if all(item.consent is None for item in items):
        note(f"{source} records no consent. Make sure that what its speakers said may {USES[use]}.")
    refused = [item for item in items if not allows(item, use)]
    if refused and len(refused) == len(items):
        raise SeesayError(f"By its record of consent, nothing in {source} may {USES[use]}.")
    if refused:
        warn(
            f"{source}: left out {counted(len(refused), 'caption')} of {_who(refused)}, "
            f"for lack of consent to {USES[use]}."
        )
    return [item for item in items if allows(item, use)]


def with_consent(corpus: Corpus, use: Use) -> Corpus:
    """The corpus without the captions that may not be used so, or the pictures left with none."""
    captions = [caption for picture in corpus.pictures for caption in picture.captions]
    consenting(captions, use, corpus.name)
    pictures = (
        replace(picture, captions=tuple(c for c in picture.captions if allows(c, use))) for picture in corpus.pictures
    )
    return replace(corpus, pictures=tuple(picture for picture in pictures if picture.captions))
