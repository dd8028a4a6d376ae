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
from seesay.files.cells import YES

Use = Literal["train", "voice", "share"]
Consent = frozenset[str] | None  # None where nothing is recorded
_Answers = dict[str | None, set[frozenset[str]]]  # the different answers of each person

USES = {"train": "train a model", "voice": "be a model's voice", "share": "be shared"}

_WORDS = {
    **dict.fromkeys((*YES, "all"), frozenset(USES)),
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
    answers = _answers([*items, *earlier])
    strictest = _strictest(answers)
    if unsure := [item for item in items if len(answers.get(_person(item), ())) > 1]:
        warnings.append(
            f"Consent differs from row to row for {_who(unsure)}. Only what all of a speaker's rows allow is allowed."
        )
    consents = [strictest.get(_person(item), item.consent) for item in items]
    if blank := [item for item, own in zip(items, consents, strict=True) if own is None]:
        captions = counted(len(blank), "caption")
        warnings.append(f"No consent is given for {captions} of {_who(blank)}, which counts as no.")
    return [consent or frozenset() for consent in consents]


def settled_across(corpora: Sequence[Corpus]) -> list[Corpus]:
    """What a speaker refuses in one corpus is refused in the others too."""
    strictest = _strictest(_answers(caption for corpus in corpora for caption in corpus.captions))
    if not strictest:
        return list(corpora)

    def settle(picture: Picture) -> Picture:
        own = (replace(c, consent=strictest.get(_person(c), c.consent)) for c in picture.captions)
        return replace(picture, captions=tuple(own))

    return [replace(corpus, pictures=tuple(map(settle, corpus.pictures))) for corpus in corpora]


def _answers(items: Iterable[Spoken]) -> _Answers:
    answers: _Answers = {}
    for item in items:
        if item.speaker and item.consent is not None:
            answers.setdefault(_person(item), set()).add(item.consent)
    return answers


def _strictest(answers: _Answers) -> dict[str | None, frozenset[str]]:
    return {person: frozenset.intersection(*own) for person, own in answers.items()}


def _person(item: Spoken) -> str | None:
    return person_key(item.speaker) if item.speaker else None


def _who(items: Iterable[Spoken]) -> str:
    return first_few(list(dict.fromkeys(item.speaker or "an unnamed speaker" for item in items)))


def allows(item: Spoken, use: Use) -> bool:
    """Where no consent is recorded, everything is allowed."""
    return item.consent is None or use in item.consent


def may_share(items: Sequence[Spoken], so_far: bool | None = True) -> bool | None:
    """Whether something that may be shared `so_far` still may, once it holds these items.

    None where some consent is not recorded.
    """
    if so_far is False or not all(allows(item, "share") for item in items):
        return False
    return so_far if all(item.consent is not None for item in items) else None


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
    consenting(corpus.captions, use, corpus.name)
    pictures = []
    for picture in corpus.pictures:
        if allowed := tuple(caption for caption in picture.captions if allows(caption, use)):
            pictures.append(replace(picture, captions=allowed))
    return replace(corpus, pictures=tuple(pictures))
