"""Pictures with text files or recordings of the same name: dog.jpg, dog.txt, dog.ipa, dog.wav, dog_2.wav."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing, clean_caption
from seesay.corpus.names import NameMatcher, split_ending, stem
from seesay.corpus.speakers import speaker_by_name
from seesay.errors import counted, first_few
from seesay.files.audio import AUDIO_SUFFIXES
from seesay.files.pictures import PICTURE_SUFFIXES, UNREAD_SUFFIXES, skipped_formats
from seesay.files.roles import Roles
from seesay.files.text import read_lines

_KINDS = {
    **dict.fromkeys((".txt", ".caption", ".lab"), "text"),
    **dict.fromkeys((".ipa", ".phones"), "phones"),
    **dict.fromkeys(AUDIO_SUFFIXES, "audio"),
}
_BEST_FIRST = (".wav", ".flac", ".txt", ".ipa")  # among copies in several formats


def same_names_listing(folder: Folder, roles: Roles) -> Listing:
    """The listing has no entries if no picture has a file of its name."""
    pictures = folder.with_suffix(PICTURE_SUFFIXES)
    matcher = NameMatcher(pictures)
    takes: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    strays = []
    for name in folder.with_suffix(_KINDS):
        take, _, suffix = name.rpartition(".")
        picture = matcher.find(name) or matcher.find(f"{split_ending(take)[0]}.{suffix}")
        if picture:
            takes[picture][stem(name)].append(folder.path / name)
        elif not re.search(r"readme|licen[cs]e", name, re.IGNORECASE):
            strays.append(name)
    listing = Listing("same names", [])
    if not takes:
        return listing
    copies: list[str] = []
    source = folder.path / folder.path.name  # the names count from the folder, as a table's would
    for picture in pictures:
        groups = [files for take in takes[picture].values() for files in _by_kind(take, copies)]
        captions = [caption for files in groups for caption in _captions(files, picture, roles)]
        listing.entries += [Entry(picture, item, source) for item in captions or [Caption()]]
    if copies:
        listing.warnings.append(
            f"Skipped {counted(len(copies), 'file')} with a namesake in another format: {first_few(copies)}."
        )
    if unread := folder.with_suffix(UNREAD_SUFFIXES - AUDIO_SUFFIXES):
        listing.warnings.append(skipped_formats(unread))
    known = (*_KINDS, *PICTURE_SUFFIXES, *UNREAD_SUFFIXES)
    namesakes = {name: matcher.find(name) for name in folder.names if not name.lower().endswith(known)}
    if unknown := [name for name, picture in namesakes.items() if picture and not takes[picture]]:
        listing.warnings.append(f"Not read: {first_few(unknown)}. Save recordings as WAV, and text as .txt.")
    if strays:
        listing.warnings.append(
            f"Skipped {counted(len(strays), 'file')} whose name fits no picture, or several: {first_few(strays)}."
        )
    return listing


def _by_kind(paths: list[Path], copies: list[str]) -> list[dict[str, Path]]:
    """Files of one name belong together, unless each speaker's folder has its own."""
    places = {(path.parent, _KINDS[path.suffix.lower()]) for path in paths}
    several = len({kind for _, kind in places}) < len(places)
    groups: dict[Path | None, dict[str, Path]] = defaultdict(dict)
    for path in sorted(paths, key=lambda path: (path.parent, path.suffix.lower() not in _BEST_FIRST)):
        files = groups[path.parent if several else None]
        if (taken := files.setdefault(_KINDS[path.suffix.lower()], path)) != path:
            copies.append(f"{path.name} (took {taken.name})")
    return list(groups.values())


def _captions(files: dict[str, Path], picture: str, roles: Roles) -> Iterator[Caption]:
    """One caption a line. A recording belongs with the text only if that is a single line."""
    texts, phones = (_lines(files[kind]) if kind in files else [] for kind in ("text", "phones"))
    audio = Recording(files["audio"]) if "audio" in files else None
    speaker = speaker_by_name(files.get("audio") or next(iter(files.values())), picture, roles)
    written = _paired(texts, phones)
    for text, sounds in written:
        yield Caption(text, sounds, audio if len(written) == 1 else None, speaker)
    if audio and len(written) != 1:
        yield Caption(audio=audio, speaker=speaker)


def _paired(texts: list[str], phones: list[str]) -> list[tuple[str | None, str | None]]:
    """Where one file has fewer captions than the other, its blank lines say which it lacks."""
    filled = list(filter(None, texts)), list(filter(None, phones))
    rows = zip_longest(*filled) if len(filled[0]) == len(filled[1]) else zip_longest(texts, phones)
    return [(text or None, sounds or None) for text, sounds in rows if text or sounds]


def _lines(path: Path) -> list[str]:
    return [clean_caption(line, path, number) for number, line in enumerate(read_lines(path), 1)]
