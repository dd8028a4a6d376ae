"""What was made of whose takes, so that a withdrawal can say what must be made again.

The list is kept in the folder that `seesay record` wrote, since a model may name nobody.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from seesay.errors import SeesayError, warn
from seesay.files.atomic import write_text
from seesay.files.locks import locked
from seesay.files.text import read_json

PRIVATE = ".record"  # in a folder of takes: keys, speakers, and this list
AUDIO = "audio"  # in it, a folder for each speaker
NOTICE = "WITHDRAWN.txt"  # put into a model that holds what a speaker has taken back

_LIST = "made.json"
_NOTICE_TEXT = (
    "A speaker has taken back consent that this model relied on.\n"
    "Do not use or share it. Train it again, and delete its copies.\n"
)


@dataclass(frozen=True)
class Made:
    kind: str  # "model", "voice", "pack" or "book"
    path: str
    day: str
    speakers: list[str]


def note_made(kind: str, path: Path, recordings: Iterable[Path]) -> None:
    """Note that `path` was made of these recordings. Only takes of `seesay record` are followed."""
    speakers = defaultdict(set)
    for folder in {recording.absolute().parent for recording in recordings}:
        home = folder.parent.parent / PRIVATE
        if folder.parent.name == AUDIO and home.is_dir():
            speakers[home].add(folder.name)
    for home, own in speakers.items():
        made = Made(kind, str(path.resolve()), date.today().isoformat(), sorted(own))
        try:
            _add(home, made)
        except SeesayError as error:
            warn(f"If a speaker withdraws, seesay will not know that {path} holds their words. {error}")


def _add(home: Path, made: Made) -> None:
    replaced = (made.kind, "voice") if made.kind == "model" else (made.kind,)
    with locked(home / "made.lock", "noting what was made"):
        kept = [old for old in _read(home) if old.path != made.path or old.kind not in replaced]
        write_text(home / _LIST, json.dumps([asdict(one) for one in (*kept, made)], indent=1))


def _read(home: Path) -> list[Made]:
    return [Made(**one) for one in read_json(home / _LIST)] if (home / _LIST).is_file() else []
