"""METEOR's English tables, read from the user's own copy: seesay may not ship them."""

import importlib.util
import os
import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from seesay.errors import SeesayError
from seesay.metrics.meteor.paraphrases import ParaphraseIndex

_LETTER = "A-Za-zÀ-ÖØ-öø-ž\u0400-\u0527\ua640-\ua66e\ua67e-\ua697\u1d00-\u1d7f"
_PLAIN = re.compile(r"[A-Za-z0-9 ]*")
_HAS_LETTER = re.compile(f"[{_LETTER}]")
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"([^{_LETTER}0-9\s.,'`‘’-])", r" \1 "),
        (r"\.{2,}", r" \g<0> "),
        (r"([^0-9]),([^0-9])", r"\1 , \2"),
        (r"([0-9]),([^0-9])", r"\1 , \2"),
        (r"([^0-9]),([0-9])", r"\1 , \2"),
        (r"[`‘’]", "'"),
        (r"[“”]|''", ' " '),
        ("–", "-"),
        ("--", "-"),
        (rf"([{_LETTER}0-9.])-([{_LETTER}0-9])", r"\1 \2"),
        (rf"([^{_LETTER}])'([^{_LETTER}])", r"\1 ' \2"),
        (rf"([^{_LETTER}0-9])'([{_LETTER}])", r"\1 ' \2"),
        (rf"([{_LETTER}])'([^{_LETTER}])", r"\1 ' \2"),
        (rf"([{_LETTER}])'([{_LETTER}])", r"\1 '\2"),
        (r"([0-9])'s", r"\1 's"),
    ]
]

_JAR, _PARAPHRASES = "meteor-1.5.jar", "paraphrase-en.gz"
_ENDINGS = [
    change.split(">")
    for change in [
        *("s>", "ses>s", "xes>x", "zes>z", "ches>ch", "shes>sh", "men>man", "ies>y", "es>e", "es>"),
        *("ed>e", "ed>", "ing>e", "ing>", "er>", "est>", "er>e", "est>e"),
    ]
]


def normalise(text: str, abbreviations: Mapping[str, bool]) -> tuple[str, ...]:
    """Lower-case tokens. `abbreviations` tells for each whether it is one only before a number."""
    if _PLAIN.fullmatch(text):
        return tuple(text.lower().split())
    text = f" {text} "
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    tokens = text.split()
    settled = (
        _settle_full_stop(token, following, abbreviations)
        for token, following in zip(tokens, [*tokens[1:], " "], strict=False)
    )
    return tuple(" ".join(settled).lower().split())


def _settle_full_stop(token: str, following: str, abbreviations: Mapping[str, bool]) -> str:
    rest = token[:-1]
    if not token.endswith(".") or not rest.strip("."):
        return token
    if "." in rest and _HAS_LETTER.search(rest):
        return token.replace(".", "")
    is_abbreviation = rest in abbreviations and (not abbreviations[rest] or "0" <= following[0] <= "9")
    return token if is_abbreviation or "a" <= following[0] <= "z" else f"{rest} ."


class EnglishTables:
    def __init__(self, jar: Path, paraphrases: Path) -> None:
        import snowballstemmer  # version 2: version 3 has other rules than METEOR's

        names = ["function/english.words", "nonbreaking/english.prefixes"]
        names += ["synonym/english.synsets", "synonym/english.exceptions"]
        try:
            with zipfile.ZipFile(jar) as archive:
                words, prefixes, synsets, irregular = (archive.read(n).decode().splitlines() for n in names)
        except (OSError, KeyError, zipfile.BadZipFile, zlib.error, UnicodeError) as error:
            raise SeesayError(f"Cannot read METEOR's tables in {jar}: {error}. Install them again.") from error
        self.stem = cache(snowballstemmer.stemmer("english").stemWord)
        self.synsets = cache(self._synsets)
        self.function_words = frozenset(words)
        self._abbreviations = {
            line.split()[0]: "#NUMERIC_ONLY#" in line for line in prefixes if line.strip() and line[0] != "#"
        }
        self._ids = dict(zip(synsets[::2], synsets[1::2], strict=False))
        self._bases: dict[str, list[str]] = {}
        for base, forms in zip(irregular[::2], irregular[1::2], strict=False):
            for form in forms.split():
                self._bases.setdefault(form, []).append(base)
        self._paraphrase_table = paraphrases

    @cached_property
    def paraphrases(self) -> ParaphraseIndex:
        return ParaphraseIndex(self._paraphrase_table)

    def normalise(self, tokens: Sequence[str]) -> tuple[str, ...]:
        return normalise(" ".join(tokens), self._abbreviations)

    def _synsets(self, word: str) -> frozenset[str]:
        """The synonym sets of a word and of its base forms."""
        bases = self._bases.get(word, [])
        if not bases and len(word) > 2 and not word.endswith("ss"):
            changed = (word.removesuffix(old) + new for old, new in _ENDINGS if word.endswith(old))
            bases = [base for base in changed if base in self._ids][:1]
        return frozenset(number for form in (word, *bases) for number in self._ids.get(form, "").split())


def find_english_tables(folder: str | os.PathLike[str] | None = None) -> EnglishTables | None:
    """The tables in `folder`, in `SEESAY_METEOR`, or in an installed pycocoevalcap; None if there are none."""
    named = folder or os.environ.get("SEESAY_METEOR")
    if named:
        tables = _tables_in(Path(named))
        if tables is None:
            raise SeesayError(
                f"{named} does not hold METEOR's English tables. "
                f"Name the folder that has {_JAR} and data/{_PARAPHRASES}."
            )
        return tables
    package = importlib.util.find_spec("pycocoevalcap")
    places = package.submodule_search_locations if package else None
    return _tables_in(Path(next(iter(places)))) if places else None


def _tables_in(folder: Path) -> EnglishTables | None:
    for home in (folder, folder / "meteor"):
        for paraphrases in (home / "data" / _PARAPHRASES, home / _PARAPHRASES):
            if (home / _JAR).is_file() and paraphrases.is_file():
                return _open_tables((home / _JAR).resolve(), paraphrases.resolve())
    return None


_open_tables = cache(EnglishTables)
