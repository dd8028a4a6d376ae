"""`--map ROLE=NAME`: the user says which column or tier plays which role.

A command parses it with `mapped`, and passes the `Roles` to each reader of tables or tiers.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from seesay.errors import UsageError

# {"caption": "Mboshi"}, {"caption": ["Ana", "Ben"]}, or ["caption=Mboshi"] as it is typed.
RoleMap: TypeAlias = Mapping[str, str | Sequence[str]] | Sequence[str] | None

_NOTHING = ("", "none")
# A command that needs only the speech passes these columns by, and takes the same --map as `train`.
_BESIDE_SPEECH = ("image", "id", "translation", "credit", "licence")
_SAME_ROLE = {"picture": "image", "text": "caption", "transcription": "caption", "recording": "audio"}


def column_key(name: str) -> str:
    """A header without its case, accents, spaces and punctuation: "File Name" and "file_name" agree."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


class Roles:
    """The user's choices, and which of them a file has used. A file that lacks a name is read as usual."""

    def __init__(self, choices: RoleMap = None) -> None:
        self._names = _parsed(choices or ())  # by role
        self._roles_read: dict[str, None] = {}
        self._names_seen: dict[str, None] = {}
        self._used: set[tuple[str, str]] = set()

    def asked_for(self, role: str) -> list[str]:
        """The names that the user gave for a role."""
        return self._names.get(_role_key(role), []) if self._names else []

    def chosen(self, role: str, names: Sequence[str]) -> list[int] | None:
        """The positions of the names that the user chose for a role; an empty list for ROLE=none.

        None if the user chose none of them, which leaves the choice to the reader.
        """
        found = [position for name in self.asked_for(role) for position in _positions(name, names)]
        if found or any(name.lower() in _NOTHING for name in self.asked_for(role)):
            return list(dict.fromkeys(found))
        return None

    def record_use(self, roles: Iterable[str], names: Sequence[str]) -> None:
        """Note that a file with these columns or tiers was read for these roles."""
        if not self._names:
            return
        self._names_seen.update(dict.fromkeys(filter(None, map(str.strip, names))))
        for role in roles:
            self._roles_read[role] = None
            for name in self.asked_for(role):
                if name.lower() in _NOTHING or _positions(name, names):
                    self._used.add((_role_key(role), name))

    def refuse_unused(self) -> None:
        read, seen = self._roles_read, list(self._names_seen)
        for role, names in self._names.items():
            for name in names:
                is_there = name.lower() in _NOTHING or _positions(name, seen)
                if (role, name) in self._used or (role in _BESIDE_SPEECH and "speaker" in read and is_there):
                    continue
                if not read:
                    why = "none of these files has named columns or tiers. Leave --map out"
                elif role not in map(_role_key, read):
                    why = f"nothing here reads {role!r}. The roles are {', '.join(read)}"
                else:
                    why = f"no column or tier is called {name!r}. There are {', '.join(map(repr, seen[:30]))}"
                raise UsageError(f"--map {role}={name}: {why}.")


@contextmanager
def mapped(choices: RoleMap) -> Iterator[Roles]:
    """At the block's end, a choice that no file used is an error: so put only the reading inside."""
    roles = Roles(choices)
    yield roles
    roles.refuse_unused()


def _parsed(choices: Mapping[str, str | Sequence[str]] | Sequence[str]) -> dict[str, list[str]]:
    if isinstance(choices, Mapping):
        lists = {role: [own] if isinstance(own, str) else own for role, own in choices.items()}
        choices = [f"{role}={name}" for role, own in lists.items() for name in own]
    names: dict[str, list[str]] = {}
    for choice in [choices] if isinstance(choices, str) else choices:
        role, equals, name = choice.partition("=")
        if not equals or not column_key(role):
            raise UsageError(f"--map takes ROLE=NAME, such as caption=Mboshi, not {choice!r}.")
        names.setdefault(_role_key(role), []).append(name.strip())
    return names


def _role_key(role: str) -> str:
    return _SAME_ROLE.get(column_key(role), column_key(role))


def _positions(name: str, names: Sequence[str]) -> list[int]:
    """The exact name comes first, so that "tx" and "Tx" can be told apart."""
    exact = [n for n, other in enumerate(names) if name and other.strip() == name]
    key = column_key(name)
    return exact or [n for n, other in enumerate(names) if key and column_key(other[:100]) == key]


NO_ROLES = Roles()  # it records nothing, so readers can share it as their default
