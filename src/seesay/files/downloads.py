"""Pretrained files, from a local folder or the Hugging Face hub. Once cached, they need no network."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from seesay.errors import SeesayError, note, require
from seesay.files.atomic import write_bytes, write_text
from seesay.files.cache import cache_folder, cache_home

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


def fetch(source: str | Path, filename: str, revision: str | None = None) -> Path:
    """One file of a local folder or a hub repository."""
    if PurePosixPath(filename).is_absolute() or ".." in PurePosixPath(filename).parts:
        raise SeesayError(f"'{filename}' is not the name of a file inside {source}. Check the name.")
    if folder := _local_folder(source):
        if not (folder / filename).is_file():
            raise SeesayError(f"{folder} has no {filename}. Copy that file there.")
        return folder / filename
    snapshot = _snapshot(str(source), revision)
    if snapshot and (snapshot / filename).is_file():
        return snapshot / filename

    from huggingface_hub import hf_hub_download

    note(f"Downloading {filename} of {source}. This happens once.")
    try:
        return Path(hf_hub_download(str(source), filename, revision=revision))
    except Exception as error:  # the hub client passes on the errors of whichever HTTP library it uses
        raise _failure(str(source), filename, error) from error


def fetch_folder(source: str | Path, patterns: Sequence[str], revision: str | None = None) -> Path:
    """A folder with the files of `source` that match the glob patterns."""
    if folder := _local_folder(source):
        return folder
    # A pattern cannot tell a whole download from half of one, so a receipt lists what a whole one held.
    request = json.dumps([str(source), sorted(patterns), revision])
    receipt = cache_folder("downloads") / f"{hashlib.sha256(request.encode()).hexdigest()[:24]}.txt"
    snapshot = _snapshot(str(source), revision)
    listed = receipt.read_text("utf-8").splitlines() if receipt.is_file() else []
    if snapshot and listed and all((snapshot / name).is_file() for name in listed):
        return snapshot

    from huggingface_hub import constants, list_repo_files, snapshot_download
    from huggingface_hub.utils import filter_repo_objects

    if snapshot and constants.HF_HUB_OFFLINE and any(any(snapshot.rglob(glob)) for glob in patterns):
        return snapshot
    note(f"Downloading {source}. This happens once.")
    try:
        folder = Path(snapshot_download(str(source), allow_patterns=list(patterns), revision=revision))
    except Exception as error:
        raise _failure(str(source), "the files", error) from error
    # Without a network, older clients hand back whatever part they have. So only the hub's list counts.
    with suppress(Exception):
        names = list_repo_files(str(source), revision=folder.name)
        write_text(receipt, "\n".join(filter_repo_objects(names, allow_patterns=list(patterns))))
    return folder


def _local_folder(source: str | Path) -> Path | None:
    """The folder that stands for `source`, or None when it is to come from the hub."""
    if Path(source).is_dir() and not FOLDER_NAME.fullmatch(str(source)):
        return Path(source)
    if not REPO_ID.fullmatch(str(source)):
        raise SeesayError(f"'{source}' is neither a folder nor a hub name such as 'owner/model'. Check the name.")
    mirror = os.environ.get("SEESAY_MODELS")
    if mirror and Path(mirror, source).is_dir():
        return Path(mirror, source)
    return remembered_folder(str(source)) if FOLDER_NAME.fullmatch(str(source)) else None


def _snapshot(repo: str, revision: str | None) -> Path | None:
    """Look in the hub's cache by its documented layout: importing the client takes longer than a picture."""
    from huggingface_hub.constants import HF_HUB_CACHE

    root = Path(HF_HUB_CACHE, "models--" + repo.replace("/", "--"))
    reference = root / "refs" / (revision or "main")
    commit = reference.read_text().strip() if reference.is_file() else revision
    return root / "snapshots" / commit if commit and (root / "snapshots" / commit).is_dir() else None


def _failure(repo: str, wanted: str, error: Exception) -> SeesayError:
    return SeesayError(
        f"Cannot download {wanted} of {repo}: {_cause(error)}. Or copy it from "
        f"https://huggingface.co/{repo} into FOLDER/{repo}/ and set SEESAY_MODELS=FOLDER."
    )


def _cause(error: BaseException) -> str:
    from huggingface_hub.constants import HF_HUB_OFFLINE

    if HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is set, and it is not in the cache. Unset that"
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError | TimeoutError):
        return f"{error.strerror}. Make room, or set HF_HOME to another place, and run again"
    match _status(error):
        case 401 | 404:
            return "the hub does not have it, or wants a login. Check the name"
        case 403:
            return "access was refused (403). Accept the model's terms and set HF_TOKEN, or check your proxy"
        case int(status) if status == 429 or status >= 500:
            return f"the hub is busy or out of order ({status}). Run again later"
    return "the hub cannot be reached, or the transfer broke off. Connect and run again"


def _status(error: BaseException | None) -> int | None:
    """The client hides most answers behind a general error about the connection."""
    if error is None:
        return None
    return getattr(getattr(error, "response", None), "status_code", None) or _status(error.__cause__)


def from_pretrained(class_name: str, name: str, folder: Path, **overrides: Any) -> tuple[Any, list[str]]:
    """The network `name` in float32, and the weights that its files lack. The files may hold other parts too."""
    transformers = require("transformers", "train", f"Running {name}")
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # it would list every weight of the parts left out
    logging.disable_progress_bar()
    try:
        network, report = getattr(transformers, class_name).from_pretrained(
            folder, trust_remote_code=False, local_files_only=True, output_loading_info=True, **overrides
        )
    except Exception as error:  # each file format raises errors of its own
        raise wrong_weights(folder, name, error) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
    return network.float().eval(), sorted(report["missing_keys"])


def wrong_weights(path: Path, name: str, detail: object) -> SeesayError:
    return SeesayError(f"{path} does not hold the weights of {name} ({detail}). Delete it and download it again.")
