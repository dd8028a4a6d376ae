"""Pairing hypotheses with their references, by id or by position."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seesay.corpus.corpus import Picture
from seesay.corpus.names import NameMatcher
from seesay.errors import SeesayError, UsageError, counted, first_few, warn

# A caption is a string, or has `text` and `phones` as a corpus's Caption and a model's Description do.
Captions = Mapping[Any, Any] | Sequence[Any]


@dataclass(frozen=True)
class Items:
    """What is to be scored: for each id, one hypothesis and its references."""

    ids: list[str]
    hypotheses: list[Any]
    references: list[list[Any]] | None
    available: int  # how many ids have references, with a hypothesis or without

    def in_pairs(self) -> "Items":
        """An item for each pair of a hypothesis and one of its references."""
        groups = self.references or []
        owners = [n for n, group in enumerate(groups) for _ in group]
        ids, hypotheses = [self.ids[n] for n in owners], [self.hypotheses[n] for n in owners]
        return Items(ids, hypotheses, [[caption] for group in groups for caption in group], len(ids))


def join(hypotheses: Captions, references: Captions | None) -> Items:
    """Pair two mappings by id, or two lists by position. 7 and "7" are one id, as are "dog" and "dog.jpg"."""
    if references is not None and isinstance(hypotheses, Mapping) != isinstance(references, Mapping):
        raise UsageError("Give the hypotheses and the references both as mappings by id, or both as lists.")
    given = {key: group for key, group in by_id(hypotheses).items() if group}
    if not given:
        raise SeesayError(
            "There are no captions to score: the hypotheses are empty. Check that they are the right ones."
        )
    _refuse_repeats([key for key, group in given.items() if len(group) > 1])
    ids, firsts = list(given), [group[0] for group in given.values()]
    if references is None:
        return Items(ids, firsts, None, len(ids))

    known = by_id(references)
    if not any(known.values()):
        raise SeesayError(
            "There are no captions to score against: the references are empty. Check that they are the right ones."
        )
    if not isinstance(hypotheses, Mapping) and len(hypotheses) != len(references):
        raise SeesayError(
            f"There are {len(hypotheses):,} hypotheses and references for {len(references):,}. "
            "Lists are paired by position, so they must be equally long."
        )
    keys = ids
    if not given.keys() <= known.keys():
        found = list(map(NameMatcher(known).find, ids))
        if strangers := [key for key, match in zip(ids, found, strict=True) if match is None]:
            raise SeesayError(
                f"No references for {counted(len(strangers), 'id')} of the hypotheses: {first_few(strangers)}. "
                f"The references have ids such as {first_few(list(known))}. Add references, or leave those out."
            )
        keys = [match for match in found if match is not None]
        _refuse_repeats([key for key, count in Counter(keys).items() if count > 1])
    kept = [n for n, key in enumerate(keys) if known[key]]
    if bare := [own for own, key in zip(ids, keys, strict=True) if not known[key]]:
        if not kept:
            raise SeesayError(f"No reference is left for any hypothesis: {first_few(bare)}. Check the references.")
        warn(f"Left out {counted(len(bare), 'picture')} for which no reference is left: {first_few(bare)}.")
    available = sum(map(bool, known.values()))
    return Items([ids[n] for n in kept], [firsts[n] for n in kept], [known[keys[n]] for n in kept], available)


def on_shared_ids(systems: Sequence[Captions]) -> list[Captions]:
    """Each system's captions for the pictures that all describe, under the first one's ids."""
    if len(systems) == 1 or not all(isinstance(own, Mapping) for own in systems):
        return list(systems)
    named = list(map(by_id, systems))
    matches = [one_to_one({key: [key] for key in named[0]}, own) for own in named]
    shared = [key for key in named[0] if all(key in own for own in matches)]
    if not shared:
        raise SeesayError("The systems describe no picture in common. Check that they use the same ids.")
    if len(shared) < max(map(len, named)):
        sizes = " and ".join(f"{len(own):,}" for own in named)
        warn(f"The systems have {sizes} pictures; only the {len(shared):,} shared count.")
    return [{key: own[theirs[key]] for key in shared} for own, theirs in zip(named, matches, strict=True)]


def one_to_one(spellings: Mapping[str, Sequence[str]], known: Iterable[str]) -> dict[str, str]:
    """For each picture, the known name that one of its spellings means. No name serves two pictures."""
    matcher = NameMatcher(known)
    claims = defaultdict(list)
    for picture, own in spellings.items():
        if name := next(filter(None, map(matcher.find, own)), None):
            claims[name].append(picture)
    owners = {name: own[0] if len(own) == 1 else NameMatcher(own).find(name) for name, own in claims.items()}
    if unclear := [name for name, owner in owners.items() if owner is None]:
        warn(
            f"Could not pair {first_few(unclear)}: the name fits several pictures, such as "
            f"{first_few(claims[unclear[0]])}. Write it with its folder and its suffix."
        )
    return {owner: name for name, owner in owners.items() if owner}


def for_pictures(captions: Mapping[str, list[Any]], pictures: Iterable[Picture]) -> dict[str, list[Any]]:
    """A file's captions under the ids of the pictures that they describe."""
    names = one_to_one({picture.id: [picture.id, picture.path.as_posix()] for picture in pictures}, captions)
    return {key: captions[name] for key, name in names.items()}


def by_id(captions: Captions) -> dict[str, list[Any]]:
    """Each id's list of captions. The ids of a list are its positions, from 1."""
    if isinstance(captions, str | bytes) or not isinstance(captions, Mapping | Sequence):
        raise UsageError(f'Give captions by id, as in {{"dog.jpg": "a dog"}}, not as a {type(captions).__name__}.')
    groups: dict[str, list[Any]] = {}
    for key, value in captions.items() if isinstance(captions, Mapping) else enumerate(captions, 1):
        groups.setdefault(str(key), []).extend(value if isinstance(value, list | tuple) else [value])
    return groups


def _refuse_repeats(ids: list[str]) -> None:
    if ids:
        raise SeesayError(
            f"More than one hypothesis for {counted(len(ids), 'id')}: {first_few(ids)}. "
            "Keep one for each, and check that the hypotheses come before the references."
        )
