"""This computer's note of each speaker's latest answers, by id, with no name and no path.

Through it a withdrawal reaches a copy that was moved, and holds while the record's disk is unplugged.
"""

import os
import secrets
import time
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seesay.consent.uses import NOTHING, Consent, Ids, Use, strictest
from seesay.errors import SeesayError, first_fault, warn
from seesay.files.atomic import atomic_path
from seesay.files.locks import locked


class ExtensibleModel(BaseModel):
    """What a later seesay has added to a file stays in it."""

    model_config = ConfigDict(extra="allow", defer_build=True)


M = TypeVar("M", bound=ExtensibleModel)


def damaged(path: Path, error: ValidationError, advice: str = "Restore it from a backup.") -> SeesayError:
    place, fault = first_fault(error)
    return SeesayError(f"{path} is damaged ({place or fault}). {advice}")


class PrivateFile(Generic[M]):
    """A file that only this user can read. Where it cannot be written, its changes hold for this process."""

    def __init__(self, kind: type[M], variable: str, home: str, name: str) -> None:
        self._kind, self._variable, self._home, self._name = kind, variable, home, name
        self._unsaved: dict[Path, bytes] = {}
        self._parse = lru_cache(maxsize=1)(kind.model_validate_json)

    @property
    def path(self) -> Path:
        return Path(os.environ.get(self._variable) or Path.home() / self._home, "seesay", self._name)

    def read(self) -> M:
        """As it is now. Do not change what this returns."""
        path = self.path
        try:
            return self._parse(self._unsaved.get(path) or (path.read_bytes() if os.path.lexists(path) else b"{}"))
        except ValidationError as error:
            advice = "Restore it from a backup; or delete it, and run `seesay check` on each of your corpora."
            raise damaged(path, error, advice) from error

    def change(self, edit: Callable[[M], None]) -> None:
        path = self.path
        if self._edited(edit) is None:
            return
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked(path.with_suffix(".lock"), "noting consent"):
                if content := self._edited(edit):
                    with atomic_path(path) as draft:
                        draft.touch(mode=0o600)
                        draft.write_bytes(content)
            self._unsaved.pop(path, None)
        except (OSError, SeesayError):
            if path not in self._unsaved:
                warn(
                    f"Cannot write {path}, so a withdrawal may not reach what was made earlier. "
                    f"Make room, or set {self._variable} to a folder that you can write."
                )
            self._unsaved[path] = self._edited(edit) or b""

    def _edited(self, edit: Callable[[M], None]) -> bytes | None:
        before = self.read().model_dump_json(indent=1)
        edit(copy := self._kind.model_validate_json(before))
        after = copy.model_dump_json(indent=1)
        return None if after == before else after.encode()


class Answers(ExtensibleModel):
    consent: list[Use] = []
    withdrawn: bool = False
    undone: int = 0  # how many withdrawals the linguist has undone
    answered: float = 0  # when, in seconds since 1970
    other_ids: list[str] = []  # under which their takes also went into things, since takes were moved

    @property
    def uses(self) -> frozenset[str]:
        return NOTHING if self.withdrawn else frozenset(self.consent)

    @property
    def _order(self) -> tuple[int, bool, float]:
        """No later answer outranks a withdrawal. Only undoing it does."""
        return self.undone, self.withdrawn, self.answered

    def stamp(self) -> None:
        """Make these the latest answers, even if the clock was set back."""
        self.answered = max(time.time(), self.answered + 0.001)

    def catch_up(self, other: "Answers") -> None:
        """Take the other's answers if they are later, and what both allow if neither's are."""
        if other._order > self._order:
            self.consent, (self.undone, self.withdrawn, self.answered) = list(other.consent), other._order
        elif other._order == self._order:
            self.consent = [use for use in self.consent if use in other.consent]
        self.other_ids = list(dict.fromkeys([*self.other_ids, *other.other_ids]))


class ConsentRegistry(ExtensibleModel):
    format: int = 1
    secret: str = Field(default_factory=lambda: secrets.token_hex(16))  # for the ids in other corpora
    speakers: dict[str, Answers] = {}

    @cached_property
    def by_id(self) -> dict[str, list[Answers]]:
        """The answers of all who have a say over what carries an id."""
        found: dict[str, list[Answers]] = {}
        for own, answers in self.speakers.items():
            for one in {own, *answers.other_ids}:
                found.setdefault(one, []).append(answers)
        return found

    def answers(self, ids: Ids) -> list[Answers]:
        return [answers for one in ids for answers in self.by_id.get(one, ())]

    def allowed(self, ids: Ids) -> Consent:
        """What all of these speakers allow. None if this computer knows none of them."""
        return strictest(*(answers.uses for answers in self.answers(ids)))


NOTED = PrivateFile(ConsentRegistry, "XDG_DATA_HOME", ".local/share", "consent.json")


def note_answers(speakers: Mapping[str, Answers]) -> None:
    def edit(noted: ConsentRegistry) -> None:
        for one, answers in speakers.items():
            noted.speakers.setdefault(one, Answers(answered=-1)).catch_up(answers)

    NOTED.change(edit)
