"""IPA strings: cutting them into phones, and one spelling for each phone."""

import re
import unicodedata
from functools import lru_cache

STRESS_MARKS = "ˈˌ"
TIE = "\u0361"
VOWELS = frozenset("aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɩɪɯɵɶɷʉʊʌʏᵻᵿεωαιυοǝ")

_OWN_SIGNS = re.compile(f"[ɐ-ʸˈˌːˑ˥-˩{TIE}]")
_TYPED_LETTER = re.compile(r"[!?](?=[^\W\d_])")  # before a letter, they end no sentence
_NON_SYLLABIC = "\u032f"
PREFIXES = STRESS_MARKS + "ꜛꜜ↑↓"
_NASAL_ONSETS = "ᵐⁿᵑᶬᶮᶯ"
_SPELLINGS = str.maketrans(
    {"g": "ɡ", "\u035c": TIE, "ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʦ": "t͡s", "ʣ": "d͡z", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ", "ǝ": "ə"}
)
# Letter pairs that are one phone in unspaced text, with or without a tie bar.
_JOINED = frozenset(["tʃ", "dʒ", "tɕ", "dʑ", "ʈʂ", "ɖʐ", "aɪ", "aʊ", "eɪ", "oʊ", "əʊ", "ɔɪ", "ɔʏ"])
_AFFRICATES = ("ts", "dz", "tɬ", "pf")  # the same, but only where a syllable begins
_ENGLISH_SOUNDS = frozenset("ɪʊæɹɚɝʌɒðθ")
# A phone that is one of these pairs is written with a tie bar; any other phone is written without.
_TIED = re.compile("^([ˈˌ]?)(t[ʃsɕɬθʂ]|d[ʒzʑɮðʐ]|ʈʂ|ɖʐ|pf|bv|k[px]|ɡb|ŋm)")


def decompose(text: str) -> str:
    """Letters apart from their diacritics, with one code point for look-alikes such as g and ɡ."""
    return unicodedata.normalize("NFD", text).translate(_SPELLINGS)


@lru_cache(maxsize=65536)
def normalise(phone: str) -> str:
    """The one spelling of a phone: composed, with script g, and a tie bar on affricates and labial-velars."""
    untied = decompose(phone).replace(TIE, "")
    return unicodedata.normalize("NFC", _TIED.sub(lambda m: m[1] + m[2][0] + TIE + m[2][1], untied))


def is_letter(char: str) -> bool:
    return unicodedata.category(char) in ("Ll", "Lu", "Lo", "Lt")


def has_own_signs(text: str) -> bool:
    """Whether the text has a letter or a mark that is the IPA's own. Many alphabets have ŋ, so that is none."""
    return bool(_OWN_SIGNS.search(text))


def is_modifier(char: str) -> bool:
    """Whether it changes the phone before it: a diacritic, or a mark of length or tone."""
    kind = unicodedata.category(char)
    return char not in PREFIXES and (kind in ("Mn", "Mc", "Me", "Lm", "Sk", "No") or char in ":'’")


def letters(phone: str) -> str:
    return "".join(filter(is_letter, decompose(phone)))


@lru_cache(maxsize=65536)
def is_syllabic(phone: str) -> bool:
    return "\u0329" in phone or not VOWELS.isdisjoint(letters(phone))


def segment(word: str) -> list[str]:
    """Cut unspaced IPA into phones. Marks stay with their letter; punctuation and syllable dots go."""
    text = _TYPED_LETTER.sub(lambda sign: {"!": "ǃ", "?": "ʔ"}[sign[0]], decompose(word))
    is_english = not _ENGLISH_SOUNDS.isdisjoint(text)
    phones: list[str] = []
    prefix, is_open = "", False  # is_open: no punctuation stands between the last phone and here
    for at, char in enumerate(text):
        after = text[at + 1 : at + 2]
        before_consonant = after and is_letter(after) and after not in VOWELS
        if char in PREFIXES or (char in _NASAL_ONSETS and before_consonant):
            prefix += char
        elif is_letter(char):
            may_be_cluster = is_english and len(phones) > 1
            if is_open and not prefix and continues(phones[-1], char, after, may_be_cluster):
                phones[-1] += char
            else:
                phones.append(prefix + char)
            prefix, is_open = "", True
        elif is_modifier(char) or char.isdigit():
            if phones:
                phones[-1] += char
            elif char not in "'’" + TIE:
                prefix += char
        else:
            is_open = False
    return phones + ([prefix] if prefix.strip(STRESS_MARKS) else [])


def continues(phone: str, letter: str, after: str, may_be_cluster: bool = False) -> bool:
    """Whether the letter is the second half of the phone: tied to it, a known pair, or an off-glide.

    `may_be_cluster` keeps the t and s of English "outside" apart.
    """
    pair = phone.lstrip(PREFIXES + _NASAL_ONSETS) + letter
    if pair in _AFFRICATES and after:
        return is_modifier(after) or (after in VOWELS and not may_be_cluster)
    is_glide = after == _NON_SYLLABIC and letter in VOWELS and is_syllabic(phone)
    return phone.endswith(TIE) or pair in _JOINED or is_glide
