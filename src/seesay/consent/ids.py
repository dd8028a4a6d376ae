"""Speakers' ids in whatever is made of their takes.

They are written salted, as SALT-DIGEST-DIGEST, so that two models do not show that they have a speaker in common.
Reading gives back the ids that this computer knows. Any other stays SALT-DIGEST, and is carried on as that.
"""

import hashlib
import json
import os
import re
import secrets
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from seesay.consent.computer import NOTED
from seesay.consent.uses import Ids
from seesay.errors import SeesayError
from seesay.files.atomic import write_text
from seesay.files.text import read_json

IDS = "speaker ids"  # the column of a table
IDS_FILE = "consent.json"  # in a model, a voice or a recogniser

_GROUP = re.compile(r"k[0-9a-f]{12}(?:-[0-9a-f]{12})+")


def derived(*parts: object) -> str:
    """An id that is as random as its parts, and gives none of them away."""
    return hashlib.sha256(json.dumps(list(map(str, parts))).encode()).hexdigest()[:32]


def new_salt(seed: str = "") -> str:
    """It begins with a letter, so that no spreadsheet takes the cell for a number."""
    return "k" + derived(seed or secrets.token_hex())[:12]


def format_ids(ids: Ids, salt: str = "") -> str:
    groups, salt = defaultdict(list), salt or new_salt()
    for one in known(ids):
        own_salt, _, digest = one.partition("-") if "-" in one else (salt, "", derived(salt, one)[:12])
        groups[own_salt].append(digest)
    return " ".join("-".join([own_salt, *sorted(digests)]) for own_salt, digests in sorted(groups.items()))


@lru_cache(maxsize=1024)
def parse_ids(cell: str) -> Ids:
    groups = (group.split("-") for group in _GROUP.findall(cell.lower()))
    return frozenset(f"{salt}-{digest}" for salt, *digests in groups for digest in digests)


def known(ids: Ids) -> Ids:
    """With the id itself in the place of each salted one that this computer knows."""
    if not any("-" in one for one in ids):
        return ids
    everybody = tuple(NOTED.read().by_id)
    return frozenset(_salted(one.partition("-")[0], everybody).get(one, one) if "-" in one else one for one in ids)


@lru_cache(maxsize=256)
def _salted(salt: str, everybody: tuple[str, ...]) -> dict[str, str]:
    return {f"{salt}-{derived(salt, one)[:12]}": one for one in everybody}


def mark(folder: Path, ids: Ids) -> None:
    """Note in a folder whose takes went into it."""
    if ids:
        write_text(folder / IDS_FILE, json.dumps({"speaker_ids": format_ids(ids)}) + "\n")


def ids_in(folder: Path) -> Ids:
    if not os.path.lexists(path := folder / IDS_FILE):
        return frozenset()
    stored = read_json(path)
    if isinstance(stored, dict) and (ids := parse_ids(str(stored.get("speaker_ids")))):
        return ids
    raise SeesayError(f"{path} is damaged, so seesay cannot tell whose consent it needs. Copy or make it again.")
