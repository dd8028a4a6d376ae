import csv
import io
import re
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from seesay.errors import SeesayError, UsageError
from seesay.files import tables
from seesay.files.cells import split_rows
from seesay.files.roles import mapped
from seesay.files.tables import MissingColumnError, read_table, write_table

COLUMNS = {"image": ["file name"], "caption": ["text"]}


def read(tmp_path, text, **options):
    (tmp_path / "t.csv").write_bytes(text.encode())
    return read_table(tmp_path / "t.csv", COLUMNS, ["image", "caption"], **options)


@pytest.mark.parametrize(
    "text",
    [
        'image,caption\na.jpg,"a dog, wet"\n',
        "FILE_NAME;Text\r\na.jpg;a dog, wet\r\n",
        "Captions, 2024\n\nimage\tcaption\n\t\n\na.jpg\ta dog, wet",
        "sep=;\n;caption;notes;Image;;\n;a dog, wet;;a.jpg;;\n",
        'image, caption\na.jpg , "a dog, wet" \nimage, caption\n',
        '{"File name": "a.jpg", "text": "a dog, wet"}\n\n',
        '[{"image": "a.jpg", "caption": "a dog, wet"}]',
    ],
)
def test_one_table_in_many_forms(tmp_path, text):
    assert read(tmp_path, text).rows == [{"image": "a.jpg", "caption": "a dog, wet"}]


def test_rows_know_their_line(tmp_path):
    table = read(tmp_path, 'title\nimage,caption\na.jpg,"two\nlines"\n\nb.jpg\n')
    assert [(row.line, row["caption"]) for row in table] == [(3, "two\nlines"), (6, "")]


def test_a_stray_quotation_mark_swallows_no_row(tmp_path):
    table = read(tmp_path, 'image\tcaption\na.jpg\t"dOg\nb.jpg\t"Stop" it says\nc.jpg\t"open\nd.jpg\tsize 5"\n')
    assert [row["caption"] for row in table] == ['"dOg', '"Stop" it says', '"open', 'size 5"']


def test_extra_cells_are_refused_unless_they_continue_free_text(tmp_path):
    with pytest.raises(SeesayError, match="line 2: 3 cells under 2 headers"):
        read(tmp_path, "image,caption\na.jpg,a dog, wet\n")
    assert read(tmp_path, "image,caption\na.jpg,a dog, wet\n", free_text=["caption"]).rows[0]["caption"] == "a dog, wet"


def test_header_faults(tmp_path):
    with pytest.raises(MissingColumnError, match=r"line 2: no column is called 'caption'.*'mboshi'"):
        read(tmp_path, "title\nimage;mboshi\na.jpg;x\n")
    with pytest.raises(SeesayError, match="two columns are called"):
        read(tmp_path, "image,caption,Caption\n")
    with pytest.raises(SeesayError, match="is empty"):
        read(tmp_path, "\n\n")


def test_other_columns_and_numbers(tmp_path):
    table = read(tmp_path, "image;caption;Answer.x\na;b;2,5\na;b;nan\n", others=True)
    assert table.number(table.rows[0], "Answer.x") == 2.5
    with pytest.raises(SeesayError, match="line 3"):
        table.number(table.rows[1], "Answer.x")


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(SeesayError, match="columns"):
        read(tmp_path, "image,caption" + ",x" * 1000)
    with pytest.raises(SeesayError, match="cells"):
        read(tmp_path, "image,caption" + ",x" * 998 + "\na" * 30_001)
    monkeypatch.setattr(tables, "MAX_ROWS", 3)
    with pytest.raises(SeesayError, match="more than 3 rows"):
        read(tmp_path, "image,caption\n" + "a,b\n" * 4)


def test_workbook_with_a_cover_sheet_and_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these data"])
    sheet = book.create_sheet()
    for row in (["Session 1"], [], ["Image", "Caption"], [7.0, "mbwá"]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    (row,) = read_table(tmp_path / "t.xlsx", COLUMNS, ["image"])
    assert (row, row.line) == ({"image": "7", "caption": "mbwá"}, 4)
    (tmp_path / "t.xlsx").write_bytes((tmp_path / "t.xlsx").read_bytes()[:900])
    with pytest.raises(SeesayError, match="not a readable Excel"):
        read_table(tmp_path / "t.xlsx", COLUMNS)


@pytest.mark.parametrize("suffix", tables.TABLE_SUFFIXES)
def test_written_tables_read_back(tmp_path, suffix):
    captions = ["=1+1", "@ d O g", "'=x", "+BREATH+ AX", "-0.5", 'a "b", c; d', "t͡ʃáː"]
    write_table(tmp_path / f"t{suffix}", ["image", "caption"], enumerate(captions))
    assert [row["caption"] for row in read_table(tmp_path / f"t{suffix}", COLUMNS)] == captions


def test_spreadsheets_run_no_formula_and_keep_ipa(tmp_path):
    write_table(tmp_path / "t.csv", ["caption", "score"], [["=ʃ", -1.5]])
    assert (tmp_path / "t.csv").read_text("utf-8") == "\ufeffcaption,score\n'=ʃ,-1.5\n"
    write_table(tmp_path / "t.xlsx", ["caption"], [["=1+1"]])
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"].data_type == "s"
    with pytest.raises(UsageError, match=r"\.csv"):
        write_table(tmp_path / "t.doc", [], [])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text('ab ",;\t|\n\u2028'), min_size=2, max_size=4)), st.sampled_from(",;\t|"))
def test_splitting_undoes_the_csv_module(rows, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(rows)
    assert [cells for _, cells in split_rows(stream.getvalue(), delimiter)] == rows


@pytest.mark.parametrize("caption", ["a dog", '"a, dog"'])
@pytest.mark.parametrize("empty", [",", ',""'])
def test_thousands_of_empty_columns_are_passed_over(tmp_path, monkeypatch, caption, empty):
    monkeypatch.setattr(tables, "MAX_CELLS", 100)
    (tmp_path / "t.csv").write_text("".join(row + empty * 16_000 + "\n" for row in ("id,caption", f"1,{caption}")))
    assert read_table(tmp_path / "t.csv", {"id": (), "caption": ()}).rows == [
        {"id": "1", "caption": caption.strip('"')}
    ]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_file_name_that_is_not_unicode_is_written_escaped(tmp_path, name):
    write_table(tmp_path / name, ["image", "n"], [("caf\udce9.jpg", 1)])
    assert read_table(tmp_path / name, {"image": ()}).rows == [{"image": "caf\\udce9.jpg"}]


def workbook(path, sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("shared", [False, True])
def test_a_workbook_s_escapes(tmp_path, shared):
    stored = "a_x000D_\nb _x005F_x000D_ _xD83D__xDC15_"
    path = workbook(tmp_path / "a.xlsx", {"s": [["text"], [stored]]})
    if shared:  # as Excel stores text
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name).decode() for name in archive.namelist()}
        sheet, kinds = "xl/worksheets/sheet2.xml", "[Content_Types].xml"
        parts[sheet] = re.sub(r'(?s)<c r="A2".*?</c>', '<c r="A2" t="s"><v>0</v></c>', parts[sheet])
        parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{stored}</t></si></sst>'
        part = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
        parts[kinds] = parts[kinds].replace("</Types>", f"{part}</Types>")
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
    assert read_table(path, {"text": ()}, ["text"]).rows == [{"text": "a\r\nb _x000D_ 🐕"}]
    write_table(path, ["text"], [["_x000D_"]])
    assert read_table(path, {"text": ()}, ["text"]).rows == [{"text": "_x000D_"}]


def test_a_second_sheet_that_fits_is_named_and_can_be_chosen(tmp_path, caplog):
    path = workbook(tmp_path / "a.xlsx", {"day 1": [["text"], ["a"]], "day 2": [["text"], ["b"]]})
    assert read_table(path, {"text": ()}, ["text"]).rows == [{"text": "a"}]
    assert "left 'day 2'" in caplog.text
    with mapped({"sheet": "day 2"}) as roles:
        assert read_table(path, {"text": ()}, ["text"], roles=roles).rows == [{"text": "b"}]
