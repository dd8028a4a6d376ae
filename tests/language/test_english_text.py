import os
import re
import sys
import unicodedata
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seesay.language.english_text import spelled_out
from seesay.language.lexicon import Lexicon
from seesay.language.pronounce import pronounce_all, spoken_words

CASES = {
    "£20": "twenty pounds",
    "a £20 note": "a twenty pound note",
    "$3.50, $0.99, $1": "three dollars and fifty cents, zero dollars and ninety nine cents, one dollar",
    "1.200,05 €": "one thousand two hundred euros and five cents",
    "-$1.5m": "minus one point five million dollars",
    "it is -5°C": "it is minus five degrees C",
    ".5 inch": "point five inch",
    "2 x 0.125mg every 4-6 hrs": "two times zero point one two five milligrams every four to six hours",
    "10 mg/kg, 2,5 ml": "ten milligrams per kilogram, two point five milliliters",
    "1/2 tsp or 1½ oz": "one half teaspoon or one and a half ounces",
    "9am-5.30pm": "nine eigh em to five thirty pee em",
    "10:05 pm": "ten oh five pee em",
    "12MAR26": "twelve March twenty six",
    "the 1990s": "the nineteen nineties",
    "2 may march": "two may march",
    "Dr. Lee, 5 Elm Dr.": "doctor Lee, five Elm drive",
    "a st. bernard on Main St": "a saint bernard on Main street",
    "a 2-year-old in 21st place": "a two-year-old in twenty first place",
    "500-1000 mg": "five hundred to one thousand milligrams",
    "555-0123": "five five five dash zero one two three",
    "50% off & 1000000 more": "fifty percent off and one million more",
    # Beside a unit or a currency, these are not in doubt.
    "0,375 g": "zero point three seven five grams",
    "2-1/4 cups": "two and one quarter cups",
    "1/2 - 1 tablet": "one half to one tablet",
    "20 000-50\u202f000 IU": "twenty thousand to fifty thousand international units",
    "€12 500": "twelve thousand five hundred euros",
    "₹2,50,000": "two hundred fifty thousand rupees",
    "2~8°C": "two to eight degrees C",
    "250-1500 mg": "two hundred fifty to one thousand five hundred milligrams",
    "$5-10": "five to ten dollars",
    "125mg/5ml": "one hundred twenty five milligrams per five milliliters",
    "50 \u03bcg, 50\u00b5g": "fifty micrograms, fifty micrograms",
    # These only look like them.
    "D3 400 IU": "D three, four hundred international units",
    "2 250 mg capsules": "two, two hundred fifty milligrams capsules",
    "£2 100 g": "two pounds one hundred grams",
    "5 mg - 10 tablets": "five milligrams dash ten tablets",
    "Milk 2 - $3": "Milk two dash three dollars",
    "1-0-1 tablets": "one dash zero dash one tablets",
    "5/10 mg": "five slash ten milligrams",
    # What could mean two things is said as it is written.
    "USE 2 MAY STAIN": "USE two MAY STAIN",
    "03/04/2026": "zero three slash zero four slash two thousand twenty six",
    "page 1/2": "page one slash two",
    "dilute 1:20": "dilute one colon twenty",
    "40 5": "forty, then five",
    "20 1st": "twenty, then first",
    "(020) 555-0199": "zero two zero, five five five dash zero one nine nine",
    "at-20°C": "at dash twenty degrees C",
    "take.5 mg": "take dot five milligrams",
    "6m+": "six m plus",
    # Signs, and other ways to write a number.
    "<6 months, >2 kg, <=3%": "under six months, more than two kilograms, at most three percent",
    "~5 ml": "about five milliliters",
    "10⁻³": "ten superscript minus three",
    "٣ mg": "three milligrams",
    "Stage Ⅲ 100 mg": "Stage three, one hundred milligrams",
    "class IV": "class four",
    "give IV": "give I V",
    "the type I like": "the type I like",
    "a 4x4": "a four by four",
}


@pytest.mark.parametrize(("written", "said"), CASES.items())
def test_what_is_written_keeps_its_meaning(written, said):
    assert spelled_out(written) == said
    assert pronounce_all([written]) == pronounce_all([said])


@pytest.mark.parametrize(("written", "said"), CASES.items())
def test_any_lexicon_has_the_words_that_were_added(written, said):
    _, missing = Lexicon({}).voice_text(said)
    assert all(word in written.lower() for word in missing)


def test_a_very_long_number_is_read_digit_by_digit():
    assert spelled_out("$" + "7" * 5000).split() == ["seven"] * 5000 + ["dollars"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"0129.,:/-$€%x ½ıſ", "31", "2026", "Mar", "pm", "mg", "st", "th"])).map("".join))
def test_no_digit_is_left(text):
    assert not set(spelled_out(text)) & set("0123456789$€%")


def test_the_table_of_numbers_that_were_said_wrongly():
    table = Path(os.environ.get("SEESAY_DATA", "missing"), "..", "faults", "numbers.tsv")
    if not table.is_file():
        pytest.skip("SEESAY_DATA has no faults/numbers.tsv beside it")
    for text, right, _ in (line.split("\t") for line in table.read_text(encoding="utf-8").splitlines()[1:]):
        said = " ".join(spoken_words(text))
        if right == "its digits":
            right, said = " ".join(ONES[int(digit)] for digit in re.findall(r"\d", text)), said.replace(" dash", "")
        assert f" {right} " in f" {said} "


def test_every_symbol_and_numeral_of_unicode_is_said():
    kinds = ("Sm", "Sc", "Nd", "Nl", "No")
    for sign in (sign for sign in map(chr, range(sys.maxunicode)) if unicodedata.category(sign) in kinds):
        said = spelled_out(f"{sign} z")
        assert sign not in said and len(re.findall("[a-z]+", said)) > 1, unicodedata.name(sign)


# A listener, who shares no code with the speaker and hears no pause.
ONES = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
WORTH = {word: n for n, word in enumerate(ONES)} | {word: 20 + 10 * n for n, word in enumerate(TENS)}
POWERS = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
PARTS = {"half": "2", "third": "3", "quarter": "4", "eighth": "8", "sixteenth": "16", "o'clock": "00", "oh": "0"}


def digits_heard(words):
    heard, parts, room = [], [], 0  # `room` is what the next word must be under, to belong to the same number
    for word in [*" ".join(words).replace("a half", "one half").split(), "."]:
        if word in POWERS:
            small = [part for part in parts if part < POWERS[word]]
            parts, room = [*parts[: len(parts) - len(small)], sum(small) * POWERS[word]], POWERS[word]
            continue
        if parts and not 0 < WORTH.get(word, 0) < room:
            heard.append(str(sum(parts)).zfill(2 if word in ("cent", "cents", "penny", "pence") else 1))
            parts = []
        if word in WORTH:
            parts, room = [*parts, WORTH[word]], 10 if word in TENS else 0
        heard.append(PARTS.get(word.removesuffix("s"), ""))
    return "".join(heard)


GROUPS = st.sampled_from(["0", "1", "2", "3", "00", "05", "16", "20", "000", "100", "125", "2026"])
JOINTS = st.sampled_from([*".,:/-~<>+x%$£€()'*", "", " ", " ", ", ", " - ", " mg", " mg ", " tablets ", "°C", " May "])
TEXTS = st.lists(st.tuples(JOINTS, GROUPS | st.integers(0, 10**7).map(str)).map("".join), min_size=1, max_size=5)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS, JOINTS | st.just("pm"))
def test_every_digit_can_be_recovered_from_what_is_said(parts, end):
    text = "".join(parts) + end
    assert digits_heard(spoken_words(text)) == re.sub(r"\D", "", text)


def test_texts_of_different_value_are_never_said_alike():
    values = {text: Fraction(text) for text in ["0", "1", "2", "5", "20", "25", "100", "105", "125", "1250", "1/2"]}
    values |= {text: Fraction(text) for text in [".5", "0.05", "0.50", "1.05", "1.5", "1.25", "20.5"]}
    values |= {"0,125": Fraction(1, 8), "1 1/2": Fraction(3, 2), "1,250": 1250, "20,000": 20_000}
    amounts = [((worth,), text) for text, worth in values.items()]
    for (low, high), joint in product(product(values, repeat=2), ["-", ", ", ":", " x ", " + "]):
        if (joint, high) != ("-", "1/2"):  # 1-1/2 is one and a half
            amounts.append(((values[low], joint, values[high]), f"{low}{joint}{high}"))
    singles = product(amounts[: len(values)], ["", "-", "+", "<", ">", "≤", "≥", "~", "±"])
    units = ["{}", "{} mg", "{} μg", "{} g", "{} ml", "{}%", "{}°C", "{}°F", "${}", "€{}", "£{}", "{} mg/kg"]
    cases = [*product(singles, units), *product(product(amounts, [""]), ["{}", "{} mg", "${}"])]
    meanings = {}
    for ((worth, number), sign), unit in cases:
        text, meaning = sign + unit.format(number), (sign, worth, unit)
        other, its_meaning = meanings.setdefault(tuple(spoken_words(text)), (text, meaning))
        assert its_meaning == meaning, f"{text} sounds like {other}"
