"""ELAN and Praat files in which a tier names the picture that is being described."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from seesay.consent import person_key
from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing
from seesay.corpus.names import split_ending
from seesay.corpus.tier_roles import (
    SpeakerIntervals,
    is_skipped,
    mapped_tiers,
    role_of,
    speaker_of,
    speaker_tiers,
    unmet_roles,
    untimed_labels,
    within,
)
from seesay.errors import SeesayError, counted, first_few
from seesay.files.audio import AUDIO_SUFFIXES
from seesay.files.columns import took_and_left
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tiers import Annotations, Interval, Tier, read_tiers

TIER_FILES = r"[^/]*\.(eaf|textgrid)"

_CUT_ITEM = re.compile(r"item \d+\b")
_SAYMORE_FILE = re.compile(r"\.\w{2,4}\.annotations$", re.IGNORECASE)
_SAYMORE_ROLE = re.compile(r"(_(source|original))?(_standardaudio)?$", re.IGNORECASE)


class NoPictureTierError(SeesayError):
    """Nothing says which picture an ELAN or Praat file is about."""


def annotated_listing(paths: Sequence[Path], folder: Folder, roles: Roles) -> Listing:
    """Exported copies serve only if the ELAN files do not."""
    originals, praat = without_copies(paths), [path for path in paths if path.suffix.lower() != ".eaf"]
    try:
        return _listing(originals, folder, roles)
    except NoPictureTierError as error:
        if praat in ([], originals):
            raise
        reason = error
    try:
        listing = _listing(praat, folder, roles)
    except NoPictureTierError as error:
        raise NoPictureTierError(f"{reason} {error}") from None
    return replace(listing, warnings=[f"Not read: {reason}", *listing.warnings])


def without_copies(paths: Sequence[Path]) -> list[Path]:
    """A TextGrid with an ELAN file's name is usually its exported copy."""
    elan = [path for path in paths if path.suffix.lower() == ".eaf"]
    names = set(map(_own_name, elan))
    return elan + [path for path in paths if _own_name(path) not in names]


def _listing(paths: Sequence[Path], folder: Folder, roles: Roles) -> Listing:
    elan = any(path.suffix.lower() == ".eaf" for path in paths)
    listing, refusals = Listing("elan" if elan else "praat", []), []
    files = {path: read_tiers(path) for path in paths}
    files_by_doubt = defaultdict(list)
    unmet = {path: unmet_roles(annotations.tiers, roles) for path, annotations in files.items()}
    unmet_by_all = set.intersection(*unmet.values())
    for path, annotations in files.items():
        doubts: list[str] = []
        if lacking := sorted(unmet[path] - unmet_by_all):
            doubts.append(f"skipped for lack of {first_few(roles.asked_for(lacking[0]))}, which --map names.")
        else:
            try:
                listing.entries += _entries(annotations, path, folder, doubts, roles)
            except NoPictureTierError as error:
                refusals.append((path.name, error))
        for doubt in doubts:
            files_by_doubt[doubt].append(path.name)
    if len(refusals) == len(paths):
        raise refusals[0][1]
    listing.warnings += [f"{first_few(names)}: {doubt}" for doubt, names in files_by_doubt.items()]
    if names := [name for name, _ in refusals]:
        listing.warnings.append(f"Skipped {counted(len(names), 'file')} with no picture tier: {first_few(names)}.")
    return listing


def transcribed(path: Path, folder: Folder, warnings: list[str], roles: Roles = NO_ROLES) -> list[Caption]:
    """Every utterance of a file with its stretch of the recording, whatever it is about."""
    annotations, doubts = read_tiers(path), list[str]()
    speeches = [SpeakerIntervals(speaker, path) for speaker in speaker_tiers(annotations.tiers, doubts, roles)]
    items = [item for tier in annotations.tiers if tier.name == "note" for item in tier.intervals]
    items = [item for item in items if _CUT_ITEM.match(item.label)]
    said = [pair for speech in speeches for pair in speech.during(_whole_file(annotations))]
    spoken = _spoken_tiers(annotations.tiers)
    people = list({speaker_of(tier) for tier in spoken})
    if len(people) == 1:  # what `cut` found, and nobody has transcribed yet
        blank = [item for item in items if not any(within(tier, item) for tier in spoken)]
        said += [(item, Caption(speaker=people[0])) for item in blank]
    captions = _recorded(said, annotations, path, folder, doubts)
    warnings += [f"{path}: {doubt}" for doubt in doubts]
    return captions


def _spoken_tiers(tiers: Sequence[Tier]) -> list[Tier]:
    return [tier for tier in tiers if role_of(tier) in ("caption", "words", "phones")]


def _recorded(
    said: list[tuple[Interval, Caption]], annotations: Annotations, path: Path, folder: Folder, doubts: list[str]
) -> list[Caption]:
    """Each caption with its stretch of its speaker's recording."""
    speakers = dict.fromkeys(caption.speaker for _, caption in said)
    found = {speaker: find_recording(annotations, path, folder, speaker, doubts) for speaker in speakers}
    return [replace(caption, audio=_stretch(*found[caption.speaker], span)) for span, caption in said]


def _entries(annotations: Annotations, path: Path, folder: Folder, doubts: list[str], roles: Roles) -> list[Entry]:
    filled = [tier for tier in annotations.tiers if tier.intervals]
    if picture_tier := _picture_tier(filled, path, folder, doubts, roles):
        shown = _pictures_shown(picture_tier)
    else:
        shown = [_picture_of_its_name(annotations, path, folder)]
    doubts += untimed_labels([picture_tier] if picture_tier else [])
    tiers = [tier for tier in annotations.tiers if tier is not picture_tier]
    speeches = [SpeakerIntervals(speaker, path) for speaker in speaker_tiers(tiers, doubts, roles)]
    spoken = _spoken_tiers(tiers)
    people = list({speaker_of(tier) for tier in spoken})
    untranscribed = Caption(speaker=people[0] if len(people) == 1 else None)
    # Stretches to skip, and those of speakers who may have been left out.
    unwanted = [speech.skipped for speech in speeches] + (spoken if len(people) > 1 else [])
    labels, captions = [], []
    for picture in shown:
        said = [item for speech in speeches for item in speech.during(picture)]
        if not said:  # it still has its stretch of the recording
            usable = not any(within(tier, picture) for tier in unwanted)
            said = [(picture if usable else Interval(0, 0, ""), untranscribed)]
        labels += [picture.label] * len(said)
        captions += said
    if starts := [f"{item.start:g} s" for speech in speeches for item in speech.outside(shown)]:
        doubts.append(f"skipped {counted(len(starts), 'label')} outside every picture, at {first_few(starts)}.")
    recorded = _recorded(captions, annotations, path, folder, doubts)
    return [Entry(label, caption, path) for label, caption in zip(labels, recorded, strict=True)]


def _whole_file(annotations: Annotations) -> Interval:
    return Interval(annotations.start, math.inf, "")


def _stretch(audio: Path | None, origin: float, span: Interval) -> Recording | None:
    if audio is None or span.end <= span.start:
        return None
    end = span.end + origin if span.end < math.inf else None
    return Recording(audio, max(span.start + origin, 0), end)


def _picture_tier(tiers: list[Tier], path: Path, folder: Folder, doubts: list[str], roles: Roles) -> Tier | None:
    """The tier that is chosen or called so, or else one whose labels mostly name pictures."""

    def names_picture(label: str) -> bool:
        has_suffix = Path(label).suffix.lower() in PICTURE_SUFFIXES
        return has_suffix or bool(folder.find(label, path, PICTURE_SUFFIXES))

    named = mapped_tiers("image", tiers, roles)
    if named is not None:
        return next(iter(named), None)
    named = [tier for tier in tiers if role_of(tier) == "image"]
    if len(named) == 1:
        return named[0]
    for tier in named + [tier for tier in tiers if role_of(tier) in (None, "other")]:
        labels = [item.label.strip() for item in tier.intervals[:20]]
        files = [label for label in labels if names_picture(label)]
        if 2 * len(files) > len(labels):
            if left := [other.name for other in named if other is not tier]:
                doubts.append(took_and_left("picture", [tier.name], left))
            return tier
    return None


def _pictures_shown(tier: Tier) -> list[Interval]:
    next_starts = [item.start for item in tier.intervals[1:]] + [math.inf]
    return [  # a point lasts until the next picture
        Interval(item.start, item.end if item.end > item.start else later, item.label.strip())
        for item, later in zip(tier.intervals, next_starts, strict=True)
        if not is_skipped(item.label)
    ]


def _own_name(path: Path) -> str:
    """The name that a file shares with its recording: dog, for dog.wav.annotations.eaf."""
    return _SAYMORE_FILE.sub("", path.stem)


def _picture_of_its_name(annotations: Annotations, path: Path, folder: Folder) -> Interval:
    """dog.jpg, for dog.eaf, dog_2.eaf and SayMore's dog_Source.wav.annotations.eaf."""
    session = _SAYMORE_ROLE.sub("", _own_name(path), count=1)
    for name in (_own_name(path), session, split_ending(session)[0]):
        if folder.find(f"{name}.jpg", path, PICTURE_SUFFIXES):
            return _whole_file(annotations)._replace(label=f"{name}.jpg")
    tiers = [tier for tier in annotations.tiers if tier.intervals][:20]
    found = ", ".join(f"{tier.name!r} ({counted(len(tier.intervals), 'label')})" for tier in tiers) or "none"
    raise NoPictureTierError(
        f"{path}: no tier names a picture. Its tiers are: {found}. Add a tier called 'picture' whose "
        "labels are the pictures' file names, or give this file the name of its one picture."
    )


def find_recording(
    annotations: Annotations, path: Path, folder: Folder, speaker: str | None = None, doubts: list[str] | None = None
) -> tuple[Path | None, float]:
    """The speaker's recording, and where in it the annotations' time 0 lies."""
    linked: dict[str, tuple[Path, float]] = {}  # one for each microphone, in whatever formats it was saved
    for media in annotations.media:
        for name in media.names:
            if len(found := folder.find(name, path, AUDIO_SUFFIXES)) == 1:
                linked.setdefault(found[0].stem, (found[0], media.origin))
                break
    named = [own for name, own in linked.items() if speaker and _name_words(speaker) <= _name_words(name)]
    if len(named) == 1:
        return named[0]
    if linked:
        first, *others = linked.values()
        if doubts is not None and (left := [file.name for file, _ in others if file.suffix.lower() != ".mp4"]):
            doubts.append(
                f"took {first[0].name} as the recording{f' of {speaker}' if speaker else ''}, and left "
                f"{first_few(left)}. If each speaker has a microphone, put their name in its file's name."
            )
        return first
    origin = annotations.media[0].origin if annotations.media else 0.0 - annotations.start
    if len(found := folder.find(f"{_own_name(path)}.wav", path, AUDIO_SUFFIXES)) == 1:
        return found[0], origin
    missing = [name for media in annotations.media for name in media.names]
    return (Path(missing[0]) if missing else None), origin  # to be reported with the other missing files


def _name_words(name: str) -> set[str]:
    return set(re.split(r"[-_ .]+", person_key(name)))
