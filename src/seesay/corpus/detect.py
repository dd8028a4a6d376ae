"""Telling which layout a file or a folder has."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from seesay.corpus.caption_files import read_listing
from seesay.corpus.folder import Folder
from seesay.corpus.layouts import flickr
from seesay.corpus.layouts.aikuma import LINKER_FILES, aikuma_listing
from seesay.corpus.layouts.annotated import TIER_FILES, NoPictureTierError, annotated_listing
from seesay.corpus.layouts.lift import lift_listing
from seesay.corpus.layouts.same_names import same_names_listing
from seesay.corpus.listing import Listing
from seesay.corpus.speakers import CONSENT_TABLES
from seesay.corpus.splits import split_of_file
from seesay.errors import SeesayError, counted, first_few
from seesay.files.pictures import PICTURE_SUFFIXES, UNREAD_SUFFIXES, skipped_formats
from seesay.files.roles import Roles
from seesay.files.tables import MissingColumnError
from seesay.files.tiers import TIER_SUFFIXES

_TABLES = r"[^/]*\.(csv|tsv|xlsx?|jsonl?|parquet)"
_CAPTIONS = r"(captions[^/]*|dataset_[^/]*)\.(csv|tsv|xlsx|jsonl?|txt)"
_METADATA = r"metadata\.(csv|jsonl|parquet)"
_NO_CAPTIONS = r".*-metadata\.json|(instances|person_keypoints)_.*"
_MOST_TABLES = 30  # to look into, in a folder where none has a telling name

# The layouts that are told by their files' names, each with its reader of one such file, or of all in a folder.
LAYOUTS: dict[str, Callable[[list[Path], Folder, Roles], Listing]] = {
    LINKER_FILES: aikuma_listing,
    TIER_FILES: annotated_listing,
}


class NoLayoutError(SeesayError):
    """A folder has nothing that gives its pictures captions."""


def list_file(path: Path, folder: Folder, roles: Roles) -> Listing:
    for files, reader in LAYOUTS.items():
        if re.fullmatch(files, path.name, re.IGNORECASE):
            return reader([path], folder, roles)
    if re.fullmatch(flickr.AUDIO_LIST, path.name, re.IGNORECASE):
        return _flickr(folder, roles) or Listing("flickr-audio", [])
    return _completed(read_listing(path, roles=roles), path, folder)


def _completed(listing: Listing, path: Path, folder: Folder) -> Listing:
    """Add what a data set keeps in files beside its captions."""
    if listing.layout == "token file":
        return flickr.with_official_splits(flickr.with_recordings(listing, folder), folder)
    if listing.layout == "flickr30k":
        return flickr.with_official_splits(listing, folder)
    if listing.layout == "table" and path.name.lower() == "captions.txt":
        return flickr.with_official_splits(Listing("kaggle", listing.entries, listing.warnings), folder)
    if listing.layout == "table" and re.fullmatch(_METADATA, path.name, re.IGNORECASE):
        listing.layout = "imagefolder"
    return listing


def list_folder(folder: Folder, roles: Roles) -> Listing:
    """The first layout that fits, from those with the most telling file names down."""
    reasons: list[str] = []  # why files that looked promising were not used
    readers: tuple[Callable[[], Listing | None], ...] = (
        lambda: _flickr(folder, roles),
        lambda: _caption_files(folder.matching(_METADATA), folder, roles, reasons),
        lambda: _caption_files(folder.matching(_CAPTIONS), folder, roles, reasons),
        lambda: _caption_files(_other_tables(folder), folder, roles, reasons, telling=False),
        *(partial(_in_layout, files, folder, roles, reasons) for files in LAYOUTS),
        lambda: _lift(folder, roles),
        lambda: same_names_listing(folder, roles),
    )
    for reader in readers:
        if (listing := reader()) and listing.entries:
            listing.warnings[:0] = [f"Not read: {reason}" for reason in reasons[:3]]
            listing.warnings += _unread_tiers(listing, folder)
            return listing
        reasons += listing.warnings if listing else []
    raise _no_layout(folder, reasons)


def _in_layout(files: str, folder: Folder, roles: Roles, reasons: list[str]) -> Listing | None:
    paths = folder.matching(files)
    try:
        return LAYOUTS[files](paths, folder, roles) if paths else None
    except NoPictureTierError as error:
        reasons.append(str(error))
        return None


def _no_layout(folder: Folder, reasons: list[str]) -> NoLayoutError:
    pictures = folder.with_suffix(PICTURE_SUFFIXES)
    if not pictures and not reasons:
        advice = "Name the folder that holds the pictures and their captions."
        if unread := folder.with_suffix(UNREAD_SUFFIXES):
            advice = skipped_formats(unread)
        return NoLayoutError(f"{folder.path} has no pictures. {advice}")
    advice = (
        "Add a table with the columns 'image' and 'caption', 'phones' or 'audio', or give each picture a text "
        "file or a recording of the same name. docs/corpora.md lists the other layouts."
    )
    found = f"{folder.path} has {counted(len(pictures), 'picture')}, but no captions were found."
    return NoLayoutError(f"{found} {' '.join(reasons[:3]) or advice}")


def _flickr(folder: Folder, roles: Roles) -> Listing | None:
    audio_only = bool(folder.matching(flickr.AUDIO_LIST))
    if files := folder.matching(flickr.CAPTION_FILES, nearby=audio_only):
        return _completed(read_listing(files[0], roles=roles), files[0], folder)
    return _completed(Listing("token file", []), folder.path, folder) if audio_only else None


def _other_tables(folder: Folder) -> list[Path]:
    tried = re.compile(rf"{_METADATA}|{_CAPTIONS}|{CONSENT_TABLES}|{_NO_CAPTIONS}", re.IGNORECASE)
    paths = [path for path in folder.matching(rf"{_TABLES}|[^/]*token\.txt") if not tried.fullmatch(path.name)]
    return sorted(paths, key=lambda path: len(path.parts))[:_MOST_TABLES]


def _caption_files(
    paths: list[Path], folder: Folder, roles: Roles, reasons: list[str], telling: bool = True
) -> Listing | None:
    """The one file that gives these pictures captions, or several that each hold one part of the corpus."""
    listings = {}
    for path in paths:
        if (path.parent / "model.json").exists() or (path.parent.parent / "model.json").exists():
            continue  # a model that was trained into the corpus's folder
        try:
            listing = read_listing(path, roles=roles)
        except SeesayError as error:
            if telling and not isinstance(error, MissingColumnError):
                raise
            reasons.append(str(error))
            continue
        names = list(dict.fromkeys(entry.picture for entry in listing.entries))
        if any(folder.find(name, path, PICTURE_SUFFIXES) for name in names):
            listings[path] = _completed(listing, path, folder)
        elif names and listing.layout != "json":
            reasons.append(
                f"{path} names pictures that are not here: {first_few(names)}. Put it in a folder above them."
            )
    if len(listings) < 2:
        return next(iter(listings.values()), None)
    splits = {path: split_of_file(path, folder.path) for path in listings}
    one_a_folder = len({path.name for path in listings}) == 1
    one_a_split = len(set(splits.values()) - {None}) == len(splits)
    if not (one_a_folder or one_a_split):
        names = [path.relative_to(folder.path).as_posix() for path in listings]
        raise SeesayError(
            f"{folder.path} has several files of captions: {first_few(names)}. Name the one to use, not the folder."
        )
    whole = Listing(next(iter(listings.values())).layout, [])
    for path, part in listings.items():
        whole.entries += [own._replace(split=own.split or splits[path]) for own in part.entries]
        whole.warnings += part.warnings
    return whole


def _lift(folder: Folder, roles: Roles) -> Listing | None:
    paths = folder.matching(r"[^/]*\.lift")
    if len(paths) > 1:
        names = first_few([path.name for path in paths])
        raise SeesayError(f"{folder.path} has several LIFT files: {names}. Name the one to use, not the folder.")
    return lift_listing(paths[0], roles) if paths else None


def _unread_tiers(listing: Listing, folder: Folder) -> list[str]:
    names = folder.with_suffix(TIER_SUFFIXES)
    if not names or listing.layout not in ("table", "imagefolder", "kaggle"):
        return []
    return [
        f"Read {listing.entries[0].source.name}, and left {first_few(names)}. "
        "To read such a file, name it, or move the table out of the folder."
    ]
