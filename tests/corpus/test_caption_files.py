import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpora import make_file

from seesay.corpus.caption_files import NoIdsError, read_captions
from seesay.corpus.names import NameMatcher
from seesay.errors import SeesayError
from seesay.files.tables import write_table


def texts(path):
    return {key: [caption.text for caption in captions] for key, captions in read_captions(path).items()}


@pytest.mark.parametrize(
    "text",
    [
        '[{"image_id": 7, "caption": "a dog"}, {"image_id": "7", "caption": ""}]',
        '{"annotations": [{"id": 1, "image_id": 7, "caption": "a dog"}, {"image_id": 7.0, "caption": null}]}',
        '{"images": [{"filename": "x.jpg", "cocoid": 7, "sentences": [{"tokens": ["a", "dog"]}, {"raw": ""}]}]}',
        '{"7": ["a dog", ""]}',
        '{"filename": 7, "target_caption": ["a dog", ""]}',
        '{"id": 7, "captions": ["a dog", ""]}',
        '{"id": 7, "text": "a dog"}\n{"id": "7", "text": null}\n',
        "id,caption\n7,a dog\n7,\n",
        "7\ta dog\n7\t\n",
        "7#0\ta dog\n7#1\n",
    ],
)
def test_repeated_and_empty_captions_stay_visible(tmp_path, text):
    assert texts(make_file(tmp_path / "f.txt", text)) == {"7": ["a dog", ""]}


@pytest.mark.parametrize("inside", ["\n", "\r", "\r\n", "\u2028", "\x85", "\t", "  ", " ||| "])
@pytest.mark.parametrize("form", ['image,caption\na.jpg,"{}"\nb.jpg,cat\n', "a.jpg#0\t{}\nb.jpg#0\tcat\n", None])
def test_no_caption_moves_to_another_picture(tmp_path, form, inside):
    caption = f"a dog{inside}runs"
    text = form.format(caption) if form else json.dumps({"a.jpg": caption, "b.jpg": "cat"}, ensure_ascii=False)
    assert texts(make_file(tmp_path / "f.txt", text)) == {"a.jpg": [" ".join(caption.split())], "b.jpg": ["cat"]}


def test_describe_output(tmp_path, caplog):
    lines = [
        {"id": "a.jpg", "image": "x/a.jpg", "text": "dog", "phones": "D AO G", "ipa": "dɔɡ", "audio": None},
        {"id": "a.jpg", "image": "y/a.jpg", "text": None, "phones": None, "tokens": ["u1", "u2"]},
        {"id": "b.jpg", "image": "x/b.jpg", "error": "empty file"},
    ]
    captions = read_captions(make_file(tmp_path / "f.jsonl", "\n".join(map(json.dumps, lines))))
    assert {key: (c.text, c.phones) for key, (c,) in captions.items()} == {
        "x/a.jpg": ("dog", "D AO G"),
        "y/a.jpg": (None, "u1 u2"),
    }
    assert "b.jpg" in caplog.text


def test_a_column_for_each_caption(tmp_path):
    path = make_file(tmp_path / "f.csv", "image,Caption 1,Caption 2,notes\na.jpg,x,y,n\nb.jpg,z,,n\n")
    assert texts(path) == {"a.jpg": ["x", "y"], "b.jpg": ["z"]}


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("a dog runs\na cat, asleep\n", NoIdsError, "which picture"),
        ("Foto\tWer\tSatz\na.jpg\tAna\tein Hund\nb.jpg\tAna\tein Huhn\n", NoIdsError, "which picture"),
        ("image\tmboshi\na.jpg\tx\n", SeesayError, "no column is called 'caption'"),
        ('{"annotations": [{"image_id": 1, "bbox": []}]}', SeesayError, "instances"),
        ("id,caption\n1," + "a" * 10_001, SeesayError, "line 2.*limit is 10,000"),
        ("image,audio,start,end\na.jpg,a.wav,2,1", SeesayError, "line 2.*later end"),
        ("image,ipa\na.jpg,#NAME?", SeesayError, "line 2.*formula"),
    ],
    ids=range(7),
)
def test_refusals(tmp_path, text, error, message):
    with pytest.raises(error, match=message):
        read_captions(make_file(tmp_path / "f.txt", text))


def test_real_coco_files_share_their_ids(data):
    results = read_captions(data / "formats/coco/subset_results.json")
    assert len(results) == 126
    assert results.keys() == read_captions(data / "formats/coco/subset_annotations.json").keys()


def test_names_match_across_conventions():
    matcher = NameMatcher(["COCO_val2014_000000000042.jpg", "a/dog.jpg", "b/dog.jpg", "07.png", "7.png"])
    assert matcher.find("42") == "COCO_val2014_000000000042.jpg"
    assert matcher.find("C:\\b\\DOG.JPG") == "b/dog.jpg"
    assert matcher.find("7") == "7.png"
    assert matcher.find("dog.jpg") is None


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("ab1.\"',;|#=@{ \t\r\n\u2028"), min_size=1), st.sampled_from([".csv", ".tsv", ".jsonl"]))
def test_any_captions_survive_a_table(tmp_path_factory, captions, suffix):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    write_table(path, ["id", "caption"], enumerate(captions))
    assert texts(path) == {str(n): [" ".join(caption.split())] for n, caption in enumerate(captions)}


def test_a_token_file_s_further_column_is_not_joined_in_silence(tmp_path, caplog):
    read_captions(make_file(tmp_path / "a.txt", "a.jpg#0\tA dog .\t\nb.jpg#0\tA cat .\tchecked\n"))
    assert "line 2: what follows a further tab" in caplog.text
