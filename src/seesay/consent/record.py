"""The record of a folder that `seesay record` wrote: who spoke, whose each take is, and what they allow."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Generic, Self, TypeVar

from pydantic import ValidationError, model_validator

from seesay.consent.computer import NOTED, Answers, ExtensibleModel, damaged, note_answers
from seesay.consent.ids import derived
from seesay.consent.made import PLACES, PRIVATE, Places, mark_early_models, update_notices
from seesay.consent.take_table import LOG, TAKES, TakeTable
from seesay.consent.uses import Ids, Use, format_consent, parse_consent, person_key
from seesay.errors import SeesayError, warn
from seesay.files.atomic import write_text
from seesay.files.locks import locked
from seesay.files.text import escaped, read_json

AUDIO = "audio"  # a folder for each speaker
RECORD_FILE = f"{PRIVATE}/speakers.json"
CONSENT_HEADERS = (
    *("consented", "consent given", "consent status", "has consent", "speaker consent", "informed consent"),
    *("permission", "permissions"),
)

_being_changed = threading.local()  # its attributes are the records that this thread has locked, by folder


class Person(Answers):
    number: int
    key: str  # the secret that their phone holds
    name: str = ""
    first_id: str = ""  # random; it says nothing of them
    moves: int = 0  # how often takes were moved away from them
    before_withdrawal: list[Use] = []
    takes_gained: list[str] = []  # which lie in another speaker's folder
    takes_lost: list[str] = []

    @property
    def id(self) -> str:
        """Their folders are called so, whatever their name. It means nothing outside this record."""
        return f"S{self.number}"

    @property
    def label(self) -> str:
        return self.name or self.id

    @property
    def carried_id(self) -> str:
        """What is made of their takes now carries this. Whoever was given a take shares only the earlier ones."""
        return derived(self.first_id, self.moves) if self.moves else self.first_id

    @property
    def ids(self) -> Ids:
        return frozenset([self.first_id, *self.other_ids])

    @property
    def cell(self) -> str:
        return "withdrawn" if self.withdrawn else format_consent(self.uses) or ""

    def is_narrowed_by(self, uses: frozenset[str], withdrawn: bool) -> bool:
        return not self.withdrawn and (withdrawn or bool(self.uses - uses))

    def owns(self, audio: str) -> bool:
        """By the take's name in the record folder. A take that was moved stays where it is on disk."""
        audio = audio.replace("\\", "/").removeprefix("./")
        return audio in self.takes_gained or (audio.startswith(f"{AUDIO}/{self.id}/") and audio not in self.takes_lost)

    def answer(self, uses: frozenset[str], withdrawn: bool = False) -> None:
        """It never undoes a withdrawal."""
        if self.withdrawn:
            return
        if withdrawn:
            self.before_withdrawal, self.withdrawn = self.consent, True
        self.consent = [] if withdrawn else sorted(uses)  # type: ignore[arg-type]
        self.stamp()

    def undo_withdrawal(self) -> None:
        self.consent, self.withdrawn, self.undone = self.before_withdrawal, False, self.undone + 1
        self.stamp()

    def give(self, audios: list[str], other: "Person") -> None:
        """What was made so far holds these takes under this speaker's ids, so the other gets a say over it too."""
        other.other_ids = sorted({*other.other_ids, *self.ids})
        self.moves += 1
        self.other_ids = [*self.other_ids, self.carried_id]
        self.takes_gained = sorted(set(self.takes_gained) - set(audios))
        self.takes_lost = sorted({*self.takes_lost, *audios})
        other.takes_gained = sorted({*other.takes_gained, *audios})
        other.stamp()


P = TypeVar("P", bound=Person)


class Record(ExtensibleModel, Generic[P]):
    link: str  # the secret that lets a person record
    speakers: list[P] = []

    @model_validator(mode="after")
    def _give_ids(self) -> Self:
        for one in self.speakers:
            one.first_id = one.first_id or self.id_for(one.key)
            if not "".join(one.ids).isprintable():
                raise ValueError(f"an id of {one.id} is not text")
        return self

    def id_for(self, key: str) -> str:
        """From two random secrets, so that all copies of a folder agree, whichever seesay wrote it."""
        return derived(self.link, key)

    def owner(self, audio: str) -> P | None:
        return next((one for one in self.speakers if one.owns(audio)), None)

    def named(self, name: str) -> list[P]:
        """Somebody who used two phones has two entries, which the linguist has merged under one name."""
        return [one for one in self.speakers if person_key(one.label) == person_key(name)]

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(self.model_dump(), indent=1, ensure_ascii=False))

    @classmethod
    def _load(cls, folder: Path) -> Self:
        try:
            return cls.model_validate(read_json(folder / RECORD_FILE))
        except ValidationError as error:
            raise damaged(folder / RECORD_FILE, error) from error

    @classmethod
    def current(cls, folder: Path) -> Self:
        """The record as it stands now. This computer takes note of it."""
        if held := vars(_being_changed).get(str(folder)):
            return held
        record = cls._load(folder)
        before = record.model_dump()
        record._catch_up(folder)
        if record.model_dump() != before:
            with suppress(SeesayError), cls.changing(folder) as saved:  # the disk may be read-only
                return saved
        record._tell_computer(folder)
        return record

    @classmethod
    @contextmanager
    def changing(cls, folder: Path) -> Iterator[Self]:
        """Change the folder alone, among threads and processes. The record is saved at the end."""
        with locked(folder / PRIVATE / "lock", f"changing {folder}"):
            record = cls._load(folder)
            saved = record.model_dump()

            def save() -> None:
                nonlocal saved
                if record.model_dump() != saved:
                    record.save(folder / RECORD_FILE)
                    saved = record.model_dump()
                record._tell_computer(folder)

            record._tell_computer(folder)
            for message in record._catch_up(folder):
                warn(message)
            if record.model_dump() != saved:
                record._widen_cells(folder)
            save()
            vars(_being_changed)[str(folder)] = record
            try:
                yield record
            finally:
                del vars(_being_changed)[str(folder)]
            save()

    def _catch_up(self, folder: Path) -> list[str]:
        """With later answers in another copy of the folder, and with the cells that the linguist has narrowed."""
        noted, messages = NOTED.read().speakers, []
        typed = self._narrowing_cells(folder)
        for one in self.speakers:
            if later := noted.get(one.first_id):
                if later.withdrawn and not one.withdrawn:
                    one.before_withdrawal = one.consent
                one.catch_up(later)
        for owner, _, uses, withdrawn in typed:
            if owner.is_narrowed_by(uses, withdrawn):
                for one in self.named(owner.label):
                    one.answer(one.uses & uses, withdrawn)
                messages.append(
                    f"{folder / TAKES} allows less than {owner.label} had answered, so their consent is now "
                    f"'{owner.cell}'. Only they, or your view of `seesay record`, can widen it."
                )
        return messages

    def _narrowing_cells(self, folder: Path) -> list[tuple[P, str, frozenset[str], bool]]:
        cells = ((self.owner(audio), audio, uses, out) for audio, uses, out in _typed_cells(folder / TAKES))
        return [(one, audio, uses, out) for one, audio, uses, out in cells if one and one.is_narrowed_by(uses, out)]

    def _widen_cells(self, folder: Path) -> None:
        """After wider answers from another copy of the folder, the old cells would seem to have been typed."""
        if cells := {audio: {"consent": owner.cell} for owner, audio, *_ in self._narrowing_cells(folder)}:
            table = _table(folder)
            table.save([row | cells.get(row["audio"], {}) for row in table.rows()])

    def _tell_computer(self, folder: Path) -> None:
        before, ids = NOTED.read(), frozenset[str]().union(*(one.ids for one in self.speakers))
        note_answers({one.first_id: one for one in self.speakers})

        def edit(places: Places) -> None:
            places.records[escaped(str(folder))] = sorted(ids)

        if ids and PLACES.read().records.get(escaped(str(folder))) != sorted(ids):
            PLACES.change(edit)
        mark_early_models(folder, {one.id: one.first_id for one in self.speakers})
        if NOTED.read().speakers != before.speakers:
            update_notices(folder, ids)


def _table(folder: Path) -> TakeTable:
    return TakeTable(folder, {"consent": CONSENT_HEADERS})


def _typed_cells(table: Path) -> list[tuple[str, frozenset[str], bool]]:
    """For each `consent` cell: its take, what it allows, and whether it says "withdrawn"."""
    log = table.parent / LOG
    try:
        return _cells_of(table, table.read_bytes(), log.stat().st_mtime_ns if log.exists() else 0)
    except (OSError, SeesayError):  # whoever reads the takes is told
        return []


@lru_cache(maxsize=4)
def _cells_of(table: Path, content: bytes, logged: int) -> list[tuple[str, frozenset[str], bool]]:
    cells = []
    for row in _table(table.parent).rows():
        with suppress(SeesayError):
            if (uses := parse_consent(row["consent"], table)) is not None:
                cells.append((row["audio"], uses, row["consent"].casefold() == "withdrawn"))
    return cells


def is_record_folder(folder: Path) -> bool:
    return os.path.isfile(folder / RECORD_FILE)


def consult_records(ids: Ids) -> None:
    """Look into those of these speakers' records that can be reached."""
    for folder, own in PLACES.read().records.items():
        if not ids.isdisjoint(own) and is_record_folder(Path(folder)):
            with suppress(SeesayError):  # then this computer's note decides
                Record[Person].current(Path(folder))
