"""Real IPA from what espeak-ng calls IPA, which keeps some of its ASCII names and tone digits.

Recognisers that were trained on its output write the same.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from seesay.language import ipa

# fmt: off
_NAMES = {
    "ts.": "ʈʂ", "dz.": "ɖʐ", "s.": "ʂ", "z.": "ʐ", "t.": "ʈ", "d.": "ɖ", "n.": "ɳ", "l.": "ɭ",
    "r.": "ɽ", "i.": "ɻ̩", "i̪": "ɹ̩", "l#": "ɬ", "r#": "r̥", "n^": "ɲ", "l^": "ʎ", "ɪ^": "ɪ",
    "onɡ": "ʊŋ", "ər": "ɚ", 'u"': "ʉ", 'i"': "ɨ",
    "??": "ʊɐ",  # a phoneme that it has no IPA for; the one in common words is the German "ur"
    "[": "\u032a", "^": "ʲ", "`": "ʼ", ":": "ː", "?": "ʔ",
    "S": "ʃ", "Z": "ʒ", "N": "ŋ", "X": "χ", "A": "ɑ", "Φ": "ɸ", "ε": "ɛ",
}
# fmt: on
_NAME = re.compile("|".join(map(re.escape, sorted(_NAMES, key=len, reverse=True))))
_ASPIRATED = re.compile(r"(?<=[ptkcsɕʂʃ])h$")
_DOUBLED = re.compile(r"(.+?)ː?\1ː?")
_TONE = re.compile(r"(?<=.)(\d+|ɜ)(?=ʲ?$)")  # it writes the digit 3 as ɜ

# The pitch of each tone, from 1 (low) to 5 (high). For Mandarin, a recogniser has only the first digit.
_PITCHES = {
    "cmn": {"2": "214", "3": "35"},
    "yue": {"1": "55", "2": "35", "3": "33", "4": "21", "5": "13", "6": "22", "7": "53"},
    "vi": {"1": "", "2": "21", "3": "35", "4": "313", "5": "325", "6": "32", "7": ""},
}
_TONE_LETTERS = str.maketrans("12345", "˩˨˧˦˥", "06789")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

_OWN_SYMBOL = re.compile(r"ts\.h|tɕh|i\.[1-5ɜ]|[td]\[|t?[lr]#|\?\?|[tdsn]\^")
_DOTTED = re.compile(r"(?:t?s|z|r)\.")


@lru_cache(maxsize=4096)
def real_ipa(symbol: str, language: str = "cmn") -> list[str]:
    """One symbol as IPA phones, without stress. It may be two, as "əl" is, or none.

    `language` says what tone digits mean. Where their pitch is not known, they are raised: a².
    """
    symbol = symbol.strip(ipa.STRESS_MARKS)
    tone = ""
    if match := _TONE.search(symbol):
        symbol, tone = _TONE.sub("", symbol), _tone(match[0].replace("ɜ", "3"), language)
    sound = _ASPIRATED.sub("ʰ", _NAME.sub(lambda name: _NAMES[name[0]], symbol))
    sound = re.sub(r"(ʲ|ː)\1", r"\1", sound)
    if doubled := _DOUBLED.fullmatch(sound):
        sound = doubled[1] + "ː"
    parts = [part.lstrip(ipa.STRESS_MARKS) for part in ipa.segment(sound) if ipa.letters(part)]
    if len({ipa.is_syllabic(part) for part in parts}) == 1 and len(ipa.letters(sound)) <= 3:
        parts = ["".join(parts)]
    if parts:
        parts[next((at for at, part in enumerate(parts) if ipa.is_syllabic(part)), -1)] += tone
    return list(map(ipa.normalise, parts))


def _tone(digits: str, language: str) -> str:
    if language not in _PITCHES:
        return digits.translate(_RAISED)
    pitches = _PITCHES[language].get(digits, digits)
    return re.sub(r"(.)\1", r"\1", pitches).translate(_TONE_LETTERS)


def is_espeak_row(tokens: Sequence[str]) -> bool:
    """Whether spaced phones have a symbol that only espeak-ng writes."""
    if any(map(_OWN_SYMBOL.fullmatch, tokens)):
        return True
    if {"tS", "dZ"} & set(tokens) and any(map(ipa.has_own_signs, tokens)):
        return True
    # A dot may also end a syllable or the sentence.
    dotted = [token for token in tokens[:-1] if token.endswith(".")]
    return bool(dotted) and all(map(_DOTTED.fullmatch, dotted))
