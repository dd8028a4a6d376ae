"""Reading the files that a study is made from, and finding their pictures and recordings."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from seesay.corpus.assemble import FileFinder, recording_finder, usable_caption
from seesay.corpus.caption_files import read_listing
from seesay.corpus.corpus import Caption
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry
from seesay.corpus.names import NameMatcher, short_ids
from seesay.corpus.read import captions_by_id
from seesay.errors import SeesayError, UsageError, counted, first_few, note, place, warn
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.tables import MissingColumnError, column_key, read_table
from seesay.study.records import Pair, Role

MAX_PAIRS = 200_000
_SPARE_PICTURES = 100  # referenced pictures from outside the study, for controls and examples


@dataclass
class Inputs:
    pairs: list[Pair] = field(default_factory=list)
    pictures: dict[str, Path] = field(default_factory=dict)  # by id
    references: dict[str, list[Caption]] = field(default_factory=dict)
    controls: list[Pair] = field(default_factory=list)
    examples: list[Pair] = field(default_factory=list)


def read_inputs(captions: list[Path], images: Path, references: Path | None, controls: Path | None) -> Inputs:
    if not images.is_dir():
        raise SeesayError(f"{images} is not a folder. Give --images the folder that holds the pictures.")
    if len({path.resolve() for path in captions}) < len(captions):
        raise UsageError("A file of captions is named twice. Name each system's file once.")
    folder, inputs = Folder(images), Inputs()
    ids = short_ids((folder.path / name).as_posix() for name in folder.with_suffix(PICTURE_SUFFIXES))
    ids = {name: short.removeprefix(folder.path.as_posix() + "/") for name, short in ids.items()}

    def identify(picture: Path) -> str:
        name = ids.get(picture.as_posix(), picture.name)
        if inputs.pictures.setdefault(name, picture) != picture and not picture.samefile(inputs.pictures[name]):
            name = picture.as_posix()
            inputs.pictures[name] = picture
        return name

    for path, system in zip(captions, _system_names(captions), strict=True):
        systems = _column(path, "system", ("model",))
        for entry, picture, caption in _captioned_pictures(path, folder):
            inputs.pairs.append(Pair(identify(picture), caption, systems.get(entry.line) or system))
    if len(inputs.pairs) > MAX_PAIRS:
        raise SeesayError(f"A study holds at most {MAX_PAIRS:,} captions. Rate a sample of them.")

    if controls:
        roles = _column(controls, "role", ("kind", "quality", "control", "type"))
        for entry, picture, caption in _captioned_pictures(controls, folder):
            said = column_key(roles.get(entry.line, "")).removeprefix("very").removesuffix("control")
            if said.removesuffix("example") not in ("good", "bad"):
                raise SeesayError(
                    f"{place(controls, entry.line)}: give each control a `role` column that says "
                    "good, bad, good example or bad example."
                )
            role: Role = "good" if said.startswith("good") else "bad"
            pair = Pair(identify(picture), caption, role=role)
            (inputs.examples if said.endswith("example") else inputs.controls).append(pair)

    known = read_references(references) if references else _flickr_references(folder.path, inputs.pairs)
    inputs.references = references_for(list(inputs.pictures), known)
    if references and not inputs.references:
        raise SeesayError(f"{references} has no caption for any of these pictures. Name them alike in both files.")
    files = NameMatcher(ids)
    spare = (Path(found) for name in known if (found := files.find(name)) and ids[found] not in inputs.pictures)
    names = [identify(picture) for picture, _ in zip(spare, range(_SPARE_PICTURES), strict=False)]
    inputs.references |= references_for(names, known)
    return inputs


def read_references(path: Path) -> dict[str, list[Caption]]:
    """People's captions, from a corpus folder or a file of captions."""
    if path.is_dir():
        return captions_by_id(path)
    listing = read_listing(path)
    found, recordings = defaultdict(list), recording_finder(Folder(path.parent), listing)
    for entry in listing.entries:
        if caption := usable_caption(entry, recordings):
            found[entry.picture].append(caption)
    for message in listing.warnings:
        warn(message)
    return found


def references_for(pictures: list[str], known: dict[str, list[Caption]]) -> dict[str, list[Caption]]:
    matcher = NameMatcher(known)
    return {picture: known[name] for picture in pictures if (name := matcher.find(picture))}


def _flickr_references(images: Path, pairs: list[Pair]) -> dict[str, list[Caption]]:
    """Flickr8k's own captions, if these are its pictures and the captions under study are in its language."""
    places = (folder / text for folder in (images, images.parent) for text in ("", "Flickr8k_text"))
    path = next((path for folder in places if (path := folder / "Flickr8k.token.txt").is_file()), None)
    words = [word for pair in pairs for word in (pair.caption.text or "").lower().split()]
    if path is None or not words:
        return {}
    known = read_references(path)
    vocabulary = {word for own in known.values() for caption in own for word in (caption.text or "").lower().split()}
    if sum(word in vocabulary for word in words) < 0.7 * len(words):
        return {}
    note(f"Using {path} as references.")
    return known


def _system_names(paths: list[Path]) -> list[str]:
    choices = ([p.stem for p in paths], [p.name for p in paths], [p.resolve().parent.name for p in paths])
    return next((names for names in choices if len(set(names)) == len(paths)), [str(p) for p in paths])


def _column(path: Path, name: str, aliases: tuple[str, ...]) -> dict[int | None, str]:
    """A further column of a table of captions, by line."""
    with suppress(MissingColumnError):
        if path.suffix.lower() != ".json":
            columns = {name: aliases, "caption": ("text",), "image": ("id", "image_id", "picture", "file_name")}
            table = read_table(path, columns, required=[name, "image"], free_text=["caption"])
            return {row.line: row[name] for row in table}
    return {}


def _captioned_pictures(path: Path, folder: Folder) -> Iterator[tuple[Entry, Path, Caption]]:
    listing = read_listing(path)
    recordings = recording_finder(Folder(path.parent), listing)
    # A picture's name counts from --images, wherever the file of captions lies.
    moved = [entry._replace(source=folder.path / path.name) for entry in listing.entries]
    pictures = FileFinder(folder, "picture", PICTURE_SUFFIXES, ((entry.picture, entry) for entry in moved))
    empty, found = [], 0
    for entry, among_pictures in zip(listing.entries, moved, strict=True):
        if (caption := usable_caption(entry, recordings)) is None:
            empty.append(entry.picture)
        elif picture := pictures.find(entry.picture, among_pictures):
            found += 1
            yield entry, picture, caption
    problems = [*listing.warnings, *pictures.warnings(), *recordings.warnings()]
    if empty:
        problems.append(f"{path}: skipped {counted(len(empty), 'empty caption')}: {first_few(empty)}.")
    if not found:
        raise SeesayError(" ".join([f"{path} has no caption of a picture in {folder.path}.", *problems]))
    for problem in problems:
        warn(problem)
