"""Whose each caption is, and what they allow, as a corpus is read."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from seesay.consent.computer import NOTED, Answers, ConsentRegistry
from seesay.consent.decide import allowed_now, who
from seesay.consent.ids import derived, known
from seesay.consent.made import PLACES
from seesay.consent.record import TAKES, Person, Record, is_record_folder
from seesay.consent.uses import NOTHING, Attributed, Ids, S, person_key, strictest
from seesay.errors import counted, first_few, note

_NUMBER = re.compile(r"s\d+", re.IGNORECASE)  # what a record folder calls a speaker who has no name


def settled(
    items: Sequence[S],
    warnings: list[str],
    earlier: Sequence[Attributed] = (),
    table: Path | None = None,
    files: Sequence[Path | None] | None = None,
    is_record: bool = True,
) -> list[S]:
    """The items with their speakers' ids and consent. A speaker's strictest answer holds for all that they said.

    `earlier` has answers from another file. Where anyone's is recorded, no answer counts as no.
    `table` is where the items were read, and `files` has each one's recording, or else its picture.
    With `is_record`, the table and `earlier` hold all the answers of those who have no other record.
    """
    has_answers = any(item.consent is not None for own in (items, earlier) for item in own)
    traced = _traced(items, files or [item.audio_path for item in items], table)
    found = _looked_up(traced, warnings)
    if not has_answers and not any(item.ids for item in found):
        return found
    people = _by_person([*found, *earlier])
    answers = {person: {one.consent for one in own} - {None} for person, own in people.items()}
    if unsure := [item for item in found if len(answers.get(_person(item), ())) > 1]:
        warnings.append(
            f"Consent differs from row to row for {who(unsure)}. Only what all of a speaker's rows allow is allowed."
        )
    found = _as_one_person(found, people)
    if has_answers and (blank := [item for item in found if item.consent is None]):
        warnings.append(
            f"No consent is given for {counted(len(blank), 'caption')} of {who(blank)}, which counts as no."
        )
        found = [replace(item, consent=item.consent or NOTHING) for item in found]
    if not (table and is_record):
        return found
    # A table answers for those who have no other record, and its cells can narrow what the others allow.
    own = [cell if item.ids else item for cell, item in zip(traced, found, strict=True)]
    ids = note_record(table, own)
    return [replace(item, ids=item.ids | ids[_person(item)]) if _person(item) in ids else item for item in found]


def _person(item: Attributed) -> str:
    return person_key(item.speaker) if item.speaker else ""


def _by_person(items: Iterable[Attributed]) -> dict[str, list[Attributed]]:
    people = defaultdict(list)
    for item in items:
        if item.speaker:
            people[_person(item)].append(item)
    return people


def _as_one_person(items: Sequence[S], people: dict[str, list[Attributed]]) -> list[S]:
    """Each item gets what all of its speaker's allow, and their ids if it has none."""
    consents = {person: strictest(*{one.consent for one in own}) for person, own in people.items()}
    ids = {person: NOTHING.union(*{one.ids for one in own}) for person, own in people.items()}
    return [
        replace(item, consent=consents[_person(item)], ids=item.ids or ids[_person(item)]) if item.speaker else item
        for item in items
    ]


def _traced(items: Sequence[S], files: Sequence[Path | None], table: Path | None) -> list[S]:
    """With the ids and names of the record folder that an item's file lies in."""
    record_of, plain = cache(Record[Person].current), cache(known)
    saved = table.stat().st_mtime if table and table.is_file() else None
    own_table = table.resolve() if table and table.name == TAKES else None

    @cache
    def home_of(folder: Path) -> tuple[Path, str] | None:
        """The record folder that this is, or lies in, and its name there."""
        for path in Path(os.path.abspath(folder)), Path(os.path.realpath(folder)):
            for home in filter(is_record_folder, (path, *path.parents[:2])):
                return home.resolve(), path.relative_to(home).as_posix()
        return None

    def traced(item: S, file: Path | None) -> S:
        ids, consent, speaker = item.ids, item.consent, item.speaker
        place = (home_of(file.parent) if file else None) or (home_of(table.parent) if table and speaker else None)
        if not place:
            return item
        record = record_of(place[0])
        name = f"{place[1]}/{file.name}" if file else ""
        if owner := record.owner(name):
            ids = plain(ids) - owner.ids | {owner.carried_id}
            if own_table == place[0] / TAKES or (saved and saved < owner.answered):
                consent = None  # the record has taken in the cell, or is newer
            if not speaker or speaker == owner.id or name in owner.takes_gained:
                speaker = owner.label
        named = record.named(speaker) if speaker else []
        if not any(one is owner for one in named):
            ids |= {one.carried_id for one in named}
        return replace(item, ids=ids, consent=consent, speaker=speaker)

    return list(map(traced, items, files))


def _looked_up(found: Sequence[S], warnings: list[str]) -> list[S]:
    """With no more than the ids that they carry allow."""
    plain = cache(known)
    now = allowed_now(item.ids for item in found)
    if wider := [item for item in found if item.consent and strictest(item.consent, now[item.ids]) != item.consent]:
        warnings.append(f"The table allows more than the record of {who(wider)} does. A copy can only allow less.")
    return [
        replace(item, ids=plain(item.ids), consent=strictest(item.consent, now[item.ids])) if item.ids else item
        for item in found
    ]


def note_record(place: Path, items: Iterable[Attributed]) -> dict[str, Ids]:
    """Note the answers that a corpus keeps at this place. Returns each speaker's id, by `person_key`.

    The id comes from the place, their name, and a random secret.
    """
    answers = {person: strictest(*{one.consent for one in own}) for person, own in _by_person(items).items()}
    ids: dict[str, Ids] = {}

    def edit(noted: ConsentRegistry) -> None:
        for person, consent in answers.items():
            if consent is not None:
                own = derived(noted.secret, place.resolve(), person)
                noted.speakers[own], ids[person] = Answers(consent=sorted(consent)), frozenset([own])

    if any(consent is not None for consent in answers.values()):
        NOTED.change(edit)
    return ids


def settled_across(groups: Sequence[Sequence[S]]) -> list[list[S]]:
    """What a speaker refuses in one source is refused in the others too."""
    apart = _numbers_apart(groups)
    people = _by_person(item for group in apart for item in group)
    return [_as_one_person(group, people) for group in apart]


def _numbers_apart(groups: Sequence[Sequence[S]]) -> list[list[S]]:
    """The S1 of two record folders are two people, so each gets their folder's number: S1-1 and S1-2."""
    numbered = [item for group in groups for item in group if item.ids and _NUMBER.fullmatch(item.speaker or "")]
    records = [set(ids) for ids in PLACES.read().records.values()] if numbered else []
    folders: dict[str, dict[Ids, int]] = defaultdict(dict)
    for person, ids in dict.fromkeys((_person(item), item.ids) for item in numbered):
        for number in [number for number, own in enumerate(records) if own & ids][:1]:
            folders[person][ids] = number
    names: dict[tuple[str, Ids], str] = {}
    for person, own in folders.items():
        if len(order := list(dict.fromkeys(own.values()))) > 1:
            names |= {(person, ids): f"{person.upper()}-{order.index(number) + 1}" for ids, number in own.items()}
    if not names:
        return list(map(list, groups))
    note(f"Speakers of different folders have one number. Here they are {first_few(sorted(set(names.values())))}.")
    return [[replace(one, speaker=names.get((_person(one), one.ids), one.speaker)) for one in own] for own in groups]
