"""Strings of phones in ARPABET, X-SAMPA or IPA: splitting them, and converting between the sets."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from typing import Literal

from seesay.language import ipa
from seesay.language.espeak_ipa import is_espeak_row, real_ipa
from seesay.language.inventories import Inventory, arpabet, xsampa
from seesay.language.letters import letter_phones, word_phones

PhoneSet = Literal["cmu", "janus", "ipa", "other"]

MAX_PHONES = 2_000  # in a line to read as words, or to say; a long caption has 150

_NOISE = re.compile(r"\+\+?\w+\+\+?|<[\w/]+>|\[[A-Z]{4,}\]|\[noise\]|!?SIL|SPN?|NSN|GARBAGE")
_LOWER_CASE_SILENCE = frozenset(["sil", "sp", "spn", "pau"])  # in unspaced IPA these could be words
_BREAK = re.compile(r"[|‖#_/.,;\-‿\[\]]+")
_ARPABET_STRESS = re.compile(r"([A-Z]{2,3})([012])")
_XSAMPA_SIGN = re.compile(r"[A-Z@{}&\\`?]|_.|^\d")
_TIMIT_PAUSES = frozenset(["H#", "EPI", "PAU", "Q"])
_TIMIT_CLOSURES = {"BCL": ("B",), "DCL": ("D", "JH"), "GCL": ("G",), "PCL": ("P",), "TCL": ("T", "CH"), "KCL": ("K",)}
_REDUCED = {"AH0": "ə", "ER0": "ɚ"}


def split_phones(text: str, inventory: Inventory | None = None) -> list[str]:
    """The phones of a transcription, each in its one spelling, without silence, noise marks or word breaks.

    ARPABET and X-SAMPA have spaces between phones and keep their case. IPA may be spaced or not.
    """
    return [phone for word in split_phone_words(text, inventory) for phone in word]


def split_phone_words(text: str, inventory: Inventory | None = None) -> list[list[str]]:
    """As `split_phones`, grouped by word breaks: `|` or `#` among spaced phones, else spaces."""
    tokens = phone_tokens(text)
    if inventory:
        words = _words_by_inventory(tokens, inventory)
    elif is_timit(tokens):
        words = _spaced_words(without_closures(tokens))
    elif is_espeak_row(tokens):
        symbols = _between_breaks(tokens)
        words = [[phone for symbol in word for phone in real_ipa(symbol)] for word in symbols]
    elif is_unspaced([token for token in tokens if token not in _LOWER_CASE_SILENCE]):
        words = [ipa.segment(token.replace(":", "ː")) for token in tokens]
    else:  # what is not ASCII is no X-SAMPA, and its colon is the mark of length
        words = _spaced_words(tokens if text.isascii() else [token.replace(":", "ː") for token in tokens])
    return [phones for phones in map(_attach_marks, words) if phones]


def phone_tokens(text: str) -> list[str]:
    """What stands between the spaces, without marks of noise."""
    return [token for token in text.replace("\ufeff", " ").split() if not _NOISE.fullmatch(token)]


def _between_breaks(tokens: list[str], letters: Collection[str] = ()) -> list[list[str]]:
    words: list[list[str]] = [[]]
    for token in tokens:
        if token not in letters and _BREAK.fullmatch(token):
            words.append([])
        elif token not in _LOWER_CASE_SILENCE:
            words[-1].append(token)
    return words


def _spaced_words(tokens: list[str]) -> list[list[str]]:
    return [[token.lstrip("/[.,").rstrip("/].,") for token in word] for word in _between_breaks(tokens)]


def _words_by_inventory(tokens: list[str], inventory: Inventory) -> list[list[str]]:
    """If nearly every token is one phone, the spaces part phones. Else they part spelled words."""
    typed = _between_breaks(tokens, inventory)
    words = [[word_phones(token, inventory) for token in word] for word in typed]
    sizes = [len(phones) for word in words for phones in word]
    if sum(size > 1 for size in sizes) < 0.2 * len(sizes):
        return [[phone for phones in word for phone in phones] for word in words]
    return letter_phones(" ".join(tokens), inventory)


def is_timit(tokens: Sequence[str]) -> bool:
    """Whether these are ARPABET with TIMIT's own labels for pauses or closures."""
    others = {token.upper() for token in tokens if not is_arpabet([token.upper()])} - {"|", "SIL"}
    return bool(others - {"Q", "PAU"}) and others <= _TIMIT_PAUSES | _TIMIT_CLOSURES.keys()


def without_closures(tokens: Sequence[str]) -> list[str]:
    """TIMIT's labels less its pauses. A closure goes too, or is the stop itself if no release follows."""
    labels = [token.upper() for token in tokens]
    phones: list[str] = []
    for label, following in zip(labels, [*labels[1:], ""], strict=False):
        if label in _TIMIT_CLOSURES:
            releases = _TIMIT_CLOSURES[label]
            phones += [] if following in releases else releases[:1]
        elif label not in _TIMIT_PAUSES and label != "SIL":
            phones.append(label)
    return phones


def is_unspaced(tokens: list[str]) -> bool:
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
    return all(map(arpabet().__contains__, map(_unstressed, phones)))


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
    if is_xsampa(typed):
        phones = list(map(xsampa_to_ipa, typed))
    return [ipa.normalise(phone.lower().replace(":", "ː")) for phone in phones]


def is_xsampa(phones: Sequence[str]) -> bool:
    text = "".join(phones)
    only_capitals = text.isalpha() and text.isupper()  # a spelling, as aligners write it
    return text.isascii() and not only_capitals and any(map(_XSAMPA_SIGN.search, phones))


def xsampa_to_ipa(text: str) -> str:
    return _xsampa_symbols().sub(lambda match: xsampa()[match[0]], text)


def _arpabet_to_ipa(phone: str) -> str:
    stress = {"1": "ˈ", "2": "ˌ"}.get(phone[-1], "")
    return stress + _REDUCED.get(phone, arpabet()[_unstressed(phone)].ipa)


@cache
def _xsampa_symbols() -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(xsampa(), key=len, reverse=True))))
