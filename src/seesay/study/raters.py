"""Who is who: one rater's name may be typed in several ways, and a guest gives none."""

import re
import secrets
from collections import defaultdict

from seesay.consent import person_key
from seesay.errors import SeesayError, note
from seesay.study.database import Study

_GUEST = re.compile(r"guest-[0-9a-f]{10}")
_LONGEST_NAME = 200


def tidy(name: str) -> str:
    """A name from a form or a link, on one line."""
    printable = "".join(c for c in name if c.isprintable() or c.isspace())
    return " ".join(printable.split())[:_LONGEST_NAME]


def new_guest() -> str:
    return f"guest-{secrets.token_hex(5)}"


def is_guest(name: str) -> bool:
    return bool(_GUEST.fullmatch(name))


def guest_numbers(study: Study) -> dict[str, int]:
    """The pages call guests by number, from 1 in the order of their coming."""
    return {name: number for number, name in enumerate(filter(is_guest, _stored(study)), 1)}


def as_stored(study: Study, name: str) -> str:
    """The guest whom the pages call so, such as "Guest 1". Any other name stays as it is."""
    for guest, number in guest_numbers(study).items():
        if person_key(name) in map(person_key, (f"Guest {number}", study.settings.say("guest", number=number))):
            if person_key(name) not in map(person_key, _stored(study)):
                return guest
            note(f"{name!r} is taken to be the rater who typed that name. The nameless one is {guest}.")
    return name


def _stored(study: Study) -> list[str]:
    rows = study.query("SELECT rater FROM assignments GROUP BY rater ORDER BY min(rowid)")
    return [name for (name,) in rows]


class Raters:
    """The study's raters. Names that it already holds apart, such as anna and Anna, stay apart."""

    def __init__(self, study: Study) -> None:
        self._spellings: dict[str, list[str]] = defaultdict(list)
        self._told: set[str] = set()
        for name in _stored(study):
            self.add(name)

    def add(self, name: str) -> None:
        """Count this spelling as a rater of its own."""
        if name not in (known := self._spellings[person_key(name)]):
            known.append(name)

    def fitting(self, name: str) -> list[str]:
        """The raters whom the name may mean, the earliest first; or the name itself, if it is new."""
        known = self._spellings.get(person_key(name))
        return [name] if not known or name in known else known

    def identify(self, name: str, source: str) -> str:
        """The one rater whom the name means. A new name is remembered."""
        first, *others = self.fitting(name)
        if others:
            listed = " and ".join(map(repr, [first, *others]))
            raise SeesayError(
                f"{source}: {name!r} fits the raters {listed}. Write it exactly as one of them.",
            )
        if first != name and name not in self._told:
            note(f"{name!r} is taken to be the rater {first!r}.")
            self._told.add(name)
        self.add(first)
        return first
