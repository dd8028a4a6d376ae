import csv
import hashlib
import json
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.study import make_study, rate_list, simulated_answers

from seesay.errors import SeesayError
from seesay.files.tables import write_table
from seesay.study.database import Study
from seesay.study.merge import parse_rating
from seesay.study.settings import make_settings

AWKWARD = '=1+1 <img src=x onerror="alert(1)"> 100% ${image_1} 🐕 & ŋ'


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def write_csv(path, rows):
    header = list(dict.fromkeys(name for row in rows for name in row))
    write_table(path, header, [[row.get(name) for name in header] for row in rows])


def answer_columns(fields, style):
    if style == "plain":
        return {f"Answer.{name.title()}": point for name, point in fields.items()}
    buttons = {name: {str(p): p == point for p in range(1, 8)} for name, point in fields.items()}
    if style == "dotted":
        return {f"Answer.{name}.{p}": str(on).lower() for name, own in buttons.items() for p, on in own.items()}
    return {"Answer.taskAnswers": json.dumps([buttons if style == "nested json" else fields])}


def simulated_results(study, workers, style="plain"):
    """The rows of a result file, and the ratings in it by assignment id."""
    rows, expected = [], {}
    for number, items in study.lists.items():
        digest = hashlib.sha256(" ".join(item.key for item in items).encode()).hexdigest()
        hit = {"list": f"list-{number}-{digest[:8]}", "image_1": items[0].image}  # as the releases' batches had it
        for worker in workers:
            answers = {item: simulated_answers(study, item, worker, worker == "CARELESS") for item in items}
            fields = {f"{q}_{item.position}": point for item, own in answers.items() for q, point in own.items()}
            row = {"HITId": hit["list"].upper(), "AssignmentId": f"3X{len(rows)}", "WorkerId": worker}
            row |= {"AssignmentStatus": "Submitted", "WorkTimeInSeconds": "431", "Answer.comment": "fun, thanks"}
            rows.append(row | {f"Input.{name}": cell for name, cell in hit.items()} | answer_columns(fields, style))
            expected[row["AssignmentId"]] = {(i.key, q): p for i, own in answers.items() for q, p in own.items()}
    return rows, expected


@pytest.mark.parametrize("style", ["plain", "dotted", "json", "nested json"])
def test_importing_results_loses_nothing(cli, tmp_path, style):
    with make_study(tmp_path, 7, raters=2) as study:  # lists of 6 and 5
        rows, expected = simulated_results(study, ["A1", "A2", "CARELESS"], style)
        write_csv(tmp_path / "results.csv", rows)
        first, again = (cli("study", "import", study.path, tmp_path / "results.csv", "--json") for _ in range(2))
        works = study.assignments()
    assert {work.key: work.ratings for work in works} == expected
    assert [work.status for work in works] == ["accepted", "accepted", "rejected"] * 2
    assert works[0].details["WorkTimeInSeconds"] == "431" and works[0].details["Answer.comment"] == "fun, thanks"
    assert (json.loads(first.out)["added"], json.loads(again.out)["added"]) == (99, 0)


def test_an_export_gives_the_ratings_unless_a_sheet_is_asked_for(study, cli, tmp_path):
    rate_list(study, "anna")
    assert cli("study", "export", study.path, "--out", tmp_path / "out").code == 0
    assert {row["rater"] for row in read_csv(tmp_path / "out" / "ratings.csv")} == {"anna"}
    assert "Add --format sheet" in cli("study", "export", study.path, "--unfinished").err
    assert "ratings or sheet" in cli("study", "export", study.path, "--format", "mturk").err


def test_a_sheet_points_at_its_media_and_gives_nothing_away(cli, tmp_path):
    with make_study(tmp_path, 7, ("secretsystem",)) as study:
        cli("study", "export", study.path, "--format", "sheet", "--out", tmp_path, "--base-url", "https://example.org")
        assert not re.search(r"secretsystem|\bgood\b|\bbad\b|p\d\.png", (tmp_path / "sheet.csv").read_text("utf-8"))
        rows = read_csv(tmp_path / "sheet.csv")
        assert len(rows) == 11
        for row in rows:
            picture = tmp_path / "media" / row["image"].removeprefix("https://example.org/")
            assert picture.read_bytes() == study.media(study.items[row["item"]].image)


def test_later_rejections_and_repeats_on_mechanical_turk_count(study, cli, tmp_path):
    rows, _ = simulated_results(study, ["A1", "A2", "A2"])
    for status in ("Submitted", "Rejected"):
        rows[0]["AssignmentStatus"] = status
        write_csv(tmp_path / "results.csv", rows)
        cli("study", "import", study.path, tmp_path / "results.csv")
    assert [work.status for work in study.assignments(list=1)] == ["rejected", "accepted", "surplus"]
    cli("study", "export", study.path, "--out", tmp_path / "again", "--format", "sheet", "--unfinished")
    assert {row["list"] for row in read_csv(tmp_path / "again" / "sheet.csv")} == {"1"}


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("Answer.overall_2", "8", "from 1 to 7"),
        ("Input.list", "list-2-00000000", "is no list of"),
        ("Answer.taskAnswers", "[{", "not a JSON list"),
        ("AssignmentId", "3X0", "already A1's work on list 1"),
    ],
)
def test_one_bad_row_imports_nothing(study, cli, tmp_path, column, cell, message):
    rows, _ = simulated_results(study, ["A1"])
    rows[1][column] = cell
    write_csv(tmp_path / "results.csv", rows)
    outcome = cli("study", "import", study.path, tmp_path / "results.csv")
    assert outcome.code == 1 and "line 3" in outcome.err and message in outcome.err
    assert study.assignments() == []


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_a_ratings_table_carries_all_work_into_a_copy(cli, tmp_path, suffix):
    table = tmp_path / f"ratings.{suffix}"
    with make_study(tmp_path, text=AWKWARD) as study:
        copy = shutil.copy(study.path, tmp_path / "copy")
        rate_list(study, "=cmd|calc")
        rate_list(study, "007", careless=True)
        rate_list(study, "Zoë", stop_after=2)
        works = study.assignments()
        cli("study", "export", study.path, "--out", table)
        assert "0 added" in cli("study", "import", study.path, table).out and study.assignments() == works
    cli("study", "import", copy, table)
    with Study(copy) as study:
        assert [vars(work) | {"details": {}} for work in works] == list(map(vars, study.assignments()))
    if suffix == "csv":
        assert not [cell for row in read_csv(table) for cell in row.values() if cell.startswith("=")]


def test_experiments_of_one_question_each_join_in_one_study(cli, tmp_path):
    with make_study(tmp_path / "all") as whole:
        for question in whole.settings.questions:
            with make_study(tmp_path / question.name, questions=[question]) as part:
                rate_list(part, "anna")
            cli("study", "export", part.path, "--out", tmp_path / "ratings.csv")
            cli("study", "import", whole.path, tmp_path / "ratings.csv")
        assert [len(work.ratings) for work in whole.assignments(status="accepted")] == [6, 6, 6]


def test_a_filled_in_sheet_is_named_after_its_rater(study, cli, tmp_path):
    sheet = tmp_path / "anna.csv"
    cli("study", "export", study.path, "--out", sheet, "--format", "sheet")
    rows = read_csv(sheet)
    assert list(rows[0]) == ["list", "item", "image", "caption", "overall", "objects", "actions"]
    write_csv(sheet, [row | simulated_answers(study, study.items[row["item"]], "anna") for row in rows[:6]])
    assert cli("study", "export", study.path, "--out", sheet, "--format", "sheet").code == 1
    cli("study", "import", study.path, sheet)
    assert [(work.rater, work.status, len(work.ratings)) for work in study.assignments()] == [("anna", "accepted", 18)]


def test_a_long_table_finds_its_items_by_picture_and_system(cli, tmp_path):
    with make_study(tmp_path, 4, ("a", "b")) as study:

        def load(text, *options):
            (tmp_path / "r.csv").write_text(text)
            return cli("study", "import", study.path, tmp_path / "r.csv", *options)

        assert "Add a system" in load("rater,image,overall\nanna,p1,5").err
        assert "no picture 'p77'" in load("rater,image,overall\nanna,p77,5").err
        assert "not valid Unicode" in load('{"rater": "\\ud83d", "id": "p1", "system": "a", "overall": 5}').err
        assert "no column is called 'WorkerId'" in load("Input.list,Answer.overall_1\nx,5").err
        assert "neither a ratings table" in load("rater,image,beauty\nanna,p1,5").err
        head = "Participant;Picture;Model;Question;Score\n"
        assert "2 added" in load(head + "anna;C:\\x\\P1.PNG;b;Overall;5,0\nanna;p1;b;objects;Very good").out
        assert "--replace" in load(head + "anna;p1;b;overall;6").err
        assert "1 replaced" in load(head + "anna;p1;b;overall;6", "--replace").out
        (key,) = (i.key for i in study.items.values() if (i.picture, i.system) == ("p1.png", "b"))
        assert [work.ratings for work in study.assignments()] == [{(key, "overall"): 6, (key, "objects"): 4}]


OVERALL = make_settings().questions[0]


@pytest.mark.parametrize(
    ("cell", "point"), [("3", 3), ("7.0", 7), ("6.0e+00", 6), ("4 - Neutral", 4), ("very  BAD", 1), ("N/A", None)]
)
def test_ratings_as_people_write_them(cell, point):
    assert parse_rating(cell, OVERALL, "here") == point


@pytest.mark.parametrize("cell", ["0", "8", "3.5", "3-4", "-1", "2 Good", "fine"])
def test_a_doubtful_rating_is_refused(cell):
    with pytest.raises(SeesayError, match="from 1 to 7"):
        parse_rating(cell, OVERALL, "here")


@settings(derandomize=True, max_examples=300)
@given(st.text("0123456789 .,-()Goodbad²٣", max_size=8) | st.text())
def test_any_cell_is_a_point_on_the_scale_or_a_clear_error(cell):
    try:
        assert parse_rating(cell, OVERALL, "here") in (None, *range(1, 8))
    except SeesayError as error:
        assert str(error).startswith("here: overall is")
