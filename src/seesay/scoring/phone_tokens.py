"""Bringing the sides of a run to one notation and one set of phones."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from seesay.errors import note, warn
from seesay.language import ipa
from seesay.language.espeak_ipa import is_espeak_row
from seesay.language.identify import looks_english
from seesay.language.inventories import Inventory
from seesay.language.notations import Notation, notation_of, read_phones
from seesay.language.phones import fold_to_cmu, is_arpabet, phone_set, phone_tokens, split_phones, strip_stress, to_ipa

Side = list[list[str]]  # the tokens of all hypotheses, or of all references

_ONE_IN_ARPABET = {"iː": "i", "uː": "u", "ɑː": "ɑ", "ɔː": "ɔ", "r": "ɹ"}
_ONE_WITHOUT_STRESS = {"ə": "ʌ", "ɚ": "ɝ"}  # CMU's AH and ER are either, unless a digit tells


def is_spelling(texts: list[str], language: str | None) -> bool:
    """Whether these are ordinary words and no phones. With no language given, only English is recognised."""
    sample = _sample(texts)
    if 2 * sum(map(ipa.has_own_signs, sample)) >= len(sample):
        return False
    letters = [unicodedata.category(letter) for letter in "".join(sample) if letter.isalpha()]
    if 2 * letters.count("Lo") > len(letters):  # a script such as Arabic or Chinese
        if language is None:
            warn("These captions are spelled, and each letter is taken for a phone. Name their --language.")
        return language is not None
    if language is None:
        return looks_english(sample)
    words = [word for text in sample for word in text.lower().split() if word.isalpha()]
    return sum(len(word) > 2 and word not in ("sil", "axr", "garbage") for word in words) > 0.4 * len(words)


def notations_of(sides: Sequence[list[str]], spelled: Sequence[bool]) -> list[Notation | None]:
    """How to read each side. None leaves it as it was typed."""
    found = [_notation(texts) if any(texts) and not skip else None for texts, skip in zip(sides, spelled, strict=True)]
    if set(found) <= {"xsampa", None} and not any(spelled):
        return [None] * len(sides)
    # Beside plain letters, "ng" and "sh" belong to the same alphabet, and are no ARPABET.
    samples = ["".join(_sample(texts)) for texts in sides]
    if any(own == "ipa" and text.isascii() for own, text in zip(found, samples, strict=True)):
        pairs = zip(found, samples, strict=True)
        return ["ipa" if own == "arpabet" and text.islower() else own for own, text in pairs]
    return found


def _notation(texts: list[str]) -> Notation:
    symbols = set(" ".join(_sample(texts)).split())
    if is_arpabet(phone_tokens(" ".join(symbols))):  # far quicker than `notation_of`
        return "arpabet"
    return notation_of(texts)


def read_side(texts: list[str], notation: Notation | None, inventory: Inventory | None) -> Side:
    def read(text: str) -> list[str]:
        return read_phones(text, notation, inventory) if notation else split_phones(text, inventory)

    phones = {token: read(token) for token in set(chain.from_iterable(map(str.split, texts)))}
    needs_line = notation == "timit" or _is_espeak(texts)
    if needs_line or any(len(own) > 1 or _needs_context(token) for token, own in phones.items()):
        return list(map(read, texts))
    return [list(chain.from_iterable(map(phones.__getitem__, text.split()))) for text in texts]  # far quicker


def rewriting(texts: list[str], notation: Notation | None, name: str) -> str | None:
    """The signature's word for what reading changes in a side. It tells the user of another notation."""
    if notation == "xsampa":
        note(f"The {name} are in X-SAMPA, so they were turned into IPA.")
        return "xsampa"
    if notation == "timit":
        note(f"The {name} have TIMIT's labels. Pauses were dropped, and closures joined to their stops.")
        return "timit"
    if notation == "arpabet":
        return "small-arpabet" if "".join(_sample(texts)).islower() else None
    if _is_espeak(texts):
        note(f"The {name} have espeak-ng's own symbols, so those were turned into IPA.")
        return "espeak"
    return "colon" if notation and any(":" in text for text in texts) else None


def in_one_set(sides: list[Side], fold: bool | None) -> tuple[list[Side], str]:
    """The sides in one phone set, and the signature's ending for that."""
    symbols = list(map(_symbols, sides))
    sets = {phone_set([own]) for own in symbols if own}
    change: Callable[[list[str]], list[str]]
    if fold or (fold is None and sets == {"cmu", "janus"}):
        if not fold:
            note("The two sides use different ARPABET sets, so both were folded to CMU's 39 phones.")
        change, ending = fold_to_cmu, "+cmu39"
    elif fold is None and "ipa" in sets and sets & {"cmu", "janus"}:
        warn("One side is in ARPABET and the other in IPA, so both were scored in IPA, without stress.")
        same = _alike_in_arpabet(symbols)
        change, ending = partial(_unstressed_ipa, same=same), "+ipa" + "+broad" * bool(same)
    elif fold is None and len({strip_stress(own) == own for own in symbols if own}) > 1:
        note("Only one side marks stress, so stress was left out.")
        change, ending = strip_stress, "+unstressed"
    else:
        return sides, ""
    tables = [{symbol: change([symbol]) for symbol in own} for own in symbols]
    return list(map(_mapped, sides, tables)), ending


def warn_if_strangers(hypotheses: Side, references: Side) -> None:
    ours = set(chain.from_iterable(hypotheses))
    if references and len(ours) > 9 and ours.isdisjoint(chain.from_iterable(references)):
        warn("The hypotheses and the references share no phone. Check that they use one phone set.")


def _alike_in_arpabet(symbols: list[list[str]]) -> dict[str, str]:
    """Those of the run's IPA phones that its ARPABET writes as it writes another."""
    is_bare = any(phone_set([own]) == "cmu" and strip_stress(own) == own for own in symbols)
    same = _ONE_IN_ARPABET | (_ONE_WITHOUT_STRESS if is_bare else {})
    used = {phone for own in symbols if phone_set([own]) == "ipa" for phone in strip_stress(own)}
    return {phone: other for phone, other in same.items() if phone in used}


def _unstressed_ipa(phones: list[str], same: dict[str, str]) -> list[str]:
    return [same.get(phone, phone) for phone in strip_stress(to_ipa(phones))]


def _sample(texts: list[str]) -> list[str]:
    return texts[:: len(texts) // 200 + 1]


def _is_espeak(texts: list[str]) -> bool:
    return any(is_espeak_row(text.split()) for text in _sample(texts))


def _needs_context(token: str) -> bool:
    """Stress, length and tone marks may belong to a neighbouring token."""
    return token[0] in ipa.STRESS_MARKS + ':"%' or (not token.isascii() and ipa.is_modifier(token[0]))


def _symbols(side: Side) -> list[str]:
    return sorted(set(chain.from_iterable(side)))


def _mapped(side: Side, table: dict[str, list[str]]) -> Side:
    if all(new == [old] for old, new in table.items()):
        return side
    return [list(chain.from_iterable(map(table.__getitem__, tokens))) for tokens in side]
