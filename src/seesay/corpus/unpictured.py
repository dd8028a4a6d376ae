"""Speech that describes no picture, such as a story or a word list. `check` reads it, and no model learns it."""

from dataclasses import replace
from pathlib import Path

from seesay.consent import ConsentError, without_withdrawn
from seesay.corpus.assemble import recording_finder, usable_caption
from seesay.corpus.corpus import NO_PICTURE, Caption, Corpus, Picture, Recording
from seesay.corpus.folder import Folder
from seesay.corpus.layouts.annotated import TIER_FILES, NoPictureTierError, transcribed, without_copies
from seesay.corpus.layouts.lift import lift_listing
from seesay.corpus.layouts.table import table_listing
from seesay.corpus.listing import Entry, Listing, clean_caption
from seesay.corpus.read import read_corpus
from seesay.corpus.speakers import read_consent_table, settle_speakers
from seesay.corpus.table_columns import COLUMNS
from seesay.errors import SeesayError, first_few, warn
from seesay.files.audio import AUDIO_SUFFIXES
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tables import TABLE_SUFFIXES, MissingColumnError, binary_table, parse_table
from seesay.files.text import decode, read_bytes, read_text
from seesay.files.tiers import TIER_SUFFIXES


def read_with_or_without_pictures(path: Path, captions: Path | None = None, roles: Roles = NO_ROLES) -> Corpus:
    """As `read_corpus`. Each utterance with no picture is a `Picture` whose path is `NO_PICTURE`."""
    folder = Folder(path if path.is_dir() else path.parent)
    try:
        corpus = read_corpus(path, captions, roles=roles)
    except ConsentError:
        raise
    except SeesayError as error:
        is_meant_so = path.suffix.lower() not in TIER_SUFFIXES or isinstance(error, NoPictureTierError)
        listing = _speech(path, folder, error, roles) if is_meant_so and not captions else None
        if listing is None:
            raise
        name = folder.path.name if path.is_dir() else f"{folder.path.name}/{path.name}"
        return _with_speech(Corpus(name, listing.layout, ()), listing, folder, roles)
    if corpus.layout != "lift" or captions:
        return corpus
    listing = lift_listing(folder.matching(r"[^/]*\.lift")[0] if path.is_dir() else path, roles, unpictured=True)
    return _with_speech(corpus, replace(listing, warnings=[]), folder, roles)


def _with_speech(corpus: Corpus, listing: Listing, folder: Folder, roles: Roles) -> Corpus:
    recordings = recording_finder(folder, listing)
    earlier = [*corpus.captions, *read_consent_table(folder, listing.warnings, roles)]
    settle_speakers(listing, recordings.of_entry, earlier, is_record=not corpus.pictures, roles=roles)
    pictures = list(corpus.pictures)
    for entry in listing.entries:
        if caption := usable_caption(entry, recordings):
            held_out = entry.split in ("dev", "test") and not entry.made_split
            pictures.append(Picture(entry.picture, NO_PICTURE, entry.split or "train", (caption,), held_out))
    warnings = [message for message in (*listing.warnings, *recordings.warnings()) if message not in corpus.warnings]
    if not pictures:
        raise SeesayError(" ".join([f"{corpus.name} has no transcribed or recorded speech.", *warnings]))
    for message in warnings:
        warn(message)
    whole = replace(
        corpus,
        pictures=tuple(pictures),
        warnings=(*corpus.warnings, *warnings),
        missing=(*corpus.missing, *recordings.missing),
        writing_systems=listing.writing_systems,
    )
    return whole.keeping(lambda captions: without_withdrawn(captions, corpus.name))


def _speech(path: Path, folder: Folder, error: SeesayError, roles: Roles) -> Listing | None:
    """None if the source is meant to have pictures, so that `error` says what is wrong with it."""
    if not path.is_dir():
        listing = _of_file(path, folder, roles)
        beside = any(file.suffix.lower() in PICTURE_SUFFIXES for file in folder.path.glob("*"))
        if listing and beside and isinstance(error, NoPictureTierError | MissingColumnError):
            listing.warnings.append(f"There are pictures beside it, and none was read. {error}")
        return listing
    if folder.with_suffix(PICTURE_SUFFIXES):
        return None
    for files in (without_copies(folder.matching(TIER_FILES)), folder.matching(r"[^/]*\.lift"), _tables(folder)):
        found = {file: listing for file in files if (listing := _of_file(file, folder, roles))}
        if len(found) > 1 and files[0].suffix.lower() not in TIER_SUFFIXES:
            names = first_few([file.name for file in found])
            raise SeesayError(f"{path} has several tables of speech: {names}. Name the one to use, not the folder.")
        if parts := list(found.values()):
            entries = [entry for part in parts for entry in part.entries]
            return replace(parts[0], entries=entries, warnings=[own for part in parts for own in part.warnings])
    recordings = [folder.path / name for name in folder.with_suffix(AUDIO_SUFFIXES)]
    return Listing("recordings", list(map(_of_recording, recordings))) if recordings else None


def _tables(folder: Folder) -> list[Path]:
    return [folder.path / name for name in folder.with_suffix(TABLE_SUFFIXES)]


def _of_file(path: Path, folder: Folder, roles: Roles) -> Listing | None:
    suffix = path.suffix.lower()
    if suffix in AUDIO_SUFFIXES:
        return Listing("recordings", [_of_recording(path.absolute())])
    if suffix == ".lift":
        return None if lift_listing(path, roles).entries else lift_listing(path, roles, unpictured=True)
    if suffix not in TIER_SUFFIXES:
        return _of_table(path, roles) if suffix in (*TABLE_SUFFIXES, ".txt") else None
    listing = Listing("elan" if suffix == ".eaf" else "praat", [])
    for number, caption in enumerate(transcribed(path, folder, listing.warnings, roles), 1):
        where = f"at {caption.audio.start:g} s" if caption.audio else f"label {number}"
        listing.entries.append(Entry(f"{path.name} {where}", caption, path))
    return listing


def _of_recording(path: Path) -> Entry:
    """Its text is in a .txt or .lab file of the same name, if there is one."""
    files = filter(Path.is_file, map(path.with_suffix, (".txt", ".lab")))
    text = next((clean_caption(read_text(file), file) for file in files), None)
    return Entry(path.name, Caption(text or None, audio=Recording(path)), path)


def _of_table(path: Path, roles: Roles) -> Listing | None:
    data, wanted = read_bytes(path), replace(COLUMNS, required=(("caption", "phones", "audio"),), roles=roles)
    try:
        table = binary_table(data, path, wanted) or parse_table(decode(data, path), path, wanted)
    except MissingColumnError:
        return None
    files = {row.get("image", "").lower() for row in table} - {""}
    if files and ("audio" in table.headers or not all(name.endswith(tuple(AUDIO_SUFFIXES)) for name in files)):
        return None
    if any(row.get("id", "").lower().endswith(tuple(PICTURE_SUFFIXES)) for row in table):
        return None
    for row in table:
        if files:  # a column such as "file" holds the recordings
            row["audio"] = row["image"]
        row["image"] = f"line {row.line}"
    headers = table.headers | {"image": ""} | ({"audio": table.headers["image"]} if files else {})
    return table_listing(replace(table, headers=headers, chosen=table.chosen - {"id"}))
