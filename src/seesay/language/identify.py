"""Which language a code names, and which language captions are written in."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import resources

from seesay.language.inventories import packaged_table

_ENGLISH_SHARE = 0.6
_LITTLE_WORD_SHARE = 0.06
_ONLY_ENGLISH = frozenset(["the", "and", "with", "this", "that", "from"])


@cache
def _espeak_codes() -> dict[str, str]:
    return {other: row[0] for row in packaged_table("languages") for other in row[1].split()}


def language_code(language: str) -> str:
    """The code as espeak-ng has it: "deu" is "de", and "por_BR" is "pt-br"."""
    base, hyphen, region = language.lower().replace("_", "-").partition("-")
    return _espeak_codes().get(base, base) + hyphen + region


@lru_cache(maxsize=64)
def base_language(language: str) -> str:
    return language_code(language).partition("-")[0]


def is_english(language: str) -> bool:
    return base_language(language) == "en"


@cache
def _english_words() -> frozenset[str]:
    lexicon = resources.files("seesay") / "pretrained" / "en" / "lexicon.tsv"
    return frozenset(re.findall(r"^\S+", lexicon.read_text(encoding="utf-8"), re.MULTILINE))


def looks_english(texts: Sequence[str]) -> bool:
    """Whether the bundled model knows most of the words, or "the" and its like stand among rare ones.

    Short words could be phones, and do not count.
    """
    sample = " ".join(texts[:: len(texts) // 500 + 1]).lower()
    words = re.findall(r"[^\W\d_]{3,}", sample)
    known = sum(word in _english_words() for word in words)
    if known > _ENGLISH_SHARE * max(len(words), len(sample.split()) / 3):
        return True
    return sum(word in _ONLY_ENGLISH for word in words) > _LITTLE_WORD_SHARE * len(sample.split())


def guess_language(texts: Sequence[str]) -> str:
    """Gives "en", "cmn" (Mandarin), or "und" for any other."""
    letters = [letter for text in texts[:200] for letter in text if letter.isalpha()]
    if sum("\u4e00" <= letter <= "\u9fff" for letter in letters) > 0.9 * len(letters):
        return "cmn"
    return "en" if looks_english(texts) else "und"
