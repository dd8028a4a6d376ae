"""Files of ratings: Flickr8k's expert and crowd annotations, and any table with a rating column."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path

from seesay.corpus.corpus import Caption
from seesay.corpus.listing import clean_caption
from seesay.corpus.table_columns import ALIASES, columns_for
from seesay.errors import SeesayError, UsageError, counted, first_few, note, warn
from seesay.files.cells import split_rows
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tables import Columns, Row, Table, binary_table, column_key, parse_table
from seesay.files.text import decode, read_bytes

_RATING_NAMES = ("score", "mean rating", "mean", "judgement", "judgment", "human", "human score", "grade", "label")
_NUMBERED = re.compile(r"(rating|rater|score|judge|judgement|judgment|expert|annotator|r)\d{1,3}")
_MISSING = frozenset(["", "na", "n/a", "nan", "null", "none", "-", "#n/a"])
_KEY_AND_DELIMITER = re.compile(r'#\d+"? *?([\t,;| ]) *"?\d')
_FLICKR8K_COLUMNS = ("picture", "key", "column 3", "column 4", "column 5")


@dataclass
class Rated:
    """One caption shown with one picture. The caption is given, or named by its key in the corpus."""

    picture: str
    caption: Caption
    line: int
    ratings: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Ratings:
    path: Path
    layout: str  # "flickr8k-expert", "flickr8k-crowd" or "table"
    rated: list[Rated]


def read_ratings(
    path: Path, column: str | None = None, question: str | None = None, roles: Roles = NO_ROLES
) -> Ratings:
    """Read a file of ratings. In a table, `column` names the ratings, and `question` picks one experiment."""
    wanted = _columns(column, roles)
    data = read_bytes(path)
    table = binary_table(data, path, wanted)
    if table is None:
        text = decode(data, path)
        if column is None and (flickr8k := _read_flickr8k(text, path, roles)):
            return flickr8k
        table = parse_table(text, path, wanted)
    return Ratings(path, "table", _read_table(table, column, question))


def _read_flickr8k(text: str, path: Path, roles: Roles) -> Ratings | None:
    """Headerless rows of a picture, a caption's key, and three experts' ratings or the crowd's share, yes and no."""
    keyed = _KEY_AND_DELIMITER.search(text, 0, 5000)
    if not keyed:
        return None
    filled = ((line, [cell.strip() for cell in cells if cell.strip()]) for line, cells in split_rows(text, keyed[1]))
    lines = list(dropwhile(lambda row: len(row[1]) < 3, filled))  # a title
    if not lines or set(_columns(None, roles).locate(lines[0][1])) & {"image", "rating"}:
        return None  # it has a header
    numbers, rows = Table(path, _FLICKR8K_COLUMNS, []), []
    for line, cells in lines:
        if not cells:
            continue
        if len(cells) != len(_FLICKR8K_COLUMNS) or "#" not in cells[1]:
            raise SeesayError(
                f"{path}, line {line}: expected a picture, a caption's key and three numbers, as Flickr8k has. "
                "Mend the line, or add a header that names the columns image, caption id and rating."
            )
        row = _row(zip(_FLICKR8K_COLUMNS, cells, strict=True), line)
        values = [numbers.number(row, name) for name in _FLICKR8K_COLUMNS[2:]]
        rows.append(Rated(cells[0], Caption(key=cells[1]), line, values))
    if all(_is_share_of_votes(*row.ratings) for row in rows):
        for rated in rows:
            _, yes, no = rated.ratings
            rated.ratings = [yes / (yes + no)]
        return Ratings(path, "flickr8k-crowd", rows)
    if odd := [row.line for row in rows if not set(row.ratings) <= {1, 2, 3, 4}]:
        raise SeesayError(
            f"{path}, line {first_few(odd)}: these are neither three ratings from 1 to 4 nor a share with its "
            "yes and no votes. For other ratings, add a header: image, caption id, rating 1, rating 2, rating 3."
        )
    return Ratings(path, "flickr8k-expert", rows)


def _is_share_of_votes(share: float, yes: float, no: float) -> bool:
    return yes + no > 0 and abs(share - yes / (yes + no)) < 0.01


def _columns(column: str | None, roles: Roles) -> Columns:
    numbered = [f"{name} 1" for name in ("rating", "rater", "score", "judge", "expert", "annotator", "r")]
    rating = column or "rating"
    aliases = {
        "image": (*ALIASES["image"], *ALIASES["id"], "id"),
        "caption": columns_for("hypothesis").aliases["caption"],  # what was rated is a system's
        "phones": ALIASES["phones"],
        "caption id": ("caption key", "candidate id"),
        "question": ("experiment", "criterion"),
        rating: () if column else ("ratings", *numbered, *_RATING_NAMES),
    }
    required = ("image", ("caption", "phones", "caption id"), rating)
    return Columns(aliases, required, True, ("caption", "phones"), several=() if column else ("rating",), roles=roles)


def _read_table(table: Table, column: str | None, question: str | None) -> list[Rated]:
    """Rows with the same picture and caption are one rated pair."""
    columns = [column] if column else _rating_columns(table)
    pairs: dict[tuple[str, Caption], Rated] = {}
    unrated = []
    for row in _rows_for(table, question):
        cells = [name for name in columns if row[name].lower() not in _MISSING]
        if not (cells and row["image"] and any(map(row.get, ("caption", "phones", "caption id")))):
            unrated.append(row.line)
            continue
        text, phones = (clean_caption(row.get(name, ""), table.path, row.line) for name in ("caption", "phones"))
        caption = Caption(text, phones or None, key=None if text or phones else row.get("caption id") or None)
        rated = pairs.setdefault((row["image"], caption), Rated(row["image"], caption, row.line))
        rated.ratings += [value for name in cells for value in _numbers(table, row, name)]
    if unrated:
        warn(
            f"{table.path}: skipped {counted(len(unrated), 'row')} with no picture, caption or rating "
            f"(line {first_few(unrated)})."
        )
    if not pairs:
        raise SeesayError(f"{table.path} holds no ratings. Check that this is the right file.")
    return list(pairs.values())


def _rating_columns(table: Table) -> list[str]:
    """The columns that were found for the ratings, and the rest of their numbered series."""
    found = {name: column_key(header) for name, header in table.headers.items() if name.startswith("rating")}
    if "rating" in table.chosen:
        return list(found)
    if found["rating"] + "1" in found.values():
        note(f"{table.path}: took the numbered ratings, and left {table.headers['rating']!r}, which may be their mean.")
        del found["rating"]
    series = {match[1] for key in found.values() if (match := _NUMBERED.fullmatch(key))}
    others = {name: _NUMBERED.fullmatch(column_key(name)) for name in table.columns if name not in table.headers}
    return [*found, *(name for name, match in others.items() if match and match[1] in series)]


def _rows_for(table: Table, question: str | None) -> list[Row]:
    asked = {column_key(row["question"]): row["question"] for row in table if row.get("question")}
    if question is None and len(asked) <= 1:
        return table.rows
    if question is None or column_key(question) not in asked:
        listed = ", ".join(asked.values()) or "none"
        raise UsageError(f"{table.path} has ratings for these questions: {listed}. Pick one with --question.")
    return [row for row in table if column_key(row["question"]) == column_key(question)]


def _numbers(table: Table, row: Row, column: str) -> list[float]:
    """The cell's number, or the numbers of a JSON list."""
    if not row[column].startswith("["):
        return [table.number(row, column)]
    items = row[column].strip("[]").split(",")
    return [table.number(_row([(column, item.strip())], row.line), column) for item in items]


def _row(cells: Iterable[tuple[str, str]], line: int) -> Row:
    row = Row(cells)
    row.line = line
    return row
