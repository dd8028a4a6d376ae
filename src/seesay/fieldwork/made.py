"""What was made of whose takes, so that a withdrawal can say what must be made again.

The list is kept in the folder that `seesay record` wrote, since a model may name nobody.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from seesay.corpus.consent import USES
from seesay.errors import SeesayError, note, warn
from seesay.files.atomic import write_text
from seesay.files.locks import locked
from seesay.files.text import read_json
from seesay.model.folder import BUNDLED, ModelFolder
from seesay.model.info import INFO_FILE, WITHDRAWN_FILE

PRIVATE = ".record"  # in a folder of takes: keys, speakers, and this list
AUDIO = "audio"  # in it, a folder for each speaker

_LIST = "made.json"
_NEEDS = {"model": {"train", "voice", "share"}, "voice": {"voice", "share"}, "book": {"share"}}


@dataclass(frozen=True)
class Made:
    kind: str  # "model", "voice" or "book"
    path: str
    day: str
    speakers: list[str]


def note_made(kind: str, path: Path, recordings: Iterable[Path], adds: bool = False) -> None:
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
        kept = [old for old in _read(home) if adds or old.path != made.path or old.kind not in replaced]
        write_text(home / _LIST, json.dumps([asdict(one) for one in (*kept, made)], indent=1))


def _read(home: Path) -> list[Made]:
    return [Made(**one) for one in read_json(home / _LIST)] if (home / _LIST).is_file() else []


def take_back(folder: Path, speakers: Collection[str], uses: Collection[str]) -> list[str]:
    """What must be made again now that these speakers refuse these uses, a line each. Models get a notice."""
    lines = []
    for made in _read(folder / PRIVATE):
        path, lost = Path(made.path), [use for use in USES if use in uses and use in _NEEDS[made.kind]]
        if not lost or not set(speakers) & set(made.speakers):
            continue
        what = f"the voice of {path}" if made.kind == "voice" else f"the {made.kind} {path}"
        gone = "" if path.exists() else " It is no longer there: look for where it went."
        copies = "copies" if made.kind == "book" else "copies, packs and books"
        lines.append(f"Make {what} again (it is from {made.day}), and delete its {copies}.{gone}")
        if (path / INFO_FILE).is_file():
            lines += _leave_notice(path, lost)
    return lines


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
