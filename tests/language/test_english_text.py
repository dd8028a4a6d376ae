import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seesay.language.english_text import spelled_out
from seesay.language.lexicon import Lexicon
from seesay.language.pronounce import pronounce_all

CASES = {
    "£20": "twenty pounds",
    "a £20 note": "a twenty pound note",
    "$3.50, $0.99, $1": "three dollars and fifty cents, ninety nine cents, one dollar",
    "1.200,05 €": "one thousand two hundred euros and five cents",
    "-$1.5m": "minus one point five million dollars",
    "it is -5°C": "it is minus five degrees C",
    ".5 inch": "point five inch",
    "2 x 0.125mg every 4-6 hrs": "two times zero point one two five milligrams every four to six hours",
    "10 mg/kg, 2,5 ml": "ten milligrams per kilogram, two point five milliliters",
    "1/2 tsp or 1½ oz": "one half teaspoon or one and a half ounces",
    "10:05, 9:00, 14:00": "ten oh five, nine o'clock, fourteen hundred",
    "9am-5.30pm": "nine eigh em to five thirty pee em",
    "03/2026": "March twenty twenty six",
    "12MAR26": "the twelfth of March twenty six",
    "25/12/2005": "December twenty fifth two thousand five",
    "03/04/2026": "three, four, twenty twenty six",
    "2 may march": "two may march",
    "Dr. Lee, 5 Elm Dr.": "doctor Lee, five Elm drive",
    "a st. bernard on Main St": "a saint bernard on Main street",
    "a 2-year-old in 21st place": "a two-year-old in twenty first place",
    "500-1000 mg": "five hundred to one thousand milligrams",
    "555-0123": "five five five, zero one two three",
    "50% off & 1000000 more": "fifty percent off and one million more",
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
