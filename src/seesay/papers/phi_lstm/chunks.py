"""Tan and Chan's phrase chunking: from a dependency parse to a sentence of words and noun phrases."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from seesay.language.parses import DEFAULT_PARSER, Parse, Token, look_up_parses, parse_all

Unit = tuple[str, ...]  # one word, or the two or more words of a phrase

_ALWAYS_KEPT = {"det", "predet", "nummod", "amod", "compound"}
_POSSESSIVE = {"nmod:poss", "poss"}
_NOMINAL_TAGS = ("NOUN", "PROPN", "PRON", "NUM", "DET", "NN", "PRP", "CD", "DT")
_ADJECTIVE_TAGS = ("ADJ", "JJ")
# "of" in English, the Romance languages, German and Dutch, alone or contracted with an article.
_OF = {"of", "de", "d'", "d’", "du", "des", "del", "di", "della", "do", "von", "vom", "van"}


def split_words(text: str) -> list[str]:
    """The paper's words: lower case, split at every character that is no letter, accent or digit."""
    text = unicodedata.normalize("NFC", text.lower())
    return "".join(c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in text).split()


def chunk_all(texts: Sequence[str], parses: Path | None = None, parser: str = DEFAULT_PARSER) -> list[list[Unit]]:
    """Chunk each text by its parse in a CoNLL-U file, or else by spaCy's."""
    trees = look_up_parses(texts, parses) if parses else parse_all(texts, parser)
    return list(map(chunk, trees))


def chunk(parse: Parse) -> list[Unit]:
    """Neighbouring words that the kept arcs tie together form one phrase; any other word stands alone."""
    group = list(range(len(parse)))  # union-find over the kept arcs

    def find(index: int) -> int:
        while group[index] != index:
            group[index] = group[group[index]]
            index = group[index]
        return index

    for dependent, governor in _kept_arcs(parse):
        group[find(dependent)] = find(governor)

    units: list[Unit] = []
    for _, neighbours in groupby(_words(parse), key=lambda word: find(word[1])):
        words, owners = zip(*neighbours, strict=True)
        # The halves of one token ("t-shirt") are no phrase by themselves.
        units += [words] if len(set(owners)) > 1 else [(word,) for word in words]
    return units


def show_chunks(units: Sequence[Unit]) -> str:
    """The sentence with its phrases in brackets: "[a man] rides [a red bike]"."""
    return " ".join(f"[{' '.join(unit)}]" if len(unit) > 1 else unit[0] for unit in units)


def _kept_arcs(parse: Parse) -> Iterator[tuple[int, int]]:
    """(dependent, governor) for det, nummod, amod, compound, nmod:of, nmod:poss and an adjective's advmod."""
    with_of = {
        token.head
        for token, following in zip(parse, parse[1:] + parse[-1:], strict=True)
        if token.relation == "case" and (token.form or following.form).lower() in _OF  # "du" is on its last word
    }
    with_case = {t.head for t in parse if t.relation == "case"}

    def is_nominal(index: int) -> bool:
        return parse[index].tag.startswith(_NOMINAL_TAGS)

    def is_of_or_possessive(index: int) -> bool:
        token = parse[index]
        if token.relation in _POSSESSIVE:
            return True
        if token.relation == "nmod:of":
            return is_nominal(token.head)
        plain_genitive = token.genitive and index not in with_case
        return token.relation == "nmod" and (index in with_of or plain_genitive) and is_nominal(token.head)

    def is_spacy_of(token: Token) -> bool:
        return token.relation == "prep" and token.form.lower() == "of" and is_nominal(token.head)

    for index, token in enumerate(parse):
        governor = parse[token.head]
        of_adjective = governor.tag.startswith(_ADJECTIVE_TAGS) or governor.relation == "amod"
        if token.relation == "conj" and governor.relation == "amod":
            # CoreNLP gives each of "black and white" an amod arc to the noun.
            yield index, governor.head
        elif (
            (token.relation.split(":")[0] in _ALWAYS_KEPT and token.relation != "compound:prt")
            or (token.relation == "advmod" and of_adjective)
            or is_of_or_possessive(index)
            or (token.relation == "case" and is_of_or_possessive(token.head))
            or is_spacy_of(token)
            or (token.relation == "pobj" and is_spacy_of(governor))
        ):
            yield index, token.head


def _words(parse: Parse) -> list[tuple[str, int]]:
    """Each word, with the index of the token that it starts in."""
    words: list[tuple[str, int]] = []
    previous = " "
    for index, token in enumerate(parse):
        parts = split_words(token.form)
        # Rejoin what the parser cut inside a written word (do|n't, can|not). Scripts without letter case,
        # such as Chinese, keep the parser's word breaks.
        if parts and words and (previous.islower() or previous.isdigit()) and token.form[0].isalnum():
            words[-1] = (words[-1][0] + parts.pop(0), words[-1][1])
        words += [(part, index) for part in parts]
        previous = " " if token.space_after or not token.form else token.form[-1].lower()
    return words
