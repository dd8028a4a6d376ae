from seesay.captioner.read_aloud import writing_remarks
from seesay.vision.layout import Line, in_reading_order


def piece(text, left, row, height=20, sure=True):
    return Line(text, sure, left, left + 10 * len(text), 25 * row, height)


def texts(*pieces):
    return [(line.text, line.sure) for line in in_reading_order(list(pieces))]


def test_a_receipt_is_read_row_by_row():
    found = texts(
        piece("1.20", 300, 2), piece("Wholemeal bread", 0, 2), piece("2.49", 300, 1.1), piece("Milk, 2 pints", 0, 1)
    )
    assert found == [("Milk, 2 pints 2.49", True), ("Wholemeal bread 1.20", True)]


def test_columns_under_a_title_are_read_one_after_the_other():
    body = [
        piece(f"{side} column, line {row}", left, row) for row in (2, 3) for side, left in (("left", 0), ("right", 300))
    ]
    found = [text for text, _ in texts(*body, piece("A title that runs across both of the columns", 0, 0))]
    assert found[1:] == [f"{side} column, line {row}" for side in ("left", "right") for row in (2, 3)]


def test_a_doubtful_piece_takes_its_whole_line_with_it():
    lines = in_reading_order(
        [piece("Do nol", 0, 1, sure=False), piece("take with alcohol", 70, 1), piece("Shake well", 0, 5)]
    )
    assert writing_remarks(lines, whole=True, expected=True) == [
        "Some of the writing is unreadable.",
        "It says: Shake well.",
    ]


def test_the_largest_words_come_first_and_a_passage_keeps_its_not():
    small = [piece(f"ingredient number {row} of this long list", 0, row, 10) for row in range(1, 9)]
    lines = [*small, piece("Do not", 0, 12), piece("exceed the dose", 0, 13), piece("Night Time", 0, 20, 60)]
    said, rest = writing_remarks(lines, whole=False, expected=True)
    assert said.startswith("It says: Night Time. Do not exceed the dose.") and "number 8" not in said
    assert rest == "Use read all to hear the rest."
    (said,) = writing_remarks(lines, whole=True, expected=True)
    assert "number 8" in said and said.endswith("Night Time.")


def test_a_script_that_the_voice_cannot_say_is_owned_up_to():
    remarks = writing_remarks([piece("出口", 0, 1), piece("Exit", 0, 5)], whole=False, expected=True)
    assert remarks == ["There is writing in a script that I cannot say.", "It says: Exit."]
