"""From word tokens back to a sentence that people read."""

from collections.abc import Sequence

from seesay.language.identify import is_english
from seesay.language.words import BRACKET

_CLITICS = frozenset(["'s", "n't", "'re", "'ve", "'ll", "'d", "'m", "'"])
_SPLIT_WORDS = frozenset([("gon", "na"), ("wan", "na"), ("got", "ta")])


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
