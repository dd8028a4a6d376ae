"""LIFT, read as FLEx and WeSay write it, and written so that it comes back the same."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from support.corpora import make_file, make_picture, make_recording

from seesay.corpus.layouts import lift
from seesay.corpus.read import read_corpus
from seesay.corpus.unpictured import read_with_or_without_pictures
from seesay.errors import SeesayError
from seesay.files.audio import read_audio
from seesay.files.roles import mapped
from seesay.files.tables import write_table

DICTIONARY = r"""<?xml version="1.0" encoding="UTF-8" ?>
<lift producer="SIL.FLEx 9" version="0.13">
<header><ranges><range id="dialect" href="file://C:/My Work/a.lift-ranges"/></ranges></header>
<entry id="dog">
<lexical-unit><form lang="sw"><text>-bwa</text></form><form lang="sw-Arab"><text>مبوا</text></form></lexical-unit>
<citation><form lang="sw"><text>m<span lang="sw">bw</span>a</text></form></citation>
<pronunciation><form lang="sw-fonipa"><text>m̩bʷa</text></form><media href="dog one.wav"/></pronunciation>
<sense><gloss lang="en"><text>dog</text></gloss><gloss lang="fr"><text>chien</text></gloss>
<example><form lang="sw"><text>Mbwa anakimbia.</text></form></example>
<illustration href="animals\dog.jpg"><label><form lang="en"><text>A dog</text></form></label></illustration>
<subsense><definition><form lang="en"><text>a rogue</text></form></definition>
<illustration href="file:///C:/Work/LinkedFiles/Pictures/a%20rogue.png"/></subsense></sense>
</entry>
<entry id="cat"><lexical-unit><form lang="sw"><text>paka</text></form>
<form lang="sw-Zxxx-x-audio"><text>cat.wav</text></form></lexical-unit>
<sense><gloss lang="en"><text>cat</text></gloss><illustration href="cat.jpg"/></sense></entry>
<entry id="and"><lexical-unit><form lang="sw"><text>na</text></form></lexical-unit>
<sense><gloss lang="en"><text>and</text></gloss></sense>
<sense><gloss lang="en"><text>with</text></gloss></sense></entry>
<entry id="gone" dateDeleted="2020-01-01"><lexical-unit><form lang="sw"><text>x</text></form></lexical-unit></entry>
</lift>"""
WORDS = [
    ("dog.jpg", "mbwa", "m̩bʷa", "dog one.wav", "dog"),
    ("a rogue.png", "mbwa", "m̩bʷa", "dog one.wav", "a rogue"),
    ("cat.jpg", "paka", None, "cat.wav", "cat"),
]


@pytest.fixture
def dictionary(tmp_path):
    for name in ("animals/dog.jpg", "a rogue.png", "cat.jpg"):
        make_picture(tmp_path / "flex/pictures" / name)
    make_recording(tmp_path / "flex/audio/dog one.wav"), make_recording(tmp_path / "flex/audio/cat.wav")
    return make_file(tmp_path / "flex/sw.lift", DICTIONARY)


def words(corpus):
    pairs = ((picture, caption) for picture in corpus.pictures for caption in picture.captions)
    return [(p.path.name, c.text, c.phones, c.audio and c.audio.path.name, c.translation) for p, c in pairs]


def test_a_dictionary_is_a_corpus(dictionary):
    corpus = read_corpus(dictionary.parent)
    assert words(corpus) == words(read_corpus(dictionary)) == WORDS
    assert "took 'sw' as the caption, and left 'sw-Arab'" in corpus.warnings[0]
    with mapped(["caption=sw-Arab", "translation=fr", "phones=none"]) as roles:
        assert words(read_corpus(dictionary, roles=roles))[0] == ("dog.jpg", "مبوا", None, "dog one.wav", "chien")


def test_words_that_flex_does_not_publish_are_named(dictionary):
    trait = '<trait name="do-not-publish-in" value="Main Dictionary"/>'
    make_file(dictionary, DICTIONARY.replace('<entry id="cat">', f'<entry id="cat">{trait}'))
    assert "keeps paka out of a publication" in read_corpus(dictionary).warnings[-1]


def test_lift_to_lift_keeps_entries_senses_and_writing_systems(cli, dictionary, tmp_path):
    cli("check", dictionary, "--table", out := tmp_path / "out/a.lift")
    back = read_with_or_without_pictures(out)
    assert words(back) == [*WORDS, ("", "na", None, None, "and; with")]
    assert back.writing_systems == {"caption": "sw", "phones": "sw-fonipa", "translation": "en"}
    assert [len(entry.findall("sense")) for entry in ElementTree.parse(out).findall("entry")] == [2, 1, 1]


def test_a_round_trip_changes_no_character(cli, tmp_path):
    texts = ['a\u0301 á ꞌa’ <b> & "c" ]]>', "=ŋʷa\u200c 𐐷 כֶּלֶב", "same", "same"]
    names = ["a/1.jpg", "b/1.jpg", "50% #1.png", "é.png"]
    make_recording(tmp_path / "s.wav", 4)
    header = ["image", "caption", "phones", "translation", "credit", "licence", "audio", "start", "end", "split"]
    rows = [
        [make_picture(tmp_path / name), text, f"ˈtʰa\u0303 {n}", text, text, "CC BY", "s.wav", n, n + 0.5, split]
        for n, (name, text, split) in enumerate(zip(names, texts, ["train", "dev", "test", "train"], strict=True))
    ]
    write_table(tmp_path / "t.csv", header, rows)
    cli("check", tmp_path / "t.csv", "--table", tmp_path / "out/a.lift", "--language", "qaa-x-mine,fr")
    given, back = read_corpus(tmp_path / "t.csv"), read_corpus(tmp_path / "out/a.lift")
    assert back.writing_systems == {"caption": "qaa-x-mine", "phones": "qaa-fonipa-x-mine", "translation": "fr"}
    for one, other in zip(given.pictures, back.pictures, strict=True):
        assert one.path.read_bytes() == other.path.read_bytes() and one.split == other.split
        (a,), (b,) = one.captions, other.captions
        assert all(getattr(a, key) == getattr(b, key) for key in ("text", "phones", "translation", "credit", "licence"))
        assert np.array_equal(
            read_audio(a.audio.path, None, a.audio.start, a.audio.end).samples, read_audio(b.audio.path).samples
        )


def test_only_what_may_be_shared_leaves_and_it_names_nobody(cli, tmp_path):
    exif = Image.Exif()
    exif[315] = "Anastasia"
    Image.new("RGB", (8, 8)).save(tmp_path / "dog.jpg", exif=exif)
    make_picture(tmp_path / "cat.jpg"), make_recording(tmp_path / "1.wav"), make_recording(tmp_path / "2.wav")
    rows = "dog.jpg,mbwa,1.wav,Anastasia,share\ncat.jpg,paka,2.wav,Benedikt,train voice\n"
    table = make_file(tmp_path / "t.csv", f"image,caption,audio,speaker,consent\n{rows}")
    assert "Benedikt" in cli("check", table, "--table", tmp_path / "out/a.lift").err
    files = sorted(path for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert [path.name for path in files] == ["a.lift", "1.wav", "dog.jpg"]
    assert not any(word in path.read_bytes() for path in files for word in (b"Anastasia", b"Benedikt", b"paka"))
    assert [caption.consent for caption in read_corpus(files[0]).captions] == [{"share"}]


def test_a_later_answer_reaches_the_dictionary(cli, tmp_path):
    make_picture(tmp_path / "dog.jpg"), make_picture(tmp_path / "cat.jpg")
    rows = "image,caption,speaker,consent\ndog.jpg,mbwa,Ana,yes\ncat.jpg,paka,Ben,{}\n"
    cli("check", make_file(tmp_path / "t.csv", rows.format("yes")), "--table", tmp_path / "out/a.lift")
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    assert [caption.text for caption in read_corpus(moved).allowing("train").captions] == ["mbwa", "paka"]
    read_corpus(make_file(tmp_path / "t.csv", rows.format("no")))
    assert [caption.text for caption in read_corpus(moved).allowing("train").captions] == ["mbwa"]


def test_nothing_is_written_if_a_speaker_refuses_meanwhile(cli, tmp_path, monkeypatch):
    make_picture(tmp_path / "dog.jpg")
    rows = "image,caption,speaker,consent\ndog.jpg,mbwa,Ana,{}\n"
    monkeypatch.setattr(lift, "indent", lambda _: read_corpus(make_file(tmp_path / "t.csv", rows.format("train"))))
    done = cli("check", make_file(tmp_path / "t.csv", rows.format("yes")), "--table", tmp_path / "out/a.lift")
    assert "Nothing was written" in done.err
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]


def test_the_gaelic_dictionary_comes_back_as_it_went(cli, data, tmp_path):
    cli("check", data / "gaelic/words", "--quick", "--table", tmp_path / "words.lift", "--language", "gd")
    given, back = read_corpus(data / "gaelic/words").pictures, read_corpus(tmp_path / "words.lift").pictures
    assert [(p.id, p.split, p.held_out) for p in given] == [(p.id, p.split, p.held_out) for p in back]
    for one, other in zip(given[::20], back[::20], strict=True):
        assert one.path.read_bytes() == other.path.read_bytes()
        first, second = (read_audio(picture.captions[0].audio.path).samples for picture in (one, other))
        assert np.abs(first - second).max() <= 2**-15


def test_no_file_is_overwritten_and_a_failure_leaves_none(cli, dictionary, tmp_path):
    mine = make_file(tmp_path / "out/pictures/cat.jpg", "mine")
    cli("check", dictionary, "--table", tmp_path / "out/a.lift")
    assert mine.read_text() == "mine" and words(read_corpus(tmp_path / "out/a.lift"))[2][0] == "cat-2.jpg"
    assert cli("check", dictionary.parent, "--table", dictionary.with_name("b.lift")).code == 2
    make_file(dictionary.parent / "audio/cat.wav", "broken")
    assert "cat.wav" in cli("check", dictionary, "--quick", "--table", tmp_path / "new/a.lift").err
    assert not [path for path in (tmp_path / "new").rglob("*") if path.is_file()]


@pytest.mark.parametrize(("text", "message"), [("<html/>", "not a LIFT file"), (DICTIONARY[:-20], "not valid XML")])
def test_damaged_files_are_refused(tmp_path, text, message):
    with pytest.raises(SeesayError, match=message):
        read_corpus(make_file(tmp_path / "a.lift", text))
