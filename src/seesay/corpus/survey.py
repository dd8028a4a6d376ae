"""What a corpus holds and what is wrong with it, for `seesay check`."""

import hashlib
import re
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from seesay.consent import USES
from seesay.corpus.corpus import NO_PICTURE, SPLITS, Caption, Corpus, Picture, Recording
from seesay.errors import counted, first_few, warn
from seesay.files.audio import AudioError, audio_seconds
from seesay.files.pictures import PictureError, load_picture
from seesay.files.progress import track
from seesay.language.phones import split_phones, strip_stress

RARE_BELOW = 5  # occurrences: too few to learn from, and often a typing slip

_LOST_LETTERS = re.compile(r"[a-z]\?+[a-z]|\ufffd")


@dataclass(frozen=True)
class Survey:
    """The fields are the keys of `seesay check --json`."""

    name: str
    layout: str
    pictures: int
    captions: int
    splits: dict[str, int]  # pictures in each
    written: int  # captions with text
    transcribed: int  # captions with phones
    recorded: int
    hours: float | None  # None if the files were not opened
    translated: int
    speakers: int
    consent: dict[str, int] | None  # the captions that allow each use; None if nothing is recorded
    held_out: int  # the pictures that the corpus itself puts in dev or test
    phones: dict[str, int]  # commonest first
    rare_phones: dict[str, list[str]]  # the pictures in whose captions each stands
    missing: list[str]
    unreadable: list[str]
    warnings: list[str]


def survey_corpus(corpus: Corpus, open_files: bool = True) -> Survey:
    """Count what the corpus holds. With `open_files`, also try every picture and recording."""
    captions = corpus.captions
    recordings = [caption.audio for caption in captions if caption.audio]
    pictures = tuple(picture for picture in corpus.pictures if picture.path != NO_PICTURE)
    splits = Counter(picture.split for picture in pictures)
    phones, rare = _inventory(corpus)
    found: list[str] = []
    unreadable: list[str] = []
    hours = None
    if open_files:
        _try_pictures(pictures, unreadable, found)
        hours = round(_total_seconds(recordings, unreadable, found) / 3600, 6)
    if unreadable:
        found.append(f"{counted(len(unreadable), 'file')} cannot be read. {' '.join(unreadable[:3])}")
    if rare:
        found.append(
            f"{counted(len(rare), 'phone')} with fewer than {RARE_BELOW} uses: {first_few(list(rare))}. "
            "Look for typing slips."
        )
    if doubtful := [picture.id for picture in corpus.pictures if _has_lost_letters(picture)]:
        found.append(
            f"Question marks stand inside words in the captions of {first_few(doubtful)}. "
            "If they are not glottal stops, letters were lost in saving: "
            "save the original as 'CSV UTF-8' or .xlsx."
        )
    if uncredited := [picture.id for picture in pictures if _lacks_credit(picture)]:
        found.append(
            f"The licence of {first_few(uncredited)} asks for a credit. Fill the column 'credit' before you share."
        )
    if pictures and not splits["train"]:
        found.append("No picture is in the train split, so this corpus serves only for evaluation.")
    for message in found:
        warn(message)
    return Survey(
        name=corpus.name,
        layout=corpus.layout,
        pictures=len(pictures),
        captions=len(captions),
        splits={name: splits[name] for name in SPLITS if splits[name]},
        written=sum(bool(caption.text) for caption in captions),
        transcribed=sum(bool(caption.phones) for caption in captions),
        recorded=len(recordings),
        hours=hours,
        translated=sum(bool(caption.translation) for caption in captions),
        consent=_allowed(captions),
        held_out=sum(picture.held_out for picture in pictures),
        speakers=len({caption.speaker for caption in captions} - {None}),
        phones=phones,
        rare_phones=rare,
        missing=list(corpus.missing),
        unreadable=unreadable,
        warnings=[*corpus.warnings, *found],
    )


def _has_lost_letters(picture: Picture) -> bool:
    return any(_LOST_LETTERS.search(own.phones or own.text or "") for own in picture.captions)


def _lacks_credit(picture: Picture) -> bool:
    is_owed = any(re.search(r"\bBY\b|[Aa]ttribution|/by\b|cc.by", own.licence or "") for own in picture.captions)
    return is_owed and not any(own.credit for own in picture.captions)


def _allowed(captions: list[Caption]) -> dict[str, int] | None:
    if all(caption.consent is None for caption in captions):
        return None
    return {use: sum(use in (caption.consent or ()) for caption in captions) for use in USES}


def _inventory(corpus: Corpus) -> tuple[dict[str, int], dict[str, list[str]]]:
    counts: Counter[str] = Counter()
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for picture in corpus.pictures:
        for caption in picture.captions:
            phones = strip_stress(split_phones(caption.phones)) if caption.phones else []
            counts.update(phones)
            for phone in phones:
                if counts[phone] < RARE_BELOW:
                    places[phone][picture.id] = None
    ranked = dict(counts.most_common())
    return ranked, {phone: list(places[phone]) for phone, count in ranked.items() if count < RARE_BELOW}


def _try_pictures(pictures: tuple[Picture, ...], unreadable: list[str], warnings: list[str]) -> None:
    copies = defaultdict(list)
    with ThreadPoolExecutor(4) as pool:
        results = track(pool.map(_fingerprint, pictures), "Opening pictures", len(pictures))
        for result, picture in zip(results, pictures, strict=True):
            if isinstance(result, PictureError):
                unreadable.append(str(result))
            else:
                copies[result].append(picture)
    leaks = [same for same in copies.values() if len({picture.split for picture in same}) > 1]
    if leaks:
        names = [" = ".join(f"{picture.id} ({picture.split})" for picture in same[:4]) for same in leaks]
        warnings.append(
            f"{counted(len(leaks), 'picture')} in two splits under different names: {first_few(names)}. "
            "Keep one copy, or the scores will be too high."
        )


def _fingerprint(picture: Picture) -> bytes | PictureError:
    """A hash of the pixels, which ignores the file's metadata."""
    try:
        return hashlib.sha256(load_picture(picture.path, at_least=64).tobytes()).digest()
    except PictureError as error:
        return error


def _total_seconds(recordings: list[Recording], unreadable: list[str], warnings: list[str]) -> float:
    lengths: dict[Path, float] = {}
    for path in track(dict.fromkeys(recording.path for recording in recordings), "Opening recordings"):
        try:
            lengths[path] = audio_seconds(path)
        except AudioError as error:
            unreadable.append(str(error))
    total, too_late = 0.0, []
    for recording in dict.fromkeys(recordings):
        if (length := lengths.get(recording.path)) is not None:
            start, end = recording.start or 0.0, length if recording.end is None else recording.end
            total += max(0.0, min(end, length) - start)
            if max(start, end) > length + 0.1:
                too_late.append(f"{recording.path.name} ({start:g} to {end:g} s, of {length:.1f} s)")
    if too_late:
        warnings.append(
            f"{counted(len(too_late), 'caption')} with times past the recording's end: {first_few(too_late)}. "
            "Times are in seconds."
        )
    return total
