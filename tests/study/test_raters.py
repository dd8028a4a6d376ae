"""Who counts as one rater, and what counts as a whole list."""

import shutil

import pytest
from support.study import rate_list

from seesay.study import pool
from seesay.study.database import Study
from seesay.study.raters import new_guest
from seesay.study.records import Assignment

ZOES = ["Zoë", "ZOË", "Zoe\u0308", "Ｚｏë", " zoë\u200e"]


@pytest.fixture
def load(study, cli, tmp_path):
    def run(text, *options):
        (tmp_path / "r.csv").write_text(text, "utf-8")
        return cli("study", "import", study.path, tmp_path / "r.csv", *options)

    return run


def raters(study):
    return sorted({work.rater for work in study.assignments()})


def test_a_name_in_any_case_composition_or_width_is_one_rater(study, load, cli):
    assert len({pool.start(study, name, {}) for name in ZOES}) == 1
    outcome = load("rater,image,overall\n" + "".join(f"{name},p{n},5\n" for n, name in enumerate(ZOES)))
    assert "is taken to be the rater 'Zoë'" in outcome.err
    load("rater,image,overall\nZoe,p1,5\nİpek,p1,5\nipek,p2,5")
    assert raters(study) == ["Zoe", "Zoë", "İpek"]
    assert "rejected" in cli("study", "reject", study.path, "ZOË").out


def test_raters_who_are_stored_apart_stay_apart(study, load, cli, tmp_path):
    copy = shutil.copy(study.path, tmp_path / "copy")
    with study.transaction():
        for name in ("anna", "Anna"):
            study.save(Assignment(name + "1", name, 1, "open"), ticket=name)
    assert [rate_list(study, name).key for name in ("Anna", "anna")] == ["Anna1", "anna1"]
    assert "fits the raters 'anna' and 'Anna'" in load("rater,image,overall\nANNA,p1,5").err
    cli("study", "export", study.path, "--out", tmp_path / "all.csv")
    cli("study", "import", copy, tmp_path / "all.csv")
    with Study(copy) as other:
        assert raters(other) == ["Anna", "anna"] and pool.accepted_by_list(other) == {1: 2}


def test_an_unfinished_list_that_is_rejected_and_accepted_is_still_unfinished(study, cli):
    rate_list(study, "anna", stop_after=1)
    cli("study", "reject", study.path, "anna")
    outcome = cli("study", "accept", study.path, "anna")
    assert outcome.out == "List 1: unfinished\n" and "1 of 6 items" in outcome.err
    assert (pool.progress(study).accepted, pool.progress(study).needed) == (0, 4)
    assert rate_list(study, "anna", careless=True).status == "rejected"


def test_imported_parts_of_a_list_fill_a_place_only_together(study, load):
    first, *rest = (item.picture for item in study.lists[1] if item.role == "pair")
    assert "anna (1 of 6 in list 1)" in load(f"rater,image,overall\nanna,{first},5").err
    assert pool.progress(study).needed == 4
    load("rater,image,overall\n" + "".join(f"bob,{picture},5\n" for picture in rest))
    assert pool.progress(study).needed == 3 and rate_list(study, "carl").list == 2


def test_a_misspelt_question_is_named_and_can_be_mapped(study, load):
    table = "who,image,overall,objets,notes\nanna,p1,5,3,tired"
    outcome = load(table, "--map", "rater=who")
    assert "skipped 2 columns: 'objets', 'notes'" in outcome.err and "--map objects=objets" in outcome.err
    assert "1 added, 1 already" in load(table, "--map", "rater=who", "--map", "objects=objets").out
    assert load(table, "--map", "actions=none such").code == 2 and raters(study) == ["anna"]


def test_a_guest_is_accepted_by_the_name_that_they_saw(study, cli):
    for _ in range(2):
        rate_list(study, new_guest(), careless=True)
    assert "accepted" in cli("study", "accept", study.path, "guest 2").out
    assert [work.status for work in study.assignments()] == ["rejected", "accepted"]
    assert "'Guest 3' has no list" in cli("study", "accept", study.path, "Guest 3").err
    rate_list(study, "Guest 1", careless=True)
    assert study.assignments()[0].rater in cli("study", "accept", study.path, "Guest 1").err
    assert [work.status for work in study.assignments()] == ["rejected", "accepted", "accepted"]
