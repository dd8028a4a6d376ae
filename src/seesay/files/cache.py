"""Where seesay keeps what it can compute again."""

import os
from pathlib import Path

from seesay.errors import SeesayError


def cache_home() -> Path:
    """`SEESAY_CACHE`, or by default `~/.cache/seesay`."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SEESAY_CACHE") or caches / "seesay")


def cache_folder(*parts: str) -> Path:
    """A folder in the cache, made if it is missing."""
    folder = cache_home().joinpath(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SeesayError(
            f"Cannot make the cache folder {folder}: {error.strerror}. Set SEESAY_CACHE to a folder you can write."
        ) from error
    return folder
