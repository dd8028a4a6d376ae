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


def person_key(name: str) -> str:
    """Equal for one name in any case, composition or width, with or without invisible marks."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    return " ".join(visible.replace("i\u0307", "i").split())  # Turkish İ folds to i and a dot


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

    @staticmethod
    def _key(name: str) -> str:
        number = _COCO_NUMBER.fullmatch(key := stem(name))
        return number[1] if number else key

    def candidates(self, name: str) -> list[str]:
        """The known names that fit best: none, one, or several that fit equally well."""
        if name in self._known:
            return [name]
        similar = self._by_key.get(self._key(name), [])
        if len(similar) < 2:
            return similar
        fits = [_fit(name, other) for other in similar]
        best = max(fits)
        return [other for other, fit in zip(similar, fits, strict=True) if fit == best]

    def find(self, name: str) -> str | None:
        """The one known name that fits best, if there is just one."""
        found = self.candidates(name)
        return found[0] if len(found) == 1 else None


def _fit(name: str, other: str) -> tuple[bool, int, bool, bool]:
    *folders, base = plain_path(name).casefold().split("/")
    *other_folders, other_base = plain_path(other).casefold().split("/")
    shared = 0
    for folder, other_folder in zip(reversed(folders), reversed(other_folders), strict=False):
        if folder != other_folder:
            break
        shared += 1
    return stem(name) == stem(other), shared, base == other_base, base_name(name) == base_name(other)


def seen_from(table: Path, file: Path) -> str:
    """How a table should name a file, so that the two can move together."""
    try:
        return Path(os.path.relpath(file, table.parent)).as_posix()
    except ValueError:  # on another Windows drive
        return file.as_posix()
