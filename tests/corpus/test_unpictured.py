"""`check` on speech that describes no picture."""

import json

import pytest
from support.corpora import elan_text, make_file, make_picture, make_recording, praat_text

TIERS = {"tx@Ana": [(0, 1, "mbwa anakimbia"), (1, 2, "paka analala")], "ft": [(0, 1, "a dog runs")]}
ROWS = "story.wav,0,1,mbwa anakimbia,a dog runs,Ana\nstory.wav,1,2,paka analala,,Ana\n"
SOURCES = {
    "story.eaf": elan_text(TIERS),
    "story.TextGrid": praat_text(TIERS),
    "story.csv": f"audio,start,end,transcription,translation,speaker\n{ROWS}",
    "files.csv": f"file,start,end,text,gloss,speaker\n{ROWS}",
}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("by_folder", [False, True])
def test_speech_is_surveyed_and_written_as_a_table(cli, tmp_path, name, by_folder):
    source = make_file(tmp_path / "in" / name, SOURCES[name])
    make_recording(tmp_path / "in/story.wav", 2)
    first = json.loads(
        cli("check", source.parent if by_folder else source, "--json", "--table", tmp_path / "t.csv").out
    )
    counts = {"pictures": 0, "captions": 2, "written": 2, "recorded": 2, "translated": 1, "speakers": 1, "warnings": []}
    for survey in first, json.loads(cli("check", tmp_path / "t.csv", "--json").out):
        assert {key: survey[key] for key in counts} == counts
        assert survey["hours"] == pytest.approx(2 / 3600, abs=1e-6)


def test_a_folder_of_recordings(cli, tmp_path):
    make_recording(tmp_path / "a.wav"), make_recording(tmp_path / "b.wav"), make_file(tmp_path / "a.txt", "mbwa\n")
    assert "utterances 2 (1 with text, 2 recorded)" in cli("check", tmp_path).out


@pytest.mark.parametrize("column", ["image", "id"])
def test_lost_pictures_are_still_an_error(cli, tmp_path, column):
    done = cli("check", make_file(tmp_path / "t.csv", f"{column},caption\ndog.jpg,mbwa\n"))
    assert done.code == 1 and "dog.jpg" in done.err


def test_pictures_that_nothing_names_are_pointed_out(cli, tmp_path):
    make_picture(tmp_path / "dog.jpg")
    assert "Add a tier called 'picture'" in cli("check", make_file(tmp_path / "s.eaf", SOURCES["story.eaf"])).err
