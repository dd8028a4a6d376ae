import time

import pytest
from support.study import make_study, rate_list

from seesay.study import pool
from seesay.study.controls import strayed


def let_hours_pass(monkeypatch):
    later = time.time() + 7200
    monkeypatch.setattr(time, "time", lambda: later)


def test_a_rater_never_gets_a_list_twice(study):
    assert [rate_list(study, "anna").list, rate_list(study, "anna").list] == [1, 2]
    assert rate_list(study, "anna") is None


def test_a_rater_resumes_at_the_first_unrated_item(study):
    work = rate_list(study, "anna", stop_after=2)
    (resumed,) = study.assignments(ticket=pool.start(study, "anna", {}))
    assert resumed == work and pool.first_unrated(study, resumed) == 3


def test_an_abandoned_list_goes_back_and_a_late_finisher_is_surplus(study, monkeypatch):
    tickets = [pool.start(study, f"slow {n}", {}) for n in range(4)]
    assert pool.start(study, "anna", {}) is None
    let_hours_pass(monkeypatch)
    assert pool.progress(study).abandoned == 4
    assert [rate_list(study, f"quick {n}").status for n in range(4)] == ["accepted"] * 4
    assert rate_list(study, "slow 0", ticket=tickets[0]).status == "surplus"
    assert pool.accepted_by_list(study) == {1: 2, 2: 2}


def test_a_rejected_list_goes_back_but_not_to_the_same_rater(tmp_path):
    with make_study(tmp_path, 12, raters=1) as study:
        first, second = (rate_list(study, "carl", careless=True) for _ in range(2))
        assert (first.status, first.list, second.list) == ("rejected", 1, 2)
        assert "very good control 1 of 7 for overall (needs at least 5)" in first.reason
        assert rate_list(study, "carl") is None  # two strikes
        assert rate_list(study, "anna").list == 1


def test_a_rater_gets_new_pictures_before_another_systems_captions_of_old_ones(tmp_path):
    with make_study(tmp_path, 8, ("a", "b")) as study:
        lists = [study.lists[rate_list(study, "anna").list] for _ in range(2)]
    assert len({item.picture for items in lists for item in items if item.role == "pair"}) == 8


def test_lists_per_rater_is_a_limit(tmp_path):
    with make_study(tmp_path, lists_per_rater=1) as study:
        assert rate_list(study, "anna") and rate_list(study, "anna") is None


def test_a_finished_list_takes_no_more_answers(study):
    ticket = pool.start(study, "carl", {})
    work = rate_list(study, "carl", careless=True, ticket=ticket)
    assert rate_list(study, "carl", ticket=ticket) == work


@pytest.mark.parametrize(
    ("question", "good", "bad", "passes"),
    [
        ("overall", 5, 3, True),
        ("overall", 4, 1, False),
        ("overall", 7, 4, False),
        ("objects", 3, 2, True),
        ("objects", 2, 1, False),
        ("objects", 4, 3, False),
    ],
)
def test_a_control_must_fall_on_its_side_of_the_scale(study, question, good, bad, passes):
    ratings = {(item.key, question): {"good": good, "bad": bad, "pair": 1}[item.role] for item in study.lists[1]}
    assert (not strayed(study.lists[1], ratings, study.settings)) == passes


def test_the_owner_overrules_within_the_lists_room(study, cli):
    rate_list(study, "carl", careless=True)
    for n in range(4):
        rate_list(study, f"rater {n}")
    assert "List 1: surplus" in cli("study", "accept", study.path, "carl").out
    assert "my trial" in cli("study", "reject", study.path, "rater 0", "--reason", "my trial").out
    assert "1 still needed" in cli("study", "status", study.path).out
    assert cli("study", "accept", study.path, "carl", "--list", 1).out == "List 1: accepted\n"
    assert cli("study", "reject", study.path, "nobody").code == 1
