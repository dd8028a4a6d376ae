"""Speakers, their consent, and what else a table keeps."""

import logging
from dataclasses import replace

import pytest
from support.corpora import make_file, make_picture, make_recording

from seesay.corpus.read import read_corpus
from seesay.corpus.write import write_corpus
from seesay.errors import SeesayError
from seesay.files.roles import mapped

ALL = {"train", "voice", "share"}


def corpus_of(folder, header, *rows):
    """A picture for each row."""
    lines = [f"{make_picture(folder / f'{n}.png').name},{row}" for n, row in enumerate(rows)]
    return read_corpus(make_file(folder / "c.csv", "\n".join([f"image,{header}", *lines])))


def each(corpus, field):
    return [getattr(caption, field) for picture in corpus.pictures for caption in picture.captions]


def test_consent_cells(tmp_path):
    corpus = corpus_of(tmp_path, "caption,Consent?", "a,YES", "b,no", 'c,"Train, share"', "d,", "e,FALSE")
    assert each(corpus, "consent") == [ALL, set(), {"train", "share"}, set(), set()]
    assert "counts as no" in corpus.warnings[0]


@pytest.mark.parametrize("cell", ["maybe", "no train", "yes?", "not voice", "yes no"])
def test_unclear_consent_is_an_error(tmp_path, cell):
    with pytest.raises(SeesayError, match="line 2: the consent is"):
        corpus_of(tmp_path, "caption,consent", f"a,{cell}")


def test_a_speaker_s_strictest_answer_holds_however_the_name_is_written(tmp_path, caplog):
    rows = "a,Zoë,yes", "b,ZOE\u0308,train", "c,zoë,", "d,Bo,yes"
    corpus = corpus_of(tmp_path, "caption,speaker,consent", *rows)
    assert each(corpus, "speaker") == ["Zoë", "Zoë", "Zoë", "Bo"]
    assert corpus.allowing("train") == corpus
    assert each(corpus.allowing("voice"), "text") == ["d"]
    assert "left out 3 captions of Zoë" in caplog.text


def test_no_record_gives_a_notice_and_nobody_s_consent_an_error(tmp_path, caplog):
    caplog.set_level(logging.INFO, "seesay")
    corpus = corpus_of(tmp_path, "caption", "a")
    assert corpus.allowing("train") == corpus and "records no consent" in caplog.text
    with pytest.raises(SeesayError, match="nothing in"):
        corpus_of(tmp_path, "caption,consent", "a,no").allowing("train")


def test_a_column_that_may_be_about_consent_is_named(tmp_path):
    assert "--map consent=consent_2024" in corpus_of(tmp_path, "caption,consent_2024", "a,no").warnings[0]


def test_other_captions_keep_a_refusal(tmp_path):
    make_recording(tmp_path / "a.wav"), make_recording(tmp_path / "b.wav")
    corpus_of(tmp_path, "audio,speaker,consent", "a.wav,Ana,no", "b.wav,Bo,yes")
    for column, first, second in ("audio", "a.wav", "b.wav"), ("speaker", "ana", "bo"):
        other = make_file(tmp_path / "o.csv", f"image,phones,{column}\n0.png,a,{first}\n1.png,b,{second}\n")
        assert each(read_corpus(tmp_path / "c.csv", other), "consent") == [set(), ALL]


def test_a_written_table_keeps_consent_translations_corrections_and_who_made_the_splits(tmp_path):
    rows = [f"a{n},S{n % 2},{'yes' if n % 2 else 'train'},t{n},0.5,False" for n in range(10)]
    corpus = corpus_of(tmp_path, "caption,speaker,consent,translation,confidence,unsure", *rows)
    assert all(each(corpus, "corrected")) and each(corpus, "translation")[3] == "t3"
    assert corpus.split("test") and not any(picture.held_out for picture in corpus.pictures)
    write_corpus(corpus, table := tmp_path / "out.csv")
    copy = read_corpus(table)  # which also answers for its speakers, under ids of its own
    assert all(old < new for old, new in zip(each(corpus, "ids"), each(copy, "ids"), strict=True))
    same_ids = [replace(new, ids=old.ids) for old, new in zip(corpus.captions, copy.captions, strict=True)]
    assert copy.with_captions(same_ids).pictures == corpus.pictures
    table.write_text(table.read_text().replace(",train,S", ",test,S", 1))
    assert sum(picture.held_out for picture in read_corpus(table).pictures) == 1


def test_only_the_user_s_own_splits_are_held_out(tmp_path):
    corpus = corpus_of(tmp_path, "caption,split", *["a,train"] * 4, "b,test")
    assert corpus.split("dev") and [picture.held_out for picture in corpus.pictures] == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("pattern", "rule"),
    [("{who}/{what}", "folder"), ("{what}-{who}", "ending"), ("sound/{what}_{who}", "ending")],
)
@pytest.mark.parametrize("people", [["S1", "S2"], ["Ana", "Bo"]])
def test_a_layout_of_several_people_is_pointed_out_and_can_name_them(tmp_path, pattern, rule, people):
    make_picture(tmp_path / "red-dog.jpg")
    for who in people:
        make_recording(tmp_path / f"{pattern.format(who=who, what='red-dog')}.wav")
    assert f"--map speaker={rule}" in read_corpus(tmp_path).warnings[0]
    with mapped({"speaker": rule}) as roles:
        corpus = read_corpus(tmp_path, roles=roles)
    assert each(corpus, "speaker") == people and not corpus.warnings
    with mapped({"speaker": "none"}) as roles:
        assert not read_corpus(tmp_path, roles=roles).warnings

    make_file(tmp_path / "consent.csv", f"speaker,consent\n{people[0]},yes\n{people[1]},no\n")
    with mapped({"speaker": rule}) as roles:
        assert each(read_corpus(tmp_path, roles=roles), "consent") == [ALL, set()]
    assert each(read_corpus(tmp_path), "consent") == [set(), set()]


def test_takes_and_topics_are_no_speakers(tmp_path):
    for name in "animals/red-dog", "food/hot-tea":
        make_picture(tmp_path / f"{name}.jpg")
        for take in "", "_2", "-take3", " (4)":
            make_recording(tmp_path / f"{name}{take}.wav")
    corpus = read_corpus(tmp_path)
    assert len(each(corpus, "audio")) == 8 and not corpus.warnings


def test_a_table_s_recordings_are_named_by_their_folder(tmp_path):
    make_recording(tmp_path / "S1/a.wav"), make_recording(tmp_path / "S2/b.wav")
    assert "--map speaker=folder" in corpus_of(tmp_path, "audio", "S1/a.wav", "S2/b.wav").warnings[0]
    with mapped(["speaker=folder"]) as roles:
        assert each(read_corpus(tmp_path, roles=roles), "speaker") == ["S1", "S2"]


def test_the_table_of_consent_holds_for_a_speaker_whom_only_other_captions_have(tmp_path):
    make_file(tmp_path / "consent.csv", "speaker,consent\nAna,yes\nBen,no\n")
    corpus_of(tmp_path, "caption,speaker", "a,Ana")
    other = make_file(tmp_path / "other.csv", "image,caption,speaker\n0.png,b,Ben\n")
    assert each(read_corpus(tmp_path / "c.csv", other), "consent") == [set()]


def test_json_captions_keep_their_speakers(tmp_path):
    make_picture(tmp_path / "a.png")
    make_file(tmp_path / "consent.csv", "speaker,consent\nAna,yes\nBen,no\n")
    said = '[{"caption": "a", "speaker": "Ana"}, {"caption": "b", "speaker": "Ben"}]'
    make_file(tmp_path / "captions.json", f'{{"a.png": {said}}}')
    assert each(read_corpus(tmp_path), "consent") == [ALL, set()]


def test_corrections_may_be_marked_as_a_spreadsheet_types_them(tmp_path):
    corpus = corpus_of(tmp_path, "caption,Corrected", "a,Yes", "b,TRUE", "c,no", "d,")
    assert each(corpus, "corrected") == [True, True, False, False]
