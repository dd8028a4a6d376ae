"""Pretrained files, from a local folder or the Hugging Face hub. Once cached, they need no network."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from seesay.errors import SeesayError, note
from seesay.files.atomic import write_text
from seesay.files.cache import cache_folder
from seesay.files.source_names import FOLDER_NAME, REPO_ID, remembered_folder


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
