import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seesay.errors import SeesayError
from seesay.files import text
from seesay.files.text import decode, parse_json, parse_json_lines, read_lines, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_text(encoding, line_end):
    assert decode(f"a.jpg mbwá{line_end}b.jpg ŋɔ̀ː{line_end}".encode(encoding), "f") == "a.jpg mbwá\nb.jpg ŋɔ̀ː\n"


def test_only_a_line_feed_ends_a_line(tmp_path):
    (tmp_path / "f").write_bytes("a\u2028b\rc\x85d\x0ce\n\nlast\n".encode())
    assert read_lines(tmp_path / "f") == ["a\u2028b\rc\x85d\x0ce", "", "last"]


def test_western_code_page_is_read_with_a_warning(caplog):
    assert decode("x\nMädchen größer".encode("cp1252"), "f") == "x\nMädchen größer"
    assert "f, line 2" in caplog.text


@pytest.mark.parametrize("data", ["x\n一个女人".encode("gbk"), "é\n".encode() + b"\xe9", b"abc\nd\0efghijkl\x01\0\0\0"])
def test_other_bytes_are_refused_with_their_line(data):
    with pytest.raises(SeesayError, match=r"line 2.*UTF-8"):
        decode(data, "f")


def test_missing_and_oversized_files(tmp_path, monkeypatch):
    with pytest.raises(SeesayError, match="does not exist"):
        read_text(tmp_path / "none")
    with pytest.raises(SeesayError, match="is a folder"):
        read_text(tmp_path)
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 10)
    (tmp_path / "f").write_text("x" * 11)
    with pytest.raises(SeesayError, match="larger than"):
        read_text(tmp_path / "f")


@pytest.mark.parametrize("depth", [65, 200_000])
def test_deep_json_is_refused(depth):
    assert parse_json("[" * 64 + "]" * 64, "f")
    with pytest.raises(SeesayError, match="nested more than 64"):
        parse_json("[" * depth + "]" * depth, "f")


def test_json_faults_name_their_place(tmp_path):
    (tmp_path / "f").write_text('{"a": 1}\n\n{"a": }\n')
    with pytest.raises(SeesayError, match="line 3"):
        parse_json_lines(read_text(tmp_path / "f"), "f")
    with pytest.raises(SeesayError, match="'7' stands twice"):
        parse_json('{"7": "a dog", "7": "a cat"}', "f")


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_characters="\0\r\x1a\ufeff", codec="utf-8")), st.sampled_from(["utf-8", "utf-16"]))
def test_any_text_survives(content, encoding):
    assert decode(content.encode(encoding), "f") == content
