"""Reading a spelling letter by letter, by the language's inventory or else as if it were IPA."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from seesay.language import ipa
from seesay.language.inventories import SILENT, WORD_END, WORD_START, Inventory
from seesay.language.words import APOSTROPHES

if TYPE_CHECKING:
    from seesay.language.spelling import Spelling

# What practical orthographies mostly mean by these signs. An inventory overrules them.
_USUAL_SOUNDS = {"'": "ʔ", "ʻ": "ʔ", "?": "ʔ", "!": "ǃ", "+": "ɨ", ":": "ː", "꞉": "ː", "·": "ː"}
_ONE_APOSTROPHE = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
_TONE_AND_LENGTH = re.compile("([\u0300-\u0302\u0304\u030c]+)ː")
_SILENT = '/[]|‖#_"'
_EDGES = WORD_START + WORD_END

_Items = tuple[tuple[str, str], ...]  # an inventory that can be a cache's key


class _Letter(NamedTuple):
    typed: str
    sound: str


def graphemes(word: str, inventory: Inventory | None = None) -> list[str]:
    """A word's letters as typed, each with its marks. An entry of the inventory is one letter."""
    return [letter.typed for letter in _letters(word, tuple((inventory or {}).items())) if letter.typed]


def word_phones(word: str, inventory: Inventory | None = None) -> list[str]:
    """One phone for each of the word's graphemes, unless the inventory gives it several or none."""
    letters = _letters(word, tuple((inventory or {}).items()))
    sounds = " ".join(letter.sound for letter in letters).replace(SILENT, "").split()
    return [ipa.normalise(sound) for sound in sounds if sound.strip(ipa.STRESS_MARKS)]


def letter_phones(
    text: str,
    inventory: Inventory | None = None,
    spelling: "Spelling | None" = None,
) -> list[list[str]]:
    """The phones of each word of a sentence, which may have capitals and punctuation."""
    from seesay.language.spelling import Spelling  # it loads pydantic

    spelling = spelling or Spelling.learn([], inventory=inventory)
    words = (word_phones(spelling.folded(word), inventory) for word in spelling.words(text))
    return [phones for phones in words if phones]


def spell(phones: Sequence[str], inventory: Inventory) -> str:
    """The way back from `word_phones`. Of two letters for one sound, the first listed is taken."""
    anywhere_first = sorted(inventory.items(), key=lambda entry: entry[0] != entry[0].strip(_EDGES))
    back = {sound: letter.strip(_EDGES) for letter, sound in reversed(anywhere_first)}
    entries = _entries(tuple(back.items()))
    # A tone mark goes after the mark of length, so that an entry for the long vowel fits.
    plain = (ipa.decompose(phone.lstrip(ipa.STRESS_MARKS)) for phone in phones)
    parts = (
        sound if is_listed else sound.replace("ɡ", "g").replace(ipa.TIE, "")
        for phone in plain
        for _, sound, is_listed in _matches(_TONE_AND_LENGTH.sub(r"ː\1", phone), entries)
    )
    return unicodedata.normalize("NFC", "".join(parts))


def is_in_sounds(rows: Sequence[str], inventory: Inventory) -> bool:
    """Whether spaced phones have sounds that are none of the inventory's letters, and not the reverse."""
    tokens = [ipa.letters(token) for row in rows[:2000] for token in row.split()] if inventory else []
    if sum(len(token) > 2 for token in tokens) > 0.1 * len(tokens):
        return False  # these are words
    phones = set(tokens)
    letters, sounds = set(map(ipa.letters, inventory)), set(map(ipa.letters, inventory.values()))
    return bool(phones & (sounds - letters - {""})) and not phones & (letters - sounds - {""})


@lru_cache(maxsize=1 << 16)
def _letters(word: str, inventory: _Items) -> tuple[_Letter, ...]:
    matches = list(_matches(word, _entries(inventory), WORD_START, WORD_END))
    letters: list[_Letter] = []
    for at, (typed, sound, is_listed) in enumerate(matches):
        before = letters[-1].sound if letters else ""
        if not is_listed:
            sound = _unlisted_sound(sound, before)
        after = (sound[1:] + "".join(match[1] for match in matches[at + 1 : at + 2]))[:1]
        is_mark = all(ipa.is_modifier(char) or char.isdigit() for char in sound)
        is_waiting = all(char in ipa.PREFIXES for char in before)
        # With an inventory, letters are one phone only if it says so, or if they share a diacritic.
        may_pair = not inventory or (not is_listed and after and after in "ʰʼʷʲ")
        is_pair = may_pair and sound and ipa.continues(before, sound[0], after)
        if letters and (is_mark or is_waiting or is_pair or before.endswith(ipa.TIE)):
            last = letters.pop()
            typed, sound = last.typed + typed, last.sound + sound
        letters.append(_Letter(unicodedata.normalize("NFC", typed), sound))
    return tuple(letters)


def _unlisted_sound(sound: str, before: str) -> str:
    sign, marks = sound[0], sound[1:]
    if sign == "'" and before[-1:] and before[-1] in "ptkqcsʃɬ":
        return "ʼ" + marks
    if sign in _USUAL_SOUNDS:
        return _USUAL_SOUNDS[sign] + marks
    is_silent = sign in _SILENT or (unicodedata.category(sign)[0] in "PC" and sign not in "@%&*")
    return "" if is_silent else sound


def _clusters(text: str) -> list[str]:
    """Each character with the combining marks that follow it."""
    clusters: list[str] = []
    for char in unicodedata.normalize("NFC", text):
        if clusters and unicodedata.category(char)[0] == "M":
            clusters[-1] += char
        else:
            clusters.append(char)
    return [unicodedata.normalize("NFD", cluster) for cluster in clusters]


def _key(text: str) -> str:
    return ipa.decompose(text.translate(_ONE_APOSTROPHE)).replace(ipa.TIE, "")


@lru_cache(maxsize=16)
def _entries(inventory: _Items) -> dict[str, str]:
    return {_key(letter): unicodedata.normalize("NFD", sound) for letter, sound in inventory}


def _matches(word: str, entries: dict[str, str], *edges: str) -> Iterator[tuple[str, str, bool]]:
    """Each stretch as typed, its sound, and whether it is listed. The longest entry is taken."""
    clusters = [*edges[:1], *_clusters(word), *edges[1:]]
    longest = max(map(len, entries), default=1)
    at = 0
    while at < len(clusters):
        for size in range(min(longest, len(clusters) - at), 0, -1):
            if (sound := _sound(clusters[at : at + size], entries)) is not None:
                break
        typed = "".join(clusters[max(at, len(edges[:1])) : min(at + size, len(clusters) - len(edges[1:]))])
        if sound is not None:
            yield typed, sound, True
        elif typed:
            own = ipa.decompose(typed.translate(_ONE_APOSTROPHE))
            yield typed, own[0] + "".join(entries.get(mark, mark) for mark in own[1:]), False
        at += size


def _sound(clusters: Sequence[str], entries: dict[str, str]) -> str | None:
    """The entry for these letters. Marks of the last one that the entry lacks, such as tone, are kept.

    But a mark that makes it another listed letter is no tone: where ż is listed, rz does not fit rż.
    """
    stem, marks = _key("".join(clusters[:-1]) + clusters[-1][0]), _key(clusters[-1][1:])[:4]
    needed = {mark for mark in marks if clusters[1:] and stem[-1:] + mark in entries}
    for count in range(len(marks), -1, -1):
        for own in combinations(marks, count):
            if needed <= set(own) and (sound := entries.get(stem + "".join(own))) is not None:
                others = "".join(entries.get(mark, mark) for mark in marks if mark not in own)
                short = sound.rstrip("ːˑ")
                return short + others + sound[len(short) :]
    return None
