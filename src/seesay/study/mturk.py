"""Reading the result files of Mechanical Turk, which has closed."""

import hashlib
import re
from collections import defaultdict

from seesay.errors import SeesayError, first_few, warn
from seesay.files.tables import Row, Table
from seesay.files.text import parse_json
from seesay.study.database import Study
from seesay.study.merge import Incoming, parse_rating
from seesay.study.raters import Raters
from seesay.study.records import Assignment, Ratings

RESULT_COLUMNS = {
    "AssignmentId": (),
    "WorkerId": (),
    "AssignmentStatus": (),
    "Input.list": (),
    "Answer.taskAnswers": (),
}


def list_key(study: Study, number: int) -> str:
    """Names a list and what is in it, so that another study's results are not taken for ours."""
    digest = hashlib.sha256(" ".join(item.key for item in study.lists[number]).encode())
    return f"list-{number}-{digest.hexdigest()[:8]}"


def read_results(study: Study, table: Table, raters: Raters) -> list[Incoming]:
    """The assignments in a result file. Every cell that is no rating and no input is kept as a detail."""
    numbers = {list_key(study, number): number for number in study.lists}
    arrivals, gaps = [], 0
    unasked: dict[str, None] = {}
    for row in table:
        source = f"{table.path}, line {row.line}"
        if (number := numbers.get(row["Input.list"])) is None:
            raise SeesayError(
                f"{source}: {row['Input.list'][:40]!r} is no list of {study.path}. "
                "Import the file into the study that its batch came from. Nothing was imported."
            )
        if not row["WorkerId"]:
            raise SeesayError(f"{source}: WorkerId is empty. Fill it in.")
        answers = _answers(row, source)
        ratings: Ratings = {}
        for place, item in enumerate(study.lists[number], 1):
            for question in study.settings.questions:
                given = answers.pop(f"{question.name}_{place}", [])
                points = {point for cell in given if (point := parse_rating(cell, question, source))}
                if len(points) > 1:
                    raise SeesayError(f"{source}: {question.name}_{place} has several answers. Keep one.")
                if points:
                    ratings[item.key, question.name] = points.pop()
        gaps += len(ratings) < len(study.lists[number]) * len(study.settings.questions)
        details = {name: cell for name, cell in row.items() if not name.lower().startswith(("input.", "answer."))}
        details |= {f"Answer.{name}": " ".join(cells) for name, cells in answers.items()}
        unasked |= dict.fromkeys(f"Answer.{name}" for name in answers if re.search(r"_\d+$", name))
        worker = raters.identify(details.pop("WorkerId"), source)
        key = details.pop("AssignmentId", "") or f"{worker}/{number}"
        work = Assignment(key, worker, number, "open", ratings=ratings)
        work.details = {name: cell for name, cell in details.items() if cell not in ("", "{}")}
        if refused := row.get("AssignmentStatus", "").casefold() == "rejected":
            work.status, work.reason = "rejected", "rejected on Mechanical Turk"
        arrivals.append(Incoming(work, source, decided=refused))
    if arrivals and not any(arrival.work.ratings for arrival in arrivals):
        example = f"Answer.{study.settings.questions[0].name}_1"
        raise SeesayError(f"{table.path} has no answers, such as {example}. Give the results, not the batch.")
    if unasked:
        warn(f"{table.path}: {first_few(list(unasked))} fit no question of the study, and count as no ratings.")
    if gaps:
        warn(f"{table.path}: {gaps} of {len(arrivals)} assignments left some questions unanswered.")
    return arrivals


def _answers(row: Row, source: str) -> dict[str, list[str]]:
    """What was given for each field, from plain columns, dotted columns or the one cell of JSON."""
    cells = {name[7:].lower(): cell for name, cell in row.items() if name.lower().startswith("answer.")}
    if packed := cells.pop("taskanswers", ""):
        try:
            (fields,) = parse_json(packed, source)
            for name, value in fields.items():
                options = value.items() if isinstance(value, dict) else [(None, value)]
                cells |= {name if option is None else f"{name}.{option}": str(v) for option, v in options}
        except (SeesayError, ValueError, TypeError, AttributeError) as error:
            raise SeesayError(
                f"{source}: Answer.taskAnswers is not a JSON list of one object. Mend or delete the row."
            ) from error
    answers = defaultdict(list)
    for name, cell in cells.items():
        field, _, option = name.partition(".")
        if option and cell.casefold() in ("true", "false"):  # one column for each radio button
            cell = option if cell.casefold() == "true" else ""
        if cell:
            answers[field].append(cell.encode(errors="replace").decode())  # a comment may end in half an emoji
    return answers
