import io
import struct
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from seesay.errors import SeesayError
from seesay.files.pictures import PictureError, find_pictures, load_picture, picture_bytes

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.*")

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP"]


def saved(picture, format, **options):
    stream = io.BytesIO()
    picture.save(stream, format, **options)
    return stream.getvalue()


def noise(width=24, height=16):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


@pytest.mark.parametrize("format", [*FORMATS, "HEIF"])
def test_format_is_told_by_content(tmp_path, format):
    pillow_heif.register_heif_opener()
    path = tmp_path / "Фото 猫 1.TXT"
    path.write_bytes(saved(Image.new("RGB", (64, 48), (200, 30, 30)), format))
    picture = load_picture(path)
    assert (picture.mode, picture.size) == ("RGB", (64, 48))
    assert picture.getpixel((5, 5)) == pytest.approx((200, 30, 30), abs=6)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_applied_once(format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = saved(noise(), format, exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGB"))
    assert np.array_equal(load_picture(content), expected)
    assert np.array_equal(load_picture(load_picture(content)), expected)
    assert np.array_equal(load_picture(Image.open(io.BytesIO(content))), expected)


@pytest.mark.parametrize(
    ("picture", "format", "options", "expected"),
    [
        (Image.new("L", (4, 4), 100), "PNG", {}, (100, 100, 100)),
        (Image.new("1", (4, 4), 1), "TIFF", {}, (255, 255, 255)),
        (Image.new("I;16", (4, 4), 100 * 257), "PNG", {}, (100, 100, 100)),
        (Image.new("I;16", (4, 4), 1606), "TIFF", {}, (100, 100, 100)),  # 12 bits in a 16-bit file
        (Image.new("I;16", (4, 4), 9000), "PNG", {"transparency": 9000}, (255, 255, 255)),
        (Image.new("F", (4, 4), 100 / 255), "TIFF", {}, (100, 100, 100)),
        (Image.new("CMYK", (4, 4), (255, 0, 0, 0)), "JPEG", {}, (0, 255, 255)),
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG", {}, (255, 255, 255)),
        (Image.new("LA", (4, 4), (0, 128)), "PNG", {}, (127, 127, 127)),
        (Image.new("P", (4, 4), 0), "GIF", {"transparency": 0}, (255, 255, 255)),
        (Image.new("RGB", (4, 4), (90, 140, 200)).convert("LAB"), "TIFF", {}, (90, 140, 200)),
    ],
)
def test_colour_modes(picture, format, options, expected):
    assert load_picture(saved(picture, format, **options)).getpixel((1, 1)) == pytest.approx(expected, abs=8)


def test_real_samples(data):
    upright = np.asarray(load_picture(data / "formats/exif/Portrait_1.jpg"), float)
    for number in (3, 6, 8):
        turned = np.asarray(load_picture(data / f"formats/exif/Portrait_{number}.jpg"))
        assert np.abs(turned - upright).mean() < 5
    assert load_picture(data / "formats/images/arrow.heic").size == (3024, 4032)
    assert 60 < np.asarray(load_picture(data / "formats/images/basn0g16.png")).mean() < 200


def test_callers_picture_is_left_alone():
    picture = noise()
    picture.info["comment"] = "mine"
    picture_bytes(picture, 8)
    assert (picture.size, picture.info) == ((24, 16), {"comment": "mine"})


def test_large_jpeg_is_decoded_small():
    assert load_picture(saved(Image.new("RGB", (2000, 1600)), "JPEG"), at_least=336).size == (500, 400)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"<html>Not found</html>", "not a JPEG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a JPEG"),
        (saved(noise(99, 99), "JPEG")[:2000], "cut short"),
        (saved(noise(), "PNG")[:12], "cut short"),
    ],
    ids=["missing", "empty", "text", "postscript", "half", "header"],
)
def test_fault_names_file_and_cause(tmp_path, content, cause):
    path = tmp_path / "photo.jpg"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(PictureError, match=f"photo.jpg: .*{cause}"):
        load_picture(path)


@pytest.mark.parametrize("side", [14_200, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    content = saved(noise(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    with pytest.raises(PictureError, match="200 megapixels"):
        load_picture(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


def test_heic_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(PictureError, match=r"\[media\]"):
        load_picture(b"\0\0\0\x18ftypheic" + bytes(20))


def test_other_objects_are_refused():
    with pytest.raises(SeesayError, match="not list"):
        load_picture([1, 2])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(FORMATS), st.lists(st.tuples(st.integers(0, 199), st.integers(0, 255)), max_size=4))
@example("PNG", [])
def test_damaged_bytes_give_a_picture_or_a_picture_error(format, changes):
    content = bytearray(saved(noise(), format))
    for position, value in changes:
        content[position] = value
    try:
        assert load_picture(bytes(content)).mode == "RGB"
    except PictureError as error:
        assert changes and "\n" not in str(error)


def test_find_pictures(tmp_path):
    names = ["b.JPG", "a.png", "notes.txt", "._a.png", ".hidden/c.png", "deep/d.heic", "scan", "raw.nef"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(saved(noise(), "TIFF"))
    (tmp_path / "README").write_text("no picture")
    (tmp_path / "empty").mkdir()
    found = find_pictures([tmp_path, tmp_path / "missing.jpg", tmp_path / "empty"])
    assert [path.name for path in found] == ["a.png", "b.JPG", "scan", "d.heic", "missing.jpg", "empty"]
    with pytest.raises(PictureError, match="folder with no pictures"):
        load_picture(tmp_path / "empty")


def test_picture_bytes_drop_metadata():
    exif = Image.Exif()
    exif[0x013B], exif[0x0112] = "Owner", 6
    content = picture_bytes(saved(noise(200, 100), "JPEG", exif=exif, comment="Owner"), 50)
    assert b"Owner" not in content
    assert Image.open(io.BytesIO(content)).size == (25, 50)


def test_avif_whose_first_brand_is_the_general_one():
    stream = io.BytesIO()
    Image.new("RGB", (32, 32), "red").save(stream, "AVIF")
    data = stream.getvalue()
    red, green, _ = load_picture(data[:8] + b"mif1" + data[12:]).getpixel((9, 9))
    assert red > 200 and green < 50


@pytest.mark.parametrize(
    ("fill", "outline", "page"), [("white", None, 0), ("white", "black", 255), ("navy", "white", 255)]
)
def test_what_would_vanish_on_white_is_put_on_black(fill, outline, page):
    logo = Image.new("RGBA", (200, 200), (255, 255, 255, 0))
    ImageDraw.Draw(logo).ellipse((40, 40, 160, 160), fill, outline, width=3)
    assert load_picture(logo).getpixel((0, 0)) == (page, page, page)


def test_pictures_in_other_formats_are_named(tmp_path, caplog):
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    for name in ("b.SVG", "c.pdf", "notes.txt"):
        (tmp_path / name).write_text("<svg/>")
    assert list(find_pictures([tmp_path])) == [tmp_path / "a.png"]
    assert "b.SVG" in caplog.text and "c.pdf" in caplog.text and "notes" not in caplog.text
