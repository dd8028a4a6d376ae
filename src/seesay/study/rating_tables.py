"""Plain tables of ratings: all that a study holds, blank sheets to fill in, and reading either back."""

import re
import shlex
import unicodedata
from collections import defaultdict
from difflib import get_close_matches
from pathlib import Path, PureWindowsPath
from typing import cast, get_args

from seesay.consent import person_key
from seesay.errors import SeesayError, counted, note, warn
from seesay.files.tables import Row, Table, column_key, read_table, write_table
from seesay.study.database import Study
from seesay.study.merge import Incoming, parse_rating
from seesay.study.raters import Raters
from seesay.study.records import Assignment, Item, Status
from seesay.study.settings import Question

_RATINGS_HEADER = r"rater,list,id,system,role,caption,((?:[a-z0-9_]+,)+)status,reason,item,assignment"
_SHEET_HEADER = r"list,item,image,(?:caption|audio),([a-z0-9_,]+)"

WITHHELD = "The captions are left out, since a speaker no longer allows them to be shared. The ratings are all here."

_COLUMNS = {
    "rater": ("rater_id", "worker", "worker_id", "participant", "participant_id", "annotator", "judge"),
    "item": (),
    "id": ("image_id", "image", "picture", "picture_id", "file_name", "file", "photo"),
    "system": ("model",),
    "caption": ("text", "description"),
    "question": ("criterion",),
    "rating": ("score", "value", "answer"),
    **dict.fromkeys(("list", "role", "assignment", "status", "reason"), ()),
}


def table_columns(study: Study) -> dict[str, tuple[str, ...]]:
    return {question.name: () for question in study.settings.questions} | _COLUMNS


def write_ratings(study: Study, path: Path) -> int:
    """A row for each rater and item, dropped work and controls included. Returns the number of rows."""
    names = [question.name for question in study.settings.questions]
    if not (is_shared := study.allows("share")):
        warn(WITHHELD)
    rows = [
        [
            *(work.rater, work.list, item.picture, item.system, item.role, _wording(item) if is_shared else None),
            *(work.ratings.get((item.key, name)) for name in names),
            *(work.status, work.reason, item.key, work.key),
        ]
        for work in study.assignments()
        for item in study.lists[work.list]
        if any((item.key, name) in work.ratings for name in names)
    ]
    header = ["rater", "list", "id", "system", "role", "caption", *names]
    write_table(path, [*header, "status", "reason", "item", "assignment"], rows)
    return len(rows)


def write_blank_sheet(study: Study, numbers: list[int], path: Path, base_url: str) -> None:
    """A blind table for one rater to fill in, away from any network."""
    names = [question.name for question in study.settings.questions]
    rows = (
        [number, item.key, base_url + item.image, base_url + item.audio if item.audio else item.text]
        + [None] * len(names)
        for number in numbers
        for item in study.lists[number]
    )
    write_table(path, ["list", "item", "image", "audio" if study.settings.listen else "caption", *names], rows)


def read_ratings(study: Study, table: Table, raters: Raters, rater: str | None = None) -> list[Incoming]:
    """The assignments in a table with a column for each question, or with `question` and `rating` columns."""
    questions = study.settings.questions
    columns = set(table.columns)
    if not columns & {"item", "id"} or not columns & {"rating", *(q.name for q in questions)}:
        raise SeesayError(
            f"{table.path} is neither a ratings table nor a result file of Mechanical Turk. A table needs the "
            f"columns rater, id (the picture) and {' or '.join(q.name for q in questions)}, and this has "
            f"{', '.join(table.columns[:12])}. Rename them, or add --map {questions[0].name}=COLUMN."
        )
    _name_skipped_columns(table, study)
    _keep_exported_raters_apart(table, raters)
    if "rater" not in columns and not rater:
        rater = table.path.stem
        note(f"{table.path} has no rater column, so its rater is called '{rater}'. --rater gives a name.")
    if not columns & {"question", *(q.name for q in questions)} and len(questions) > 1:
        note(f"{table.path} has no question column, so its ratings count for '{questions[0].name}'.")
    finder = _ItemFinder(study)
    keys = {(work.rater, work.list): work.key for work in reversed(study.assignments())}
    arrivals: dict[tuple[str, str, int], Incoming] = {}
    for row in table:
        source = f"{table.path}, line {row.line}"
        cells = _cells(row, questions, source)
        answers = {q.name: point for q, cell in cells if (point := parse_rating(cell, q, source))}
        if not answers:
            continue
        if not (name := row.get("rater") or rater):
            raise SeesayError(f"{source}: the rater is missing. Fill it in, or give --rater NAME.")
        name, item = raters.identify(name, source), finder.find(row, source)
        key = row.get("assignment") or keys.get((name, item.list)) or f"{name}/{item.list}"
        if (key, name, item.list) not in arrivals:
            status = row.get("status", "").casefold()
            decided = (bool(row.get("assignment")) and status in get_args(Status)) or status == "rejected"
            reason = row.get("reason") or (f"rejected in {table.path.name}" if status == "rejected" else "")
            work = Assignment(key, name, item.list, cast(Status, status) if decided else "open", reason)
            arrivals[key, name, item.list] = Incoming(work, source, decided)
        ratings = arrivals[key, name, item.list].work.ratings
        for question, point in answers.items():
            if ratings.setdefault((item.key, question), point) != point:
                raise SeesayError(
                    f"{source}: {name} has two different {question} ratings for {item.picture}. Delete one."
                )
    if not arrivals:
        raise SeesayError(f"{table.path} has no ratings. Check that it was filled in and saved.")
    return list(arrivals.values())


def _name_skipped_columns(table: Table, study: Study) -> None:
    questions = [question.name for question in study.settings.questions]
    absent = [name for name in questions if name not in table.columns]
    read = {*table_columns(study), "audio"}
    if absent != questions:  # each question has a column of its own
        read -= {"question", "rating"}
    skipped = [name for name in table.columns if name not in read and any(row[name] for row in table)]
    if not skipped:
        return
    message = f"{table.path}: skipped {counted(len(skipped), 'column')}: {', '.join(map(repr, skipped[:20]))}."
    guesses = [
        f"--map {question}={shlex.quote(name)}"
        for name in skipped
        for question in get_close_matches(column_key(name), absent, 1)
    ]
    if guesses:
        message += f" If ratings stand there, import again with {' '.join(guesses)}"
    elif absent:
        message += f" No column is called {' or '.join(absent)}. --map {absent[0]}=COLUMN chooses one."
    warn(message)


def _keep_exported_raters_apart(table: Table, raters: Raters) -> None:
    """An export that spells one name in two ways comes from a study that holds them as two people."""
    if not {"rater", "assignment", "status", "item"} <= set(table.columns):
        return
    spellings = defaultdict(set)
    for row in table:
        spellings[person_key(row["rater"])].add(row["rater"])
    for names in spellings.values():
        for name in sorted(names) if len(names) > 1 else ():
            raters.add(name)


def _cells(row: Row, questions: tuple[Question, ...], source: str) -> list[tuple[Question, str]]:
    if wide := [(question, row[question.name]) for question in questions if question.name in row]:
        return wide
    asked = column_key(row.get("question", questions[0].name))
    long = [(question, row["rating"]) for question in questions if column_key(question.name) == asked]
    if row["rating"] and not long:
        names = ", ".join(question.name for question in questions)
        raise SeesayError(f"{source}: the question {row['question'][:40]!r} is none of {names}. Rename it.")
    return long


def _wording(item: Item) -> str:
    return item.text or item.phones or ""


class _ItemFinder:
    """Finds a row's item by its key, or by its picture and whatever else the row says of it."""

    def __init__(self, study: Study) -> None:
        self._items = study.items
        self._by_name: dict[str, list[Item]] = defaultdict(list)
        for item in study.items.values():
            for name in {item.picture, PureWindowsPath(item.picture).stem}:
                self._by_name[_folded(name)].append(item)

    def find(self, row: Row, source: str) -> Item:
        if item := self._items.get(row.get("item", "").lower()):
            return item
        name = row.get("id") or row.get("item", "")
        found = self._of_picture(name)
        if not found:
            raise SeesayError(f"{source}: the study has no picture {name[:80]!r}. Mend or delete the row.")
        for column, value in (
            ("list", lambda item: str(item.list)),
            ("system", lambda item: item.system),
            ("role", lambda item: item.role),
            ("caption", _wording),
        ):
            if cell := column_key(row.get(column, "").removesuffix(".0")):
                fitting = [item for item in found if value(item) == row[column]]
                fitting = fitting or [item for item in found if column_key(value(item)) == cell]
                if not fitting:
                    raise SeesayError(
                        f"{source}: the study has no {name} with the {column} {row[column][:80]!r}. "
                        f"It has {value(found[0])!r}. Mend or delete the row."
                    )
                found = fitting
        found = [item for item in found if item.role == "pair"] or found
        if len(found) > 1:
            raise SeesayError(
                f"{source}: the study has {name} {len(found)} times. Add a system, caption or list column."
            )
        return found[0]

    def _of_picture(self, name: str) -> list[Item]:
        """By the whole name, or else without its folders and suffix. day2/1.jpg is never day1/1.jpg."""
        path = PureWindowsPath(_folded(name))
        forms = (path.as_posix(), path.name, path.stem)
        found = next((self._by_name[form] for form in forms if form in self._by_name), [])
        folders = {item: PureWindowsPath(_folded(item.picture)).parent.name for item in found}
        found = [item for item in found if not path.parent.name or folders[item] in ("", path.parent.name)]
        return [item for item in found if item.picture == name] or found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())


def is_unedited_export(study: Study, path: Path) -> bool:
    """Whether the file is a sheet that is still blank, or ratings as they were exported. Neither carries a mark."""
    table = read_table(path, {}, others=True)
    header = ",".join(table.columns)
    if sheet := re.fullmatch(_SHEET_HEADER, header):
        return bool(table.rows) and not any(row[name] for row in table for name in sheet[1].split(","))
    if ratings := re.fullmatch(_RATINGS_HEADER, header):
        return _holds_nothing_new(study, table, ratings[1].split(",")[:-1])
    return False


def _holds_nothing_new(study: Study, table: Table, questions: list[str]) -> bool:
    """A rating that differs from the study's is someone's edit, unless the study's is the later one."""
    if not all(row["assignment"] and re.fullmatch(r"i[0-9a-f]{12}", row["item"]) for row in table):
        return False
    asked = [question.name for question in study.settings.questions]
    if not any(row["item"] in study.items for row in table):
        return True  # another study's
    works = {work.key: work for work in study.assignments()}
    written = table.path.stat().st_mtime
    later = study.query("SELECT key FROM assignments WHERE touched > ?", written)
    changed_since = {key for (key,) in later}
    if questions != asked:  # another study's too, unless columns were added to this one's
        return not any(row["assignment"] in works for row in table)

    def is_stored(row: Row) -> bool:
        if (work := works.get(row["assignment"])) is None:
            return False
        stored = [str(work.ratings.get((row["item"], name), "")) for name in questions]
        given = [row[name] for name in (*questions, "status", "rater")]
        same = given == [*stored, work.status, work.rater]
        return same or work.key in changed_since

    return all(map(is_stored, table))
