"""Reading the lists in tools/things, which name what seesay can name.

A line is `general word: kind, kind, ...`. The general word was itself listed earlier, or is a
HEADING, which is never said. An entry may be marked:

    rice~            said with no article
    scissors+        a plural
    crane (bird)     a hint for SigLIP, which is not said
    [fly agaric]     matched, but only its general word is said
"""

import re
from dataclasses import dataclass
from pathlib import Path

LISTS = Path(__file__).with_name("things")

_ENTRY = re.compile(r"(\[?)([^~+(\]]+?)([~+]?)(?: \((.+)\))?\]?")
_TAKES_AN = re.compile(r"[aeio]|u(?!ni|ku|til|sb)|hour|x-|suv|slr", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    name: str
    mark: str
    hint: str | None
    hidden: bool
    parent: int  # a place in the list, or -1
    heading: str

    @property
    def article(self) -> str:
        if self.mark or (self.hidden and re.search(r"[^s]s$", self.name)):
            return ""
        takes_an = _TAKES_AN.match(self.name) and not self.name.startswith("eu")
        return "an" if takes_an else "a"

    @property
    def phrase(self) -> str:
        return f"{self.article} {self.name}".strip()


def read_entries() -> list[Entry]:
    """Every entry, each after its general word."""
    entries: list[Entry] = []
    for path in sorted(LISTS.glob("*.txt")):
        places: dict[str, int] = {}
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line or line.startswith("#"):
                continue
            general, kinds = line.split(": ")
            parent = -1 if general.isupper() else places[general]
            heading = general if parent < 0 else entries[parent].heading
            for written in kinds.split(", "):
                bracket, name, mark, hint = _ENTRY.fullmatch(written).groups()
                places[written] = len(entries)
                entries.append(Entry(name, mark, hint, bool(bracket), parent, heading))
    return entries
