"""Write the voice's IPA for every word that `spelled_out` can give, so that the base install can say it.

python -m tools.spoken_words
"""

import string
from pathlib import Path

import seesay.language
from seesay.language.english_text import CURRENCIES, MARKS, MONTHS, SIGNS
from seesay.language.inventories import packaged_table
from seesay.language.lexicon import voice_forms
from seesay.language.pronounce import spoken_words

OTHERS = (
    "-1.5 1-2 mg 2x2 #1 20 5 1:05pm 1:00am <1 year >1 year ~1 2² 5 mg/kg Dr. Lee, Elm Dr., St. Paul, Elm St. "
    "100 1,000 1,000,000 1,000,000,000 1,000,000,000,000 100th 1000th 1½"
)


def samples():
    yield from (OTHERS, *MONTHS, *SIGNS, *MARKS.values(), *string.ascii_lowercase)
    yield from (f"1{mark}1" for mark in string.punctuation)
    yield from (f"{number} {number}th" for number in range(100))
    yield from (f"{number}s" for number in range(20, 100, 10))
    yield from (f"1⁄{below}, 3⁄{below}" for below in (*range(2, 11), 16))
    yield from (" ".join(names) for names in CURRENCIES.values())
    for table in ("english_units", "english_abbreviations"):
        yield from (" ".join(row[1:]) for row in packaged_table(table))


if __name__ == "__main__":
    words = sorted({word for sample in samples() for word in spoken_words(sample)})
    rows = ["word\tvoice", *(f"{word}\t{voice_forms(word)}" for word in words)]
    table = Path(seesay.language.__file__).parent / "data" / "spoken_words.tsv"
    table.write_text("\n".join(rows) + "\n", encoding="utf-8")
