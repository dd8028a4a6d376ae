"""Input past each stated limit is refused, by a process that has 1 GB of memory and 20 s of a processor."""

import resource
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest
from support.corpora import make_file, make_picture

ELAN = "<ANNOTATION_DOCUMENT>{}</ANNOTATION_DOCUMENT>"
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def text(*parts):
    """Strings, each followed by how often it stands."""
    return lambda path: make_file(path, "".join(map(str.__mul__, parts[::2], parts[1::2])))


def hollow(size, head=b""):
    """A file of zeros that takes no room."""

    def write(path):
        with path.open("wb") as stream:
            stream.write(head), stream.truncate(size)

    return write


def wav(seconds, rate, channels):
    size = seconds * rate * channels
    layout = struct.pack("<IHHIIHH", 16, 1, channels, rate, rate * channels, channels, 8)
    return hollow(
        44 + size, b"RIFF%bWAVEfmt %bdata%b" % (struct.pack("<I", 36 + size), layout, struct.pack("<I", size))
    )


def png(side):
    def write(path):
        data = bytearray(make_picture(path).read_bytes())
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        path.write_bytes(data)

    return write


def workbook_of_600_mb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book, book.open("a.xml", "w") as sheet:
        for _ in range(600):
            sheet.write(bytes(2**20))


STUDY = "study create ok.csv --images . --out s --spoken-instructions {}"
CASES = {
    "pixels": ("a.png", png(14_200), "describe {}", "200 megapixels"),
    "billions of pixels": ("a.png", png(60_000), "describe {}", "200 megapixels"),
    "audio length": ("a.wav", wav(36_000, 44_100, 2), STUDY, "over 60 minutes"),
    "audio samples": ("a.wav", wav(1_200, 192_000, 8), STUDY, "over 3.75 minutes"),
    "audio under one text": ("a.wav", wav(1_000, 16_000, 1), "transcribe {} --text dog --out t.tsv", "15 minutes"),
    "caption characters": ("a.csv", text("image,caption\nok.png,", 1, "dog ", 10**7), "check {}", "limit is 10,000"),
    "caption tokens": ("a.txt", text("dog ", 10**6), "score {} {}", "over 10,000 tokens"),
    "phones in a line": ("a.txt", text("AH ", 10**5), "words < {}", "over 2,000"),
    "text to parse": ("a.txt", text("dog ", 10**6), "chunk < {}", "parser"),
    "file size": ("a.csv", hollow(2**40), "check {}", "512 MB"),
    "workbook size": ("a.xlsx", workbook_of_600_mb, "check {}", "512 MB"),
    "rows": ("a.csv", text("image,caption\n", 1, "1,a\n", 10**7), "check {}", "2,000,000 rows"),
    "rows without a header": ("a.txt", text("a.jpg#0\ta\n", 5 * 10**6), "check {}", "2,000,000 rows"),
    "rows of JSON": ("a.json", text("[", 1, '{"id":1,"text":""},', 10**7, "{}]", 1), "check {}", "2,000,000 rows"),
    "columns": ("a.csv", text("image,caption", 1, ",ab", 2 * 10**7), "check {}", "1,000 columns"),
    "cells": ("a.csv", text("image,caption", 1, ",x", 900, "\n1" + ",ab" * 901, 40_000), "check {}", "30,000,000"),
    "JSON values": ("a.json", text('{"a":[', 1, "[],", 4 * 10**7, "0]}", 1), "check {}", "30,000,000 values"),
    "JSON nesting": ("a.json", text('{"a":', 10**6), "check {}", "64 levels"),
    "XML nesting": ("a.eaf", text(ELAN.format("<a>" * 10**6), 1), "check {}", "64 levels"),
    "XML entities": (
        "a.eaf",
        text(f'<!DOCTYPE a [<!ENTITY e0 "a">{LAUGHS}]>' + ELAN.format("&e9;"), 1),
        "check {}",
        "XML entities",
    ),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit_comes_a_refusal(case, tmp_path, shapes_model):  # the model, so that the encoder is prepared
    name, write, command, cause = CASES[case]
    write(tmp_path / name)
    make_picture(tmp_path / "ok.png"), make_file(tmp_path / "ok.csv", "image,caption\nok.png,a dog\n")
    arguments, piped, _ = command.replace("{}", name).partition(" < ")
    with (tmp_path / (name if piped else "ok.csv")).open() as stdin:
        done = subprocess.run(
            [sys.executable, "-m", "seesay", *arguments.split()],
            cwd=tmp_path,
            stdin=stdin,
            capture_output=True,
            text=True,
            preexec_fn=cap,
        )
    (tmp_path / name).unlink()
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr, done.stderr[-500:]
