"""Cutting a text into phrases, and giving bare phones the word breaks and stress that a voice needs."""

import re
from collections.abc import Collection, Iterator, Sequence

from seesay.arrays import regrouped
from seesay.language import ipa
from seesay.language.arpabet import as_arpabet
from seesay.language.numbers import NUMBER_WORDS
from seesay.language.phones import to_ipa

Words = Sequence[Sequence[str]]

_LONGEST_PHRASE = 140  # characters
# A stop after a short word may end an abbreviation.
_SENTENCE_END = re.compile(r"(?<=[!?।])\s+|(?<=[^\W\d]{4}\.)\s+|(?<=[。！？])")
_CLAUSE_END = re.compile(r"[,;:.]\s|[，、；]")
_REDUCED = ("ə", "ɚ", "ɨ")
_SHORTEST_STRESSED = 3  # phones; shorter runs are mostly function words and endings


def phrases(text: str) -> Iterator[str]:
    """Sentences, and the parts of a long one. A voice's memory and delay grow with what it says at once."""
    for sentence in _SENTENCE_END.split(text):
        while len(sentence) > _LONGEST_PHRASE:
            head = sentence[:_LONGEST_PHRASE]
            clauses = [mark.end() for mark in _CLAUSE_END.finditer(head)]
            cut = clauses[-1] if clauses else _last_break(head)
            yield head[:cut].strip() + ("" if clauses else ",")
            sentence = sentence[cut:]
        if any(char.isalnum() for char in sentence):
            yield sentence


def _last_break(text: str) -> int:
    """After a word, but not within a number: a pause would make two numbers of it."""
    ends = [word.end() for word in re.finditer(r"(\S+) ", text) if word[1] not in (*NUMBER_WORDS, "point", "and", "a")]
    return ends[-1] if ends else text.rfind(" ") + 1 or len(text)


def split_into_pieces(phones: Sequence[str], pieces: Collection[str]) -> list[list[str]]:
    """Cut phones into the fewest of a model's learnt pieces, which are phones joined by spaces."""
    known = set(pieces)
    longest = max((piece.count(" ") + 1 for piece in pieces), default=1)
    fewest = [(0, 0)]  # for each end: the number of pieces up to it, and the start of the last
    for end in range(1, len(phones) + 1):
        starts = [at for at in range(max(end - longest, 0), end - 1) if " ".join(phones[at:end]) in known]
        fewest.append(min((fewest[start][0] + 1, start) for start in [*starts, end - 1]))
    words, end = [], len(phones)
    while end:
        words.append(list(phones[fewest[end][1] : end]))
        end = fewest[end][1]
    return words[::-1]


def ipa_words(words: Words) -> list[list[str]]:
    """The notation is told from the whole sentence, because one word may look like two notations."""
    phones = [phone for word in words for phone in word]
    return regrouped(to_ipa(as_arpabet(phones) or phones), words)


def sayable(words: Words) -> list[list[str]]:
    """Words of IPA phones, each with a vowel, and with stress unless the phones came with their own."""
    joined: list[list[str]] = []
    for word in ([phone for phone in word if phone] for word in ipa_words(words)):
        if joined and not (any(map(ipa.is_syllabic, word)) and any(map(ipa.is_syllabic, joined[-1]))):
            joined[-1] += word
        elif word:
            joined.append(word)
    if any(phone[0] in ipa.STRESS_MARKS for word in joined for phone in word):
        return joined
    english = as_arpabet([phone for word in words for phone in word]) is not None
    return [_with_stress(word, english) for word in joined]


def _with_stress(word: list[str], english: bool) -> list[str]:
    """Voices mumble a word with no stress, so its first full vowel gets it."""
    vowels = [at for at, phone in enumerate(word) if ipa.is_syllabic(phone) and phone not in _REDUCED]
    if english:  # without stress digits, AH is both the vowel of "cup" and the one of "the"
        vowels.sort(key=lambda at: word[at] == "ʌ")
    stressed = vowels[0] if vowels and len(word) >= _SHORTEST_STRESSED else -1
    weak = ["ə" if english and phone == "ʌ" else phone for phone in word]
    return ["ˈ" + phone if at == stressed else weak[at] for at, phone in enumerate(word)]
