"""Where a pretrained network came from, as a name. A model folder may hold names, but no paths."""

import hashlib
import os
import re
from pathlib import Path

from seesay.errors import SeesayError
from seesay.files.atomic import write_bytes
from seesay.files.cache import cache_home

_FOLDERS = "local-folder"  # in place of a hub name's owner
FOLDER_NAME = re.compile(rf"{_FOLDERS}/\w[\w.-]*")
REPO_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def portable_name(source: str | Path) -> str:
    """What to call `source` in a file that others may get: its hub name, or an alias for a folder.

    The cache remembers which folder the alias stands for on this computer.
    """
    if not Path(source).is_dir():
        return str(source)
    folder = Path(source).resolve()
    name = _in_place_of(folder)
    write_bytes(cache_home() / name, os.fsencode(folder))
    return name


def never_a_path(name: str) -> str:
    """A name from somebody's file. A path becomes an alias, which works only if the user gave it."""
    is_hub_name = REPO_ID.fullmatch(name) and not os.path.exists(name)
    return name if is_hub_name or FOLDER_NAME.fullmatch(name) else _in_place_of(Path(name))


def _in_place_of(folder: Path) -> str:
    label = re.sub(r"[^\w.-]", "_", folder.name).lstrip(".-")[:50]
    return f"{_FOLDERS}/{label}_{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"


def remembered_folder(name: str) -> Path:
    record = cache_home() / name
    if record.is_file() and (folder := Path(os.fsdecode(record.read_bytes()))).is_dir():
        return folder
    raise SeesayError(
        f"This needs the network from a folder called {Path(name).name.rpartition('_')[0]}, which seesay cannot find. "
        f"Copy that folder to FOLDER/{name} and set SEESAY_MODELS=FOLDER."
    )
