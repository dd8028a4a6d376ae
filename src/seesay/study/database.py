"""The study file: one SQLite database with the settings, pictures, sounds, lists and ratings."""

import hashlib
import json
import secrets
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any, Self

from seesay.consent import ConsentError, Need, parse_ids, require
from seesay.corpus.corpus import Caption
from seesay.errors import SeesayError, UsageError
from seesay.files.atomic import atomic_path
from seesay.study.records import EXAMPLES, Assignment, Item
from seesay.study.settings import StudySettings, make_settings

# SQLite's user_version. Format 2 has the tables of format 1, whose readers do not know its new wording.
# Wording that an older study lacks comes from the defaults, so it opens as it is.
FORMAT = 2
AGAIN = "seesay study create CAPTIONS --images DIR --out NEW.study"
_APPLICATION = int.from_bytes(b"seSy")
_NAME_IN_FOLDER = "study.sqlite"
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE media (name TEXT PRIMARY KEY, data BLOB NOT NULL) STRICT;
CREATE TABLE items (
    key TEXT PRIMARY KEY, list INTEGER NOT NULL, position INTEGER NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('pair', 'good', 'bad')), system TEXT NOT NULL,
    picture TEXT NOT NULL, text TEXT, phones TEXT,
    image TEXT NOT NULL REFERENCES media, audio TEXT REFERENCES media
) STRICT;
CREATE TABLE reference_captions (picture TEXT NOT NULL, text TEXT, phones TEXT) STRICT;
CREATE TABLE assignments (
    key TEXT PRIMARY KEY, rater TEXT NOT NULL, list INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('open', 'accepted', 'rejected', 'surplus')),
    reason TEXT NOT NULL, details TEXT NOT NULL,
    ticket TEXT UNIQUE,  -- the secret in the rater's link; imported work has none
    touched REAL NOT NULL
) STRICT;
CREATE INDEX assignments_by_rater ON assignments (rater);
CREATE TABLE ratings (
    assignment TEXT NOT NULL REFERENCES assignments, item TEXT NOT NULL REFERENCES items,
    question TEXT NOT NULL, rating INTEGER NOT NULL,
    PRIMARY KEY (assignment, item, question)
) STRICT, WITHOUT ROWID;
"""


def study_file(path: Path) -> Path:
    """Where the study at `path` lies: there, or inside it if it is a folder."""
    return path / _NAME_IN_FOLDER if path.is_dir() else path


class Draft:
    """A study being written. See `new_study`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add_media(self, data: bytes, suffix: str) -> str:
        """Store a picture or a sound under a name that says nothing about it."""
        name = hashlib.sha256(data).hexdigest()[:24] + suffix
        self._connection.execute("INSERT OR IGNORE INTO media VALUES (?, ?)", (name, data))
        return name

    def add_item(self, item: Item) -> None:
        self._connection.execute("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(item))

    def add_reference(self, picture: str, caption: Caption) -> None:
        row = (picture, caption.text, caption.phones)
        self._connection.execute("INSERT INTO reference_captions VALUES (?, ?, ?)", row)

    def add_fact(self, name: str, value: str) -> None:
        self._connection.execute("INSERT INTO facts VALUES (?, ?)", (name, value))


@contextmanager
def new_study(path: Path, settings: StudySettings) -> Iterator[Draft]:
    """Write a study, which appears at `path` only when it is whole."""
    try:
        with atomic_path(path) as draft_path, closing(sqlite3.connect(draft_path)) as connection:
            draft_path.chmod(0o600)  # it holds the owner's token and the raters' names
            connection.executescript("PRAGMA journal_mode = OFF;" + _SCHEMA)
            draft = Draft(connection)
            draft.add_fact("settings", settings.model_dump_json())
            draft.add_fact("token", secrets.token_urlsafe(24))
            yield draft
            connection.commit()
    except sqlite3.OperationalError as error:
        raise SeesayError(f"Cannot write {path}: {error}. Make room or choose another place.") from error


class Study:
    """An open study file. Threads may share it, and other processes may have it open too."""

    def __init__(self, path: Path) -> None:
        self.path = study_file(path)
        if not self.path.is_file():
            raise SeesayError(f"There is no study at {path}. Make one with `seesay study create`.")
        self._lock = threading.RLock()
        with self._explained():
            self._connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            self._load()
        except BaseException:
            self.close()
            raise

    def _load(self) -> None:
        if self.query("PRAGMA application_id") != [(_APPLICATION,)]:
            raise SeesayError(f"{self.path} is not a study. Give the file that `seesay study create` made.")
        if (found := self.query("PRAGMA user_version")[0][0]) > FORMAT:
            raise SeesayError(
                f"{self.path} is a study of format {found}, and this seesay reads format {FORMAT}. Upgrade seesay."
            )
        # A rollback journal rather than WAL, so that the one file always holds every acknowledged rating.
        for pragma in ("synchronous = EXTRA", "foreign_keys = ON", "trusted_schema = OFF"):
            self.query(f"PRAGMA {pragma}")
        for table in ("assignments", "ratings"):
            if (verdict := self.query(f"PRAGMA quick_check({table})")[0][0]) != "ok":
                raise self._damaged(verdict.splitlines()[-1])
        facts = dict(self.query("SELECT name, value FROM facts"))
        try:
            self.settings = make_settings(**json.loads(facts["settings"]))
            self.token: str = facts["token"]
        except (KeyError, TypeError, ValueError, UsageError) as error:
            raise self._damaged("its settings cannot be read") from error
        self.spoken_instructions: str | None = facts.get("spoken_instructions")
        self._ids = parse_ids(facts.get("speaker_ids", ""))  # of those whose words or speech it holds
        self.warnings: list[str] = facts.get("warnings", "").splitlines()  # from when it was made
        self.lists: dict[int, list[Item]] = {}
        for row in self.query("SELECT * FROM items ORDER BY list, position"):
            self.lists.setdefault(row[1], []).append(Item(*row))
        self.examples = self.lists.pop(EXAMPLES, [])
        self.items = {item.key: item for items in self.lists.values() for item in items}
        if not self.items:
            raise self._damaged("it has no lists")
        points = {question.name: question.points for question in self.settings.questions}
        for work in self.assignments():
            keys = {item.key for item in self.lists.get(work.list, [])}
            fitting = (
                key in keys and 1 <= rating <= points.get(question, 0)
                for (key, question), rating in work.ratings.items()
            )
            if not keys or not all(fitting):
                raise self._damaged(f"assignment {work.key} does not fit its list or the scales")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's changes or none. They are on disk when the block ends."""
        with self._lock:
            self.query("BEGIN IMMEDIATE")
            try:
                yield
                self.query("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self.query("ROLLBACK")

    def require(self, use: Need) -> None:
        """Stop unless its speakers still allow this. To show or play a caption to raters is to "share" it."""
        require(self._ids, use, self.path, AGAIN)

    def allows(self, use: Need) -> bool:
        try:
            self.require(use)
        except ConsentError:
            return False
        return True

    def has_ratings(self) -> bool:
        return bool(self.query("SELECT 1 FROM ratings LIMIT 1"))

    def media(self, name: str) -> bytes | None:
        rows = self.query("SELECT data FROM media WHERE name = ?", name)
        return rows[0][0] if rows else None

    def references(self) -> dict[str, list[Caption]]:
        found = defaultdict(list)
        for picture, text, phones in self.query("SELECT * FROM reference_captions ORDER BY rowid"):
            found[picture].append(Caption(text, phones))
        return dict(found)

    def assignments(self, **equal: object) -> list[Assignment]:
        """The assignments whose columns have these values, oldest first, with their ratings."""
        where = " AND ".join(f"a.{column} = ?" for column in equal) or "TRUE"
        rows = self.query(
            "SELECT a.key, rater, list, status, reason, details, item, question, rating FROM assignments a "
            f"LEFT JOIN ratings ON assignment = a.key WHERE {where} ORDER BY a.rowid",
            *equal.values(),
        )
        found: dict[str, Assignment] = {}
        for key, rater, number, status, reason, details, item, question, rating in rows:
            if key not in found:
                try:
                    found[key] = Assignment(key, rater, number, status, reason, json.loads(details))
                except ValueError as error:
                    raise self._damaged(f"assignment {key} cannot be read") from error
            if item is not None:
                found[key].ratings[item, question] = rating
        return list(found.values())

    def save(self, work: Assignment, ticket: str | None = None) -> None:
        """Add or update an assignment and its ratings, inside a transaction."""
        self.query(
            "INSERT INTO assignments VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET status = "
            "excluded.status, reason = excluded.reason, details = excluded.details, touched = excluded.touched",
            *(work.key, work.rater, work.list, work.status, work.reason),
            *(json.dumps(work.details), ticket, time.time()),
        )
        with self._explained():
            self._connection.executemany(
                "INSERT INTO ratings VALUES (?, ?, ?, ?) ON CONFLICT (assignment, item, question) "
                "DO UPDATE SET rating = excluded.rating WHERE rating != excluded.rating",
                [(work.key, *place, rating) for place, rating in work.ratings.items()],
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except UnicodeEncodeError as error:
            raise SeesayError(f"{error.object[:60]!a} is not valid Unicode text. Type it again.") from error
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            cause = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").partition("_")[0]
            if cause == "NOTADB":
                message = "is damaged, or is not a study. Give the file that `seesay study create` made."
                raise SeesayError(f"{self.path} {message}") from error
            if cause in ("FULL", "IOERR", "READONLY", "CANTOPEN", "BUSY", "LOCKED", "PERM"):
                raise SeesayError(
                    f"Cannot use {self.path}: {error}. Check that its folder has room and can be written, "
                    "and that no other program holds it."
                ) from error
            raise self._damaged(str(error)) from error

    def _damaged(self, cause: str) -> SeesayError:
        return SeesayError(
            f"{self.path} is damaged ({cause}). Restore a copy, or rescue its ratings with sqlite3's .recover."
        )
