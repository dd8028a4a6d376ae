"""CoNLL-U, the file format of Universal Dependencies, which CoreNLP, Stanza and UDPipe write."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from seesay.errors import SeesayError
from seesay.files.text import read_lines


class Token(NamedTuple):
    form: str
    tag: str  # a universal part of speech, or failing that a Penn Treebank tag
    head: int  # the governor's index in the parse; the root has its own
    relation: str
    space_after: bool = True
    genitive: bool = False


Parse = tuple[Token, ...]

_NUMBER = re.compile(r"[0-9]{1,6}")
_RANGE = re.compile(r"[0-9]{1,6}-([0-9]{1,6})")  # a written token that holds several words: French "du"
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")


def read_conllu(path: Path) -> list[Parse]:
    """The sentences of a file. Of a contraction's words only the last has a form, the written one."""
    blocks: list[list[tuple[str, list[str]]]] = [[]]
    for number, line in enumerate(read_lines(path), 1):
        line = line.strip()
        if not line:
            blocks.append([])
        elif not line.startswith("#"):
            columns = [column.strip() for column in line.split("\t")] if "\t" in line else line.split()
            where = f"{path}, line {number}"
            if not 8 <= len(columns) <= 10:
                raise SeesayError(
                    f"{where}: CoNLL-U has 10 tab-separated columns, and this line has {len(columns)}. "
                    "Ask the parser for CoNLL-U (CoreNLP: -outputFormat conllu)."
                )
            blocks[-1].append((where, [*columns, "_", "_"]))
    sentences = [sentence for block in blocks if (sentence := _sentence(block))]
    if not sentences:
        raise SeesayError(f"{path} holds no sentence. Give a CoNLL-U file from a dependency parser.")
    return sentences


def format_conllu(parses: Iterable[Parse]) -> str:
    lines = []
    for parse in filter(None, parses):
        text = "".join(token.form + " " * token.space_after for token in parse if token.form)
        lines.append(f"# text = {text.strip()}")
        for index, token in enumerate(parse):
            head = 0 if token.head == index else token.head + 1
            features = "Case=Gen" if token.genitive else "_"
            spacing = "_" if token.space_after or index + 1 == len(parse) else "SpaceAfter=No"
            form, tag = token.form or "_", token.tag or "_"
            columns = (index + 1, form, "_", tag, "_", features, head, token.relation, "_", spacing)
            lines.append("\t".join(map(str, columns)))
        lines.append("")
    return "".join(line + "\n" for line in lines)


def _sentence(block: list[tuple[str, list[str]]]) -> Parse:
    size = sum(bool(_NUMBER.fullmatch(columns[0])) for _, columns in block)
    tokens: list[Token] = []
    written, written_misc, written_end = "", "", 0
    for where, (number, form, _, upos, xpos, features, head, relation, _, misc, *_) in block:
        if span := _RANGE.fullmatch(number):
            written, written_misc, written_end = form, misc, int(span[1])
            continue
        if _EMPTY_NODE.fullmatch(number):
            continue
        index = len(tokens)
        if number != str(index + 1):
            raise SeesayError(
                f"{where}: expected word number {index + 1}, and found '{number[:20]}'. "
                "Number each sentence's words from 1, and leave an empty line after each sentence."
            )
        if not _NUMBER.fullmatch(head) or int(head) > size:
            raise SeesayError(
                f"{where}: the head '{head[:20]}' is no word of this sentence. "
                "Run a dependency parser, not only a tagger (CoreNLP: -annotators tokenize,pos,depparse)."
            )
        if index < written_end:
            form, misc = (written if index + 1 == written_end else ""), written_misc
        tag = xpos if upos == "_" else upos
        governor = int(head) - 1 if int(head) else index
        space_after, genitive = "SpaceAfter=No" not in misc, "Case=Gen" in features
        tokens.append(Token(form, tag, governor, relation.lower(), space_after, genitive))
    return tuple(tokens)
