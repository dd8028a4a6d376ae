"""Which notation a whole file of phones is in, and reading each line in that notation."""

import re
from collections.abc import Sequence
from typing import Literal

from seesay.language.arpabet import as_arpabet
from seesay.language.inventories import Inventory
from seesay.language.phones import (
    is_arpabet,
    is_timit,
    is_unspaced,
    is_xsampa,
    phone_tokens,
    split_phone_words,
    split_phones,
    without_closures,
    xsampa_to_ipa,
)

Notation = Literal["arpabet", "timit", "xsampa", "ipa"]

_ONLY_XSAMPA = re.compile(r"[@{}\\]")


def notation_of(texts: Sequence[str]) -> Notation:
    """ARPABET may be in small letters. Whatever is none of the others counts as IPA."""
    sample = texts[:: len(texts) // 300 + 1]
    rows = list(map(phone_tokens, sample))
    if any(map(is_timit, rows)):
        return "timit"
    phones = [phone for text in sample for phone in split_phones(text)]
    known = [phone for phone in phones if is_arpabet([phone.replace("ɡ", "g").upper()])]
    if as_arpabet(phones) or (len(known) > 0.95 * len(phones) and as_arpabet(known)):
        return "arpabet"
    tokens = [token for row in rows for token in row if token not in ("|", "#")]
    if not is_xsampa(tokens):
        return "ipa"
    # Unspaced words with capitals, such as kuTa, are a practical orthography.
    spaced = sum(not is_unspaced(list(map(xsampa_to_ipa, row))) for row in rows)
    return "xsampa" if 2 * spaced > len(rows) or _ONLY_XSAMPA.search("".join(tokens)) else "ipa"


def read_phone_words(
    text: str,
    notation: Notation,
    inventory: Inventory | None = None,
) -> list[list[str]]:
    """The words of a line, in upper-case ARPABET or else in IPA."""
    if inventory:
        return split_phone_words(text, inventory)
    if notation in ("arpabet", "timit"):
        tokens = phone_tokens(text.upper())
        phones = without_closures(tokens) if notation == "timit" else tokens
        return split_phone_words(" ".join(phones))
    if notation == "xsampa":
        tokens = phone_tokens(text)
        text = " ".join(token if token in ("_", "sil", "sp") else xsampa_to_ipa(token) for token in tokens)
    return split_phone_words(text.replace(":", "ː"))


def read_phones(text: str, notation: Notation, inventory: Inventory | None = None) -> list[str]:
    return [phone for word in read_phone_words(text, notation, inventory) for phone in word]
