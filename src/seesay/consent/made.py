"""The list of what was made of whose takes, so that the linguist hears what to make again and what to ask back.

It is kept in each record folder, and for the whole computer, since a pack or a model's book has no path to one.
"""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from seesay.consent.computer import NOTED, ExtensibleModel, PrivateFile, damaged
from seesay.consent.ids import ids_in, known, mark
from seesay.consent.uses import EVERYTHING, NOTHING, USES, Ids, in_words
from seesay.errors import SeesayError, warn
from seesay.files.atomic import write_text
from seesay.files.locks import locked
from seesay.files.text import escaped, read_json

PRIVATE = ".record"  # in a record folder: keys, speakers, and this list
WITHDRAWN_FILE = "WITHDRAWN.txt"  # put into a model, so that its later copies refuse on any computer
VOICE_FOLDERS = ("voice", "recordings")  # in a model, those that hold speech

Kind = Literal["model", "voice", "recogniser", "pack", "book", "app", "study", "report", "dictionary"]

_NEEDS = {"model": {"train"}, "voice": {"voice"}, "recogniser": {"train"}, "pack": {"train", "share"}}
_LIST = "made.json"
_NOTICE_END = "Train it again. If they have agreed again since, and this file is still here, delete it.\n"


class DerivedFile(ExtensibleModel):
    kind: Kind
    path: str
    day: str
    speakers: list[str] = []  # S1 and so on, in the lists of seesay 0.1.0
    ids: list[str] = []
    uses: list[str] = []  # that it relied on

    @property
    def name(self) -> str:
        return escaped(f"the voice of {self.path}" if self.kind == "voice" else f"the {self.kind} {self.path}")

    def lost(self, whose: Ids | None = None) -> frozenset[str]:
        """The uses that it relied on, and that its speakers, or these of them, have taken back."""
        ids = known(frozenset(self.ids))
        allowed = NOTED.read().allowed(ids if whose is None else ids & whose)
        return NOTHING if allowed is None else frozenset(self.uses) - allowed


class Places(ExtensibleModel):
    records: dict[str, list[str]] = {}  # each record folder that was opened here, with its speakers' ids
    made: list[DerivedFile] = []


PLACES = PrivateFile(Places, "XDG_STATE_HOME", ".local/state", "places.json")


def _entry(kind: Kind, path: str, ids: Ids, day: str) -> DerivedFile:
    uses = _NEEDS.get(kind, {"share"}) | ({"share"} & (NOTED.read().allowed(ids) or NOTHING))
    return DerivedFile(kind=kind, path=path, day=day, ids=sorted(ids), uses=sorted(uses))


def note_made(kind: Kind, path: Path, ids: Ids) -> None:
    """Note that `path` now holds these speakers' takes, and not what it held before."""
    ids, name = known(ids), escaped(str(path.resolve()))
    new = [_entry(kind, name, ids, date.today().isoformat())] if ids else []

    def kept(entries: Iterable[DerivedFile]) -> list[DerivedFile]:
        return [one for one in entries if one.path != name or (kind == "voice" and one.kind != kind)]

    def edit(places: Places) -> None:
        places.made = kept(places.made) + new

    PLACES.change(edit)
    for folder, own in PLACES.read().records.items():
        home, added = Path(folder, PRIVATE), new if ids & set(own) else []
        try:
            if os.path.isdir(home) and (added or kept(listed := _read(home)) != listed):
                with locked(home / "made.lock", "noting what was made"):
                    _write(home, kept(_read(home)) + added)
        except SeesayError as error:
            if added:
                warn(f"Only this computer will know that {path} was made of {folder}. {error}")
    if kind == "voice" and os.path.isfile(path / WITHDRAWN_FILE):
        _leave_notice(path / WITHDRAWN_FILE, NOTHING, mended="voice")


def _read(home: Path) -> list[DerivedFile]:
    path = home / _LIST
    try:
        return TypeAdapter(list[DerivedFile]).validate_python(read_json(path) if path.is_file() else [])
    except ValidationError as error:
        raise damaged(path, error) from error


def _write(home: Path, entries: Iterable[DerivedFile]) -> None:
    write_text(home / _LIST, json.dumps([one.model_dump() for one in entries], indent=1))


def mark_early_models(folder: Path, ids: Mapping[str, str]) -> None:
    """Give ids to what seesay 0.1.0 listed, and to its models that are still there. `ids` has S1's, and so on."""
    home = folder / PRIVATE
    with suppress(SeesayError):  # `to_remake` tells of a damaged list
        if any(one.speakers for one in _read(home)):
            with locked(home / "made.lock", "noting what was made"):
                _write(home, [new for one in _read(home) for new in (_marked(one, ids) if one.speakers else [one])])


def _marked(early: DerivedFile, ids: Mapping[str, str]) -> list[DerivedFile]:
    own, path = frozenset(ids[one] for one in early.speakers if one in ids), Path(early.path)
    folders: list[tuple[Kind, Path]] = [] if early.kind == "voice" else [(early.kind, path)]
    folders += [("voice", path / name) for name in VOICE_FOLDERS if os.path.isdir(path / name)]
    for _, folder in folders if _is_model(path) else ():
        with suppress(SeesayError):
            mark(folder, own | ids_in(folder))
    kinds = dict.fromkeys([early.kind, *(kind for kind, _ in folders)])
    return [_entry(kind, early.path, own, early.day) for kind in kinds]


def _is_model(path: Path) -> bool:
    return os.path.isfile(path / "model.json")


def made_of(folder: Path, ids: Ids) -> list[DerivedFile]:
    """All that holds takes of these speakers of this record folder."""
    latest = {(one.kind, one.path): one for one in (*_read(folder / PRIVATE), *PLACES.read().made)}
    return [one for one in latest.values() if ids & known(frozenset(one.ids))]


def to_remake(folder: Path, ids: Ids) -> list[str]:
    """A line for each thing that relied on what these speakers have taken back."""
    try:
        lost = [one for one in made_of(folder, ids) if one.lost(ids)]
    except SeesayError as error:  # which must not stop a withdrawal
        return [f"Make every model and book of this folder again: their list is lost. {error}"]
    lines: dict[str, str] = {}
    for one in lost:
        reach = "Delete it, and ask back" if one.kind in ("book", "app", "report", "dictionary") else "Ask back"
        gone = "" if os.path.exists(one.path) else " It is no longer there: look for where it went."
        line = f"Make {one.name} again (it is from {one.day}). {reach} its copies on other devices.{gone}"
        lines.setdefault(one.path, line)
    return list(lines.values())


def update_notices(folder: Path, ids: Ids) -> None:
    """Put a notice into each model that these speakers' answers now refuse, and take it out of the others."""
    with suppress(SeesayError):
        paths = {one.path for one in made_of(folder, ids)}
        listed = [*_read(folder / PRIVATE), *PLACES.read().made]
        for path in filter(_is_model, map(Path, paths)):
            lost = NOTHING.union(*(one.lost() for one in listed if one.path == str(path)))
            with suppress(OSError, SeesayError):  # the ids in it refuse it all the same
                _leave_notice(path / WITHDRAWN_FILE, lost)


def _leave_notice(notice: Path, lost: frozenset[str], mended: str = "") -> None:
    ending = _NOTICE_END
    if notice.exists() and not notice.read_bytes().endswith(_NOTICE_END.encode()):
        lost |= refused_by_notice(notice.parent)  # it is from seesay 0.1.0, and may be about other speakers
        ending = "Train it again. If they have agreed again since, delete this file.\n"
    if mended:
        lost = refused_by_notice(notice.parent) - {mended}
        learnt = known(ids_in(notice.parent))
        if ending == _NOTICE_END and (not learnt or "share" in (NOTED.read().allowed(learnt) or NOTHING)):
            lost -= {"share"}  # only the voice that is gone had lost it
    if lost:
        opening = f"A speaker of this model's corpus no longer agrees that their words may {in_words(lost)}.\n"
        write_text(notice, opening + ending)
    else:
        notice.unlink(missing_ok=True)


def refused_by_notice(model: Path) -> frozenset[str]:
    if not os.path.isfile(model / WITHDRAWN_FILE):
        return NOTHING
    text = (model / WITHDRAWN_FILE).read_bytes()
    return frozenset(use for use, words in USES.items() if words.encode() in text) or EVERYTHING
