"""Strings of phones in ARPABET, X-SAMPA or IPA: splitting them, and converting between the sets."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Literal

from seesay.language import ipa
from seesay.language.inventories import Inventory, arpabet, xsampa

PhoneSet = Literal["cmu", "janus", "ipa", "other"]

_NOISE = re.compile(r"\+\+?\w+\+\+?|<[\w/]+>|\[[A-Z]{4,}\]|\[noise\]|!?SIL|SPN?|NSN|GARBAGE")
_LOWER_CASE_SILENCE = frozenset(["sil", "sp", "spn", "pau"])  # in unspaced IPA these could be words
_BREAK = re.compile(r"[|‖#_/.,;\-‿\[\]]+")
_ARPABET_STRESS = re.compile(r"([A-Z]{2,3})([012])")
_XSAMPA_SIGN = re.compile(r"[A-Z@{}&\\`?]|_.|^\d")
_REDUCED = {"AH0": "ə", "ER0": "ɚ"}


def split_phones(text: str, inventory: Inventory | None = None) -> list[str]:
    """The phones of a transcription, each in its one spelling, without silence, noise marks or word breaks.

    ARPABET and X-SAMPA have spaces between phones and keep their case. IPA may be spaced or not.
    """
    return [phone for word in split_phone_words(text, inventory) for phone in word]


def split_phone_words(text: str, inventory: Inventory | None = None) -> list[list[str]]:
    """As `split_phones`, grouped by word breaks: `|` or `#` among spaced phones, else spaces."""
    tokens = [token for token in text.replace("\ufeff", " ").split() if not _NOISE.fullmatch(token)]
    if inventory or _is_unspaced([token for token in tokens if token not in _LOWER_CASE_SILENCE]):
        words = [ipa.segment(token, inventory) for token in tokens]
    else:
        words = [[]]
        for token in tokens:
            if _BREAK.fullmatch(token):
                words.append([])
            elif token not in _LOWER_CASE_SILENCE:
                words[-1].append(token.lstrip("/[.,").rstrip("/].,"))
    return [phones for phones in map(_attach_marks, words) if phones]


def _is_unspaced(tokens: list[str]) -> bool:
    """Whether the tokens are words: a phone is short, and seldom mixes vowel and consonant."""
    sizes = [size for size in map(_size_as_word, tokens) if size]
    if not sizes or (max(sizes) < 3 and 2 * len(sizes) < len(tokens)):
        return False
    return not is_arpabet([token.upper() for token in tokens if not _BREAK.fullmatch(token)])


@lru_cache(maxsize=65536)
def _size_as_word(token: str) -> int:
    """Its number of letters if it looks like more than one phone, else 0."""
    letters = ipa.letters(re.sub(r"_.", "", token))
    vowels = sum(letter in ipa.VOWELS for letter in letters)
    return len(letters) if 0 < vowels < len(letters) or (len(letters) > 3 and not token.isupper()) else 0


def _attach_marks(tokens: list[str]) -> list[str]:
    """Give a lone length or tone mark to the phone before it, and a stress mark to the next vowel."""
    phones: list[str] = []
    stress = ""
    for token in tokens:
        phone = token.lstrip(ipa.STRESS_MARKS)
        if phone != token:
            stress = token[0]
        if not phone.strip(ipa.TIE + "\u035c"):
            continue
        if phones and not phone.isascii() and all(map(ipa.is_modifier, phone)):
            phones[-1] += phone
        elif stress and ipa.is_syllabic(phone):
            phones.append(stress + phone)
            stress = ""
        else:
            phones.append(phone)
    return [ipa.normalise(phone) for phone in phones]


@lru_cache(maxsize=65536)
def _unstressed(phone: str) -> str:
    match = _ARPABET_STRESS.fullmatch(phone)
    return match[1] if match and match[1] in arpabet() else phone.lstrip(ipa.STRESS_MARKS)


def strip_stress(phones: Iterable[str]) -> list[str]:
    """Remove ARPABET's stress digits and IPA's stress marks. Tone and length stay."""
    return list(map(_unstressed, phones))


def is_arpabet(phones: Iterable[str]) -> bool:
    return all(_unstressed(phone) in arpabet() for phone in phones)


def fold_to_cmu(phones: Iterable[str]) -> list[str]:
    """Any ARPABET as CMU's 39 phones, without stress. Other symbols stay as they are."""
    table = arpabet()
    return [cmu for phone in strip_stress(phones) for cmu in (table[phone].cmu if phone in table else [phone])]


def phone_set(sequences: Iterable[Sequence[str]]) -> PhoneSet:
    """The set of these phones. "janus" is any ARPABET beyond CMU's 39; X-SAMPA is "other"."""
    symbols = set(strip_stress({phone for sequence in sequences for phone in sequence}))
    if not symbols:
        return "other"
    if is_arpabet(symbols):
        return "cmu" if all(arpabet()[symbol].origin == "cmu" for symbol in symbols) else "janus"
    return "other" if any(map(_XSAMPA_SIGN.search, symbols)) else "ipa"


def to_ipa(phones: Sequence[str]) -> list[str]:
    """One IPA phone for each ARPABET, X-SAMPA or IPA phone. Stress is kept."""
    if is_arpabet(phones):
        return list(map(_arpabet_to_ipa, phones))
    typed = [phone.replace("ɡ", "g").replace(ipa.TIE, "") for phone in phones]
    text = "".join(typed)
    # Capitals alone are a practical orthography, as aligners write it: X-SAMPA cannot do without small letters.
    if text.isascii() and not (text.isalpha() and text.isupper()) and any(map(_XSAMPA_SIGN.search, typed)):
        phones = [_xsampa_symbols().sub(lambda match: xsampa()[match[0]], phone) for phone in typed]
    return [ipa.normalise(phone.lower().replace(":", "ː")) for phone in phones]


def _arpabet_to_ipa(phone: str) -> str:
    stress = {"1": "ˈ", "2": "ˌ"}.get(phone[-1], "")
    return stress + _REDUCED.get(phone, arpabet()[_unstressed(phone)].ipa)


@cache
def _xsampa_symbols() -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(xsampa(), key=len, reverse=True))))
