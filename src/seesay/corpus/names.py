"""Matching names of files as different computers and data sets write them."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

_SUFFIX = re.compile(r"(?<=.)\.(?=\d*[a-z])[a-z\d]{2,8}$", re.IGNORECASE)
_COCO_NUMBER = re.compile(r"(?:coco_[a-z]+\d{4}_)?0*(\d+)")
_DEEPEST = 16  # folders that are compared
_TAKE = re.compile(r"(.+)[-_ .#]\(?([^-_ .#/()]+)\)?")


def plain_path(name: str) -> str:
    """A path from any system, or a file URL, with forward slashes and composed accents."""
    if name[:5].lower() == "file:":
        name = unquote(re.sub(r"^file:(/(?=\.)|//)?", "", name, flags=re.IGNORECASE))
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def base_name(name: str) -> str:
    return plain_path(name).rpartition("/")[2]


def stem(name: str) -> str:
    """The base name without its suffix, in lower case."""
    return _SUFFIX.sub("", base_name(name)).casefold()


def split_ending(name: str) -> tuple[str, str]:
    """A name without its suffix, and the last part that tells takes or speakers apart: dog, S1."""
    found = _TAKE.fullmatch(name)
    return (found[1], found[2]) if found else (name, "")


def short_ids(names: Iterable[str]) -> dict[str, str]:
    """An id for each picture: its base name, or its whole path where two pictures share a base name."""
    paths = {name: plain_path(name) for name in dict.fromkeys(names)}
    sharing = defaultdict(set)
    for path in paths.values():
        sharing[base_name(path)].add(path)
    return {name: path if len(sharing[base_name(path)]) > 1 else base_name(path) for name, path in paths.items()}


class NameMatcher:
    """Finds which of the known names another spelling means.

    "C:\\photos\\Dog.JPG" and "dog" find "dog.jpg"; "42" and "COCO_val2014_000000000042.jpg" find each other.
    """

    def __init__(self, known: Iterable[str]) -> None:
        self._known = dict.fromkeys(known)
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for name in self._known:
            self._by_key[self._key(name)].append(name)
        self._by_folders: dict[str, dict[tuple[str, ...], list[str]]] = {}
        self._answers: dict[tuple[str, ...], list[str]] = {}

    def __len__(self) -> int:
        return len(self._known)

    @staticmethod
    def _key(name: str) -> str:
        number = _COCO_NUMBER.fullmatch(key := stem(name))
        return number[1] if number else key

    def candidates(self, name: str) -> list[str]:
        """The known names that fit best: none, one, or several that fit equally well."""
        if name in self._known:
            return [name]
        key = self._key(name)
        if len(self._by_key.get(key, ())) < 2:
            return self._by_key.get(key, [])
        index = self._index(key)
        # The same stem counts first, then the most folders in common, then the suffix and the case.
        place = next(place for place in _places(name) if place in index)
        question = (base_name(name), *place)
        if question not in self._answers:
            fits = {other: _fit(name, other) for other in index[place]}
            best = max(fits.values())
            self._answers[question] = [other for other, fit in fits.items() if fit == best]
        return self._answers[question]

    def _index(self, key: str) -> dict[tuple[str, ...], list[str]]:
        """Thousands of pictures may share a name, as in clip1/frame.jpg, so they are not searched."""
        if key not in self._by_folders:
            index = self._by_folders[key] = defaultdict(list)
            for name in self._by_key[key]:
                for place in _places(name):
                    index[place].append(name)
        return self._by_folders[key]

    def find(self, name: str) -> str | None:
        """The one known name that fits best, if there is just one."""
        found = self.candidates(name)
        return found[0] if len(found) == 1 else None


def _places(name: str) -> list[tuple[str, ...]]:
    """The name's stem with its last folders, from all of them to none; then the same for any stem."""
    folders = plain_path(name).casefold().split("/")[:-1][-_DEEPEST:]
    return [(own, *folders[first:]) for own in (stem(name), "/") for first in range(len(folders) + 1)]


def _fit(name: str, other: str) -> tuple[bool, bool]:
    base, other_base = base_name(name), base_name(other)
    return base.casefold() == other_base.casefold(), base == other_base


def seen_from(table: Path, file: Path) -> str:
    """How a table should name a file, so that the two can move together."""
    try:
        return Path(os.path.relpath(file, table.parent)).as_posix()
    except ValueError:  # on another Windows drive
        return file.as_posix()
