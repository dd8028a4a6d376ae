"""Reports, exports and new studies replace their own earlier output, and never a user's file."""

import re

import pytest
from support.study import rate_list, write_inputs

from seesay.files.locks import sole_writer
from seesay.study import pool

QUICK = ("--metrics", "bleu1")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def out(study, tmp_path):
    rate_list(study, "anna")
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("name", ["captions.csv", "raters.csv", "report.html", "histogram-overall.svg"])
def test_a_report_stops_before_it_touches_a_users_file(study, cli, out, name):
    (out / name).write_text("id,caption\nmine,precious\n")
    before = contents(out)
    outcome = cli("study", "report", study.path, "--out", out, *QUICK)
    assert outcome.code == 1 and name in outcome.err and contents(out) == before


def test_a_users_file_that_the_report_does_not_need_is_not_emptied(study, cli, out):
    (out / "comparisons.csv").write_text("mine")
    assert cli("study", "report", study.path, "--out", out, *QUICK).code == 0
    assert (out / "comparisons.csv").read_text() == "mine"


def test_a_report_replaces_its_own_files_unless_they_were_edited(study, cli, out):
    def report():
        return cli("study", "report", study.path, "--out", out, *QUICK).code

    assert report() == 0
    rate_list(study, "bob")
    assert report() == 0 and "bob" in (out / "raters.csv").read_text()
    for rater in ("anna", "bob"):
        pool.overrule(study, rater, None, accept=False)
    assert report() == 0 and not {"means.csv", "histogram-overall.svg"} & set(contents(out))
    (out / "raters.csv").write_text((out / "raters.csv").read_text().replace("\n", ",paid\n"))
    assert report() == 1


@pytest.mark.parametrize("step", ["seesay.study.report.write_text", "seesay.files.atomic._flush"])
def test_a_report_that_broke_off_can_be_run_again(study, cli, out, monkeypatch, step):
    def fail(path, *_):
        if step.endswith("write_text") or (path.suffix == ".svg" and "bob" in (out / "report.html").read_text("utf-8")):
            raise OSError("No space left")

    command = ("study", "report", study.path, "--out", out, *QUICK)
    assert cli(*command).code == 0
    rate_list(study, "bob", careless=True)
    with monkeypatch.context() as patch:
        patch.setattr(step, fail)
        assert cli(*command).code == 1
    assert cli(*command).code == 0 and "bob" in (out / "raters.csv").read_text()


@pytest.mark.parametrize("form", ["ratings", "sheet"])
def test_an_export_never_replaces_a_users_file(study, cli, out, form):
    (out / "t.csv").write_text("rater,image,overall\nanna,p1,5\n")
    before = contents(out)
    outcome = cli("study", "export", study.path, "--format", form, "--out", out / "t.csv")
    assert outcome.code == 1 and "t.csv" in outcome.err and contents(out) == before


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl"])
def test_an_export_replaces_its_own(study, cli, out, suffix):
    (out / f"t.{suffix}").touch()  # as mktemp leaves it
    for form in ("sheet", "sheet", "ratings", "ratings"):
        assert cli("study", "export", study.path, "--format", form, "--out", out / f"t.{suffix}").code == 0
    pool.overrule(study, "anna", None, accept=False)
    assert cli("study", "export", study.path, "--out", out / f"t.{suffix}").code == 0


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text + "bob,1,p1.png,ours,pair,a dog,5,3,3,,,,\n",
        lambda text: text.replace("\n", ",note\n"),
        lambda text: re.sub(r",\d,accepted", ",9,accepted", text, count=1),
        lambda text: re.sub(r",a[0-9a-f]{12}\n", ",elsewhere\n", text),
    ],
    ids=["a row", "a column", "a rating", "from a copy of the study"],
)
def test_exported_ratings_that_hold_more_than_the_study_stay(study, cli, out, edit):
    cli("study", "export", study.path, "--out", out / "t.csv")
    (out / "t.csv").write_text(edited := edit((out / "t.csv").read_text()))
    assert cli("study", "export", study.path, "--out", out / "t.csv").code == 1
    assert (out / "t.csv").read_text() == edited


def test_a_second_study_create_is_refused_while_the_first_runs(cli, tmp_path):
    arguments = [*write_inputs(tmp_path, 2), "--images", tmp_path / "pictures", "--out", tmp_path / "s"]
    with sole_writer(tmp_path / "s"):
        outcome = cli("study", "create", *arguments, "--overwrite")
    assert outcome.code == 1 and "Another process" in outcome.err and not (tmp_path / "s").exists()


def test_a_study_that_gets_a_rating_while_it_is_being_replaced_stays(study, cli, tmp_path, monkeypatch):
    def rate_meanwhile(places, _):
        rate_list(study, "anna", stop_after=1)
        return places

    monkeypatch.setattr("seesay.study.create.track", rate_meanwhile)
    places = ["--images", tmp_path / "pictures", "--out", study.path, "--overwrite"]
    assert "holds ratings" in cli("study", "create", tmp_path / "ours.tsv", *places).err
    assert "1 under way" in cli("study", "status", study.path).out
