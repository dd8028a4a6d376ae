"""Lexicons as files: seesay's table, and dictionaries as CMUdict and Kaldi write them."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from seesay.errors import SeesayError
from seesay.files.tables import MissingColumnError, read_table, write_table
from seesay.files.text import read_lines
from seesay.language.arpabet import as_arpabet
from seesay.language.lexicon import MAX_WORD_PHONES, Lexicon
from seesay.language.phones import is_arpabet, split_phones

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


def read_lexicon(path: Path) -> Lexicon:
    """Read a table with the columns word and phones, or a dictionary as CMUdict and Kaldi write them."""
    try:
        table = read_table(path, _COLUMNS, required=["word", "phones"])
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
