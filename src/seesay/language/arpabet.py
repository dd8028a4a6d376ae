"""English IPA as ARPABET: the way back from `phones.to_ipa`, and from espeak-ng's accents."""

from collections.abc import Sequence
from functools import cache, lru_cache

from seesay.language import ipa
from seesay.language.inventories import arpabet, packaged_table
from seesay.language.phones import is_arpabet, to_ipa


@cache
def _table() -> dict[str, tuple[str, ...]]:
    table = {phone.ipa.replace(ipa.TIE, ""): phone.cmu for phone in arpabet().values()}
    return table | {sound: tuple(cmu.split()) for sound, cmu in packaged_table("english_ipa")}


@lru_cache(maxsize=4096)
def _convert(phone: str) -> tuple[str, ...]:
    table = _table()
    letters = ipa.letters(phone)
    for form in (phone.lstrip(ipa.STRESS_MARKS), letters):
        if form in table:
            return table[form]
    if letters and all(letter in table for letter in letters):
        parts = [one for part in ipa.segment(letters) for one in ([part] if part in table else part)]
        return tuple(cmu for part in parts for cmu in table[part])
    return (phone,)


def ipa_to_arpabet(phones: Sequence[str]) -> list[str]:
    """CMU phones, without stress, for the sounds of English. Any other sound stays as it is."""
    return [cmu for phone in phones for cmu in _convert(phone)]


def is_english_ipa(phones: Sequence[str]) -> bool:
    """Whether each phone is a sound of English as dictionaries write it, with no tone or other diacritic."""
    plain = [phone.lstrip(ipa.STRESS_MARKS).replace(ipa.TIE, "").replace("ː", "") for phone in phones]
    return all(phone not in "xçɬʔ" and (phone in _table() or set(phone) <= _table().keys()) for phone in plain)


def as_arpabet(phones: Sequence[str]) -> list[str] | None:
    """The phones in upper case if they are ARPABET, in either case or with a few typing errors; else None."""
    upper = [phone.replace("ɡ", "g").upper() for phone in phones]
    known = [phone for phone in upper if is_arpabet([phone])]
    has_digraph = any(len(phone) > 1 for phone in known)
    if upper == list(phones) and has_digraph and 2 * len(known) > len(upper):
        return upper
    return upper if known == upper and (has_digraph or upper == list(phones)) else None


def english_phones(phones: Sequence[str]) -> list[str]:
    """Phones in any notation as ARPABET, as far as they are English sounds."""
    return as_arpabet(phones) or ipa_to_arpabet(to_ipa(phones))
