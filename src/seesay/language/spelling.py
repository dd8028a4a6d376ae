"""How a language other than English is written, learnt from its captions.

Apostrophes, +, tone marks and digits are always letters. So is any sign inside a word, and a `!`
that begins one. At a word's edge, `:`, `?`, `-` and `"` are letters if the corpus shows it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from pydantic import BaseModel, ConfigDict, Field

from seesay.language import espeak
from seesay.language.identify import base_language
from seesay.language.inventories import MAX_INVENTORY_PHONES, Inventory
from seesay.language.letters import letter_phones, word_phones
from seesay.language.pronounce import pronounce_words
from seesay.language.words import APOSTROPHES, split_chars

_LETTER_SIGNS = APOSTROPHES + "@#%&*/\\_·‧་׳״՚՛՜՞"  # punctuation to Unicode, but not to writers
_INNER_SIGNS = ':?-"!.‐‑‿'
_EDGE_SIGNS = ':?-"'
_STOPS = ".。।۔።։។။"
_QUOTES = '"“”„«»‹›'
_SPACING = "⁀⁔"  # no space and a space: on both sides of a quotation mark that was typed against the rule
_TURKIC = ("tr", "az", "crh", "gag")
_RARE = 0.005  # a share of the captions: what is rarer is taken for a typing error
_INVISIBLE = str.maketrans(dict.fromkeys("\u00ad\ufeff\u2060\u200e\u200f", "") | {"\u200b": " "})
_SAME_SIGN = str.maketrans(
    dict.fromkeys(APOSTROPHES, "'")
    | {"ς": "σ", "꞉": ":", "ː": ":", "‐": "-", "‑": "-", "ǃ": "!"}
    | {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)},
)
_QUOTED = re.compile(r"(?<!\S)['‘]([^\s'‘’][^'‘’]*)(?<!\s)['’‘](?!\w)")


class Spelling(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    signs: str = ""  # punctuation marks that are letters, even at a word's edge
    capitals: str = ""  # capitals that are letters of their own
    first_capital: bool = False
    names: tuple[str, ...] = ()  # first words that have their capital anywhere in a sentence
    stop: str = Field("", max_length=1)  # what ends a caption
    single_quotes: bool = False  # a pair of apostrophes around words is a quotation
    dotless_i: bool = False  # I is the capital of ı, and İ of i

    @classmethod
    def learn(
        cls,
        texts: Sequence[str],
        language: str = "und",
        inventory: Collection[str] | None = None,
    ) -> "Spelling":
        """Whatever the inventory lists is a letter."""
        texts = [text for text in map(_cleaned, texts) if text]
        split = [_split(text, "") for text in texts]
        listed = "".join(inventory or ())
        signs = _edge_signs(texts, split) | set(filter(_is_punctuation, listed))
        capitals = _common(map(_inner_capitals, split), len(texts)) | _listed_capitals(inventory)
        firsts = [text[0] for text in texts if text[0].lower() != text[0].upper()]
        stop, count = Counter(text[-1] for text in texts).most_common(1)[0] if texts else ("", 0)
        # Where no language is named, a corpus that has both İ and ı tells.
        has_turkic_letters = language == "und" and {"İ", "ı"} <= set("".join(texts))
        return cls(
            signs="".join(sorted(signs)),
            capitals="".join(sorted(capitals)),
            first_capital=2 * sum(map(str.isupper, firsts)) > len(firsts),
            names=_names(split),
            stop=stop if stop in _STOPS and 2 * count > len(texts) else "",
            single_quotes=_has_single_quotes(texts) and set(APOSTROPHES).isdisjoint(listed),
            dotless_i=base_language(language) in _TURKIC or has_turkic_letters,
        )

    def tokens(self, text: str) -> list[str]:
        """The words and the punctuation as typed, but for the first capital and the last stop."""
        tokens = self._with_spacing(_cleaned(text))
        while tokens and tokens[-1] in _STOPS and not self.is_word(tokens[-1]):
            tokens.pop()
        first = self._first_word(tokens)
        if first is None:
            return []
        word = tokens[first]
        if self.first_capital and word not in self.names and not (word[1:] and word.isupper()):
            lowered = _lower(word[0], self.dotless_i)
            tokens[first] = lowered + word[1:] if self._upper(lowered) == word[0] else word
        return tokens

    def sentence(self, tokens: Sequence[str]) -> str:
        """The way back from `tokens`."""
        tokens = list(tokens)
        first = self._first_word(tokens)
        if self.first_capital and first is not None:
            tokens[first] = self._upper(tokens[first][0]) + tokens[first][1:]
        shown = [token if self.is_word(token) else token.strip(_SPACING) for token in tokens]
        text = "".join(" " * spaced + token for spaced, token in zip(self._spaces(tokens), shown, strict=True))
        last = next((token for token in reversed(shown) if token not in _QUOTES), ".")
        has_end = last[-1] in "!?…！？" + _STOPS and not self.is_word(last)
        return text if has_end else text + self.stop

    def _spaces(self, tokens: Sequence[str]) -> list[bool]:
        """Whether a space stands before each token."""
        spaces, after, is_quoting, is_typed = [], False, False, False
        for token in tokens:
            kind = "" if self.is_word(token) else unicodedata.category(token[0])
            if kind and len(token) == 3 and token[1] in _QUOTES:
                spaces.append(token[0] == _SPACING[1])
                after, is_typed = token[2] == _SPACING[1], True
                is_quoting = not after and (spaces[-1] or not is_quoting)
                continue
            if kind and token in _QUOTES:
                opens = is_quoting = not is_quoting and (token != "”" or not spaces)
            else:
                opens = kind == "Ps" or token in "¿¡"
            closes = kind not in ("", "Pd") and not opens
            spaces.append(after and (is_typed or not closes))
            after, is_typed = not opens, False
        return [False, *spaces[1:]][: len(tokens)]

    def _with_spacing(self, text: str) -> list[str]:
        """The tokens. A quotation mark may open or close, so it keeps its spaces where `_spaces` would err."""
        tokens = _split(text, self.signs)
        quotes = [at for at, token in enumerate(tokens) if token in _QUOTES]
        if not quotes:
            return tokens
        typed = [not at for chunk in text.split() for at in range(len(_split_chunk(chunk, self.signs)))]
        typed[0] = False
        for at in quotes:
            if self._spaces(tokens[: at + 2])[at:] != typed[at : at + 2]:
                tokens[at] = _SPACING[typed[at]] + tokens[at] + _SPACING[[*typed, True][at + 1]]
        return tokens

    def is_word(self, token: str) -> bool:
        return not all(map(_is_punctuation, token))

    def words(self, text: str) -> list[str]:
        """As `tokens`, without the punctuation."""
        text = _QUOTED.sub(r"\1", text) if self.single_quotes else text
        return list(filter(self.is_word, self.tokens(text)))

    def folded(self, word: str) -> str:
        """In small letters, but for capitals that are letters of their own."""
        return _folded(word, self.capitals, self.dotless_i)

    def compared(self, text: str) -> list[str]:
        """The words in the one form in which scores compare them."""
        return [_compared(word, self.capitals, self.dotless_i) for word in self.words(text)]

    def compared_chars(self, text: str) -> list[str]:
        """The characters of those words, each with its marks. Hyphens and the like do not count."""
        return split_chars("".join(self.compared(text)), signs="':!?\"")

    def _first_word(self, tokens: Sequence[str]) -> int | None:
        return next((at for at, token in enumerate(tokens) if self.is_word(token)), None)

    def _upper(self, letter: str) -> str:
        capital = "İ" if self.dotless_i and letter == "i" else letter.title()
        return capital if len(capital) == 1 else letter


def _lower(text: str, dotless_i: bool) -> str:
    return (text.replace("I", "ı") if dotless_i else text).replace("İ", "i").lower()


def _folded(word: str, capitals: str, dotless_i: bool) -> str:
    if word.isupper() and not set(filter(str.isupper, word)) <= set(capitals):
        return _lower(word, dotless_i)
    kept = _inner_capitals([word]) | set(capitals)
    return "".join(char if char in kept else _lower(char, dotless_i) for char in word)


@lru_cache(maxsize=1 << 17)
def _compared(word: str, capitals: str, dotless_i: bool) -> str:
    return _folded(word, capitals, dotless_i).translate(_SAME_SIGN)


def _cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()


@lru_cache(maxsize=4096)
def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char)[0] == "P" and char not in _LETTER_SIGNS


def _split(text: str, signs: str) -> list[str]:
    return [token for chunk in text.split() for token in _split_chunk(chunk, signs)]


@lru_cache(maxsize=1 << 17)
def _split_chunk(chunk: str, signs: str) -> tuple[str, ...]:
    """The words and punctuation marks of a stretch that has no white space."""
    shape = "".join(_role(char, signs) for char in chunk)
    # A stop before a capital, and an ellipsis, end a sentence although the space is missing.
    word = r"!*[aA0]+(?:(?:[!i]+|\.(?!A)|(?<=0),(?=0))[aA0]+)*"
    return tuple(chunk[match.start() : match.end()] for match in re.finditer(rf"{word}|\.+|.", shape))


def _role(char: str, signs: str) -> str:
    """a: letter, A: capital, 0: digit, i: a letter only inside a word, p: punctuation; or ! . ,"""
    if char in signs or not _is_punctuation(char):
        return "A" if char.isupper() else "0" if char.isdecimal() else "a"
    return char if char in "!.," else "i" if char in _INNER_SIGNS else "p"


def _common(found: Iterable[set[str]], captions: int) -> set[str]:
    counts = Counter(item for items in found for item in items)
    return {item for item, count in counts.items() if count > _RARE * captions}


def _edge_signs(texts: Sequence[str], split: Sequence[list[str]]) -> set[str]:
    """Those that stand between two letters, and a colon that ends captions or is in many of them."""
    inner, edge = re.escape(_INNER_SIGNS), re.escape(_EDGE_SIGNS)
    inside = re.compile(rf"(?<=[^\d\s{inner}])[{edge}](?=[^\W\d_])")
    found = [{sign for word in tokens for sign in inside.findall(word)} for tokens in split]
    signs = _common(found, len(texts))
    ends = [{":"} for text in texts if re.search(r"\S:\.?$", text)]
    is_frequent = sum(":" in tokens for tokens in split) > max(2, len(texts) / 4)
    return signs | _common(ends, len(texts)) | ({":"} if is_frequent else set())


def _inner_capitals(words: Sequence[str]) -> set[str]:
    """The capitals that follow a small letter, with or without its marks."""
    mixed = (word for word in words if not word[1:].islower())
    plain = ([char for char in word if not unicodedata.combining(char)] for word in mixed)
    pairs = (pair for word in plain for pair in pairwise(word))
    return {after for before, after in pairs if before.islower() and after.isupper()}


def _listed_capitals(inventory: Collection[str] | None) -> set[str]:
    return {char for letter in inventory or () for char in letter if char.isupper()}


def _names(split: Sequence[list[str]]) -> tuple[str, ...]:
    later = Counter(word for tokens in split for before, word in pairwise(tokens) if before not in _STOPS)
    firsts = {tokens[0] for tokens in split if tokens[0][0].isupper()}
    return tuple(sorted(word for word in firsts if later[word] > later[word[0].lower() + word[1:]]))


def _has_single_quotes(texts: Sequence[str]) -> bool:
    """Whether apostrophes at the edges of words nearly always come in pairs, and in few captions."""
    at_edge = re.compile(r"(?<!\S)['‘]|['’](?!\w)")
    marked = [text for text in texts if at_edge.search(text)]
    paired = sum(not at_edge.search(_QUOTED.sub(r"\1", text)) for text in marked)
    return paired > 0.7 * len(marked) and len(marked) < len(texts) / 4


class Writing(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    spelling: Spelling = Spelling()
    inventory: Inventory = Field(default_factory=dict, max_length=MAX_INVENTORY_PHONES)
    by_letters: bool = True  # False: espeak-ng pronounces the language
    word_breaks: bool = True  # False: the corpus had none, and a piece is no word

    @classmethod
    def learn(cls, texts: Sequence[str], language: str, inventory: Inventory) -> "Writing":
        by_letters = bool(inventory) or not espeak.has_language(language)
        return cls(
            spelling=Spelling.learn(texts, language, inventory),
            inventory=inventory,
            by_letters=by_letters,
        )

    def phones(self, text: str, language: str) -> list[list[str]]:
        """The phones of each word of a written text."""
        if self.by_letters:
            return letter_phones(text, self.inventory, self.spelling)
        return pronounce_words(text, language)

    def word_phones(self, word: str, language: str) -> list[str]:
        """The phones of a word that may stand anywhere in a sentence."""
        if self.by_letters:
            return word_phones(self.spelling.folded(word), self.inventory)
        return [phone for part in pronounce_words(word, language) for phone in part]
