import random
from dataclasses import replace

import pytest

from seesay.captioner.english.read_aloud import writing_remarks
from seesay.vision.layout import GAP, Line, in_reading_order


def piece(text, left, row, height=20, sure=True):
    return Line(text, sure and text != GAP, left, left + 10 * len(text), 25 * row, height)


def grid(*rows, step=1):
    cells = [(text, column, row) for row, texts in enumerate(rows) for column, text in enumerate(texts.split("|"))]
    return [piece(text, 400 * column, step * row) for text, column, row in cells if text]


def texts(pieces):
    return [line.text for line in in_reading_order(pieces)]


def said(lines, whole=True):
    return " ".join(writing_remarks(lines, whole, expected=False))


@pytest.mark.parametrize(
    "rows",
    [
        ("Rye bread|1.20", "Butter, salted|2.49"),
        ("Weight|Amount", "below 10 kilos|do not give", "10 to 20 kilos|half a spoon"),
        ("Grown men and women|Swallow three capsules", "Boys and girls at school|Must not have any at all"),
        ("if you are pregnant|ask your doctor first", "if you have asthma|do not take this at all"),
    ],
)
def test_a_table_is_read_row_by_row_and_without_doubt(rows):
    lines = in_reading_order(grid(*rows)[::-1])
    assert [(line.text, line.sure) for line in lines] == [(row.replace("|", ", "), True) for row in rows]


def test_a_cell_of_two_lines_stays_whole():
    pieces = [*grid("Children under|Do not give", "ten years|at all"), piece("Adults", 0, 3), piece("Two", 400, 3)]
    assert texts(pieces) == ["Children under ten years, Do not give at all", "Adults, Two"]


def test_a_row_that_lacks_a_cell_is_doubted():
    lines = in_reading_order(grid("Fat|9 g|3 g", "Salt||1 g", "Fibre|6 g|2 g"))
    assert [line.sure for line in lines] == [True, False, True]


def test_columns_of_running_text_are_read_one_after_the_other():
    left = ["Stir the soup well and", "bring it to the boil."]
    right = ["Let it cool before you", "put it in the fridge."]
    title = piece("A title that runs across both of these two columns", 0, -2)
    assert texts([*grid(*map("|".join, zip(left, right, strict=True))), title]) == [title.text, *left, *right]


def test_a_wide_space_in_a_sentence_casts_doubt():
    (line,) = in_reading_order([piece("Do", 0, 1), piece("take with alcohol", 70, 1)])
    assert not line.sure


@pytest.mark.parametrize("whole", [False, True])
def test_a_doubtful_line_is_said_in_its_place_with_its_whole_sentence(whole):
    lines = [piece("Shake well.", 0, 1), piece("You must never", 0, 2, sure=False), piece("double it.", 0, 3)]
    assert said([*lines, piece("Keep cool", 0, 4)], whole) == (
        "It says: Shake well. Then I am not sure, but it may say: You must never double it. Then it says: Keep cool."
    )


@pytest.mark.parametrize("whole", [False, True])
def test_gaps_are_said_where_they_fall(whole):
    assert said(grid("Shake well.", GAP, GAP, "double it."), whole) == (
        "It says: Shake well. Then there are 2 lines that I cannot read. Then I am not sure, but it may say: double it."
    )
    row = in_reading_order(grid(f"Infants|{GAP}", "Adults|Two"))
    assert said(row, whole).startswith("I am not sure, but it may say: Infants, (something unreadable). Then it says")


def test_the_short_reading_has_the_largest_words_and_only_whole_sentences():
    small = [piece("and rest. Never drink more than", 0, row, 18) for row in range(1, 30)]
    lines = [*small, piece("that.", 0, 30, 18), piece("Do not", 0, 33, 20), piece("exceed the dose", 0, 35, 60)]
    short = said(lines, whole=False)
    assert short.endswith("more than and rest. Do not exceed the dose. Use read all to hear the rest.")
    assert short.count("Never") < 10 and said(lines).count("Never") == 29


@pytest.mark.parametrize(
    ("sides", "move"),
    [("left", "to the left"), ("right top", "to the right and up"), ("left right", "further away")],
)
def test_writing_that_runs_off_the_picture_says_how_to_move(sides, move):
    assert f"Move the camera {move}." in said([replace(piece("Take 1", 0, 1), cut=frozenset(sides.split()))])


def test_a_script_that_the_voice_cannot_say_is_a_gap():
    assert said(grid("出口", "Exit", step=4)) == (
        "There is writing in a script that I cannot say. First there is a line that I cannot read. Then it says: Exit."
    )
    assert said(grid("5 µg of β-carotene")) == "It says: 5 µg of β-carotene."


def test_no_writing_is_told_from_unreadable_writing():
    assert said([]) == "I see no writing."
    assert writing_remarks([], whole=True, expected=True) == ["I see no writing that I can read."]
    assert said(grid(GAP)) == "There is writing that I cannot read."


@pytest.mark.parametrize("seed", range(40))
def test_however_pieces_lie_each_is_said_once(seed):
    chance = random.Random(seed)
    words = [chance.choice(["<{}>", "and then <{}> of them.", "Never <{}>", GAP]).format(n) for n in range(seed + 1)]
    places = [(chance.randrange(0, 900, 150), chance.randrange(24) / 2, chance.choice([12, 20, 50])) for _ in words]
    speech = said(in_reading_order([piece(text, *place) for text, place in zip(words, places, strict=True)]))
    assert all(speech.count(f"<{n}>") == 1 for n, text in enumerate(words) if text != GAP)
    assert (GAP in words) == ("cannot read" in speech or "unreadable" in speech)
