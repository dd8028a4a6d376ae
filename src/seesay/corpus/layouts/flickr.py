"""What lies around a Flickr captions file: the lists of official splits, and Flickr Audio's recordings."""

from dataclasses import replace
from pathlib import Path

from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing
from seesay.corpus.names import stem
from seesay.corpus.splits import split_of_file
from seesay.errors import SeesayError, counted, first_few
from seesay.files.text import read_lines

CAPTION_FILES = r"flickr8k\.token\.txt|results_20130124\.token(\.txt)?"
AUDIO_LIST = r"wav2capt\.txt"

_FLICKR8K_SPLITS = r"flickr_?8k\.(train|dev|test)images\.txt"
_FLICKR30K_SPLITS = r"(train|val|test)\.txt"


def with_official_splits(listing: Listing, folder: Folder) -> Listing:
    """Apply the split lists, if there are any. Pictures that they leave out are dropped, as in the papers."""
    flickr30k = listing.layout == "flickr30k"
    lists = folder.matching(_FLICKR30K_SPLITS if flickr30k else _FLICKR8K_SPLITS, nearby=True)
    if not lists or any(entry.split for entry in listing.entries):
        return listing
    splits: dict[str, list[str | None]] = {}
    for path in lists:
        split = split_of_file(Path(path.name.lower().replace("images", "")), Path())
        for line in filter(str.strip, read_lines(path)):
            splits.setdefault(stem(line.strip()), []).append(split)
    named = {name: splits.get(stem(name), []) for name in {entry.picture for entry in listing.entries}}
    if not any(named.values()):
        return listing
    entries = [entry._replace(split=split) for entry in listing.entries for split in named[entry.picture][:1]]
    warnings = list(listing.warnings)
    if left_out := sorted(name for name, found in named.items() if not found):
        warnings.append(f"Skipped {counted(len(left_out), 'picture')} in no official split: {first_few(left_out)}.")
    # An entry with no caption tells the assembler of a picture's second split.
    for name, found in named.items():
        entries += [Entry(name, Caption(), lists[0], split=split) for split in set(found[1:]) - set(found[:1])]
    layout = "flickr8k" if listing.layout == "token file" else listing.layout
    return Listing(layout, entries, warnings)


def with_recordings(listing: Listing, folder: Folder) -> Listing:
    """Give each caption its recording and speaker, if Flickr Audio is there."""
    lists = folder.matching(AUDIO_LIST, nearby=True)
    if not lists:
        return listing
    speakers = {
        wav: speaker
        for path in folder.matching(r"wav2spk\.txt", nearby=True)
        for _, (wav, speaker) in _fields(path, "<recording> <speaker>")
    }
    entries = list(listing.entries)
    position = {entry.caption.key: index for index, entry in enumerate(entries)}
    for line, (wav, picture, number) in _fields(lists[0], "<recording> <picture> #<number>"):
        spoken = Caption(audio=Recording(Path(wav)), speaker=speakers.get(wav), key=picture + number)
        index = position.pop(spoken.key, None)
        if index is None:
            entries.append(Entry(picture, spoken, lists[0], line))
        else:
            entries[index] = entries[index]._replace(caption=replace(spoken, text=entries[index].caption.text))
    return Listing("flickr-audio", entries, listing.warnings)


def _fields(path: Path, form: str) -> list[tuple[int, list[str]]]:
    rows = [(number, line.split()) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    for number, fields in rows:
        if len(fields) != len(form.split()):
            raise SeesayError(f"{path}, line {number}: expected '{form}'. Mend or delete the line.")
    return rows
