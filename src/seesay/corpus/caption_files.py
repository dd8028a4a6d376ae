"""Files of captions, with or without the pictures that they describe."""

import re
from pathlib import Path

from seesay.corpus.corpus import Caption
from seesay.corpus.layouts.coco import json_listing
from seesay.corpus.layouts.keyed_lines import is_flickr30k_csv, keyed_listing
from seesay.corpus.layouts.table import COLUMNS, Side, columns_for, table_listing
from seesay.corpus.listing import Listing
from seesay.corpus.names import short_ids
from seesay.errors import warn
from seesay.files.tables import MissingColumnError, binary_table, parse_table, records_table
from seesay.files.text import decode, parse_json, read_bytes

_ONE_RECORD = {"id", "image", "image_id", "file_name"}


class NoIdsError(MissingColumnError):
    """The file is plain text: nothing in it says which picture a line belongs to."""


def read_captions(path: Path, side: Side = None) -> dict[str, list[Caption]]:
    """Each id's captions, in the file's order, with repeated and empty ones kept.

    An id is COCO's number where there is one, and else the picture's name without its folders.
    """
    listing = read_listing(Path(path), side)
    for message in listing.warnings:
        warn(message)
    ids = short_ids(entry.picture for entry in listing.entries)
    captions: dict[str, list[Caption]] = {}
    for entry in listing.entries:
        captions.setdefault(entry.id or ids[entry.picture], []).append(entry.caption)
    return captions


def read_listing(path: Path, side: Side = None) -> Listing:
    """Read one file of captions, whose layout is told from its content."""
    columns = columns_for(side)
    data = read_bytes(path)
    if (workbook := binary_table(data, path, columns)) is not None:
        return table_listing(workbook)
    text = decode(data, path)
    if not text.strip():
        return Listing("table", [])
    if re.match(r'\s*\{\s*["}]', text) and not re.search(r"\}[ \t]*\n\s*\{", text):  # one object, not JSON Lines
        document = parse_json(text, path)
        if _ONE_RECORD & set(map(str.lower, document)):
            return table_listing(records_table([(1, document)], path, columns))
        return json_listing(document, path)
    if is_flickr30k_csv(text) and (listing := keyed_listing(text, path)):
        return listing
    try:
        return table_listing(parse_table(text, path, columns))
    except MissingColumnError:
        if text.lstrip().startswith(("{", "[{")):
            raise
        if path.suffix.lower() in (".json", ".jsonl"):
            parse_json(text, path)  # its error says more
        if not _has_header(text) and (listing := keyed_listing(text, path)):
            return listing
        if path.suffix.lower() in (".csv", ".tsv", ".json", ".jsonl") or _has_header(text):
            raise
        raise NoIdsError(
            f"{path} does not say which picture each line describes. Start each line with the picture's name "
            "and a tab, or use a table with the columns 'image' and 'caption'."
        ) from None


def _has_header(text: str) -> bool:
    """Whether the first row is a header, although one that lacks a needed column."""
    cells = re.split(r"[\t,;|]", text.lstrip()[:2000].partition("\n")[0])
    return len(cells) > 1 and bool({"image", "id"} & set(COLUMNS.locate(cells)))
