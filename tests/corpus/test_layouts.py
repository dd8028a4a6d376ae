"""Every layout, saved in every way, gives the same corpus."""

import json
import unicodedata

import pytest
from support.corpora import elan_text, make_file, make_picture, make_recording, praat_text

from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError

CAPTIONS = {"chèvre.jpg": "ntába èdzàá", "dog.jpg": "mbwá, tóː", "hen.jpg": "kɔ̀kɔ́"}


def lines(form, name):
    return "".join(
        form.format(name=name(file), text=text, n=n) + "\n" for n, (file, text) in enumerate(CAPTIONS.items())
    )


def coco(name):
    images = [{"id": n, "file_name": name(file)} for n, file in enumerate(CAPTIONS)]
    annotations = [{"id": 9, "image_id": n, "caption": text} for n, text in enumerate(CAPTIONS.values())]
    return json.dumps({"images": images, "annotations": annotations}, indent=1, ensure_ascii=False)


def karpathy(name):
    return json.dumps({"images": [{"filename": name(f), "sentences": [{"raw": t}]} for f, t in CAPTIONS.items()]})


def tiers(name):
    return {
        "picture": [(3 * n, 3 * n + 3, name(file)) for n, file in enumerate(CAPTIONS)],
        "Picture description": [(3 * n + 1, 3 * n + 2, text) for n, text in enumerate(CAPTIONS.values())],
    }


LAYOUTS = {
    "words.csv": ("table", lambda name: "image,caption\n" + lines('{name},"{text}"', name)),
    "semicolons.csv": ("table", lambda name: "Session 1;\n;\nPICTURE;Text\n" + lines("{name};{text}", name)),
    "words.tsv": ("table", lambda name: "photo\tcaption\n" + lines("{name}\t{text}", name)),
    "captions.txt": ("kaggle", lambda name: "image,caption\n" + lines('{name},"{text}"', name)),
    "pictures/metadata.jsonl": (
        "imagefolder",
        lambda name: "".join(json.dumps({"file_name": name(f), "text": t}) + "\n" for f, t in CAPTIONS.items()),
    ),
    "annotations/captions.json": ("coco", coco),
    "dataset_mine.json": ("karpathy", karpathy),
    "Flickr8k.token.txt": ("token file", lambda name: "My captions\n" + lines("{name}#0\t{text}", name)),
    "results_20130124.token": ("flickr30k", lambda name: lines("{name}#0\t{text}", name)),
    "results.csv": (
        "flickr30k",
        lambda name: "image_name| comment_number| comment\n" + lines("{name}| 0| {text}", name),
    ),
    "session.eaf": ("elan", lambda name: elan_text(tiers(name))),
    "session.TextGrid": ("praat", lambda name: praat_text(tiers(name))),
}
SAVINGS = {
    "plain": (str, str, "utf-8"),
    "bom, crlf": (str, lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
    "utf-16": (str, str, "utf-16"),
    "blank rows": (str, lambda text: text.replace("\n", "\n\n"), "utf-8"),
    "windows paths": (lambda file: f"C:\\Users\\Ana B\\pictures\\{file.upper()}", str, "utf-8"),
    "decomposed": (lambda file: unicodedata.normalize("NFD", file), str, "utf-8"),
}


@pytest.fixture
def folder(tmp_path):
    for file in CAPTIONS:
        make_picture(tmp_path / "pictures" / file)
    return tmp_path


def captions_of(corpus):
    return {picture.path.name: list(picture.captions) for picture in corpus.pictures}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("file", LAYOUTS)
def test_same_corpus(folder, file, saving):
    (layout, build), (name, change, encoding) = LAYOUTS[file], SAVINGS[saving]
    path = make_file(folder / file, change(build(name)), encoding)
    for corpus in read_corpus(folder), read_corpus(path):
        assert (corpus.layout, corpus.warnings) == (layout, ())
        assert {p.path.name: [c.text for c in p.captions] for p in corpus.pictures} == {
            f: [t] for f, t in CAPTIONS.items()
        }
        assert [picture.split for picture in corpus.pictures] == ["test", "train", "dev"]


def test_decomposed_names_on_disk_give_composed_ids(tmp_path):
    make_picture(tmp_path / unicodedata.normalize("NFD", "chèvre.jpg"))
    (picture,) = read_corpus(make_file(tmp_path / "t.csv", "image,ipa\nchèvre.jpg,a\n")).pictures
    assert picture.id == "chèvre.jpg"


def test_flickr30k_row_without_its_second_bar(folder):
    text = "image_name| comment_number| comment\ndog.jpg| 3| A dog , wet .,,\ndog.jpg| 4   A dog runs .\n"
    make_file(folder / "results.csv", text)
    make_file(folder / "val.txt", "dog\n")
    (dog,) = read_corpus(folder).pictures
    assert [(c.key, c.text) for c in dog.captions] == [("dog.jpg#3", "A dog , wet ."), ("dog.jpg#4", "A dog runs .")]
    assert dog.split == "dev"


def test_same_names(folder):
    make_file(folder / "pictures/dog.txt", "a dog\r\n", "utf-16")
    make_file(folder / "pictures/dog.ipa", "mbwá")
    make_file(folder / "pictures/hen.txt", "one\n\ntwo\n")
    first, second = make_recording(folder / "audio/Dog.wav"), make_recording(folder / "audio/dog_2.wav")
    make_recording(folder / "audio/owl.wav")
    corpus = read_corpus(folder)
    assert captions_of(corpus) == {
        "dog.jpg": [Caption("a dog", "mbwá", Recording(first)), Caption(audio=Recording(second))],
        "hen.jpg": [Caption("one"), Caption("two")],
    }
    assert "owl.wav" in corpus.warnings[0] and "chèvre.jpg" in corpus.warnings[1]


@pytest.mark.parametrize("part", ["{}/metadata.csv", "{}.csv"])
def test_a_file_for_each_split(tmp_path, part):
    for split in "train", "validation", "test":
        make_picture(tmp_path / split / "1.png")
        name = "1.png" if "/" in part else f"{split}/1.png"
        make_file(tmp_path / part.format(split), f"file_name,text\n{name},{split}\n")
    assert {(p.id, p.split, p.captions[0].text) for p in read_corpus(tmp_path).pictures} == {
        ("train/1.png", "train", "train"),
        ("validation/1.png", "dev", "validation"),
        ("test/1.png", "test", "test"),
    }


def test_flickr_audio(folder):
    make_file(folder / "Flickr8k_text/Flickr8k.token.txt", "dog.jpg#0\tA dog .\ndog.jpg#1\tA hound .\n")
    make_file(folder / "Flickr8k_text/Flickr_8k.testImages.txt", "dog.jpg\n")
    make_file(folder / "flickr_audio/wav2capt.txt", "dog_1.wav dog.jpg #1\n")
    make_file(folder / "flickr_audio/wav2spk.txt", "dog_1.wav 12\n")
    wav = make_recording(folder / "flickr_audio/wavs/dog_1.wav")
    for corpus in read_corpus(folder), read_corpus(folder / "flickr_audio"):
        assert (corpus.layout, corpus.pictures[0].split) == ("flickr-audio", "test")
        assert corpus.pictures[0].captions[1] == Caption("A hound .", None, Recording(wav), "12", "dog.jpg#1")


def test_lig_aikuma(folder):
    session = folder / "recordings/240101-101010_mdw_ab12_elicit"
    wav = make_recording(session / "s_0.wav")
    make_file(session / "s_0-metadata.json", '{"speaker_name": "Ana", "location": {"latitude": -1.23}}')
    linker = (
        "/sdcard/x/hen.jpg ; /sdcard/s_0.wav\n/sdcard/x/dog.jpg ; /sdcard/s_0.wav\nt.txt (line 2) ; /sdcard/s_1.wav\n"
    )
    make_file(session / "s_linker.txt", linker)
    for corpus in read_corpus(folder), read_corpus(session):
        assert captions_of(corpus) == {"dog.jpg": [Caption(audio=Recording(wav), speaker="Ana")]}
        assert "line 3" in corpus.warnings[0]


def test_elan_with_two_speakers_a_stale_link_and_an_offset(folder):
    wav = make_recording(folder / "sound/day 1.wav")
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///D:/x/day%201.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="500"/>'
    content = {
        "shown": [(0, 5, "dog"), (5, 9, "hen")],
        "tx@Ana": [(1, 2, "mbwa")],
        "ipa@Ana": [(1, 2, "mbwá")],
        "ft@Ana": [(1, 2, "a dog")],
        "tx@Bo": [(3, 4, "mbua")],
    }
    assert captions_of(read_corpus(make_file(folder / "s.eaf", elan_text(content, media)))) == {
        "dog.jpg": [
            Caption("mbwa", "mbwá", Recording(wav, 1.5, 2.5), "Ana", translation="a dog"),
            Caption("mbua", None, Recording(wav, 3.5, 4.5), "Bo"),
        ],
        "hen.jpg": [Caption(audio=Recording(wav, 5.5, 9.5))],
    }


def test_praat_with_picture_points_and_single_phones(folder):
    wav = make_recording(folder / "s.wav")
    content = {"image": [(0, "dog.jpg"), (2, "hen.jpg")], "phones": [(1, 1.1, "m"), (1.1, 1.2, "áː"), (3, 3.1, "k")]}
    assert captions_of(read_corpus(make_file(folder / "s.TextGrid", praat_text(content)))) == {
        "dog.jpg": [Caption(None, "m áː", Recording(wav, 0, 2))],
        "hen.jpg": [Caption(None, "k", Recording(wav, 2, None))],
    }


def test_real_files_need_a_picture(data, tmp_path):
    with pytest.raises(SeesayError, match=r"no tier names a picture.*'W-IPA' \(15 labels\)"):
        read_corpus(data / "formats/eaf/example.eaf")
    for name in "eaf/example.eaf", "textgrid/mary.TextGrid":
        (tmp_path / name.split("/")[1]).write_bytes((data / "formats" / name).read_bytes())
    make_picture(tmp_path / "example.jpg"), make_picture(tmp_path / "mary.jpg")
    wav = make_recording(tmp_path / "elan-example1.wav")
    captions = read_corpus(tmp_path / "example.eaf").pictures[0].captions
    assert (len(captions), captions[7].audio, captions[7].speaker) == (22, Recording(wav, 0.78, 4.09), "W")
    assert captions[7].text.startswith("so you go out") and captions[7].phones.startswith("səʋ juː ɡɔ aut")
    (mary,) = read_corpus(tmp_path / "mary.TextGrid").pictures[0].captions
    assert (mary.text, len(mary.phones.split())) == ("mary rolled the barrel", 14)


@pytest.mark.parametrize(
    ("phones", "expected"),
    [("da\n\nka\n", ["da", None, "ka"]), ("da\n\nfi\n\nka\n", ["da", "fi", "ka"])],
)
def test_a_blank_line_of_phones_keeps_the_others_with_their_text(tmp_path, phones, expected):
    make_picture(tmp_path / "a.png")
    make_file(tmp_path / "a.txt", "dog\nfish\ncat\n")
    make_file(tmp_path / "a.ipa", phones)
    found = {caption.text: caption.phones for caption in read_corpus(tmp_path).captions}
    assert found == dict(zip(["dog", "fish", "cat"], expected, strict=True))
