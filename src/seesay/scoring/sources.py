"""The forms in which captions are given to score: files, mappings, lists, or COCO's records."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from seesay.consent import consenting
from seesay.corpus.caption_files import NoIdsError
from seesay.corpus.corpus import Caption, Corpus
from seesay.corpus.layouts.coco import json_listing
from seesay.corpus.read import captions_by_id, read_corpus
from seesay.corpus.table_columns import Side
from seesay.errors import SeesayError, UsageError, counted, warn
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.text import read_lines
from seesay.scoring.joining import Captions, by_id, one_to_one

ById = dict[str, list[Any]]

PathLike = str | os.PathLike[str]
Source: TypeAlias = PathLike | Captions  # references may also be a list of paths


def read_plain_files(paths: Sequence[Path], parallel: bool, roles: Roles) -> list[list[str]]:
    """The lines of plain files, to pair with a list."""
    for path in paths:
        if not parallel and _with_ids(path, None, roles):
            raise UsageError(f"{path} names its pictures, so it cannot be paired with a list. Give a mapping by id.")
    files = [read_lines(path) for path in paths]
    if len(set(map(len, files))) > 1:
        sizes = ", ".join(f"{path} has {len(lines)}" for path, lines in zip(paths, files, strict=True))
        raise SeesayError(f"Files that pair with a list need as many lines each: {sizes}.")
    return files


def read_score_files(
    paths: Sequence[Path], parallel: bool = False, systems: int = 1, ids: Iterable[str] = (), roles: Roles = NO_ROLES
) -> list[ById]:
    """Each file's captions by id: first the systems' files, then references.

    In parallel files the id is the line's number. `ids` are those of hypotheses that are in no file.
    """
    if not parallel:
        files = [_with_ids(path, "hypothesis", roles) for path in paths[:systems]]
        described = {*ids, *chain.from_iterable(filter(None, files))}
        files += [_with_ids(path, "reference", roles, described) for path in paths[systems:]]
        plain = [path for path, captions in zip(paths, files, strict=True) if captions is None]
        if not plain:
            return [captions or {} for captions in files]
        for path, captions in zip(paths, files, strict=True):
            # A tab after a caption's first word makes that word look like an id.
            if captions and not all(map(str.isalpha, captions)):
                raise SeesayError(
                    f"{path} names its pictures and {plain[0]} does not, so they cannot be paired. "
                    f"Start each line of {plain[0]} with its picture's name and a tab, "
                    "or pass --parallel to pair whole lines by position."
                )
    return _read_parallel(paths)


def merged(files: Sequence[ById]) -> ById:
    """The captions of several files together, by the ids of the first that has them."""
    together: ById = {}
    for captions in files:
        earlier = one_to_one({key: [key] for key in captions}, together) if together else {}
        for key, group in captions.items():
            together.setdefault(earlier.get(key, key), []).extend(group)
    return together


def _with_ids(path: Path, side: Side, roles: Roles, apart: Collection[str] = ()) -> ById | None:
    try:
        return captions_by_id(path, side, apart, roles)
    except NoIdsError:
        return None


def _read_parallel(paths: Sequence[Path]) -> list[ById]:
    files = [read_lines(path) for path in paths]
    # Blank lines at a file's end may be empty captions or mere padding: the longest text decides.
    ends = [max((n for n, line in enumerate(lines, 1) if line.strip()), default=0) for lines in files]
    size, longest = max(ends), paths[ends.index(max(ends))]
    for path, lines in zip(paths, files, strict=True):
        if len(lines) < size:
            raise SeesayError(
                f"{path} has {len(lines)} lines and {longest} has {size}. Parallel files need one line "
                "for each picture, in the same order; an empty line stands for a missing caption."
            )
    used = [n for n in range(size) if any(lines[n].strip() for lines in files)]
    return [{str(n + 1): [lines[n]] for n in used} for lines in files]


def gather(
    systems: Sequence[Source], references: Source | None, parallel: bool = False, roles: Roles = NO_ROLES
) -> tuple[list[Captions], Captions | None]:
    """Each system's captions and the references: all by position if one is a plain list, else all by id."""
    sources = [*systems, *_each_source(references)]
    paths = [_existing(own) for own in sources if isinstance(own, str | os.PathLike)]
    given = [own for own in sources if not _is_path(own)]
    named = list(map(_by_own_ids, given))
    by_position = any(isinstance(own, Sequence) for own in named)
    read: Sequence[Any] = []
    if by_position:
        read = read_plain_files(paths, parallel, roles)
    elif paths:
        ids = (key for own in named for key in by_id(own))
        read = read_score_files(paths, parallel, sum(map(_is_path, systems)), ids, roles)

    from_files, from_memory = iter(read), iter(given if by_position else named)
    sides: list[Any] = [next(from_files if _is_path(own) else from_memory) for own in sources]
    hypotheses, known = sides[: len(systems)], sides[len(systems) :]
    if not known or not _is_path(sources[-1]):
        return hypotheses, known[0] if known else None
    together = merged(list(map(by_id, known)))
    return hypotheses, list(together.values()) if by_position else without_refused(together)


def read_references(references: Source, roles: Roles = NO_ROLES) -> ById:
    """References that name their pictures."""
    groups = []
    for source in _each_source(references):
        if isinstance(source, str | os.PathLike):
            groups.append(captions_by_id(Path(source), "reference", roles=roles))
        elif isinstance(named := _by_own_ids(source), Mapping):
            groups.append(by_id(named))
        else:
            raise UsageError('Give the references by picture, as in {"dog.jpg": ["a dog"]}, or name a file.')
    return without_refused(merged(groups))


def scored_corpus(corpus: str | Path | Corpus, captions: str | Path | None = None, roles: Roles = NO_ROLES) -> Corpus:
    """The corpus, read if need be, without the captions whose speakers allow nothing."""
    if not isinstance(corpus, Corpus):
        corpus = read_corpus(Path(corpus), Path(captions) if captions else None, roles=roles)
    return corpus.allowing("any")


def without_refused(groups: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    """Each picture's references, but for those whose speakers allow nothing. Python may give plain strings."""
    asked = [own if isinstance(own, Caption) else Caption() for group in groups.values() for own in group]
    kept = set(map(id, consenting(asked, "any", "the references")))
    return {key: [c for c in group if id(c) in kept or not isinstance(c, Caption)] for key, group in groups.items()}


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _each_source(references: Source | None) -> list[Source]:
    """A list is one of files if it starts with a path, or with the name of a file that exists."""
    if references is None:
        return []
    first = references[0] if isinstance(references, list | tuple) and references else None
    is_file = isinstance(first, os.PathLike) or (isinstance(first, str) and "." in first and os.path.isfile(first))
    return list(references) if is_file else [references]  # type: ignore[arg-type]


def _existing(path: PathLike) -> Path:
    if isinstance(path, str) and not os.path.exists(path):
        raise SeesayError(
            f'There is no file {path[:80]!r}. Give captions by id, as in {{"dog.jpg": "a dog"}}, or name a file.'
        )
    return Path(path)


def _by_own_ids(captions: Any) -> Any:
    """COCO's records, or a model's descriptions, by the ids that they hold. Other captions stay as they are."""
    if isinstance(captions, list | tuple) and captions:
        if all(getattr(own, "id", None) for own in captions):
            return _grouped([(own.id, own) for own in captions])
        if all(isinstance(own, dict) and "image_id" in own for own in captions):
            captions = {"annotations": list(captions)}
    if not isinstance(captions, dict) or not _is_coco(captions):
        return captions
    listing = json_listing(captions, Path("The captions"))
    if listing.discarded:
        flagged = counted(len(listing.discarded), "caption")
        warn(f"Left out {flagged} marked is_precanned or is_rejected, as VizWiz's scorer does.")
    groups = _grouped([(entry.id or entry.picture, entry.caption) for entry in listing.entries])
    return groups | {key: [] for key in listing.discarded if key not in groups}


def _is_coco(document: dict[Any, Any]) -> bool:
    records = document.get("annotations") or document.get("images")
    return isinstance(records, list) and bool(records) and isinstance(records[0], dict)


def _grouped(pairs: Sequence[tuple[str, Any]]) -> ById:
    groups: ById = {}
    for key, caption in pairs:
        groups.setdefault(key, []).append(caption)
    return groups
