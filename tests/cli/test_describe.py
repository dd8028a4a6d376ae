import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from PIL import Image, ImageDraw, ImageFont

from seesay.corpus.read import read_corpus

EXAMPLES = Path(__file__).parents[2] / "examples"
CAT, COFFEE = EXAMPLES / "cat.jpg", EXAMPLES / "coffee.jpg"


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def copy(picture, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(picture, path)


def test_the_main_job(cli, tmp_path):
    outcome = cli("describe", CAT, "--speak", tmp_path / "out.wav")
    assert outcome.code == 0 and " cat" in outcome.out and outcome.out.endswith(".\n")
    wav = soundfile.info(tmp_path / "out.wav")
    assert wav.subtype == "PCM_16" and 1 < wav.duration < 8


def test_a_clear_photo_is_described_without_doubt(cli):
    (found,) = records(cli("describe", CAT, "--json").out)
    assert found["unsure"] is False


def test_json_has_the_promised_keys(cli):
    (found,) = records(cli("describe", COFFEE, "--json", "--best", 3).out)
    assert list(found)[:9] == ["id", "image", "tokens", "text", "phones", "ipa", "confidence", "unsure", "kind"]
    assert (found["id"], found["image"], found["audio"], found["kind"]) == ("coffee.jpg", str(COFFEE), None, "photo")
    sounds = {"coffee": "K AA F IY", "espresso": "EH S P R EH S OW"}  # processors round differently
    assert any(word in found["tokens"] and phones in found["phones"] for word, phones in sounds.items())
    assert 0.5 < found["confidence"] < 1
    assert len({found["text"], *(other["text"] for other in found["alternatives"])}) == 3


def test_bad_files_get_a_line_each_and_the_rest_are_described(cli, tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\n broken")
    names = ["empty.jpg", "missing.jpg", "broken.png"]
    outcome = cli("describe", tmp_path / names[0], CAT, tmp_path / names[1], tmp_path / names[2], "--json")
    assert outcome.code == 1
    assert [name in line for name, line in zip(names, outcome.err.splitlines(), strict=True)] == [True] * 3
    found = records(outcome.out)
    assert [list(found[n]) for n in (0, 2, 3)] == [["id", "image", "error"]] * 3
    assert "cat" in found[1]["tokens"]


def test_pictures_with_one_stem_get_a_wav_each(cli, tmp_path):
    pictures = [copy(CAT, tmp_path / "in" / name) for name in ("été 1.jpg", "ÉTÉ 1.JPG", "b/été 1.png")]
    found = records(cli("describe", *pictures, "--speak", tmp_path / "out", "--json").out)
    assert [Path(record["audio"]).name for record in found] == ["été 1.wav", "ÉTÉ 1-2.wav", "été 1-3.wav"]
    assert len(list((tmp_path / "out").iterdir())) == 3


def test_speech_never_replaces_a_recording_or_another_pictures_speech(cli, tmp_path):
    first, second = copy(CAT, tmp_path / "cat.jpg"), copy(COFFEE, tmp_path / "more" / "cat.jpg")
    (tmp_path / "cat.wav").write_bytes(b"a field recording")
    runs = [cli("describe", picture, "--speak", tmp_path, "--json") for picture in (first, second, first)]
    assert [Path(records(run.out)[0]["audio"]).name for run in runs] == ["cat-2.wav", "cat-3.wav", "cat-2.wav"]
    assert (tmp_path / "cat.wav").read_bytes() == b"a field recording"


def test_two_models_do_not_share_an_output(cli, tmp_path):
    assert cli("describe", CAT, "--output", tmp_path / "out.jsonl").code == 0
    assert "another model" in cli("describe", COFFEE, "--output", tmp_path / "out.jsonl", "--model", "en-phones").err


@pytest.mark.parametrize(
    "options",
    [
        [COFFEE, "--speak", "one.wav"],
        ["--speak", "a.mp3"],
        ["--set", "beam=0"],
        ["--set", "method=phrases"],
        ["--output", "-"],
        ["--speak", "-", "--json"],
    ],
)
def test_wrong_usage_exits_with_2(cli, options):
    outcome = cli("describe", CAT, *options)
    assert outcome.code == 2 and not outcome.out and outcome.err.startswith("error: ")


def test_a_stopped_run_resumes_into_its_output(cli, tmp_path):
    for name in "abc":
        copy(CAT, tmp_path / "in" / f"{name}.jpg")
    output = tmp_path / "out.jsonl"
    command = ("describe", tmp_path / "in", "--output", output, "--speak", tmp_path / "wav")
    assert cli(*command).code == 0
    whole = output.read_text()
    output.write_text(whole[:-40])  # the last line was being written
    (tmp_path / "wav" / "b.wav").unlink()
    kept = (tmp_path / "wav" / "a.wav").read_bytes()
    assert "has 1 pictures already; 2 to go" in cli(*command).err
    assert output.read_text() == whole
    assert (tmp_path / "wav" / "a.wav").read_bytes() == kept and (tmp_path / "wav" / "b.wav").is_file()


@pytest.mark.parametrize(("option", "name"), [("--output", "mine.jsonl"), ("--table", "mine.csv")])
@pytest.mark.parametrize(
    "content", ["my notes", "my notes\n", '{"id": 7, "caption": "mine"}', '{"image": "a.jpg", "caption": "mine"}\n']
)
def test_a_users_own_file_is_not_overwritten(cli, tmp_path, option, name, content):
    (tmp_path / name).write_text(content)
    assert cli("describe", CAT, option, tmp_path / name).code == 1
    assert (tmp_path / name).read_text() == content


def test_the_table_of_phones_reads_back_as_a_corpus(cli, tmp_path):
    picture, table = copy(CAT, tmp_path / "pictures" / "cat.jpg"), tmp_path / "draft.xlsx"
    (found,) = records(cli("describe", picture, "--model", "en-phones", "--table", table, "--json").out)
    (read,) = read_corpus(table).pictures
    assert read.path.samefile(picture) and read.captions[0].phones == found["phones"]


def test_a_blank_gets_no_invented_scene_unless_asked(cli, tmp_path):
    Image.new("RGB", (300, 200), "white").save(tmp_path / "white.png")
    (found,) = records(cli("describe", tmp_path / "white.png", "--json", "--speak", tmp_path / "out.wav").out)
    assert (found["kind"], found["tokens"], found["unsure"], found["confidence"]) == ("blank", [], True, 0)
    assert found["text"] == "This seems to be a blank picture."
    assert soundfile.info(tmp_path / "out.wav").duration > 1
    assert cli("describe", tmp_path / "white.png", "--any-kind").out.startswith("(not sure) ")


def test_a_dash_sends_the_speech_to_stdout(tmp_path):
    command = [sys.executable, "-m", "seesay", "describe", CAT, "--speak", "-"]
    done = subprocess.run(command, capture_output=True, cwd=tmp_path)
    assert soundfile.info(io.BytesIO(done.stdout)).duration > 1
    assert b" cat" in done.stderr and not list(tmp_path.iterdir())


def test_a_wrong_voice_is_reported_before_any_picture(cli, tmp_path):
    outcome = cli("describe", CAT, "--speak", tmp_path, "--voice", tmp_path / "none.onnx")
    assert outcome.code and not outcome.out and "none.onnx" in outcome.err


def test_writing_is_read_spoken_and_kept_as_text_in_the_table(cli, tmp_path, monkeypatch):
    pytest.importorskip("rapidocr")
    label, table, played = Image.new("RGB", (420, 200), "ivory"), tmp_path / "a.csv", []
    for row, line in enumerate(["Tomato soup", "Price $4.99"]):
        ImageDraw.Draw(label).text((25, 30 + 70 * row), line, "black", ImageFont.load_default(40))
    label.save(tmp_path / "label.png")
    monkeypatch.setattr("seesay.speech.playback._play_one", played.append)
    (unread,) = records(cli("describe", tmp_path / "label.png", "--json").out)
    assert unread["writing"] == [] and unread["spoken"].endswith("Use the read option to hear it.")
    (found,) = records(cli("describe", tmp_path / "label.png", "--json", "--read", "--play", "--table", table).out)
    assert found["writing"] == ["Tomato soup", "Price $4.99"] and "It says: " in found["spoken"]
    assert "Tomato soup / Price $4.99" in table.read_text() and len(played) > 1
