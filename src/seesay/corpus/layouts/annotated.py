"""ELAN and Praat files in which a tier names the picture that is being described."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing, clean_caption
from seesay.corpus.names import split_ending
from seesay.corpus.tier_roles import (
    SpeakerTiers,
    is_skipped,
    mapped_tiers,
    role_of,
    speaker_of,
    speaker_tiers,
    unmet_roles,
)
from seesay.errors import SeesayError, counted, first_few
from seesay.files.audio import AUDIO_SUFFIXES
from seesay.files.columns import took_and_left
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.roles import asked_for
from seesay.files.tiers import Annotations, Interval, Tier, read_tiers

_SHORTEST_UTTERANCE = 0.5  # seconds; a tier of shorter labels without spaces holds single phones or words
_SAYMORE_FILE = re.compile(r"\.\w{2,4}\.annotations$", re.IGNORECASE)
_SAYMORE_ROLE = re.compile(r"(_(source|original))?(_standardaudio)?$", re.IGNORECASE)


class NoPictureTierError(SeesayError):
    """Nothing says which picture an ELAN or Praat file is about."""


def annotated_listing(paths: Sequence[Path], folder: Folder) -> Listing:
    elan = any(path.suffix.lower() == ".eaf" for path in paths)
    listing, refusals = Listing("elan" if elan else "praat", []), []
    files = {path: read_tiers(path) for path in paths}
    files_by_doubt = defaultdict(list)
    unmet = {path: unmet_roles(annotations.tiers) for path, annotations in files.items()}
    unmet_by_all = set.intersection(*unmet.values())
    for path, annotations in files.items():
        doubts: list[str] = []
        if roles := sorted(unmet[path] - unmet_by_all):
            doubts.append(f"skipped for lack of {first_few(asked_for(roles[0]))}, which --map names.")
        else:
            try:
                listing.entries += _entries(annotations, path, folder, doubts)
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


def transcribed(path: Path, folder: Folder, warnings: list[str]) -> list[Caption]:
    """Every utterance of a file with its stretch of the recording, whatever it is about."""
    annotations, doubts = read_tiers(path), list[str]()
    audio, origin = find_recording(annotations, path, folder)
    speakers = speaker_tiers(annotations.tiers, doubts)
    warnings += [f"{path}: {doubt}" for doubt in doubts]
    return [
        replace(caption, audio=_stretch(audio, origin, span))
        for speaker in speakers
        for span, caption in _Speech(speaker, path).during(_whole_file(annotations))
    ]


def _entries(annotations: Annotations, path: Path, folder: Folder, doubts: list[str]) -> list[Entry]:
    picture_tier = _picture_tier([tier for tier in annotations.tiers if tier.intervals], path, folder, doubts)
    shown = _pictures_shown(picture_tier) if picture_tier else [_picture_of_its_name(annotations, path, folder)]
    audio, origin = find_recording(annotations, path, folder)
    tiers = [tier for tier in annotations.tiers if tier is not picture_tier]
    speeches = [_Speech(speaker, path) for speaker in speaker_tiers(tiers, doubts)]
    people = {speaker_of(tier) for tier in tiers if role_of(tier) in ("caption", "words", "phones")}
    only_speaker = next(iter(people)) if len(people) == 1 else None
    # With no word of it, what was said may be a stretch to skip, or somebody who was left out.
    unwanted = [tier for tier in tiers if len(people) > 1 and role_of(tier) in ("caption", "words", "phones")]
    unwanted += [speech.skipped for speech in speeches]
    entries = []
    for picture in shown:
        said = [item for speech in speeches for item in speech.during(picture)]
        if not said:  # a picture that is not yet transcribed still has its stretch of the recording
            usable = not any(_within(tier, picture) for tier in unwanted)
            said = [(picture if usable else Interval(0, 0, ""), Caption(speaker=only_speaker))]
        for span, caption in said:
            entries.append(Entry(picture.label, replace(caption, audio=_stretch(audio, origin, span)), path))
    if starts := [f"{item.start:g} s" for speech in speeches for item in speech.outside(shown)]:
        doubts.append(f"skipped {counted(len(starts), 'label')} outside every picture, at {first_few(starts)}.")
    return entries


def _whole_file(annotations: Annotations) -> Interval:
    return Interval(annotations.start, math.inf, "")


def _stretch(audio: Path | None, origin: float, span: Interval) -> Recording | None:
    if audio is None or span.end <= span.start:
        return None
    return Recording(audio, max(span.start + origin, 0), span.end + origin if span.end < math.inf else None)


class _Speech:
    """What one speaker says, by time."""

    def __init__(self, own: SpeakerTiers, path: Path) -> None:
        self._speaker, self._path = own.speaker, path
        tiers = {role: _labels(tier, skipped=False) for role, tier in own.tiers.items()}
        self._text = tiers.get("caption") or tiers.get("words")
        self._phones, self._translation = tiers.get("phones"), tiers.get("translation")
        # The tier of whole utterances. Without one, single words or phones are joined.
        self._whole = next(filter(_holds_utterances, (tiers.get("caption"), self._phones)), None)
        self.skipped = _labels(next(iter(own.tiers.values())), skipped=True)

    def during(self, picture: Interval) -> Iterator[tuple[Interval, Caption]]:
        for span in _within(self._whole, picture) if self._whole else [self._trimmed(picture)]:
            text, phones = (self._joined(tier, span) for tier in (self._text, self._phones))
            if text or phones:
                translation = self._joined(self._translation, span)
                yield span, Caption(text, phones, speaker=self._speaker, translation=translation)

    def outside(self, shown: Sequence[Interval]) -> list[Interval]:
        tier = self._whole or self._text or self._phones
        inside = {item for picture in shown for item in _within(tier, picture)}
        return [item for item in tier.intervals if item not in inside] if tier else []

    def _trimmed(self, picture: Interval) -> Interval:
        """The picture's stretch; only its labelled part, if some of it is to be skipped."""
        items = _within(self._text or self._phones, picture)
        return Interval(items[0].start, items[-1].end, "") if items and _within(self.skipped, picture) else picture

    def _joined(self, tier: Tier | None, span: Interval) -> str | None:
        return clean_caption(" ".join(item.label for item in _within(tier, span)), self._path) or None


def _labels(tier: Tier, skipped: bool) -> Tier:
    return replace(tier, intervals=tuple(item for item in tier.intervals if is_skipped(item.label) == skipped))


def _picture_tier(tiers: list[Tier], path: Path, folder: Folder, doubts: list[str]) -> Tier | None:
    """The tier that is chosen or called so, or else one whose labels are mostly names of picture files."""
    named = mapped_tiers("image", tiers)
    if named is not None:
        return next(iter(named), None)
    named = [tier for tier in tiers if role_of(tier) == "image"]
    if len(named) == 1:
        return named[0]
    for tier in named + [tier for tier in tiers if role_of(tier) in (None, "other")]:
        labels = [item.label.strip() for item in tier.intervals[:20]]
        files = [
            n for n in labels if Path(n).suffix.lower() in PICTURE_SUFFIXES or folder.find(n, path, PICTURE_SUFFIXES)
        ]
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


def own_name(path: Path) -> str:
    """The name that an annotation file shares with its recording. SayMore's is dog.wav.annotations.eaf."""
    return _SAYMORE_FILE.sub("", path.stem)


def _picture_of_its_name(annotations: Annotations, path: Path, folder: Folder) -> Interval:
    """dog.jpg, for dog.eaf, dog_2.eaf and SayMore's dog_Source.wav.annotations.eaf."""
    session = _SAYMORE_ROLE.sub("", own_name(path), count=1)
    for name in (own_name(path), session, split_ending(session)[0]):
        if folder.find(f"{name}.jpg", path, PICTURE_SUFFIXES):
            return _whole_file(annotations)._replace(label=f"{name}.jpg")
    tiers = [tier for tier in annotations.tiers if tier.intervals][:20]
    found = ", ".join(f"{tier.name!r} ({counted(len(tier.intervals), 'label')})" for tier in tiers) or "none"
    raise NoPictureTierError(
        f"{path}: no tier names a picture. Its tiers are: {found}. Add a tier called 'picture' whose "
        "labels are the pictures' file names, or give this file the name of its one picture."
    )


def find_recording(annotations: Annotations, path: Path, folder: Folder) -> tuple[Path | None, float]:
    """The recording, and where in it the annotations' time 0 lies."""
    for media in annotations.media:
        for name in media.names:
            if len(found := folder.find(name, path, AUDIO_SUFFIXES)) == 1:
                return found[0], media.origin
    origin = annotations.media[0].origin if annotations.media else 0.0 - annotations.start
    if len(found := folder.find(f"{own_name(path)}.wav", path, AUDIO_SUFFIXES)) == 1:
        return found[0], origin
    missing = [name for media in annotations.media for name in media.names]
    return (Path(missing[0]) if missing else None), origin  # to be reported with the other missing files


def caption_tiers(tiers: list[Tier], path: Path, warnings: list[str]) -> dict[str | None, dict[str, Tier]]:
    doubts: list[str] = []
    speakers = speaker_tiers(tiers, doubts)
    warnings += [f"{path}: {doubt}" for doubt in doubts]
    return {own.speaker: own.tiers for own in speakers}


def _holds_utterances(tier: Tier | None) -> bool:
    if not tier or not tier.intervals:
        return False
    if 4 * sum(" " in item.label.strip() for item in tier.intervals) > len(tier.intervals):
        return True
    return median(item.end - item.start for item in tier.intervals) >= _SHORTEST_UTTERANCE


def _within(tier: Tier | None, span: Interval) -> Sequence[Interval]:
    """The labels whose middle lies in the span."""
    if tier is None:
        return ()
    first, last = (bisect_left(tier.intervals, time, key=lambda item: (item.start + item.end) / 2) for time in span[:2])
    return tier.intervals[first:last]
