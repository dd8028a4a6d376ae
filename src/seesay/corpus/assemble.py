"""From a listing to a corpus: find the files, gather each picture's captions, and settle the splits."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from seesay.corpus.corpus import SPLITS, Caption, Corpus, Picture
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing
from seesay.corpus.names import plain_path, short_ids
from seesay.corpus.speakers import read_consent_table, settle_speakers
from seesay.corpus.splits import complete_splits, split_of_folder
from seesay.errors import SeesayError, counted, first_few, place
from seesay.files.audio import AUDIO_SUFFIXES
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.roles import Roles


class FileFinder:
    """Looks up the files of one kind that entries name, and remembers those that it could not find."""

    def __init__(
        self, folder: Folder, noun: str, suffixes: Collection[str], named: Iterable[tuple[str, Entry]]
    ) -> None:
        self._folder, self._noun = folder, noun
        self.missing: list[str] = []
        self._ambiguous: list[str] = []
        first: dict[tuple[Path, str], Entry] = {}
        for name, entry in named:
            first.setdefault((entry.source, name), entry)
        found = {(source, name): folder.find(name, source, suffixes) for source, name in first}
        # Cameras number their files alike, so a lost day2/1.jpg must not be taken for day1/1.jpg.
        claimed = {paths[0] for (_, name), paths in found.items() if paths and _in_folder_of(name, paths[0])}
        self._paths: dict[tuple[Path, str], Path] = {}
        for (source, name), paths in found.items():
            if len(paths) == 1 and paths[0] in claimed and _in_folder_of(name, paths[0]) is False:
                paths = []
            if len(paths) == 1:
                self._paths[source, name] = paths[0]
            else:
                where = place(Path(source.name), first[source, name].line)
                (self._ambiguous if paths else self.missing).append(f"{name} ({where})")

    def find(self, name: str, entry: Entry) -> Path | None:
        return self._paths.get((entry.source, name))

    def of_entry(self, entry: Entry) -> Path | None:
        """The entry's recording, if it has one and that was found."""
        return self.find(str(entry.caption.audio.path), entry) if entry.caption.audio else None

    def warnings(self) -> list[str]:
        elsewhere = "Put the list in a folder above the files, or write their paths from it, as in ../folder/name."
        problems = (
            (self.missing, f"not found in {self._folder.path}", elsewhere),
            (self._ambiguous, "whose name fits several files", "Write the folder and the suffix too."),
        )
        return [
            f"Skipped {counted(len(names), self._noun)} {why}: {first_few(names)}. {advice}"
            for names, why, advice in problems
            if names
        ]


def _in_folder_of(name: str, path: Path) -> bool | None:
    """Whether the file is in the folder that `name` puts it in. None if that names no folder."""
    stated = plain_path(name).split("/")[-2:-1]
    if stated in ([], [".."]):
        return None
    return stated[0].casefold() == plain_path(path.parent.name).casefold()


def recording_finder(folder: Folder, listing: Listing) -> FileFinder:
    named = ((str(entry.caption.audio.path), entry) for entry in listing.entries if entry.caption.audio)
    return FileFinder(folder, "recording", AUDIO_SUFFIXES, named)


def usable_caption(entry: Entry, recordings: FileFinder) -> Caption | None:
    """The caption with its recording found, unless that leaves nothing in it."""
    caption = entry.caption
    if caption.audio:
        path = recordings.of_entry(entry)
        caption = replace(caption, audio=replace(caption.audio, path=path) if path else None)
    return caption if caption.text or caption.phones or caption.audio else None


def assemble(name: str, listing: Listing, folder: Folder, roles: Roles) -> Corpus:
    named = ((entry.picture, entry) for entry in listing.entries)
    files = FileFinder(folder, "picture", PICTURE_SUFFIXES, named)
    recordings = recording_finder(folder, listing)
    answers = read_consent_table(folder, listing.warnings, roles)
    settle_speakers(listing, recordings.of_entry, answers, is_record=True, roles=roles)
    entries: dict[Path, list[Entry]] = defaultdict(list)
    for entry in listing.entries:
        if path := files.find(entry.picture, entry):
            entries[path].append(entry)
    usable = partial(usable_caption, recordings=recordings)
    captions = {path: tuple(filter(None, map(usable, own))) for path, own in entries.items()}
    warnings = [*listing.warnings, *files.warnings(), *recordings.warnings()]
    if silent := [path.name for path in entries if not captions[path]]:
        warnings.append(f"Skipped {counted(len(silent), 'picture')} with no caption: {first_few(silent)}.")
    if len(silent) == len(entries):
        raise SeesayError(" ".join([f"{name} has no picture with a caption.", *warnings]))

    splits = _settle_splits(entries, folder, warnings)
    ids = _ids(entries, folder)
    held_out = _held_out(entries, folder)
    kept = (path for path in entries if captions[path])
    pictures = (Picture(ids[path], path, splits[path], captions[path], path in held_out) for path in kept)
    missing = (*files.missing, *recordings.missing)
    return Corpus(name, listing.layout, tuple(pictures), tuple(warnings), missing, listing.writing_systems)


def _settle_splits(entries: dict[Path, list[Entry]], folder: Folder, warnings: list[str]) -> dict[Path, str]:
    stated = {path: {entry.split for entry in own if entry.split} for path, own in entries.items()}
    if twice := [f"{path.name} ({' and '.join(sorted(s))})" for path, s in stated.items() if len(s) > 1]:
        warnings.append(
            f"{counted(len(twice), 'picture')} in two splits: {first_few(twice)}. "
            "Each was kept out of train; give all of a picture's captions one split."
        )
    if any(stated.values()):
        return complete_splits({path: max(s, key=SPLITS.index) if s else None for path, s in stated.items()})
    return complete_splits({path: split_of_folder(path, folder.path) for path in entries})


def _held_out(entries: dict[Path, list[Entry]], folder: Folder) -> set[Path]:
    """The pictures that the user's own files or folders put in dev or test."""
    if not any(entry.split for own in entries.values() for entry in own):
        return {path for path in entries if split_of_folder(path, folder.path) in ("dev", "test")}
    stated = ((path, e.split) for path, own in entries.items() for e in own if not e.made_split)
    return {path for path, split in stated if split in ("dev", "test")}


def _ids(entries: dict[Path, list[Entry]], folder: Folder) -> dict[Path, str]:
    names = {path: path.as_posix().removeprefix(folder.path.as_posix() + "/") for path in entries}
    short = short_ids(names.values())
    ids = {path: own[0].id or short[names[path]] for path, own in entries.items()}
    if len(set(ids.values())) < len(ids):  # COCO files made apart may each count from 1
        return {path: short[names[path]] for path in entries}
    return ids
