"""Credits reach what is shared, and --captions keeps what it does not replace."""

import html
import re

import pytest
from support.corpora import make_file, make_picture, make_recording
from support.models import train_tiny

from seesay.corpus.credits import credit_lines, folder_credits
from seesay.corpus.read import read_corpus
from seesay.files.tables import read_table, write_table

CREDITED = "image,caption,Attribution,License\ndog.jpg,mbwa,Ana <b>,CC BY 4.0\ncat.jpg,paka,,CC0\n"


@pytest.fixture
def folder(tmp_path):
    for name in ("dog", "cat"):
        make_picture(tmp_path / f"c/{name}.jpg"), make_recording(tmp_path / f"c/{name}.wav")
    return tmp_path / "c"


def spelled(folder, table):
    corpus = read_corpus(folder, make_file(folder.parent / "spelling.csv", table))
    return {(c.text, c.audio and c.audio.path.name) for c in corpus.captions}, " ".join(corpus.warnings)


def test_captions_spell_a_folder_s_recordings(folder):
    assert spelled(folder, "image,caption\ndog.jpg,mbwa\n") == ({("mbwa", "dog.wav"), (None, "cat.wav")}, "")


def test_a_text_is_not_guessed_onto_one_of_two_recordings(folder):
    make_recording(folder / "dog_2.wav")
    found, warnings = spelled(folder, "image,caption\ndog.jpg,mbwa\ncat.jpg,paka\n")
    assert found == {("mbwa", None), (None, "dog.wav"), (None, "dog_2.wav"), ("paka", "cat.wav")}
    assert "which recording of dog.jpg" in warnings


def test_a_recording_of_other_words_is_left_out_and_named(folder):
    make_file(folder / "dog.txt", "a dog")
    found, warnings = spelled(folder, "image,caption\ndog.jpg,ein Hund\n")
    assert ("ein Hund", None) in found and "left out 1 recording" in warnings


def test_spelling_does_not_widen_a_recording_s_consent(cli, folder):
    make_file(folder / "t.csv", "image,audio,consent\ndog.jpg,dog.wav,no\ncat.jpg,cat.wav,yes\n")
    other = make_file(folder.parent / "s.csv", "image,caption,consent\ndog.jpg,mbwa,yes\ncat.jpg,paka,yes\n")
    assert "1 may train" in cli("check", folder, "--captions", other).out


def test_the_book_shows_each_page_s_credit_as_text(cli, folder):
    make_file(folder / "t.csv", CREDITED)
    assert cli("book", folder, "--out", folder.parent / "b.html").code == 0
    shown = re.findall(r'class="credit[^>]*>([^<]*)</p>', (folder.parent / "b.html").read_text())
    assert list(map(html.unescape, shown)) == ["Ana <b> (CC BY 4.0)", "CC0"]
    assert folder_credits(folder)[(folder / "cat.jpg").resolve()] == ["CC0"]


def test_credits_outlast_a_table_and_other_captions(cli, folder):
    make_file(folder / "t.csv", CREDITED)
    cli("check", folder, "--table", table := folder.parent / "out.xlsx")
    other = make_file(folder.parent / "s.csv", "image,caption,credit\ndog.jpg,Hund,Ben\n")
    assert credit_lines(read_corpus(table, other).captions) == ["Ana <b>; Ben (CC BY 4.0)"]


def test_the_card_gives_the_credits(shapes, tmp_path):
    table = read_table(shapes, {"image": ()}, others=True)
    rows = [{**row, "image": shapes.parent / row["image"], "credit": "Ana", "licence": "CC BY"} for row in table]
    write_table(tmp_path / "t.csv", list(rows[0]), [list(row.values()) for row in rows])
    card = (train_tiny(tmp_path / "t.csv", tmp_path / "model") / "README.md").read_text()
    assert "## Credits\n\n    Ana (CC BY)\n\n" in card


@pytest.mark.parametrize(
    "times",
    [
        {"hh:mm:ss.ms": ("00:00:00.500", "00:00:02.000"), "ss.msec": (0.5, 2.0)},
        {"hh:mm:ss.ms": ("00:00:00.500", "00:00:02.000")},
        {"msec": (500, 2000), "PAL": ("00:00:00:12", "00:00:02:00")},
    ],
)
def test_elan_s_own_headers_give_the_times(folder, times):
    cells = {f"{edge} Time - {unit}": own[n] for n, edge in enumerate(("Begin", "End")) for unit, own in times.items()}
    write_table(folder / "export.tsv", [*cells, "picture", "audio"], [[*cells.values(), "dog.jpg", "dog.wav"]])
    corpus = read_corpus(folder)
    assert [(c.audio.start, c.audio.end) for c in corpus.captions] == [(0.5, 2.0)] and not corpus.warnings
