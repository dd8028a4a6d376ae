"""Telling the output of `study report` and `study export` from a user's files.

Older reports and all exports carry no mark, so they are known by what they hold.
"""

import hashlib
import json
import re
from collections.abc import Collection
from pathlib import Path

from seesay.errors import SeesayError, first_few
from seesay.files.checksums import file_checksum
from seesay.files.tables import Row, Table, read_table
from seesay.study.database import Study

_MARK = re.compile(r"<!-- seesay wrote: (\{.*\}) -->")
_CORRELATION = "captions,pearson,p,low,high,spearman,spearman_p"
_REPORT_HEADERS = {
    "means": "question,system,points,captions,ratings,mean,low,high,sd,sd_of_single_ratings",
    "histograms": "question,system,point,ratings,captions",
    "comparisons": "question,system,minus,pictures,mean,low,high,p",
    "agreement": "question,level,captions,alpha,low,high",
    "questions": f"question,with,{_CORRELATION}",
    "metrics": f"unit,metric,score,question,{_CORRELATION},tau_b,tau_c",
    "systems": "system,unit,metric,score,captions",
    "captions": "id,system,caption,phones,list,raters",
    "controls": "list,role,id,caption,raters,missed",
    "raters": "rater,list,status,reason,ratings,assignment",
}
_LATER_COLUMN = re.compile(
    r"\w+_(words|phones|chars)|overall|objects|actions|started|finished|overruled",
)
_RATINGS_HEADER = r"rater,list,id,system,role,caption,((?:[a-z0-9_]+,)+)status,reason,item,assignment"
_SHEET_HEADER = r"list,item,image,(?:caption|audio),([a-z0-9_,]+)"
_BATCH_HEADER = r"list(,image_\d+,(caption|audio)_\d+)+"


def refuse_foreign(paths: list[Path], command: str, advice: str) -> None:
    """Stop if any of these, which are not the command's own, holds anything."""
    if paths := [path for path in paths if path.exists() and path.stat().st_size]:
        raise SeesayError(
            f"`study {command}` would replace {first_few(paths)}, which it did not write or which "
            f"has changed since. Nothing was written. {advice}",
        )


def report_mark(files: list[Path]) -> str:
    """The end of a report's page, by which the next report knows the files beside it."""
    digests = {_name_digest(path): _digest(path) for path in files}
    return f"\n<!-- seesay wrote: {json.dumps(digests)} -->\n"


class EarlierReport:
    """What an earlier report left at the place of this page."""

    def __init__(self, page: Path) -> None:
        self._text = _text(page)
        mark = _MARK.search(self._text)
        self._digests = dict(re.findall(r'"(\w+)": "(\w+)"', mark[1])) if mark else {}

    @property
    def wrote_page(self) -> bool:
        return "<title>Rating study: " in self._text and "<h2>Raters dropped</h2>" in self._text

    def wrote(self, path: Path, name: str, columns: Collection[str] = ()) -> bool:
        """Whether the file is the report's table or plot `name`, unchanged. That now has `columns`."""
        if not path.is_file():
            return False
        if digest := self._digests.get(_name_digest(path)):
            return digest == _digest(path)
        text = _text(path)
        if path.suffix == ".svg":
            return "mean rating, rounded</text>" in text and "Single rating</text>" in text
        header, usual = text.partition("\n")[0].split(","), _REPORT_HEADERS[name].split(",")
        later = header[len(usual) :]
        known = all(column in columns or _LATER_COLUMN.fullmatch(column) for column in later)
        return text == "\n" or (header[: len(usual)] == usual and known)


def is_own_template(path: Path) -> bool:
    text = _text(path)
    return "<crowd-form>" in text and '<section class="task" data-image="${image_1}">' in text


def is_own_export(study: Study, path: Path) -> bool:
    """Whether the file is a batch, a sheet that is still blank, or unedited ratings."""
    try:
        table = read_table(path, {}, others=True)
    except SeesayError:
        return False
    header = ",".join(table.columns)
    if re.fullmatch(_BATCH_HEADER, header):
        return all(re.fullmatch(r"list-\d+-[0-9a-f]{8}", row["list"]) for row in table)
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


def _text(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig", "replace") if path.is_file() else ""


def _digest(path: Path) -> str:
    return file_checksum(path)[:16]


def _name_digest(path: Path) -> str:
    """A name itself could end the comment that holds it."""
    return hashlib.sha256(path.name.encode(errors="replace")).hexdigest()[:8]
