"""The table of a record folder, in the hands of somebody with a spreadsheet."""

import csv
import io
import random

import pytest
from support.field import open_recorder, speak

from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError
from seesay.fieldwork import review
from seesay.fieldwork.store import TAKES, Store


@pytest.fixture
def recorder(tmp_path):
    return open_recorder(tmp_path)


def open_sheet(recorder, delimiter=","):
    text = (recorder.store.folder / TAKES).read_text("utf-8-sig")
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def save_sheet(recorder, sheet, delimiter=",", encoding="utf-8-sig"):
    with (recorder.store.folder / TAKES).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(sheet)


def takes(recorder):
    return [row["audio"] for row in recorder.store.rows(TAKES)]


def in_corpus(recorder):
    return {recorder.store.name_of(one.audio.path): one.text for one in read_corpus(recorder.store.folder).captions}


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_what_the_user_added_stays(recorder, delimiter, encoding):
    speak(recorder, 1)
    header, row = open_sheet(recorder)
    row[header.index("caption")] = "niño"
    added = ["Edou", "Oyo", "no header", 'two\nlines, "quoted"', "=1+1"]
    header += ["village", "village", "", "remarks", ""]
    save_sheet(recorder, [["Recording"], [], header, row + added, ["", "", "checked to here"]], delimiter, encoding)
    assert list(in_corpus(recorder).values()) == ["niño"]
    speak(recorder, 1)
    title, _, header, first, remark, second = open_sheet(recorder, delimiter)
    assert title == ["Recording"] and remark[2] == "checked to here"
    assert header[-6:-1] == ["village", "village", "", "remarks", ""] and first[-6:-1] == added
    assert in_corpus(recorder) == {first[1]: "niño", second[1]: None}


@pytest.mark.parametrize("deleted", [0, 1, 2])
def test_a_stale_save_loses_no_newer_row_and_a_deleted_row_stays_out(recorder, deleted, caplog):
    speak(recorder, 3)
    sheet = open_sheet(recorder)
    speak(recorder, 2)
    expected = takes(recorder)
    del sheet[1 + deleted], expected[deleted]
    for _ in range(2):  # the sheet stays open, and is saved again
        save_sheet(recorder, sheet)
        assert takes(recorder) == expected and in_corpus(recorder).keys() == set(expected)
        Store.open_or_create(recorder.store.folder)
        assert [row[1] for row in open_sheet(recorder)[1:]] == expected
    assert "has no row" not in caplog.text
    save_sheet(recorder, open_sheet(recorder)[:-1])
    speak(recorder, 1)
    assert takes(recorder)[:-1] == expected[:-1]


def test_a_stale_save_undoes_nothing_that_was_done_in_the_view(recorder):
    speak(recorder, 3)
    first, second, third = takes(recorder)
    sheet = open_sheet(recorder)
    for take in first, second, third:
        review.write_cell(recorder.store, take, "caption", f"=view {take[-8:]}")
    review.delete_take(recorder.store, third)
    sheet[2][sheet[0].index("caption")] = "sheet"
    save_sheet(recorder, sheet)
    assert in_corpus(recorder) == {first: f"=view {first[-8:]}", second: "sheet"}
    assert f"view {third[-8:]}" not in (recorder.store.private / "changes.json").read_text()


def test_without_its_last_column_a_table_is_as_old_as_its_newest_take(recorder):
    speak(recorder, 2)
    header, _, second = (row[:-1] for row in open_sheet(recorder))
    speak(recorder, 1)
    expected = takes(recorder)[1:]
    save_sheet(recorder, [header, second])
    assert takes(recorder) == expected


def test_a_table_without_its_header_is_not_written_over(recorder):
    speak(recorder, 1)
    save_sheet(recorder, sheet := open_sheet(recorder)[1:])
    with pytest.raises(SeesayError, match="header"):
        speak(recorder, 1)
    assert open_sheet(recorder) == sheet


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_takes_and_saves(recorder, seed):
    chance = random.Random(seed)
    speak(recorder, 1)
    sheet, kept, deleted = open_sheet(recorder), set(takes(recorder)), set()
    for _ in range(25):
        step = chance.choice(["record", "record", "open", "sort", "delete", "save"])
        if step == "record":
            speak(recorder, 1)
            kept.add(takes(recorder)[-1])
        elif step == "open":
            sheet, deleted = open_sheet(recorder), set()
        elif step == "sort":
            sheet[1:] = chance.sample(sheet[1:], len(sheet) - 1)
        elif step == "delete" and sheet[1:]:
            deleted.add(sheet.pop()[1])
        elif step == "save":
            save_sheet(recorder, sheet)
            kept -= deleted
        assert sorted(takes(recorder)) == sorted(kept)
