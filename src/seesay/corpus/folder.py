"""The files in and below a corpus's folder."""

import os
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from seesay.corpus.names import NameMatcher, plain_path
from seesay.errors import SeesayError
from seesay.files.audio import AUDIO_SUFFIXES
from seesay.files.pictures import PICTURE_SUFFIXES

MAX_FILES = 2_000_000
MAX_DEPTH = 8

_KNOWN_SUFFIXES = AUDIO_SUFFIXES | PICTURE_SUFFIXES | {".txt"}

# Data sets keep their text in such a folder, beside the pictures' folder.
_BESIDE_THE_PICTURES = re.compile(
    r"annotations?|captions?|flickr.*_(text|audio)|recordings|.*_elicit|elan|praat|transcriptions?", re.I
)
# A word list's folder may stand beside such a one.
_MEDIA_FOLDER = re.compile(
    r"(pictures?|pics|images?|img|photos?|drawings?|audio|sounds?|recordings?|wavs?|media)", re.I
)


class Folder:
    """Finds the file that a caption file means, though it was written on another computer."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.abspath(path))
        self._matchers: dict[frozenset[str], NameMatcher] = {}

    @cached_property
    def names(self) -> list[str]:
        """Every file's path from here, sorted, without hidden files and Office's lock files."""
        names: list[str] = []
        visited = set()
        for folder, subfolders, files in os.walk(self.path, followlinks=True):
            prefix = Path(folder).relative_to(self.path).parts
            real = os.path.realpath(folder)
            if real in visited or len(prefix) > MAX_DEPTH:
                subfolders.clear()
                continue
            visited.add(real)
            subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
            names += ["/".join((*prefix, name)) for name in files if not name.startswith((".", "~$"))]
            if len(names) > MAX_FILES:
                raise SeesayError(f"{self.path} holds more than {MAX_FILES:,} files. Name a smaller folder.")
        return sorted(names)

    @cached_property
    def _parent(self) -> "Folder | None":
        return Folder(self.path.parent) if _BESIDE_THE_PICTURES.fullmatch(self.path.name) else None

    @cached_property
    def _neighbours(self) -> "list[Folder]":
        paths = sorted(path for path in self.path.parent.glob("*") if _MEDIA_FOLDER.fullmatch(path.name))
        return [Folder(path) for path in paths if path != self.path]

    def matching(self, pattern: str, nearby: bool = False) -> list[Path]:
        """The files whose base name fits a regular expression, in any letter case.

        With `nearby`, a folder such as annotations/ that has none looks in the folder above.
        """
        fits = re.compile(rf"(?:^|/)(?:{pattern})$", re.IGNORECASE).search
        found = [self.path / name for name in self.names if fits(name)]
        return self._parent.matching(pattern, nearby) if nearby and self._parent and not found else found

    def with_suffix(self, suffixes: Collection[str]) -> list[str]:
        endings = tuple(suffixes)
        return [name for name in self.names if name.lower().endswith(endings)]

    def find(self, name: str, beside: Path, suffixes: Collection[str]) -> list[Path]:
        """The files that `name`, written in the file `beside`, may mean: none, one or several."""
        suffix = os.path.splitext(name)[1].lower()
        other_kind = suffix in _KNOWN_SUFFIXES and suffix not in suffixes
        for start in () if other_kind else (os.path.dirname(beside), self.path):
            for spelling in (name, plain_path(name)):
                if os.path.isfile(path := os.path.join(start, spelling)):
                    return [Path(os.path.abspath(path))]
        matcher = self._matcher(suffixes)
        found = matcher.candidates(name)
        if len(found) > 1:  # perhaps one of them is in the folder of the file that names it
            found = matcher.candidates(f"{beside.parent.name}/{plain_path(name)}")
        if not found and self._parent:
            return self._parent.find(name, beside, suffixes)
        if not matcher:  # only then, since cameras number their files alike
            return [own.path / file for own in self._neighbours for file in own._matcher(suffixes).candidates(name)]
        return [self.path / file for file in found]

    def _matcher(self, suffixes: Collection[str]) -> NameMatcher:
        kind = frozenset(suffixes)
        if kind not in self._matchers:
            self._matchers[kind] = NameMatcher(self.with_suffix(kind))
        return self._matchers[kind]
