"""Where a caption names a thing, so that a slot can take the name's place."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from seesay.language.vocabulary import Vocabulary
from seesay.language.words import tokenize_words
from seesay.search.names import SLOTS
from seesay.vision.naming import sayable
from seesay.vision.things import known_things
from tools.english.reading import text_vectors

COMMON_WORDS = 3500  # of the vocabulary, which are tried as other words for a thing
SAME_THING = 0.95  # the cosine from which a word is taken for a thing's name, as "tv" for "television"


def word_senses(vocabulary: Vocabulary, sentences: Sequence[list[str]]) -> np.ndarray:
    """[vocabulary]: the thing that each word names, or -1."""
    things = known_things()
    senses = np.full(len(vocabulary), -1, np.int16)
    words = vocabulary.entries[3:COMMON_WORDS]
    cosines = text_vectors([f"a photo of a {word}" for word in words]) @ things.vectors.T * sayable()
    nouns = _nouns(sentences)
    for word, own in zip(words, cosines, strict=True):
        if own.max() > SAME_THING and word in nouns:
            senses[[vocabulary.ids[form] for form in (word, f"{word}s") if form in vocabulary.ids]] = own.argmax()
    for thing in np.flatnonzero(sayable())[::-1]:
        for word in (things.names[thing].lower(), things.plurals[thing].lower()):
            if word in vocabulary.ids:
                senses[vocabulary.ids[word]] = thing
    return senses


def _nouns(sentences: Sequence[list[str]]) -> set[str]:
    """The words that often end a phrase, and do not look like verbs."""
    seen, last = Counter(), Counter()
    for words in sentences:
        seen.update(words)
        last.update(word for word, after in pairwise([*words, "."]) if after in _AFTER_NOUNS)
    return {word for word, count in last.items() if count > 0.2 * seen[word] and not word.endswith(("ing", "ed"))}


_AFTER_NOUNS = frozenset([".", "is", "are", "and", "in", "on", "with", "of", "at", "that", "sitting", "sits"])


class Mentions:
    def __init__(self, vocabulary: Vocabulary, senses: np.ndarray) -> None:
        things = known_things()
        self._meanings: dict[tuple[str, ...], dict[int, bool]] = {}  # each thing, and whether it is in the plural
        for thing in np.flatnonzero(things.named).tolist():
            for name, plural in ((things.plurals[thing], True), (things.names[thing], bool(things.plural[thing]))):
                self._meanings.setdefault(tuple(tokenize_words(name)), {})[thing] = plural
        for word, thing in zip(vocabulary.entries, senses.tolist(), strict=True):
            if thing >= 0:
                self._meanings.setdefault((word,), {thing: word.endswith("s") and word[:-1] in vocabulary.ids})

    def slotted(self, words: list[str], thing: int) -> list[str] | None:
        """The caption with a slot for its first mention of the thing, its general word or a kind; or None."""
        things, place = known_things(), 0
        heads = {things.plurals[thing].lower().split()[-1]: True, things.names[thing].lower().split()[-1]: False}
        while place < len(words):
            size = next((n for n in (3, 2) if tuple(words[place : place + n]) in self._meanings), 1)
            meanings = self._meanings.get(tuple(words[place : place + size]), {})
            numbers = [plural for other, plural in meanings.items() if _may_stand_for(thing, other)]
            if not numbers and size == 1 and words[place] in heads and " of " not in things.names[thing]:
                numbers = [heads[words[place]]]
            if numbers:
                several = (numbers[0] or things.plural[thing]) and not things.is_mass(thing)
                return [*words[:place], SLOTS[int(several)], *words[place + size :]]
            place += size
        return None


@cache
def _may_stand_for(thing: int, other: int) -> bool:
    things = known_things()
    is_related = other in things.lineage(thing) or thing in things.lineage(other)
    is_close = sayable()[other] or things.names[other] in ("animal", "plant", "vehicle", "building", "machine", "tool")
    return bool(is_related and is_close and things.is_mass(thing) == things.is_mass(other))
