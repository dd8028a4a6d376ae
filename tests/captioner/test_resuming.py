import json
import shutil
from pathlib import Path

import pytest

from seesay.files.locks import sole_writer
from seesay.files.tables import read_table

ROOT = Path(__file__).parents[2]
CAT, COFFEE = ROOT / "examples" / "cat.jpg", ROOT / "examples" / "coffee.jpg"
EARLY = ROOT / "tests" / "fixtures" / "described-0.1.0"


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def days(tmp_path, monkeypatch):
    """Two folders, each with another `a.jpg`. The first is the current one."""
    for day, picture in (("day1", CAT), ("day2", COFFEE)):
        (tmp_path / day).mkdir()
        shutil.copy(picture, tmp_path / day / "a.jpg")
    monkeypatch.chdir(tmp_path / "day1")
    return tmp_path


def test_pictures_of_one_name_in_two_folders_get_a_line_each(cli, days, monkeypatch):
    command = ("describe", ".", "a.jpg", "--output", "../all.jsonl", "--speak", "wav")
    assert cli(*command).code == 0
    monkeypatch.chdir(days / "day2")
    assert cli(*command, "--table", "../all.csv").code == 0
    first, second = lines(days / "all.jsonl")
    assert "cat" in first["tokens"] and "espresso" in second["spoken"]
    assert Path(second["image"]).samefile("a.jpg") and first["image"] != second["image"]
    rows = read_table(days / "all.csv", {"image": [], "kind": []})
    assert [(row["image"], row["kind"]) for row in rows] == [("day1/a.jpg", "photo"), ("day2/a.jpg", "photo")]
    monkeypatch.chdir(days)
    assert "0 to go" in cli("describe", "day1", "day2", "--output", "all.jsonl").err


def test_a_changed_picture_is_described_again(cli, days):
    cli("describe", ".", "--output", "out.jsonl")
    shutil.copy(COFFEE, "a.jpg")
    cli("describe", ".", "--output", "out.jsonl")
    (line,) = lines(Path("out.jsonl"))
    assert "espresso" in line["spoken"]


def test_other_settings_are_refused_and_another_rate_is_spoken_again(cli, days):
    command = ("describe", "a.jpg", "--output", "out.jsonl", "--speak", "a.wav")
    cli(*command)
    for options in (["--set", "beam=2"], ["--best", 2], ["--any-kind"]):
        outcome = cli(*command, *options)
        assert outcome.code == 1 and "other settings" in outcome.err
    size = Path("a.wav").stat().st_size
    assert cli(*command, "--rate", 2).code == 0
    assert Path("a.wav").stat().st_size < 0.8 * size and len(lines(Path("out.jsonl"))) == 1


@pytest.mark.parametrize("model", ["en", "en-phones"])
def test_an_output_of_the_first_release_resumes(cli, days, model):
    early = (EARLY / f"{model}.jsonl").read_text(encoding="utf-8")
    Path("out.jsonl").write_text(early.rstrip(), encoding="utf-8")
    shutil.copy(COFFEE, "b.jpg")
    command = ("describe", ".", "--output", "out.jsonl", "--model", model)
    assert "1 to go" in cli(*command).err and "0 to go" in cli(*command).err
    assert Path("out.jsonl").read_text(encoding="utf-8").startswith(early)
    assert [line["id"] for line in lines(Path("out.jsonl"))] == ["a.jpg", "b.jpg"]


@pytest.mark.parametrize(("option", "name"), [("--output", "out.jsonl"), ("--table", "out.csv")])
def test_a_second_run_on_one_file_is_refused(cli, days, option, name):
    with sole_writer(Path(name)):
        outcome = cli("describe", ".", option, name)
    assert outcome.code == 1 and "Another process" in outcome.err and not Path(name).exists()
