import socket
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

pytest.importorskip("rapidocr")

from seesay.vision.writing import WritingReader

LINES = ["Take 2 tablets daily", "Do not exceed 6", "Price $4.99"]


def label(lines=LINES, font=None):
    picture = Image.new("RGB", (420, 240), "wheat")
    for row, line in enumerate(lines):
        ImageDraw.Draw(picture).text((25, 30 + 60 * row), line, "black", font or ImageFont.load_default(36))
    return picture


@pytest.fixture(scope="module")
def reader():
    return WritingReader()


@pytest.mark.parametrize("turn", [0, 90, 180, 235])
def test_a_label_is_read_in_order_however_it_is_turned(reader, turn):
    found = reader.read(label().rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="grey"))
    assert [line.text for line in found if line.sure] == LINES


def test_a_line_with_a_smudged_digit_is_doubted(reader):
    picture, digit = label(), (100, 25, 145, 80)
    picture.paste(picture.crop(digit).filter(ImageFilter.GaussianBlur(7)), digit)
    first, *others = reader.read(picture)
    assert "tablets daily" in first.text and not first.sure
    assert [line.text for line in others if line.sure] == LINES[1:]


def test_mirrored_writing_is_read_the_right_way(reader):
    assert [line.text for line in reader.read(ImageOps.mirror(label(["OUT 25", "TOMATO"])))] == ["OUT 25", "TOMATO"]


def test_spaced_numbers_and_signs_are_sure(reader):
    lines = ["BEST BY 21 07 27", "Infants <3 months", "Give 2 - 3 drops"]
    assert [line.text for line in reader.read(label(lines)) if line.sure] == lines


def test_letters_that_the_recogniser_lacks_leave_no_sure_line(reader):
    try:
        font = ImageFont.truetype("DejaVuSans.ttf", 34)
    except OSError:
        pytest.skip("DejaVu Sans is not installed")
    found = reader.read(label(["Беречь от детей", "Cấm hút thuốc", "25 µg a day"], font))
    assert [line.sure for line in found] == [False, False, True]
    assert found[0].is_gap and found[2].text == "25 µg a day"


def test_a_number_that_is_cut_or_burnt_out_is_doubted(reader):
    picture = label(["Dose", "Do not exceed 600", "Keep it cool"])
    end = 25 + ImageFont.load_default(36).getlength("Do not exceed 60")
    _, cut, _ = reader.read(picture.crop((0, 0, end, 240)))
    assert (cut.sure, cut.cut) == (False, {"right"})
    ImageDraw.Draw(picture).rectangle((end, 85, end + 60, 140), "white")
    assert [line.sure for line in reader.read(picture)] == [True, False, True]


def test_a_picture_is_recognised_only_once(reader, monkeypatch):
    first = reader.read(label())
    monkeypatch.setattr(reader, "_read", lambda picture: pytest.fail("it was read again"))
    assert reader.read(label()) == first


def test_fur_is_no_writing(reader):
    assert reader.read(Path(__file__).parents[2] / "examples" / "cat.jpg") == []


def test_a_new_reader_opens_no_connection(monkeypatch):
    def refuse(*arguments):
        raise AssertionError("a connection was opened")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    assert [line.text for line in WritingReader().read(label(["Exit"]))] == ["Exit"]


@pytest.mark.parametrize("size", [(1, 1), (3000, 4), (64, 64)])
def test_a_picture_with_no_writing_gives_no_line(reader, size):
    assert reader.read(Image.new("RGB", size, "white")) == []
