"""Files without a header, in which each line is a key and a caption: Flickr's token files and their kin."""

import re
from pathlib import Path

from seesay.corpus.corpus import Caption
from seesay.corpus.listing import Entry, Listing, clean_caption
from seesay.errors import first_few
from seesay.files.cells import DELIMITERS, split_rows
from seesay.files.text import split_lines

_PICTURE = r'[^\t#|"]{1,1000}?\.(?i:jpe?g|png|webp|gif|tiff?|bmp|hei[cf]|avif)'

# dog.jpg#2, and Flickr8k-CN's dog.jpg#zhc#2
_TOKEN = re.compile(rf'\s*"?(?P<name>{_PICTURE}|[^\s#"]+)(?:#[a-z]+)?#(?P<number>\d+)"?(?P<mark>[\s,;|]|$)')
# Flickr30k's results.csv. One of its rows lacks the second bar.
_BARS = re.compile(rf'"?(?P<name>{_PICTURE})\| *(?P<number>\d+) *(?P<mark>[| ]|$)')
_FILE_NAME = re.compile(rf'\s*"?(?P<name>{_PICTURE})"?(?P<mark>[\s,;|]|$)')
_ANY_ID = re.compile(r" *(?P<name>[^\s\d]*+\d\S*+|\S++(?=\t[^\t]*$)) *+(?P<mark>\t)")
_FLICKR30K_HEADER = re.compile(r"\s*image_name\| *comment_number\| *comment", re.IGNORECASE)


def is_flickr30k_csv(text: str) -> bool:
    return any(map(_FLICKR30K_HEADER.match, text[:5000].split("\n")))


def keyed_listing(text: str, path: Path) -> Listing | None:
    """The file's captions, or None if its lines do not start with keys."""
    lines = [(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip(" \t,;")]
    sample = [line[:2000] for _, line in lines[:200]]
    patterns = (_BARS,) if is_flickr30k_csv(text) else (_TOKEN, _FILE_NAME, _ANY_ID)
    key = next((pattern for pattern in patterns if _fits_half(pattern, sample)), None)
    if key is None or (key in (_FILE_NAME, _ANY_ID) and _has_more_columns(sample, key)):
        return None
    found: list[tuple[int, re.Match[str], list[str]]] = []
    continued = []
    for number, line in lines:
        if match := key.match(line):
            found.append((number, match, [line[match.end() :]]))
        elif found and not line.startswith("#"):  # lines above the first key are a title
            found[-1][2].append(line)
            continued.append(number)
    entries = []
    for number, match, parts in found:
        name, caption = match["name"].strip(), " ".join(parts)
        if key is _BARS:
            caption = caption.rstrip(",").removesuffix('"') if match[0][0] == '"' else caption.rstrip(",")
        elif match["mark"] and match["mark"] in DELIMITERS:
            caption = _unquoted(caption.rstrip(match["mark"]), match["mark"])
        own_key = f"{name}#{match['number']}" if "number" in key.groupindex else None
        entries.append(Entry(name, Caption(clean_caption(caption, path, number), key=own_key), path, number))
    flickr30k = key is _BARS or path.name.lower().startswith("results_20130124")
    listing = Listing("flickr30k" if flickr30k else "token file", entries)
    if tabbed := [number for number, _, parts in found if "\t" in parts[0].strip()]:
        listing.warnings.append(
            f"{path}, line {first_few(tabbed)}: what follows a further tab was read as part of the caption. "
            "If it is another column, add a header row."
        )
    if continued:
        listing.warnings.append(
            f"{path}, line {first_few(continued)}: no picture is named, so it was joined to the caption above."
        )
    return listing


def _fits_half(key: re.Pattern[str], lines: list[str]) -> bool:
    return 0 < len(lines) <= 2 * sum(bool(key.match(line)) for line in lines)


def _has_more_columns(lines: list[str], key: re.Pattern[str]) -> bool:
    """Whether every line goes on after a second cell. Only a header could tell which cell is the caption."""
    for match in filter(None, map(key.match, lines)):
        mark, rest = match["mark"], match.string[match.end() :]
        cells = next(split_rows(rest, mark))[1] if rest and mark and mark in DELIMITERS else []
        if sum(map(bool, cells)) < 2:
            return False
    return True


def _unquoted(caption: str, delimiter: str) -> str:
    """Undo the quoting that a spreadsheet adds."""
    if not caption.startswith('"') or caption.startswith('" '):  # Flickr spaces its own quotation marks
        return caption
    _, cells = next(split_rows(caption, delimiter))
    return cells[0] if len(cells) == 1 else caption
