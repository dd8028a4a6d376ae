"""A pronouncing lexicon: the words of a model, their phones, and the IPA that a voice needs for them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product, zip_longest
from pathlib import Path

from seesay.errors import SeesayError
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tables import MissingColumnError, read_table, write_table
from seesay.files.text import read_lines
from seesay.language import espeak, ipa
from seesay.language.arpabet import as_arpabet
from seesay.language.identify import is_english
from seesay.language.inventories import packaged_table
from seesay.language.phones import is_arpabet, split_phones, to_ipa
from seesay.language.pronounce import (
    Pronunciation,
    possessive_ending,
    pronounce_words,
    pronunciations,
    spoken_words,
)

VOICE_ACCENT = "en"  # espeak-ng's British English, which the ljspeech, john and cori voices learnt from
MAX_WORD_PHONES = 100

_MOST_VARIANTS = 4
_CLAUSE = re.compile(r"(.+?)(?:([,;:.!?])[,;:.!?\"'”’)]*(?:\s+|$)|$)")
_CLITIC = re.compile(r"(.+?)(n't|'(?:s|re|ve|ll|d|m)?)")
_CLITIC_PHONES = {"n't": "N T", "'re": "R", "'ve": "V", "'ll": "L", "'d": "D", "'m": "M", "'": ""}

LEXICON_FILE = "lexicon.tsv"
MAX_ENTRIES = 500_000  # CMUdict has 135,000
_COLUMNS = {
    "word": ["spelling", "orthography", "headword", "lexeme"],
    "phones": ["pronunciation", "ipa", "phonemes", "arpabet", "transcription"],
    "voice": [],
}
_PROBABILITY = re.compile(r"\d+\.\d+")
_VARIANT_NUMBER = re.compile(r"\(\d+\)$")
_SAMPLE = 200  # entries that tell a lexicon's phone set


@dataclass
class Lexicon:
    entries: dict[str, list[str]]  # word -> its transcriptions, the usual one first
    voice_forms: dict[str, str] = field(default_factory=dict)  # word -> "usual|before a vowel|at a pause"
    is_arpabet: bool = True  # else IPA or X-SAMPA

    def variants(self, word: str) -> list[Pronunciation]:
        """The ways to say a word, with stress; none for a word that the lexicon lacks."""
        if word in self.entries:
            return [self._split(transcription) for transcription in self.entries[word]]
        match = _CLITIC.fullmatch(word)
        if not match or match[1] not in self.entries or not self.is_arpabet:
            return []
        return [way + _clitic_phones(match[2], way[-1]) for way in self.variants(match[1])]

    def _split(self, transcription: str) -> Pronunciation:
        return tuple(transcription.upper().split() if self.is_arpabet else split_phones(transcription))

    def voice_ipa(self, words: Sequence[str]) -> list[str | None]:
        """The words of one clause as the voice expects them; None for each that the lexicon lacks."""
        forms = [self._forms(word) for word in words]
        spoken: list[str | None] = []
        for own, following in zip_longest(forms, forms[1:]):
            usual, before_vowel, at_pause = [*own, "", "", ""][:3]
            if not own:
                spoken.append(None)
            elif following is None:
                spoken.append(at_pause or usual)
            elif following and ipa.letters(following[0])[:1] in ipa.VOWELS:
                spoken.append(before_vowel or usual)
            else:
                spoken.append(usual)
        return spoken

    def voice_text(self, text: str) -> tuple[str, list[str]]:
        """A text in the voice's IPA, and the words that the lexicon lacks."""
        clauses, missing = [], []
        for clause, mark in _CLAUSE.findall(text):
            words: list[str] = []
            for chunk in clause.lower().split():
                words += [chunk] if chunk in self.entries else spoken_words(chunk)
            forms = self.voice_ipa(words)
            missing += [word for word, form in zip(words, forms, strict=True) if form is None]
            clauses.append(" ".join(filter(None, forms)) + (mark or "."))
        return " ".join(clauses), missing

    def _forms(self, word: str) -> list[str]:
        if word in self.voice_forms:
            return self.voice_forms[word].split("|")
        if word in _common_voice_forms():
            return _common_voice_forms()[word].split("|")
        match = _CLITIC.fullmatch(word)
        if match and match[1] in self.voice_forms:
            ending = _clitic_phones(match[2], self.variants(match[1])[0][-1])
            return [self._forms(match[1])[0] + "".join(to_ipa(ending))]
        parts = word.split("-")
        if len(parts) > 1 and all(part in self.voice_forms for part in parts):
            return [" ".join(self._forms(part)[0] for part in parts)]
        return []


@cache
def _common_voice_forms() -> dict[str, str]:
    """The words for numbers, measures and dates, from `tools/spoken_words.py`. Captions lack them."""
    return {row[0]: row[1] for row in packaged_table("spoken_words")}


def _clitic_phones(clitic: str, last_phone: str) -> Pronunciation:
    return possessive_ending(last_phone) if clitic == "'s" else tuple(_CLITIC_PHONES[clitic].split())


def build_lexicon(words: Iterable[str], language: str) -> Lexicon:
    """Pronounce the words. English ones get every variant in CMUdict, and their IPA for the voice."""
    lexicon = Lexicon({}, is_arpabet=is_english(language))
    for word in filter(partial(espeak.can_read, language=language), words):
        if is_english(language):
            parts = [pronunciations(part)[:3] for part in spoken_words(word)[:8]]
            ways = [[phone for part in way for phone in part] for way in product(*parts)]
        else:
            ways = [[phone for part in pronounce_words(word, language) for phone in part]]
        ways = [way for way in ways[:_MOST_VARIANTS] if 0 < len(way) <= MAX_WORD_PHONES]
        if ways:
            lexicon.entries[word] = [" ".join(way) for way in ways]
            if is_english(language):
                lexicon.voice_forms[word] = voice_forms(word)
    return lexicon


def voice_forms(word: str) -> str:
    """A word alone gets full stress ("a" as in "day"), so espeak-ng reads it between two others."""

    def before(following: str) -> str:
        said = espeak.phonemes(f"dogs {word} {following}", VOICE_ACCENT)
        return " ".join(map("".join, said[1:-1] if following else said[1:]))

    usual = before("dogs") or espeak.voice_ipa(word, VOICE_ACCENT)
    others = ["" if form == usual else form for form in (before("apples"), before(""))]
    return "|".join([usual, *others]).rstrip("|")


def read_lexicon(path: Path, roles: Roles = NO_ROLES) -> Lexicon:
    """Read a table with the columns word and phones, or a dictionary as CMUdict and Kaldi write them."""
    try:
        table = read_table(path, _COLUMNS, required=["word", "phones"], roles=roles)
        rows = [(row.line, row["word"], row["phones"], row.get("voice", "")) for row in table]
    except MissingColumnError:
        rows = _plain_rows(path)
    if len(rows) > MAX_ENTRIES:
        raise SeesayError(f"{path} has more than {MAX_ENTRIES:,} entries. Keep the words that you need.")
    entries: dict[str, list[str]] = {}
    voice_forms = {}
    upper_case = all(word == word.upper() for _, word, _, _ in rows)  # as in older CMUdicts
    is_in_arpabet = _is_mostly_arpabet([transcription for _, _, transcription, _ in rows[:_SAMPLE]])
    for line, word, transcription, voice in rows:
        if len(transcription) > 5 * MAX_WORD_PHONES:
            raise SeesayError(f"{path}, line {line}: this is too long for a word. Mend or delete that line.")
        phones = transcription.upper().split() if is_in_arpabet else split_phones(transcription)
        is_foreign = is_in_arpabet and not is_arpabet(phones)
        if (is_foreign or not phones) and any(map(str.isalpha, transcription)) and not split_phones(transcription):
            continue  # a recogniser's entry for silence or noise
        if is_foreign:
            raise SeesayError(
                f"{path}, line {line}: '{transcription}' is not ARPABET, as the other lines are. Mend it."
            )
        if not word or not phones:
            raise SeesayError(f"{path}, line {line}: expected a word and its phones. Mend or delete that line.")
        word = unicodedata.normalize("NFC", word.lower() if upper_case else word)
        entries.setdefault(word, []).append(transcription)
        if voice:
            voice_forms[word] = voice
    if not entries:
        raise SeesayError(f"{path} has no words. Write a word and its phones on each line.")
    return Lexicon(entries, voice_forms, is_in_arpabet)


def _is_mostly_arpabet(transcriptions: Sequence[str]) -> bool:
    count = sum(bool(as_arpabet(transcription.split())) for transcription in transcriptions)
    return 2 * count > len(transcriptions)


def _plain_rows(path: Path) -> list[tuple[int, str, str, str]]:
    """With tabs, a line has a word, any probabilities, its phones, and columns that are not read."""
    lines = [(n, line) for n, line in enumerate(read_lines(path), 1) if not line.startswith((";;;", "#"))]
    has_tabs = 2 * sum("\t" in line for _, line in lines) > sum(bool(line.strip()) for _, line in lines)
    rows = []
    for number, line in lines:
        if entry := line.partition(" # ")[0].replace('"', "").strip().strip(",;"):
            word, *rest = entry.split("\t") if has_tabs else re.split(r"[\s,;]+", entry)
            rest = [cell for cell in rest if cell.strip() and not _PROBABILITY.fullmatch(cell)]
            phones = " ".join(rest[:1] if has_tabs else rest)
            rows.append((number, _VARIANT_NUMBER.sub("", word.strip()), phones, ""))
    if 2 * sum(" " in word for _, word, _, _ in rows) > len(rows):
        raise SeesayError(f"The first column of {path} seems to hold phones. Add a header row: phones, word.")
    return rows


def write_lexicon(path: Path, lexicon: Lexicon) -> None:
    rows = [
        (word, transcription, "" if number else lexicon.voice_forms.get(word, ""))
        for word in sorted(lexicon.entries)
        for number, transcription in enumerate(lexicon.entries[word])
    ]
    write_table(path, list(_COLUMNS), rows)
