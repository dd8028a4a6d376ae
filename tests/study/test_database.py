import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.study import rate_list

from seesay.errors import SeesayError
from seesay.study import pool
from seesay.study.database import FORMAT, Study

# Generated pictures and simulated ratings. Never make these files again: every later version must open them.
FORMAT_1 = Path(__file__).with_name("format-1.study")
FORMAT_2 = Path(__file__).with_name("format-2.study")


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(FORMAT_1, tmp_path))


def test_a_study_of_format_1_opens_and_goes_on(old, cli, tmp_path):
    assert FORMAT_1.read_bytes()[60:64] == b"\0\0\0\1"  # SQLite's user_version
    report = json.loads(cli("study", "report", old, "--out", tmp_path, "--json").out)
    assert report["means"][0]["mean"] == 2.75
    assert [row["rater"] for row in report["dropped"]] == ["simulated careless"]
    with Study(old) as study:
        assert study.media(study.examples[0].image).startswith(b"\xff\xd8")
        (work,) = study.assignments(ticket=pool.current_ticket(study, "simulated slow"))
        assert pool.first_unrated(study, work) == 3
        assert rate_list(study, "simulated slow").status == "accepted"


def test_opening_a_study_of_format_1_changes_nothing_and_gives_it_the_new_wording(old):
    with Study(old) as study:
        assert study.settings.say("next_person") == "Next person" and study.warnings == []
    assert old.read_bytes() == FORMAT_1.read_bytes()


def test_a_study_of_format_2_opens_and_goes_on(tmp_path):
    assert FORMAT_2.read_bytes()[60:64] == b"\0\0\0\2"
    with Study(Path(shutil.copy(FORMAT_2, tmp_path))) as study:
        assert study.settings.say("next_person") == "Personne suivante" and "no very good" in study.warnings[0]
        assert [work.status for work in study.assignments()] == ["accepted", "open"]
        assert rate_list(study, "SIMULATED SLOW").rater == "simulated slow"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (f"PRAGMA user_version = {FORMAT + 1}", "Upgrade seesay"),
        ("PRAGMA application_id = 0", "is not a study"),
        ("DROP TABLE ratings", "is damaged"),
        ("DELETE FROM items", "is damaged"),
        ("UPDATE facts SET value = '[' WHERE name = 'settings'", "is damaged"),
        ("UPDATE ratings SET rating = 9", "is damaged"),
        ("UPDATE assignments SET list = 9", "is damaged"),
    ],
)
def test_a_newer_or_altered_file_gets_a_clear_message(old, statement, message):
    with closing(sqlite3.connect(old)) as connection, connection:
        connection.execute(statement)
    with pytest.raises(SeesayError, match=message):
        Study(old)


@pytest.mark.parametrize("keep", [0, 50, 2000, 9000])
def test_a_file_cut_short_gets_a_clear_message(old, cli, keep):
    old.write_bytes(old.read_bytes()[:keep])
    outcome = cli("study", "status", old)
    assert outcome.code == 1 and ("damaged" in outcome.err or "not a study" in outcome.err)


def test_random_damage_never_gives_another_kind_of_error(old):
    whole, chance, refused = old.read_bytes(), random.Random(0), 0
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(10):
            data[chance.randrange(len(data))] = chance.randrange(256)
        old.write_bytes(data)
        try:
            with Study(old) as study:
                study.references()
                pool.progress(study)
        except SeesayError:
            refused += 1
    assert refused > 30


def test_a_missing_study_is_not_created(cli, tmp_path):
    assert "no study at" in cli("study", "status", tmp_path / "none").err and not list(tmp_path.iterdir())


def test_a_full_disk_loses_nothing_and_work_goes_on_afterwards(study):
    done = rate_list(study, "anna")
    study.query("PRAGMA max_page_count = 1")  # the file cannot grow
    with pytest.raises(SeesayError, match="has room"):
        pool.start(study, "bob" * 9000, {})
    assert study.assignments() == [done]
    study.query("PRAGMA max_page_count = 100000")
    assert rate_list(study, "bob").status == "accepted"
