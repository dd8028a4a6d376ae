"""Captions as word tokens, by the Penn Treebank rules of published caption scores, and tokens as a sentence again."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from seesay.language.identify import is_english

APOSTROPHES = "'’‘ʼꞌ"

_PUNCTUATION = frozenset([".", "?", "!", ",", ":", ";", "-", "'", "`", '"'])
_RENAMED = {
    "(": "-lrb-",
    ")": "-rrb-",
    "[": "-lsb-",
    "]": "-rsb-",
    "{": "-lcb-",
    "}": "-rcb-",
    "£": "#",
    "€": "$",
    "¢": "cents",
    "½": "1/2",
    "¼": "1/4",
    "¾": "3/4",
}
BRACKET = re.compile(r"-[lr][rsc]b-")  # the tokens for ( ) [ ] { }
_FUSED = frozenset(["cannot", "gonna", "wanna", "gotta", "gimme", "lemme"])  # all split after three letters
_ABBREVIATIONS = (
    "mr mrs ms dr prof st mt ft jr sr etc vs inc co corp ltd bros ave blvd rd sq dept capt gen lt sgt rev "
    "jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thurs fri"
)
_PLAIN_FORMS = str.maketrans(
    {"’": "'", "‘": "`", "‐": "-", "‑": "-"}
    | dict.fromkeys("“”„‚«»‹›–—―…\u200b", " ")
    | dict.fromkeys("\u00ad\ufeff\ufe0f\u2060", "")
)
_ENTITIES = {"&amp;": "&", "&quot;": '"', "&apos;": "'", "&lt;": "<", "&gt;": ">", "&nbsp;": " "}
_UNSPACED_SCRIPTS = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")

_CLITICS = frozenset(["'s", "n't", "'re", "'ve", "'ll", "'d", "'m", "'"])
_SPLIT_WORDS = frozenset([("gon", "na"), ("wan", "na"), ("got", "ta")])


def tokenize_words(text: str) -> list[str]:
    """Lower-case word tokens without sentence punctuation: "The dog's ball." -> the, dog, 's, ball."""
    tokens = [token for chunk in text.split() for token in _split_chunk(chunk)]
    if tokens and len(tokens[-1]) == 2 and tokens[-1][1] == ".":
        tokens[-1] = tokens[-1][0]  # the dot after a last single letter ends the sentence
    return tokens


def tokenize_chars(text: str) -> list[str]:
    """Lower-case characters, each with its combining marks, without white space or punctuation."""
    return split_chars(unicodedata.normalize("NFC", text.lower()))


def split_chars(text: str, signs: str = "") -> list[str]:
    """Of punctuation, only `signs` are kept."""
    characters: list[str] = []
    for character in text:
        category = unicodedata.category(character)[0]
        if category == "M" and characters:
            characters[-1] += character
        elif category in "LNS" or character in signs:
            characters.append(character)
    return characters


def looks_unspaced(texts: list[str]) -> bool:
    """Whether the texts are mostly in a script such as Chinese or Thai, with no spaces between words."""
    joined = " ".join(texts[:200])
    unspaced = len(_UNSPACED_SCRIPTS.findall(joined))
    return unspaced > len(joined) / 3 and unspaced > 4 * len(joined.split())


@lru_cache(maxsize=1 << 17)
def _split_chunk(chunk: str) -> tuple[str, ...]:
    """The tokens of one stretch of text that has no white space."""
    chunk = unicodedata.normalize("NFC", chunk).translate(_PLAIN_FORMS)
    for entity, character in _ENTITIES.items():
        chunk = chunk.replace(entity, character)
    tokens: list[str] = []
    for match in _token_pattern(chunk.isascii()).finditer(chunk):
        token = match.group().lower()
        if token in _FUSED:
            tokens += [token[:3], token[3:]]
        elif token not in _PUNCTUATION and not _is_unprintable(token):
            tokens.append(_RENAMED.get(token, token))
    return tuple(tokens)


def _is_unprintable(token: str) -> bool:
    """Emoji and control characters, which are no part of a sentence."""
    category = unicodedata.category(token[0])
    return category[0] == "C" or (category in ("So", "Sk") and token[0] >= "\u2600")


@cache
def _token_pattern(ascii_only: bool) -> re.Pattern[str]:
    # Python's \w leaves out combining marks, which would cut Devanagari and IPA words apart.
    points = () if ascii_only else map(chr, range(0x300, 0x1F000))
    marks = "".join(point for point in points if unicodedata.category(point)[0] == "M")
    part = rf"(?:[^\W_½¼¾]|[{marks}\u200c\u200d])" if marks else r"[^\W_]"
    letter = r"[^\W\d_½¼¾]"
    end = rf"(?!{part})"
    elided = rf"(?:[dlo]'(?={letter}{part}))?"  # o'clock
    alternatives = [
        r"</?[a-z][\w-]*>",
        r"https?://[^\s\"<>|()]*[^\s\"<>|.!?(){},-]",
        BRACKET.pattern,
        rf"[a-z]+?(?=n't{end})",
        rf"n't{end}",
        rf"'(?:s|d|m|re|ve|ll|em|till?|cause|[2-9]0s|n'?){end}",
        r"'n'",
        rf"'t(?=(?:is|was){end})",
        rf"y'(?={letter})",
        rf"{letter}+[aeiouy]'[aeiou]{letter}*",  # ma'am
        r"(?-i:[A-Z]+(?:[&+][A-Z]+)+)",
        rf"(?:[a-z]\.){{2,}}(?:(?:-{part}+)+|{end})",
        rf"(?:{_ABBREVIATIONS.replace(' ', '|')}|[a-z])\.{end}",
        rf"{letter}{part}*(?:[.!?]{letter}{part}*)+(?:-{part}+)*",  # a missing space: dog.A
        rf"[-+]?\d*(?:[.,:]\d+)+(?:-{part}+)*",
        r"[-+]\d+",
        rf"[#@]{letter}+",
        rf"{elided}{part}+(?:[-_/]{elided}{part}+)*",
        r"[?!]+",
        r"\S",
    ]
    return re.compile("|".join(alternatives), re.IGNORECASE)


def written_words(tokens: Sequence[str]) -> list[str]:
    """Penn Treebank tokens as they are written: "dog 's" is one word again, and brackets are gone."""
    words: list[str] = []
    for token in tokens:
        if words and (token in _CLITICS or (words[-1], token) in _SPLIT_WORDS):
            words[-1] += token
        elif not BRACKET.fullmatch(token):
            words.append(token)
    return words


def as_sentence(words: Sequence[str], language: str) -> str:
    """The words with a capital first letter and, in a script that has capitals, a full stop."""
    if is_english(language):
        words = [word.capitalize() if word == "i" or word.startswith("i'") else word for word in words]
    text = " ".join(words)
    is_cased = text.lower() != text.upper()
    return text[:1].upper() + text[1:] + ("." if is_cased and not text.endswith((".", "!", "?")) else "")
