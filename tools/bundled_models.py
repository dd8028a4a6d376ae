"""Bring the bundled models up to date with the list of things: python -m tools.bundled_models

`en`'s lexicon gains every word that seesay itself may say, so that the base install can speak it.
`en-phones` is `en` pronounced: it gets `en`'s settings and words, and keeps its own word model and meaning map.
"""

import ast
import inspect
from collections.abc import Sequence

from seesay.captioner.english import observation as sight
from seesay.captioner.english import read_aloud
from seesay.language.lexicon import LEXICON_FILE, Lexicon, build_lexicon, read_lexicon, write_lexicon
from seesay.language.phones import strip_stress
from seesay.language.vocabulary import SPECIALS
from seesay.language.words import tokenize_words, written_words
from seesay.models import named
from seesay.models.folder import BUNDLED, open_model, write_info
from seesay.search.names import SLOTS
from seesay.vision.things import known_things


def own_words(words: Sequence[str]) -> set[str]:
    """The network's words, those of the names, and of the strings in the modules that make sentences."""
    texts = [*known_things().names, *known_things().plurals, *words, read_aloud.UNREAD]  # `read` brings a pronouncer
    for module in (named, sight):
        nodes = list(ast.walk(ast.parse(inspect.getsource(module))))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        constants = [node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        texts += [node.value for node in constants if isinstance(node.value, str) and "\\" not in node.value]
    return {word for text in texts for word in written_words(tokenize_words(text))}


def extend(lexicon: Lexicon, other: Lexicon) -> Lexicon:
    return Lexicon(other.entries | lexicon.entries, other.voice_forms | lexicon.voice_forms)


def main() -> None:
    en, phones = open_model(BUNDLED / "en"), open_model(BUNDLED / "en-phones")
    lexicon = read_lexicon(en.path / LEXICON_FILE)
    lexicon = extend(
        lexicon,
        build_lexicon(own_words(en.info.vocabulary[len(SPECIALS) : -len(SLOTS)]) - lexicon.entries.keys(), "en"),
    )
    write_lexicon(en.path / LEXICON_FILE, lexicon)
    write_lexicon(phones.path / LEXICON_FILE, extend(read_lexicon(phones.path / LEXICON_FILE), lexicon))

    sounds = {phone for ways in lexicon.entries.values() for way in ways for phone in strip_stress(way.split())}
    changes = {
        "recipe": "phones",
        "answerer": "pronounced",
        "kind": "phones",
        "search": en.info.search.model_copy(update={"guards": None}),
        "graphs": {},
        "files": tuple(sorted(file.name for file in phones.path.iterdir())),
        "vocabulary": (*SPECIALS, *sorted(sounds)),
    }
    write_info(phones.path, en.info.model_copy(update=changes))


if __name__ == "__main__":
    main()
