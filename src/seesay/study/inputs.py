"""Reading the files that a study is made from, and finding their pictures and recordings."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from seesay.consent import allows, consenting, person_key
from seesay.corpus.assemble import FileFinder, recording_finder, usable_caption
from seesay.corpus.caption_files import read_listing
from seesay.corpus.corpus import Caption
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing
from seesay.corpus.names import NameMatcher, short_ids
from seesay.corpus.read import captions_by_id
from seesay.corpus.speakers import settle_file
from seesay.corpus.table_columns import COLUMNS
from seesay.errors import SeesayError, UsageError, counted, first_few, note, place, recorded, warn
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.roles import RoleMap, Roles, column_key, mapped
from seesay.files.tables import read_table
from seesay.scoring.joining import one_to_one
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
    warnings: list[str] = field(default_factory=list)  # what reading them told the user


def read_inputs(
    captions: list[Path], images: Path, references: Path | None, controls: Path | None, roles: RoleMap = None
) -> Inputs:
    with recorded() as warnings, mapped(roles) as chosen:
        return replace(_read_inputs(captions, images, references, controls, chosen), warnings=warnings)


def _read_inputs(
    captions: list[Path], images: Path, references: Path | None, controls: Path | None, roles: Roles
) -> Inputs:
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
        listing = _shareable(read_listing(path, "hypothesis", roles), path, roles)
        systems = _column(path, listing, "system", ("model",), roles)
        for entry, picture, caption in _captioned_pictures(path, listing, folder):
            inputs.pairs.append(Pair(identify(picture), caption, systems.get(entry.line) or system))
    _warn_of_like_systems(inputs.pairs)
    if len(inputs.pairs) > MAX_PAIRS:
        raise SeesayError(f"A study holds at most {MAX_PAIRS:,} captions. Rate a sample of them.")

    if controls:
        listing = _shareable(read_listing(controls, roles=roles), controls, roles)
        kinds = _column(controls, listing, "role", ("kind", "quality", "control", "type"), roles)
        for entry, picture, caption in _captioned_pictures(controls, listing, folder):
            role, is_example = _role(kinds.get(entry.line, ""), place(controls, entry.line))
            pair = Pair(identify(picture), caption, role=role)
            (inputs.examples if is_example else inputs.controls).append(pair)

    known = (
        _shareable_references(references, roles) if references else _flickr_references(folder.path, inputs.pairs, roles)
    )
    inputs.references = references_for(list(inputs.pictures), known)
    if references and not inputs.references:
        raise SeesayError(f"{references} has no caption for any of these pictures. Name them alike in both files.")
    files = NameMatcher(ids)
    spare = (Path(found) for name in known if (found := files.find(name)) and ids[found] not in inputs.pictures)
    names = list(map(identify, islice(spare, _SPARE_PICTURES)))
    inputs.references |= references_for(names, known)
    return inputs


def _role(cell: str, source: str) -> tuple[Role, bool]:
    """Which end of the scale a row of the control file is for, and whether it is an example."""
    said = column_key(cell).removeprefix("very").removesuffix("control")
    if said.removesuffix("example") not in ("good", "bad"):
        raise SeesayError(
            f"{source}: give each control a `role` column that says good, bad, good example or bad example."
        )
    return "good" if said.startswith("good") else "bad", said.endswith("example")


def read_references(path: Path, roles: Roles) -> dict[str, list[Caption]]:
    """People's captions, from a corpus folder or a file of captions."""
    if path.is_dir():
        return captions_by_id(path, "reference", roles=roles)
    listing = read_listing(path, "reference", roles)
    found, recordings = defaultdict(list), recording_finder(Folder(path.parent), listing)
    settle_file(listing, path, recordings.of_entry, roles=roles)
    for entry in listing.entries:
        if caption := usable_caption(entry, recordings):
            found[entry.picture].append(caption)
    for message in listing.warnings:
        warn(message)
    return found


def _shareable_references(path: Path, roles: Roles) -> dict[str, list[Caption]]:
    """Raters see or hear references as controls, and the study's file holds them all."""
    known = read_references(path, roles)
    _check_consent([caption for own in known.values() for caption in own], path)
    kept = {name: [caption for caption in own if allows(caption, "share")] for name, own in known.items()}
    return {name: own for name, own in kept.items() if own}


def _shareable(listing: Listing, path: Path, roles: Roles) -> Listing:
    settle_file(listing, path, recording_finder(Folder(path.parent), listing).of_entry, roles=roles)
    _check_consent([entry.caption for entry in listing.entries], path)
    return replace(listing, entries=[entry for entry in listing.entries if allows(entry.caption, "share")])


def _check_consent(captions: list[Caption], path: Path) -> None:
    """Say who is left out, or that no consent is recorded. The bundled models' captions need none."""
    if any(caption.consent is not None or caption.ids or caption.speaker or caption.audio for caption in captions):
        consenting(captions, "share", path)


def references_for(pictures: list[str], known: dict[str, list[Caption]]) -> dict[str, list[Caption]]:
    """A name that fits several of the pictures is a reference for none."""
    names = one_to_one({picture: [picture] for picture in pictures}, known)
    return {picture: known[names[picture]] for picture in pictures if picture in names}


def _flickr_references(images: Path, pairs: list[Pair], roles: Roles) -> dict[str, list[Caption]]:
    """Flickr8k's own captions, if these are its pictures and the captions under study are in its language."""
    places = (folder / text for folder in (images, images.parent) for text in ("", "Flickr8k_text"))
    path = next((path for folder in places if (path := folder / "Flickr8k.token.txt").is_file()), None)
    words = [word for pair in pairs for word in (pair.caption.text or "").lower().split()]
    if path is None or not words:
        return {}
    known = read_references(path, roles)
    vocabulary = {word for own in known.values() for caption in own for word in (caption.text or "").lower().split()}
    if sum(word in vocabulary for word in words) < 0.7 * len(words):
        return {}
    note(f"Using {path} as references.")
    return known


def _system_names(paths: list[Path]) -> list[str]:
    choices = ([p.stem for p in paths], [p.name for p in paths], [p.resolve().parent.name for p in paths])
    return next((names for names in choices if len(set(names)) == len(paths)), [str(p) for p in paths])


def _warn_of_like_systems(pairs: list[Pair]) -> None:
    spellings = defaultdict(list)
    for system in dict.fromkeys(pair.system for pair in pairs):
        spellings[person_key(system)].append(repr(system))
    for names in spellings.values():
        if len(names) > 1:
            warn(f"{' and '.join(names)} count as different systems. If they are one, spell them alike.")


def _column(path: Path, listing: Listing, name: str, aliases: tuple[str, ...], roles: Roles) -> dict[int | None, str]:
    """A further column of a table of captions, by line."""
    if listing.layout != "table" or (len(listing.entries) < 2 and path.suffix.lower() == ".json"):
        return {}
    table = read_table(path, {name: aliases, **COLUMNS.aliases}, free_text=COLUMNS.free_text, roles=roles)
    if "tokens" in table.columns and not roles.asked_for(name):  # `describe` keeps a fingerprint under "model"
        table = read_table(path, {name: (), **COLUMNS.aliases}, free_text=COLUMNS.free_text, roles=roles)
    return {row.line: row.get(name, "") for row in table}


def _captioned_pictures(path: Path, listing: Listing, folder: Folder) -> Iterator[tuple[Entry, Path, Caption]]:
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
