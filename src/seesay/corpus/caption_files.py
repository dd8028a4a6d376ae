"""Files of captions, with or without the pictures that they describe."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from seesay.consent import without_withdrawn
from seesay.consent.take_table import current_text
from seesay.corpus.corpus import Caption
from seesay.corpus.layouts.coco import json_listing
from seesay.corpus.layouts.keyed_lines import is_flickr30k_csv, keyed_listing
from seesay.corpus.layouts.lift import lift_listing
from seesay.corpus.layouts.table import table_listing
from seesay.corpus.listing import Listing
from seesay.corpus.names import base_name, plain_path, short_ids
from seesay.corpus.speakers import settle_file
from seesay.corpus.table_columns import Side, columns_for
from seesay.errors import counted, first_few, warn
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tables import MissingColumnError, binary_table, parse_table, records_table
from seesay.files.text import decode, parse_json, read_bytes

_SUFFIXES = tuple(PICTURE_SUFFIXES)


class NoIdsError(MissingColumnError):
    """The file is plain text: nothing in it says which picture a line belongs to."""


def read_captions(
    path: Path, side: Side = None, apart: Collection[str] = (), withdrawn: bool = False, roles: Roles = NO_ROLES
) -> dict[str, list[Caption]]:
    """Each id's captions, in the file's order, with repeated and empty ones kept.

    An id is COCO's number where there is one, and else the picture's name without its folders.
    Names that differ only in case are one picture, unless they are hypotheses or stand in `apart`.
    Among references, a picture whose captions were all discarded has an empty list.
    `withdrawn` is as for `read_corpus`.
    """
    path = Path(path)
    listing = read_listing(path, side, roles)
    settle_file(listing, path, roles=roles)
    if not withdrawn and any(entry.caption.ids for entry in listing.entries):
        kept = set(without_withdrawn([entry.caption for entry in listing.entries], path))
        listing.discarded += [entry.picture for entry in listing.entries if entry.caption not in kept]
        listing.entries = [entry for entry in listing.entries if entry.caption in kept]
    names = list(dict.fromkeys(entry.picture for entry in listing.entries if not entry.id))
    spellings: dict[str, str] = {} if side == "hypothesis" else _one_spelling(names, apart, path, listing.warnings)
    ids = short_ids(spellings.get(name, name) for name in names)
    captions: dict[str, list[Caption]] = {}
    for entry in listing.entries:
        key = entry.id or ids[spellings.get(entry.picture, entry.picture)]
        captions.setdefault(key, []).append(entry.caption)
    for name in listing.discarded if side == "reference" else ():
        captions.setdefault(ids.get(name) or base_name(name), [])
    for message in [*listing.warnings, *_doubtful_names(list(captions), path)]:
        warn(message)
    return captions


def _one_spelling(names: list[str], apart: Collection[str], path: Path, warnings: list[str]) -> dict[str, str]:
    """For file names that are written in several letter cases, the first way. Other ids keep their case."""
    groups = defaultdict(list)
    for name in names:
        if name.lower().endswith(_SUFFIXES):
            groups[plain_path(name).casefold()].append(name)
    told_apart = set(map(base_name, apart))
    spellings: dict[str, str] = {}
    for group in groups.values():
        paths = set(map(plain_path, group)) if len(group) > 1 else set()
        if len(paths) < 2 or len(set(map(base_name, paths)) & told_apart) > 1:
            continue
        files = filter(os.path.isfile, (path.parent / own for own in paths))
        if len({file.stat().st_ino for file in files}) < 2:
            spellings |= dict.fromkeys(group[1:], group[0])
    if spellings:
        pairs = [f"{other} is {first}" for other, first in spellings.items()]
        warnings.append(f"{path}: names that differ only in case are one picture: {first_few(pairs)}.")
    return spellings


def _doubtful_names(ids: list[str], path: Path) -> Iterator[str]:
    """One picture may have been named with and without its folder, or its suffix."""
    known = set(ids)
    pairs = []
    for key in ids:
        name = key.rpartition("/")[2]
        shorter = (name, name.rpartition(".")[0]) if name.lower().endswith(_SUFFIXES) else ()
        pairs += [f"{short} and {key}" for short in shorter if short != key and short in known]
    if pairs:
        advice = "If they are one, write its name one way."
        yield f"{path}: taken as different pictures: {first_few(pairs)}. {advice}"


def read_listing(path: Path, side: Side = None, roles: Roles = NO_ROLES) -> Listing:
    """Read one file of captions, whose layout is told from its content."""
    listing = _any_layout(path, side, roles)
    listing.warnings += _untimed_sessions(listing, path)
    if listing.discarded:
        listing.warnings.append(
            f"{path}: left out {counted(len(listing.discarded), 'caption')} marked is_precanned or "
            "is_rejected, as VizWiz's scorer does."
        )
    return listing


def _untimed_sessions(listing: Listing, path: Path) -> Iterator[str]:
    """A whole recording cannot say several different things, so the columns of its times were missed."""
    texts = defaultdict(set)
    for _, caption, *_ in listing.entries:
        if caption.audio and caption.audio.start is None and caption.audio.end is None:
            texts[caption.audio.path.as_posix()].add(caption.text or caption.phones)
    if sessions := [name for name, own in texts.items() if len(own - {None, ""}) > 1]:
        yield (
            f"{path}: different captions each get the whole of {first_few(sessions)}. "
            "Give their times in columns called 'start' and 'end', or choose those with --map start=NAME."
        )


def _any_layout(path: Path, side: Side, roles: Roles) -> Listing:
    if path.suffix.lower() == ".lift":
        return lift_listing(path, roles)
    columns = columns_for(side, roles)
    data = read_bytes(path)
    if (workbook := binary_table(data, path, columns)) is not None:
        return table_listing(workbook, side)
    text = current_text(path, columns.aliases, roles) or decode(data, path)
    if not text.strip():
        return Listing("table", [])
    if re.match(r'\s*\{\s*["}]', text) and not re.search(r"\}[ \t]*\n\s*\{", text):  # one object, not JSON Lines
        document = parse_json(text, path)
        if {"image", "id"} & columns.locate(list(document)).keys():  # a table of one record
            return table_listing(records_table([(1, document)], path, columns), side)
        return json_listing(document, path)
    if is_flickr30k_csv(text) and (listing := keyed_listing(text, path)):
        return listing
    try:
        return table_listing(parse_table(text, path, columns), side)
    except MissingColumnError:
        if text.lstrip().startswith(("{", "[{")):
            raise
        if path.suffix.lower() in (".json", ".jsonl"):
            parse_json(text, path)  # its error says more
        if not _has_header(text, roles) and (listing := keyed_listing(text, path)):
            return listing
        if path.suffix.lower() in (".csv", ".tsv", ".json", ".jsonl") or _has_header(text, roles):
            raise
        raise NoIdsError(
            f"{path} does not say which picture each line describes. Start each line with the picture's name "
            "and a tab, or use a table with the columns 'image' and 'caption'."
        ) from None


def _has_header(text: str, roles: Roles) -> bool:
    """Whether the first row is a header, although one that lacks a needed column."""
    cells = re.split(r"[\t,;|]", text.lstrip()[:2000].partition("\n")[0])
    return len(cells) > 1 and bool({"image", "id"} & set(columns_for(None, roles).locate(cells)))
