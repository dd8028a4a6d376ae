"""Phone inventories as data: ARPABET (CMU's 39 phones and the Janus set), X-SAMPA, and users' own."""

import re
from functools import cache
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from seesay.errors import SeesayError
from seesay.files.tables import MissingColumnError, read_table
from seesay.files.text import read_lines

MAX_INVENTORY_PHONES = 10_000
SILENT = "∅"
_COLUMNS = {
    "letter": ["letters", "grapheme", "graphemes", "symbol", "spelling", "orthography"],
    "phone": ["phones", "phoneme", "phonemes"],
    "ipa": ["sound", "sounds", "pronunciation"],
}
_ONE_PHONE = re.compile(r"(?!```)\S{1,20}")
_SOUND = re.compile(rf"{_ONE_PHONE.pattern}(?: \S{{1,20}}){{0,2}}")

Inventory = dict[str, str]  # how a phone is written -> the phone, or the spaced phones, that it is read as


class ArpabetPhone(NamedTuple):
    ipa: str
    cmu: tuple[str, ...]  # what it folds to among CMU's 39 phones
    origin: str  # the smallest set that has it: "cmu", "janus" or "timit"


def packaged_table(name: str) -> list[list[str]]:
    """The rows of one of the tables that come with seesay, without the header."""
    text = (resources.files("seesay.language") / "data" / f"{name}.tsv").read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines()[1:]]


@cache
def arpabet() -> dict[str, ArpabetPhone]:
    rows = packaged_table("arpabet")
    return {phone: ArpabetPhone(ipa, tuple(cmu.split()), origin) for phone, ipa, cmu, origin in rows}


@cache
def xsampa() -> dict[str, str]:
    return {row[0]: row[1] for row in packaged_table("xsampa")}


def load_inventory(path: Path | str) -> Inventory:
    """Read a user's phones: one a line, with its IPA in a second column if it is written another way."""
    try:
        table = read_table(Path(path), _COLUMNS, required=[tuple(_COLUMNS)])
        filled = [(row.line, list(filter(None, map(row.get, _COLUMNS)))) for row in table]
        # Of three columns, the first is the letter and the last its sound.
        rows = [(line, cells[::2] if len(cells) == 3 else cells) for line, cells in filled]
    except MissingColumnError:
        lines = enumerate(read_lines(Path(path)), 1)
        rows = [(number, re.findall(r'[^\s,;"]+', line)) for number, line in lines if line[:1] != "#"]
    if len(rows) > MAX_INVENTORY_PHONES:
        raise SeesayError(
            f"{path} has {len(rows):,} lines; an inventory has at most {MAX_INVENTORY_PHONES:,} phones. List each once."
        )
    inventory: Inventory = {}
    for number, cells in rows:
        if not cells:
            continue
        letter, sound = cells[0], cells[-1]
        if len(cells) > 2 or not (_ONE_PHONE.fullmatch(letter) and _SOUND.fullmatch(sound)):
            raise SeesayError(f"{path}, line {number}: expected one phone, or one phone and its IPA. Mend that line.")
        if len(sound) > 2 and sound[0] + sound[-1] in ("//", "[]"):
            sound = sound[1:-1]
        if inventory.setdefault(letter, sound) != sound:
            raise SeesayError(f"{path}, line {number}: {letter} already has another IPA value. Keep one of them.")
    if not inventory:
        raise SeesayError(f"{path} lists no phones. Write one phone on each line.")
    return inventory
