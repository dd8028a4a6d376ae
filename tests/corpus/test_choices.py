"""Where several columns, tiers or names fit: the right one is taken, or the choice is said."""

import json

import pytest
from support.corpora import elan_text, make_file, make_picture, make_recording, praat_text

from seesay.corpus.caption_files import read_captions
from seesay.corpus.corpus import Recording
from seesay.corpus.folder import Folder
from seesay.corpus.layouts.annotated import transcribed
from seesay.corpus.names import NameMatcher
from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError, UsageError
from seesay.files.roles import mapped
from seesay.listening.timed_labels import transcribed_speech

SESSION = {"picture": [(0, 5, "dog.jpg")]}


@pytest.fixture
def folder(tmp_path):
    make_picture(tmp_path / "dog.jpg"), make_recording(tmp_path / "s.wav")
    return tmp_path


def texts(folder, content, side=None, roles=None, name="f.csv", **options):
    with mapped(roles) as chosen:
        found = read_captions(make_file(folder / name, content), side, roles=chosen, **options)
    return {key: [caption.text for caption in own] for key, own in found.items()}


def said(folder, tiers, roles=None, name="s.eaf"):
    make_file(folder / name, elan_text(tiers) if name.endswith("eaf") else praat_text(tiers))
    with mapped(roles) as chosen:
        corpus = read_corpus(folder, roles=chosen)
    return [caption for picture in corpus.pictures for caption in picture.captions], " ".join(corpus.warnings)


def test_an_elan_label_with_no_times_is_skipped_and_named(folder):
    text = elan_text(SESSION | {"tx": [(0, 1, "a dog"), (7, 8, "it runs"), (2, 9, "it sits")]})
    for time in (7000, 8000, 9000):
        text = text.replace(f' TIME_VALUE="{time}"', "")
    child = (
        '<REF_ANNOTATION ANNOTATION_ID="f" ANNOTATION_REF="a4"><ANNOTATION_VALUE>x</ANNOTATION_VALUE></REF_ANNOTATION>'
    )
    tier = f'<TIER TIER_ID="ft" PARENT_REF="tx"><ANNOTATION>{child}</ANNOTATION></TIER>'
    corpus = read_corpus(make_file(folder / "s.eaf", text.replace("</ANNOTATION_D", f"{tier}</ANNOTATION_D")))
    assert [(caption.text, caption.translation) for caption in corpus.captions] == [("a dog", None)]
    assert "2 labels with no times in the tier 'tx': 'it runs', 'it sits'" in corpus.warnings[0]


@pytest.mark.parametrize(("second", "taken"), [("day1_ben.wav", "day1_ben.wav"), ("left.wav", "Ana.wav")])
def test_each_speaker_gets_their_own_microphone(folder, second, taken):
    links = (f'<MEDIA_DESCRIPTOR MEDIA_URL="{make_recording(folder / name).name}"/>' for name in ("Ana.wav", second))
    tiers = SESSION | {"tx@Ana": [(0, 1, "a dog")], "tx@Ben": [(2, 3, "it runs")]}
    corpus = read_corpus(make_file(folder / "s.eaf", elan_text(tiers, "".join(links))))
    assert [caption.audio.path.name for caption in corpus.captions] == ["Ana.wav", taken]
    assert ("of Ben, and left left.wav" in " ".join(corpus.warnings)) == (second != taken)


def test_a_session_whose_times_were_not_read_is_named(folder):
    table = make_file(folder / "t.csv", "image,caption,audio,von,bis\ndog.jpg,a,s.wav,0,1\ndog.jpg,b,s.wav,1,2\n")
    assert "each get the whole of s.wav" in read_corpus(table).warnings[0]


def test_a_recording_in_an_unknown_format_is_named(folder):
    make_file(folder / "dog.txt", "a dog"), make_picture(folder / "cat.jpg"), make_file(folder / "cat.wma", "")
    assert "Not read: cat.wma" in read_corpus(folder).warnings[0]


def test_pictures_in_a_neighbouring_folder(tmp_path):
    table = make_file(tmp_path / "lists/words.csv", "picture,caption\ndog.jpg,mbwa\n")
    make_picture(tmp_path / "scans/dog.jpg")
    with pytest.raises(SeesayError, match="Put the list in a folder above the files"):
        read_corpus(table)
    (tmp_path / "scans").rename(tmp_path / "Pictures")
    assert [picture.path for picture in read_corpus(table).pictures] == [tmp_path / "Pictures/dog.jpg"]


def test_the_speech_is_read_with_the_map_that_train_takes(folder):
    table = make_file(folder / "t.csv", "Bild,Wort,Deutsch,audio\ndog.jpg,mbwa,Hund,s.wav\n")
    session = make_file(folder / "s.eaf", elan_text({"Bild": [(0, 1, "dog")], "Wort": [(0, 1, "mbwa")]}))
    for source, roles in (table, ["picture=Bild", "caption=Wort", "translation=Deutsch"]), (session, ["image=Bild"]):
        with mapped(roles) as chosen:
            assert [utterance.text for utterance in transcribed_speech(source, roles=chosen)] == ["mbwa"]
    with pytest.raises(UsageError), mapped(["image=Foto"]) as chosen:
        transcribed_speech(table, roles=chosen)


@pytest.mark.parametrize("content", ["id,image_id,caption\n1,7.0,a\n", '[{"id": 1, "image_id": 7, "caption": "a"}]'])
def test_image_id_beats_id_without_a_word(tmp_path, content, caplog):
    assert texts(tmp_path, content) == {"7": ["a"]} and not caplog.text


def test_the_join_key_can_be_chosen_and_a_row_s_number_is_no_picture(tmp_path, caplog):
    content = "id,image,caption\n1,a.jpg,x\n2,,y\n"
    assert texts(tmp_path, content) == {"a.jpg": ["x"]} and "line 3" in caplog.text
    assert texts(tmp_path, content, roles={"id": "id"}) == {"1": ["x"], "2": ["y"]}


@pytest.mark.parametrize(
    ("header", "side", "taken", "left"),
    [
        ("caption,prediction", "hypothesis", "prediction", "caption"),
        ("caption,prediction", "reference", "caption", "prediction"),
        ("caption,Ground Truth", "reference", "Ground Truth", "caption"),
        ("description,transcription", None, "transcription", "description"),
        ("Mboshi,description", None, "description", "Mboshi"),
    ],
)
def test_rival_columns(tmp_path, caplog, header, side, taken, left):
    content = f"image,{header}\na.jpg," + ",".join(f"in the {name}" for name in header.split(","))
    assert texts(tmp_path, content, side) == {"a.jpg": [f"in the {taken}"]}
    assert f"took {taken!r}" in caplog.text and f"left {left!r}" in caplog.text and "--map" in caplog.text
    caplog.clear()
    assert texts(tmp_path, content, side, {side or "caption": left.upper()}) == {"a.jpg": [f"in the {left}"]}
    assert not caplog.text


def test_a_column_that_may_be_the_other_side_s_is_pointed_out(tmp_path, caplog):
    path = make_file(tmp_path / "f.csv", "image,phones,prediction\na.jpg,d o g,t o k\n")
    read_captions(path, "hypothesis"), read_captions(path, "reference")
    assert "'phones' as the phones of 'prediction'" in caplog.text and "'prediction' as the reference" in caplog.text
    with mapped({"hypothesis": "prediction"}) as roles:
        assert read_captions(path, "hypothesis", roles=roles)["a.jpg"][0].phones is None


def test_the_phones_and_ipa_of_a_description_are_no_rivals(tmp_path, caplog):
    record = {"image": "a.jpg", "text": "dog", "phones": "D AO G", "ipa": "dɔɡ"}
    assert texts(tmp_path, json.dumps(record | {"tokens": ["dog"]}), "hypothesis") == {"a.jpg": ["dog"]}
    assert not caplog.text
    texts(tmp_path, json.dumps(record), "hypothesis")
    assert "left 'ipa'" in caplog.text


def test_equal_columns_and_notes_are_no_rivals(tmp_path, caplog):
    texts(tmp_path, "image,file name,caption,text,comment,notes\nx/a.jpg,a.jpg,b,b,said it twice,a long note\n")
    assert not caplog.text


@pytest.mark.parametrize("header", ["sentence,sentence 2", "description_1,description_2", "text,text.1", "ref0,ref1"])
def test_numbered_columns_of_any_name(tmp_path, header):
    assert texts(tmp_path, f"image,{header}\na.jpg,x,y\n") == {"a.jpg": ["x", "y"]}


def test_one_choice_serves_files_with_and_without_the_column(tmp_path):
    with mapped(["caption=ours", "caption=also"]) as roles:
        for content, expected in ("id,caption,ours,also\n1,x,y,z\n", ["y", "z"]), ("id,caption\n1,x\n", ["x"]):
            found = read_captions(make_file(tmp_path / "f.csv", content), roles=roles)
            assert [caption.text for caption in found["1"]] == expected


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        (["caption=Mbosi"], "called 'Mbosi'. There are 'id', 'caption', 'Mboshi'"),
        (["captoin=Mboshi"], "nothing here reads 'captoin'"),
        (["Mboshi"], "ROLE=NAME"),
        (["speaker=id", "speaker=Mboshi"], "several columns"),
    ],
)
def test_a_choice_that_does_nothing_is_an_error(tmp_path, roles, message):
    with pytest.raises(UsageError, match=message):
        texts(tmp_path, "id,caption,Mboshi\n1,x,y\n", roles=roles)


@pytest.mark.parametrize(
    "cell", ["['a, b', \"it's\"]", "['a, b'\n \"it's\"]", "('a, b', 'it\\'s')", "[['a,', 'b'], [\"it's\"]]"]
)
def test_lists_as_pandas_and_numpy_save_them(tmp_path, cell):
    quoted = cell.replace('"', '""')
    assert texts(tmp_path, f'id,caption\n1,"{quoted}"\n2,[laughs] ok\n') == {
        "1": ["a, b", "it's"],
        "2": ["[laughs] ok"],
    }


@pytest.mark.parametrize("form", ["coco", "records", "csv"])
def test_vizwiz_s_flagged_captions_are_left_out(tmp_path, form, caplog):
    rows = [(1, "tea", False, False), (1, "spam", True, False), (2, "too poor", False, True)]
    header = ("image_id", "caption", "is_rejected", "is_precanned")
    records = [dict(zip(header, row, strict=True)) for row in rows]
    csv = "\n".join(",".join(map(str, row)) for row in [header, *rows])
    content = {"coco": json.dumps({"annotations": records}), "records": json.dumps(records), "csv": csv}[form]
    assert texts(tmp_path, content, "reference") == {"1": ["tea"], "2": []}
    assert "left out 2 captions" in caplog.text


def test_file_names_in_two_cases_are_one_picture_unless_shown_to_be_two(tmp_path):
    content = "image,caption\nDOG.JPG,x\ndog.jpg,y\naB,1\nAb,2\n"
    assert texts(tmp_path, content) == {"DOG.JPG": ["x", "y"], "aB": ["1"], "Ab": ["2"]}
    assert len(texts(tmp_path, content, apart=["DOG.JPG", "dog.jpg"])) == 4
    assert len(texts(tmp_path, content, "hypothesis")) == 4
    if not make_picture(tmp_path / "dog.jpg").samefile(make_picture(tmp_path / "DOG.JPG")):
        assert len(texts(tmp_path, content)) == 4


def test_a_name_with_and_without_its_folder_is_pointed_out(tmp_path, caplog):
    texts(tmp_path, "image,caption\nx/dog.jpg,a\ndog.jpg,b\n")
    assert "different pictures: dog.jpg and x/dog.jpg" in caplog.text


def test_a_declined_picture_has_an_empty_caption(tmp_path):
    record = {"image": "a.png", "tokens": [], "kind": "screenshot", "text": "This seems to be a screenshot."}
    assert texts(tmp_path, json.dumps(record)) == {"a.png": [""]}


def test_pictures_that_share_a_name_are_not_compared_in_pairs(monkeypatch):
    compared = []
    monkeypatch.setattr("seesay.corpus.names._fit", lambda *pair: compared.append(pair) or 0)
    matcher = NameMatcher(f"clip{n}/frame.jpg" for n in range(300))
    assert [matcher.find(f"D:\\x\\clip{n}\\frame.png") for n in range(300)] == [
        f"clip{n}/frame.jpg" for n in range(300)
    ]
    assert not any(matcher.find(f"lost{n}/frame.jpg") for n in range(300))
    assert len(compared) <= 600


@pytest.mark.parametrize("language", ["bribri", "wixarika"])
@pytest.mark.parametrize("roles", [None, {"caption": "target_caption"}])
def test_americasnlp_s_files_open_as_they_are(data, language, roles):
    with mapped(roles) as chosen:
        corpus = read_corpus(data / "americas" / language, roles=chosen)
    assert len(corpus.pictures) == 50 and not corpus.warnings


def test_a_tier_that_is_left_is_named_and_can_be_chosen(folder):
    tiers = SESSION | {"Mboshi": [(1, 2, "mbwa ya")], "French text": [(1, 2, "un chien")]}
    (caption,), warnings = said(folder, tiers)
    assert caption.text == "un chien"
    assert "took 'French text' as the caption, and left 'Mboshi'" in warnings and "--map caption=Mboshi" in warnings
    (caption,), warnings = said(folder, tiers, {"caption": "Mboshi", "translation": "French text"})
    assert (caption.text, caption.translation, warnings) == ("mbwa ya", "un chien", "")


def test_a_transcription_tier_beats_a_description(folder):
    (caption,), warnings = said(folder, SESSION | {"description": [(1, 2, "le")], "transcription": [(1, 2, "ya")]})
    assert caption.text == "ya" and "left 'description'" in warnings


def test_a_file_without_the_chosen_tier_is_skipped_by_name(folder):
    make_file(folder / "t.eaf", elan_text(SESSION | {"text": [(1, 2, "un chien")]}))
    (caption,), warnings = said(folder, SESSION | {"Mboshi": [(1, 2, "mbwa ya")]}, {"caption": "Mboshi"})
    assert caption.text == "mbwa ya" and "t.eaf: skipped for lack of Mboshi" in warnings


@pytest.mark.parametrize("roles", [{"speaker": "ana"}, {"caption": "tx@Ana"}])
def test_an_interviewer_is_pointed_out_and_can_be_left_out(folder, roles):
    make_picture(folder / "hen.jpg")
    tiers = {"picture": [(0, 5, "dog"), (5, 9, "hen")], "tx@Ana": [(3, 4, "mbwa")], "ipa@Bo": [(1, 2, "kwa")]}
    tiers["tx@Bo"] = [(1, 2, "quoi"), (6, 7, "et là")]
    captions, warnings = said(folder, tiers)
    assert len(captions) == 3 and "2 people speak (Ana, Bo)" in warnings and "--map speaker=Ana" in warnings
    (caption,), warnings = said(folder, tiers, roles)
    assert (caption.text, caption.speaker) == ("mbwa", "Ana") and "people" not in warnings


@pytest.mark.parametrize("name", ["dog.wav", "dog_Source.wav", "dog_Source_StandardAudio.wav", "dog-S1.mp3"])
def test_saymore_s_names_and_marks(folder, name):
    wav = make_recording(folder / f"{name[:-4]}.wav")
    tiers = {
        "Transcription": [(0, 1, "%ignore%"), (1, 2, "mbwa"), (2, 3, "%junk%")],
        "Phrase Free Translation": [(1, 2, "a dog")],
    }
    (caption,), warnings = said(folder, tiers, name=f"{name}.annotations.eaf")
    assert (caption.text, caption.translation, caption.audio) == ("mbwa", "a dog", Recording(wav, 1, 2))
    assert not warnings


def test_a_skipped_stretch_is_no_picture_s_recording(folder):
    make_picture(folder / "hen.jpg")
    captions, warnings = said(folder, {"picture": [(0, 1, "dog"), (1, 2, "hen")], "tx": [(0, 1, "%junk%")]})
    assert [caption.audio.start for caption in captions] == [1] and "no caption: dog.jpg" in warnings


@pytest.mark.parametrize("second", [(3, 4), (1, 2)])
def test_two_tiers_of_one_name_are_both_read(folder, second):
    text = praat_text({"text": [(1, 2, "a dog")], "TWIN": [(*second, "a hound")]}).replace("TWIN", "text")
    (picture,) = read_corpus(make_file(folder / "dog.TextGrid", text)).pictures
    assert [caption.text for caption in picture.captions] == ["a dog", "a hound"]


def test_labels_outside_every_picture_are_named_and_transcribed_keeps_them(folder):
    captions, warnings = said(folder, SESSION | {"tx": [(1, 2, "a dog"), (7, 8, "the end")]})
    assert len(captions) == 1 and "1 label outside every picture, at 7 s" in warnings
    assert [caption.audio.start for caption in transcribed(folder / "s.eaf", Folder(folder), [])] == [1, 7]


def test_a_recording_begins_where_a_grid_with_negative_times_does(folder):
    text = praat_text({"picture": [(-1, 2, "dog")], "tx": [(-0.5, 1, "a dog")]}).replace("\n0\n60", "\n-1\n60")
    (picture,) = read_corpus(make_file(folder / "s.TextGrid", text)).pictures
    assert picture.captions[0].audio == Recording(folder / "s.wav", 0.5, 2)


def test_copies_and_drawings_among_same_names_are_named(folder):
    wav = make_recording(folder / "dog.wav")
    make_file(folder / "dog.mp3", ""), make_file(folder / "hen.svg", "<svg/>")
    corpus = read_corpus(folder)
    assert [caption.audio.path for caption in corpus.pictures[0].captions] == [wav]
    assert "dog.mp3 (took dog.wav)" in corpus.warnings[0] and "hen.svg" in corpus.warnings[1]
