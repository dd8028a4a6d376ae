"""Which column of a table plays which role, and what to say when several could."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seesay.errors import UsageError, first_few
from seesay.files.cells import MAX_COLUMNS
from seesay.files.roles import NO_ROLES, Roles, column_key

ELAN_UNITS = ("ss.msec", "hh:mm:ss.ms", "msec", "PAL", "NTSC")  # it exports each time in any of them

# These serve when nothing better is there. Beside a better one they mean something else.
_LAST_RESORTS: tuple[str, ...] = ("id", "comment", "raw", "file", "path", "set", "label")
_LAST_RESORTS += tuple(column_key(f"{edge} time {unit}") for edge in ("begin", "end") for unit in ELAN_UNITS)


@dataclass(frozen=True)
class Columns:
    """What a caller wants from a table. `read_table` explains the first four fields."""

    aliases: Mapping[str, Sequence[str]]
    required: Sequence[str | tuple[str, ...]] = ()
    others: bool = False
    free_text: Sequence[str] = ()
    several: Sequence[str] = ()  # roles that may have more columns, found as "caption 2" and so on
    narrower: Mapping[str, str] = field(default_factory=dict)  # a role of `--map` that comes first
    quiet: bool = False  # the caller passes the table's warnings on
    roles: Roles = NO_ROLES

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each wanted column that this row names: by `--map`, or else by its alias."""
        keys = [column_key(cell[:100]) for cell in header[:MAX_COLUMNS]]
        choices = {role: self.chosen(role, header) for role in self.aliases}
        taken = {position for positions in choices.values() for position in positions or ()}
        found = {}
        for role, positions in choices.items():
            if positions is None:
                positions = next(self._fitting(role, keys, taken), [])
                taken.update(positions)
            for number, position in enumerate(positions, 1):
                found[role if number == 1 else f"{role} {number}"] = position
        return found

    def chosen(self, role: str, header: Sequence[str]) -> list[int] | None:
        first = self.roles.chosen(self.narrower[role], header) if role in self.narrower else None
        positions = self.roles.chosen(role, header) if first is None else first
        if positions and len(positions) > 1 and role not in self.several:
            names = first_few([repr(header[position]) for position in positions])
            raise UsageError(f"--map {role} fits several columns of one table: {names}. Name one.")
        return positions

    def _fitting(self, role: str, keys: list[str], taken: set[int]) -> Iterator[list[int]]:
        """Each alias's free columns, the best first. The role's own name is first, if it is no alias."""
        aliases = self.aliases[role]
        for alias in map(column_key, aliases if role in aliases else (role, *aliases)):
            free = [n for n, key in enumerate(keys) if key.startswith(alias) and n not in taken]
            own = [n for n in free if keys[n] == alias][:1]
            if role in self.several:
                own += [n for n in free if re.fullmatch(r"\d{1,3}", keys[n].removeprefix(alias))]
            if own:
                yield own

    def missing(self, found: Mapping[str, int]) -> list[tuple[str, ...]]:
        choices = [(need,) if isinstance(need, str) else need for need in self.required]
        return [names for names in choices if not any(name in found for name in names)]

    def doubts(self, path: Path, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
        """A warning for each role that another column, with other content, could have played."""
        keys, found = [column_key(cell[:100]) for cell in header], self.locate(header)
        for role in self.aliases:
            if role not in found or self.chosen(role, header) is not None:
                continue
            rivals = [n for own in self._fitting(role, keys, set(found.values())) for n in own]
            rivals = [n for n in rivals if keys[n] not in _LAST_RESORTS]
            rivals = [n for n in rivals if any(_differs(row[n], row[found[role]]) for row in rows)]
            if left := [header[n].strip() for n in rivals]:
                option = self.narrower.get(role, role)
                yield f"{path}: {took_and_left(option, [header[found[role]].strip()], left)}"

    def unmet(self, path: Path, header: Sequence[str]) -> Iterator[str]:
        """A note for each role that `--map` gave to a column that only other files can have."""
        for role, position in self.locate(header).items():
            names = self.roles.asked_for(self.narrower.get(role, role)) or self.roles.asked_for(role)
            if names and self.chosen(role, header) is None:
                yield f"{path}: the {role} is the column {header[position].strip()!r}."


def _differs(rival: str, taken: str) -> bool:
    """A name and the path that ends in it agree."""
    rival, taken = rival.strip(), taken.strip()
    same = rival == taken or rival.endswith(f"/{taken}") or taken.endswith(f"/{rival}")
    return bool(rival) and not same


def took_and_left(role: str, taken: Sequence[str], left: Sequence[str]) -> str:
    option = f"{role}={left[0]}"
    option = option if re.fullmatch(r"[\w@=.-]+", option) else f'"{option}"'
    took = f"took {first_few(list(map(repr, taken)))}" if taken else "took nothing"
    others = ", ".join(map(repr, left[:12])) + (" and more" if left[12:] else "")
    return f"{took} as the {role}, and left {others}. Choose with --map, as in --map {option}."
