"""What was made of whose takes, so that a withdrawal can say what must be made again.

The list is kept in the folder that `seesay record` wrote, since a model may name nobody.
"""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from seesay.corpus.consent import USES
from seesay.errors import SeesayError, first_fault, note, warn
from seesay.files.atomic import write_text
from seesay.files.locks import locked
from seesay.files.text import escaped, read_json
from seesay.model.folder import BUNDLED, ModelFolder
from seesay.model.info import INFO_FILE, WITHDRAWN_FILE

PRIVATE = ".record"  # in a folder of takes: keys, speakers, and this list
AUDIO = "audio"  # in it, a folder for each speaker

Kind = Literal["model", "voice", "book"]

_LIST = "made.json"
_NEEDS = {"model": {"train", "voice", "share"}, "voice": {"voice", "share"}, "book": {"share"}}


@dataclass(frozen=True)
class Made:
    kind: Kind
    path: str
    day: str
    speakers: list[str]


def note_made(kind: Kind, path: Path, recordings: Iterable[Path], adds: bool = False) -> None:
    """Note that `path` was made of these recordings. Only takes of `seesay record` are followed.

    With `adds`, it still holds something of what it was made of before.
    """
    speakers = defaultdict(set)
    for folder in {recording.absolute().parent for recording in recordings}:
        home = folder.parent.parent / PRIVATE
        if folder.parent.name == AUDIO and home.is_dir():
            speakers[home].add(folder.name)
    for home, own in speakers.items():
        made = Made(kind, str(path.resolve()), date.today().isoformat(), sorted(own))
        try:
            _add(home, made, adds)
        except SeesayError as error:
            warn(f"If a speaker withdraws, seesay will not know that {path} holds their words. {error}")


def _add(home: Path, made: Made, adds: bool) -> None:
    replaced = (made.kind, "voice") if made.kind == "model" else (made.kind,)
    with locked(home / "made.lock", "noting what was made"):
        kept = _read(home)
        if not adds:
            kept = [old for old in kept if old.path != made.path or old.kind not in replaced]
        write_text(home / _LIST, json.dumps([asdict(one) for one in (*kept, made)], indent=1))


def _read(home: Path) -> list[Made]:
    path = home / _LIST
    try:
        return TypeAdapter(list[Made]).validate_python(read_json(path) if path.is_file() else [])
    except ValidationError as error:
        raise damaged(path, error) from error


def damaged(path: Path, error: ValidationError) -> SeesayError:
    """For a file of the hidden folder."""
    place, fault = first_fault(error)
    return SeesayError(f"{path} is damaged ({place or fault}). Restore it from a backup.")


def take_back(folder: Path, speakers: Collection[str], uses: Collection[str]) -> list[str]:
    """A line for each thing to make again, now that these speakers refuse these uses.

    Each such model gets a notice.
    """
    try:
        everything = _read(folder / PRIVATE)
    except SeesayError as error:  # which must not stop a withdrawal
        return [f"Make every model and book of this folder again: their list is lost. {error}"]
    lines = []
    for made in everything:
        lost = [use for use in USES if use in uses and use in _NEEDS[made.kind]]
        if lost and set(speakers) & set(made.speakers):
            lines.append(_make_again(made))
            if os.path.isfile(Path(made.path, INFO_FILE)):
                lines += _leave_notice(Path(made.path), lost)
    return list(map(escaped, lines))


def _make_again(made: Made) -> str:
    what = "the voice of" if made.kind == "voice" else f"the {made.kind}"
    copies = "copies" if made.kind == "book" else "copies, packs and books"
    gone = "" if os.path.exists(made.path) else " It is no longer there: look for where it went."
    return f"Make {what} {made.path} again (it is from {made.day}), and delete its {copies}.{gone}"


def _leave_notice(model: Path, lost: list[str]) -> list[str]:
    refused = " or ".join(USES[use] for use in lost)
    text = (
        f"A speaker of this model's corpus no longer agrees that their words may {refused}.\n"
        "Train it again. If they have agreed again since, delete this file.\n"
    )
    try:
        write_text(model / WITHDRAWN_FILE, text)
    except SeesayError as error:
        return [str(error)]
    return []


def refuse_withdrawn(model: ModelFolder) -> None:
    if (model.path / WITHDRAWN_FILE).exists():
        raise SeesayError(f"A speaker has taken back consent that {model.path} relied on: see its {WITHDRAWN_FILE}.")


def require_shareable(model: ModelFolder) -> None:
    """Stop unless the model, and what it says, may be given to others."""
    refuse_withdrawn(model)
    if model.info.shareable is False:
        raise SeesayError(
            f"{model.path} holds the words of a speaker who has not agreed that they be shared. "
            "Train it again with --shareable, which leaves those out."
        )
    if model.info.shareable is None and not model.path.is_relative_to(BUNDLED):
        note(f"{model.path} records no consent. Make sure that what its speakers said may be shared.")
