"""Phone inventories as data: ARPABET (CMU's 39 phones and the Janus set), X-SAMPA, and users' own."""

import re
from functools import cache
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from seesay.errors import SeesayError, note, warn
from seesay.files.columns import took_and_left
from seesay.files.roles import NO_ROLES, Roles, column_key
from seesay.files.tables import MissingColumnError, read_table
from seesay.files.text import read_lines

MAX_INVENTORY_PHONES = 10_000
SILENT = "∅"
WORD_START, WORD_END = "⊢", "⊣"  # in an entry, for a profile's ^ and $, which elsewhere may be letters
_COLUMNS = {
    "letter": ["letters", "grapheme", "graphemes", "symbol", "spelling", "orthography", "orth"],
    "phone": ["phones", "phoneme", "phonemes"],
    "ipa": ["sound", "sounds", "pronunciation", "phon"],
}
# The headers of Epitran's and other tools' tables, in which an empty cell deletes the letter.
_REPLACEMENTS = (("orth", "phon"), ("in", "out"), ("input", "output"), ("from", "to"), ("source", "target"))
_SHORT = re.compile(r"[^\d\s]{1,3}")
_ONE_PHONE = re.compile(r"(?!```)\S{1,20}")
_SOUND = re.compile(rf"{_ONE_PHONE.pattern}(?: \S{{1,20}}){{0,2}}")

Inventory = dict[str, str]  # how a phone is written -> the phone, or the spaced phones, that it is read as
_Rows = list[tuple[int, list[str]]]  # each line's number and its filled cells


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


def load_inventory(path: Path | str, roles: Roles = NO_ROLES) -> Inventory:
    """Read a user's phones: one a line, with its IPA in a second column if it is written another way."""
    path = Path(path)
    try:
        header, rows = _rows_under_header(path, roles)
    except MissingColumnError:
        header, rows = _plain_rows(path)
    if len(rows) > MAX_INVENTORY_PHONES:
        raise SeesayError(
            f"{path} has {len(rows):,} lines; an inventory has at most {MAX_INVENTORY_PHONES:,} phones. List each once."
        )
    inventory: Inventory = {}
    for number, cells in rows:
        letter = cells[0]
        sound = _sound(cells[1]) if cells[1:] else SILENT if header in _REPLACEMENTS else letter
        if len(cells) > 2 or not (_ONE_PHONE.fullmatch(letter) and _SOUND.fullmatch(sound)):
            raise SeesayError(f"{path}, line {number}: expected one phone, or one phone and its IPA. Mend that line.")
        if header[:1] == ("grapheme",) and cells[1:]:  # an orthography profile
            letter = re.sub(r"\$$", WORD_END, re.sub(r"^\^", WORD_START, letter))
        if inventory.setdefault(letter, sound) != sound:
            raise SeesayError(f"{path}, line {number}: {cells[0]} already has another IPA value. Keep one of them.")
    if not inventory:
        raise SeesayError(f"{path} lists no phones. Write one phone on each line.")
    return _in_small_letters(inventory, path)


def _rows_under_header(path: Path, roles: Roles) -> tuple[tuple[str, ...], _Rows]:
    table = read_table(path, _COLUMNS, required=[tuple(_COLUMNS)], others=True, roles=roles)
    filled = [(row.line, list(filter(None, map(row.get, _COLUMNS)))) for row in table]
    others = [name for name in table.columns if name not in _COLUMNS]
    left = [name for name in others if 2 * sum(bool(_SHORT.fullmatch(row[name])) for row in table) > len(table)]
    if left and len(table.headers) == 1 and not table.chosen:
        warn(f"{path}: {took_and_left('ipa' if 'letter' in table.headers else 'letter', [], left)}")
    # Of three columns, the first is the letter and the last its sound.
    rows = [(line, cells[::2] if len(cells) == 3 else cells) for line, cells in filled if cells]
    return tuple(map(column_key, table.headers.values())), rows


def _plain_rows(path: Path) -> tuple[tuple[str, ...], _Rows]:
    rows = []
    for number, line in enumerate(read_lines(path), 1):
        cells = [cell for part in re.split(r"[,;\t]", line) if (cell := part.strip(' "'))]
        if cells and not line.startswith("#"):
            rows.append((number, cells if cells[1:] else cells[0].split()))
    number, first = rows[0] if rows else (0, [])
    if (header := tuple(map(column_key, first))) in _REPLACEMENTS:
        return header, rows[1:]
    if len(set(first)) == 2 and re.fullmatch("[A-Za-z]{3,}", first[1]):
        warn(
            f"{path}, line {number}: read {first[0]!r} as the sound {first[1]!r}. If it is a header, write letter,ipa."
        )
    return (), rows


def _sound(cell: str) -> str:
    """In an orthography profile NULL is silent, + and _ are boundaries, and á/a is a."""
    if len(cell) > 2 and cell[0] + cell[-1] in ("//", "[]"):
        cell = cell[1:-1]
    phones = (phone.rpartition("/")[2] or phone for phone in cell.split())
    return " ".join(phone for phone in phones if phone not in ("NULL", "+", "_")) or SILENT


def _in_small_letters(inventory: Inventory, path: Path) -> Inventory:
    """Alphabet charts are often typed in capitals. But a lone capital may be a letter of its own, as in kuTa."""
    is_arpabet = len(inventory) > 20 and inventory.keys() <= arpabet().keys()
    if is_arpabet or not "".join(inventory).isupper():
        return inventory
    if not any(sum(map(str.isupper, letter)) > 1 and letter != sound for letter, sound in inventory.items()):
        warn(f"{path} lists only capitals, which count as letters of their own. If they are not, write them small.")
        return inventory
    note(f"{path} is all in capitals, so they were read as small letters.")
    small = {letter: letter.replace("İ", "i").lower() for letter in inventory}
    return {small[letter]: small[letter] if sound == letter else sound for letter, sound in inventory.items()}
