"""Whether something may be used so, now. Every command, function and server asks here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from seesay.consent.computer import NOTED
from seesay.consent.ids import format_ids, known, new_salt
from seesay.consent.record import consult_records
from seesay.consent.uses import Attributed, Consent, ConsentError, Ids, Need, S, format_consent, in_words, strictest
from seesay.errors import counted, first_few, note, warn

_AGAIN = "run the same command again, which leaves them out"


def _permits(consent: Consent, use: Need) -> bool:
    """Where no consent is recorded, everything is allowed."""
    return consent is None or (bool(consent) if use == "any" else use in consent)


def allowed_now(groups: Iterable[Ids]) -> dict[Ids, Consent]:
    """What all the speakers of each group allow: by their record if it can be reached, else by this computer's note."""
    plain = {ids: known(ids) for ids in set(groups)}
    if not (everybody := frozenset[str]().union(*plain.values())):
        return dict.fromkeys(plain)
    consult_records(everybody)
    noted = NOTED.read()
    return {ids: noted.allowed(own) for ids, own in plain.items()}


def require(ids: Ids, use: Need, what: object, again: str) -> None:
    """Stop unless all these speakers allow this use of `what`. `again` is the command that makes it again."""
    if not _permits(allowed_now([ids])[ids], use):
        raise refusal(use, what, again)


def refusal(use: Need, what: object, again: str) -> ConsentError:
    return ConsentError(
        f"{what} holds the words of a speaker who has withdrawn or taken back their consent: "
        f"they may not {in_words([use])}. Make it again: {again}"
    )


def ids_of(items: Iterable[Attributed]) -> Ids:
    return frozenset[str]().union(*{item.ids for item in items})


def confirm(items: Iterable[Attributed], use: Need, what: object) -> None:
    """Ask again, just before the result of some work is written."""
    require(ids_of(items), use, f"Nothing was written, since {what}", f"{_AGAIN}.")


def allows(item: Attributed, use: Need) -> bool:
    """As of when the item was read, or last passed `consenting`."""
    return _permits(item.consent, use)


def up_to_date(items: Sequence[S]) -> list[S]:
    """Without what their speakers have taken back since they were read."""
    now = allowed_now(item.ids for item in items)
    return [replace(item, consent=strictest(item.consent, now[item.ids])) if item.ids else item for item in items]


def may_share(items: Sequence[Attributed], so_far: bool | None = True) -> bool | None:
    """Whether something that may be shared `so_far` still may, once it holds these items.

    None where some consent is not recorded.
    """
    if so_far is False or not all(allows(item, "share") for item in up_to_date(items)):
        return False
    return so_far if all(item.consent is not None for item in items) else None


def consenting(items: Sequence[S], use: Need, source: object) -> list[S]:
    """The items that may be used so. It says who is left out, and stops if that is everyone."""
    if use != "any" and all(item.consent is None for item in items):
        note(f"{source} records no consent. Make sure that what its speakers said may {in_words([use])}.")
    kept = [allows(item, use) for item in up_to_date(items)]
    return _kept(items, kept, source, f"for lack of consent to {in_words([use])}", use)


def without_withdrawn(items: Sequence[S], source: object) -> list[S]:
    """What a reader of corpora hands on."""
    withdrawn = _withdrawn(items)
    return _kept(items, [item.ids not in withdrawn for item in items], source, "since they have withdrawn", "any")


def _withdrawn(items: Iterable[Attributed]) -> set[Ids]:
    refusing = [ids for ids, uses in allowed_now(item.ids for item in items).items() if uses == frozenset()]
    return {ids for ids in refusing if any(answers.withdrawn for answers in NOTED.read().answers(known(ids)))}


def _kept(items: Sequence[S], kept: Sequence[bool], source: object, why: str, use: Need) -> list[S]:
    refused = [item for item, is_kept in zip(items, kept, strict=True) if not is_kept]
    if refused and len(refused) == len(items):
        by_model = all(item.ids and not item.speaker and not item.audio_path for item in items)
        advice = " A model wrote it: train that again, and repeat `seesay describe`." if by_model else ""
        raise ConsentError(f"By its record of consent, nothing in {source} may {in_words([use])}.{advice}")
    if refused:
        warn(f"{source}: left out {counted(len(refused), 'caption')} of {who(refused)}, {why}.")
    return [item for item, is_kept in zip(items, kept, strict=True) if is_kept]


def who(items: Iterable[Attributed]) -> str:
    return first_few(list(dict.fromkeys(item.speaker or "an unnamed speaker" for item in items)))


def table_columns(items: Sequence[Attributed]) -> dict[str, list[str | None]]:
    """What a table that is written now says of each item's consent."""
    if _withdrawn(items):
        raise refusal("any", "Nothing was written, since the table", f"{_AGAIN}.")
    salt = new_salt()
    cells = {ids: format_ids(ids, salt) or None for ids in {item.ids for item in items}}
    return {
        "consent": [format_consent(item.consent) for item in up_to_date(items)],
        "speaker_ids": [cells[item.ids] for item in items],
    }
