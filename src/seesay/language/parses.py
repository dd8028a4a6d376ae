"""Dependency parses of captions: from spaCy, through a cache, or from a CoNLL-U file."""

import importlib.metadata
import importlib.util
import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from seesay.errors import MissingExtraError, SeesayError, require, warn
from seesay.files.cache import cache_folder
from seesay.files.progress import track
from seesay.files.text import read_lines
from seesay.language.words import as_sentence

DEFAULT_PARSER = "en_core_web_sm"
LONGEST_TEXT = 10_000  # characters

_MOST_SENTENCES = 8  # that a parser may have cut one caption into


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


def parse_all(texts: Sequence[str], parser: str = DEFAULT_PARSER) -> list[Parse]:
    """Parse each text with an installed spaCy pipeline. A text is parsed once, then read from the cache."""
    try:
        version = importlib.metadata.version(parser)
    except (importlib.metadata.PackageNotFoundError, ValueError) as error:
        raise _no_parser(parser) from error
    texts = [" ".join(text.encode(errors="replace").decode().split()) for text in texts]
    if too_long := next((text for text in texts if len(text) > LONGEST_TEXT), None):
        raise SeesayError(
            f'"{too_long[:40]}..." has {len(too_long):,} characters. '
            f"The parser takes {LONGEST_TEXT:,} at most. Give one caption a line."
        )
    cache = cache_folder("parses") / f"{parser}-{version}.sqlite"
    parses = _recall(cache, set(texts))
    if missing := [text for text in dict.fromkeys(texts) if text not in parses]:
        fresh = dict(zip(missing, _run_spacy(missing, parser), strict=True))
        _remember(cache, fresh)
        parses |= fresh
    return [parses[text] for text in texts]


def look_up_parses(texts: Sequence[str], path: Path) -> list[Parse]:
    """Find each text's parse in a CoNLL-U file, whatever the file's order, case and tokenisation."""
    sentences = read_conllu(path)
    keys = [_letters("".join(token.form for token in sentence)) for sentence in sentences]
    wanted = {_letters(text) for text in texts}
    found: dict[str, Parse] = {"": ()}
    for count in range(1, _MOST_SENTENCES + 1):
        if wanted <= found.keys():
            break
        for start in range(len(sentences) - count + 1):
            key = "".join(keys[start : start + count])
            if key in wanted and key not in found:
                found[key] = _join(sentences[start : start + count])
    if missing := [text for text in texts if _letters(text) not in found]:
        raise SeesayError(
            f"{path} has no parse of {len(missing):,} of the {len(texts):,} captions, such as "
            f'"{missing[0][:200]}". Parse every caption, as it is written, and give that file.'
        )
    return [found[_letters(text)] for text in texts]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _join(sentences: list[Parse]) -> Parse:
    tokens: list[Token] = []
    for sentence in sentences:
        shift = len(tokens)
        tokens += [token._replace(head=token.head + shift) for token in sentence]
    return tuple(tokens)


def _no_parser(parser: str) -> SeesayError:
    if importlib.util.find_spec("spacy") is None:
        return MissingExtraError("Finding phrases", "train")
    return SeesayError(
        f"Finding phrases needs a dependency parser, and spaCy's '{parser}' is not installed. "
        f"Run: python -m spacy download {parser}  "
        "(or give another parser's output as a CoNLL-U file)"
    )


def _run_spacy(texts: list[str], parser: str) -> list[Parse]:
    spacy = require("spacy", "train", "Finding phrases")
    try:
        pipeline = spacy.load(parser, exclude=["ner", "lemmatizer"])
    except (OSError, AttributeError) as error:
        raise _no_parser(parser) from error
    if "parser" not in pipeline.pipe_names:
        raise SeesayError(
            f"spaCy's '{parser}' has no dependency parser. Choose one that has, such as {DEFAULT_PARSER}."
        )
    documents = pipeline.pipe(texts, batch_size=256)
    return [
        tuple(
            Token(t.text, t.pos_, t.head.i, t.dep_.lower(), bool(t.whitespace_), "Case=Gen" in t.morph)
            for t in document
        )
        for document in (track(documents, "Parsing", len(texts)) if len(texts) > 256 else documents)
    ]


def _connect(cache: Path) -> sqlite3.Connection:
    database = sqlite3.connect(cache, timeout=60)
    database.execute("CREATE TABLE IF NOT EXISTS parses (text TEXT PRIMARY KEY, tokens TEXT)")
    return database


def _recall(cache: Path, texts: set[str]) -> dict[str, Parse]:
    try:
        with closing(_connect(cache)) as database:
            rows = (database.execute("SELECT * FROM parses WHERE text = ?", (text,)).fetchone() for text in texts)
            return {text: tuple(Token(*t) for t in json.loads(tokens)) for text, tokens in filter(None, rows)}
    except (sqlite3.Error, ValueError, TypeError):
        return {}


def _remember(cache: Path, parses: dict[str, Parse]) -> None:
    try:
        with closing(_connect(cache)) as database, database:
            rows = ((text, json.dumps(parse, separators=(",", ":"))) for text, parse in parses.items())
            database.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", rows)
    except sqlite3.Error as error:
        warn(f"Cannot keep parses in {cache} ({error}). If that file is damaged, delete it.")


def count_proper_sentences(sentences: Sequence[Sequence[str]]) -> int:
    """How many English sentences have a subject and a verb, by their dependency parses.

    A caption often leaves out "is", so a noun with a participle ("a man riding a bike") counts too.
    """
    parses = parse_all([as_sentence(words, "en") for words in sentences])
    return sum(any(_joins_subject_and_verb(token, parse) for token in parse) for parse in parses)


def _joins_subject_and_verb(token: Token, parse: Parse) -> bool:
    is_participle = token.relation == "acl" and token.tag == "VERB" and parse[token.head].relation.lower() == "root"
    return is_participle or token.relation.startswith(("nsubj", "expl"))
