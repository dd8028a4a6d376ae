"""`--map ROLE=NAME`: the user says which column or tier plays which role.

Every table and every set of tiers that is read inside `with mapped(...)` obeys it.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeAlias

from seesay.errors import UsageError

# {"caption": "Mboshi"}, {"caption": ["Ana", "Ben"]}, or ["caption=Mboshi"] as it is typed.
RoleMap: TypeAlias = Mapping[str, str | Sequence[str]] | Sequence[str] | None

_NOTHING = ("", "none")
# A command that needs only the speech passes these columns by, and takes the same --map as `train`.
_BESIDE_SPEECH = ("image", "id", "translation", "credit", "licence")
_SAME_ROLE = {"picture": "image", "text": "caption", "transcription": "caption", "recording": "audio"}


@dataclass
class _Choices:
    names: dict[str, list[str]] = field(default_factory=dict)  # by role
    roles_read: dict[str, None] = field(default_factory=dict)
    names_seen: dict[str, None] = field(default_factory=dict)
    used: set[tuple[str, str]] = field(default_factory=set)


_CHOICES: ContextVar[_Choices | None] = ContextVar("choices", default=None)


def column_key(name: str) -> str:
    """A header without its case, accents, spaces and punctuation: "File Name" and "file_name" agree."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


@contextmanager
def mapped(choices: RoleMap) -> Iterator[None]:
    """Read files under these choices. A file that lacks a name is read as usual.

    At the block's end, a choice that no file used is an error: so put only the reading inside.
    """
    if not choices:
        yield
        return
    state = _Choices(_parsed(choices))
    token = _CHOICES.set(state)
    try:
        yield
    finally:
        _CHOICES.reset(token)
    _refuse_unused(state)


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


def asked_for(role: str) -> list[str]:
    """The names that the user gave for a role."""
    state = _CHOICES.get()
    return state.names.get(_role_key(role), []) if state else []


def chosen(role: str, names: Sequence[str]) -> list[int] | None:
    """The positions of the names that the user chose for a role; an empty list for ROLE=none.

    None if the user chose none of them, which leaves the choice to the reader.
    """
    found = [position for name in asked_for(role) for position in _positions(name, names)]
    if found or any(name.lower() in _NOTHING for name in asked_for(role)):
        return list(dict.fromkeys(found))
    return None


def _positions(name: str, names: Sequence[str]) -> list[int]:
    """The exact name comes first, so that "tx" and "Tx" can be told apart."""
    exact = [n for n, other in enumerate(names) if name and other.strip() == name]
    key = column_key(name)
    return exact or [n for n, other in enumerate(names) if key and column_key(other[:100]) == key]


def record_use(roles: Iterable[str], names: Sequence[str]) -> None:
    """Note that a file with these columns or tiers was read for these roles."""
    if (state := _CHOICES.get()) is None:
        return
    state.names_seen.update(dict.fromkeys(filter(None, map(str.strip, names))))
    for role in roles:
        state.roles_read[role] = None
        for name in asked_for(role):
            if name.lower() in _NOTHING or _positions(name, names):
                state.used.add((_role_key(role), name))


def _refuse_unused(state: _Choices) -> None:
    for role, names in state.names.items():
        for name in names:
            is_there = name.lower() in _NOTHING or _positions(name, list(state.names_seen))
            if (role, name) in state.used or (role in _BESIDE_SPEECH and "speaker" in state.roles_read and is_there):
                continue
            if not state.roles_read:
                why = "none of these files has named columns or tiers. Leave --map out"
            elif role not in map(_role_key, state.roles_read):
                why = f"nothing here reads {role!r}. The roles are {', '.join(state.roles_read)}"
            else:
                seen = ", ".join(map(repr, list(state.names_seen)[:30]))
                why = f"no column or tier is called {name!r}. There are {seen}"
            raise UsageError(f"--map {role}={name}: {why}.")
