import socket

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

pytest.importorskip("rapidocr")

from seesay.vision.writing import WritingReader

LINES = ["Take 2 tablets daily", "Do not exceed 6", "Price $4.99"]


def label(lines=LINES):
    picture = Image.new("RGB", (420, 240), "ivory")
    for row, line in enumerate(lines):
        ImageDraw.Draw(picture).text((25, 30 + 60 * row), line, "black", ImageFont.load_default(36))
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
    assert [line.text for line in reader.read(picture) if line.sure] == LINES[1:]


def test_a_new_reader_opens_no_connection(monkeypatch):
    def refuse(*arguments):
        raise AssertionError("a connection was opened")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    assert [line.text for line in WritingReader().read(label(["Exit"]))] == ["Exit"]


@pytest.mark.parametrize("size", [(1, 1), (3000, 4), (64, 64)])
def test_a_picture_with_no_writing_gives_no_line(reader, size):
    assert reader.read(Image.new("RGB", size, "white")) == []
