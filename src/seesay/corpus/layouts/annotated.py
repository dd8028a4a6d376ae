"""ELAN and Praat files in which a tier names the picture that is being described."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from seesay.corpus.corpus import Caption, Recording
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing, clean_caption
from seesay.errors import SeesayError, counted, first_few
from seesay.files.audio import AUDIO_SUFFIXES
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.tiers import Annotations, Interval, Tier, read_tiers

# A tier's role is that of the first row with a word of its name (or else of its ELAN type).
_ROLES = {
    "other": "translation ft gloss gls gl ge note comment pos morph morpheme mb ref segnum gesture tone syllable",
    "phones": "phone ipa phoneme phonetic phonemic phon ph segment mau unit",
    "words": "word wd",
    "text": "caption description transcription transcript text tx txt utterance sentence orthography ort speech spch",
    "picture": "picture image photo stimulus stimuli pic img",
}
_SHORTEST_UTTERANCE = 0.5  # seconds; a tier of shorter labels without spaces holds single phones or words


class NoPictureTierError(SeesayError):
    """Nothing says which picture an ELAN or Praat file is about."""


def annotated_listing(paths: Sequence[Path], folder: Folder) -> Listing:
    elan = all(path.suffix.lower() == ".eaf" for path in paths)
    listing, refusals = Listing("elan" if elan else "praat", []), []
    for path in paths:
        try:
            listing.entries += _entries(path, folder, listing.warnings)
        except NoPictureTierError as error:
            refusals.append((path.name, error))
    if len(refusals) == len(paths):
        raise refusals[0][1]
    if names := [name for name, _ in refusals]:
        listing.warnings.append(f"Skipped {counted(len(names), 'file')} with no picture tier: {first_few(names)}.")
    return listing


def _entries(path: Path, folder: Folder, warnings: list[str]) -> Iterator[Entry]:
    annotations = read_tiers(path)
    tiers = [tier for tier in annotations.tiers if tier.intervals]
    picture_tier = _picture_tier(tiers, path, folder)
    shown = _pictures_shown(picture_tier, tiers, path, folder)
    audio, origin = find_recording(annotations, path, folder)
    speakers = caption_tiers([tier for tier in tiers if tier is not picture_tier], path, warnings)
    for picture in shown:
        said = [(speaker, *item) for speaker, roles in speakers.items() for item in _utterances(roles, picture)]
        # A picture that is not yet transcribed still has its stretch of the recording.
        for speaker, span, text, phones in said or [(None, picture, "", "")]:
            end = span.end + origin if span.end < math.inf else None
            spoken = Recording(audio, span.start + origin, end) if audio and span.end > span.start else None
            caption = Caption(clean_caption(text, path) or None, clean_caption(phones, path) or None, spoken, speaker)
            yield Entry(picture.label, caption, path)


def _utterances(roles: dict[str, Tier], picture: Interval) -> Iterator[tuple[Interval, str, str]]:
    """The stretch, text and phones of all that one speaker says about a picture."""
    tiers = roles.get("text") or roles.get("words"), roles.get("phones")
    whole = next(filter(_holds_utterances, filter(None, (roles.get("text"), roles.get("phones")))), None)
    for span in _within(whole, picture) if whole else [picture]:
        text, phones = (" ".join(item.label for item in _within(tier, span)) for tier in tiers)
        if text or phones:
            yield span, text, phones


def _role(tier: Tier) -> str | None:
    for name in (tier.name.partition("@")[0], tier.type):
        words = set(re.findall("[a-z]+", name.lower()))
        words |= {word.removesuffix("s") for word in words}
        for role, names in _ROLES.items():
            if words & set(names.split()):
                return role
    return None


def _picture_tier(tiers: list[Tier], path: Path, folder: Folder) -> Tier | None:
    """The tier that is called so, or else one whose labels are mostly names of picture files."""
    named = [tier for tier in tiers if _role(tier) == "picture"]
    if len(named) == 1:
        return named[0]
    for tier in named + [tier for tier in tiers if _role(tier) in (None, "other")]:
        labels = [item.label.strip() for item in tier.intervals[:20]]
        files = [
            n for n in labels if Path(n).suffix.lower() in PICTURE_SUFFIXES or folder.find(n, path, PICTURE_SUFFIXES)
        ]
        if 2 * len(files) > len(labels):
            return tier
    return None


def _pictures_shown(picture_tier: Tier | None, tiers: list[Tier], path: Path, folder: Folder) -> list[Interval]:
    if picture_tier is None:
        if not folder.find(f"{path.stem}.jpg", path, PICTURE_SUFFIXES):
            found = (
                ", ".join(f"{tier.name!r} ({counted(len(tier.intervals), 'label')})" for tier in tiers[:20]) or "none"
            )
            raise NoPictureTierError(
                f"{path}: no tier names a picture. Its tiers are: {found}. Add a tier called 'picture' whose "
                "labels are the pictures' file names, or give this file the name of its one picture."
            )
        return [Interval(0, math.inf, f"{path.stem}.jpg")]
    items = picture_tier.intervals
    next_starts = [item.start for item in items[1:]] + [math.inf]
    return [  # a point lasts until the next picture
        Interval(item.start, item.end if item.end > item.start else later, item.label.strip())
        for item, later in zip(items, next_starts, strict=True)
    ]


def find_recording(annotations: Annotations, path: Path, folder: Folder) -> tuple[Path | None, float]:
    """The recording, and where in it the annotations' time 0 lies."""
    for media in annotations.media:
        for name in media.names:
            if len(found := folder.find(name, path, AUDIO_SUFFIXES)) == 1:
                return found[0], media.origin
    origin = annotations.media[0].origin if annotations.media else 0.0
    if len(found := folder.find(f"{path.stem}.wav", path, AUDIO_SUFFIXES)) == 1:
        return found[0], origin
    missing = [name for media in annotations.media for name in media.names]
    return (Path(missing[0]) if missing else None), origin  # to be reported with the other missing files


def caption_tiers(tiers: list[Tier], path: Path, warnings: list[str]) -> dict[str | None, dict[str, Tier]]:
    """Each speaker's tiers by role."""
    known = [(tier, role) for tier in tiers if (role := _role(tier)) in ("text", "words", "phones")]
    unknown = [tier for tier in tiers if _role(tier) is None]
    if not known and len({_speaker(tier) for tier in unknown}) == len(unknown):
        known = [(tier, "text") for tier in unknown]  # one tier a speaker can only be the transcription
    speakers: dict[str | None, dict[str, Tier]] = defaultdict(dict)
    left_out = [] if known else [tier.name for tier in unknown]
    for tier, role in known:
        if speakers[_speaker(tier)].setdefault(role or "", tier) is not tier:
            left_out.append(tier.name)
    if len(speakers) == 2 and None in speakers:  # dependent tiers often lack their parent's participant
        named = next(roles for speaker, roles in speakers.items() if speaker)
        if not named.keys() & speakers[None].keys():
            named.update(speakers.pop(None))
    if left_out:
        warnings.append(
            f"{path}: did not read the tiers {first_few(left_out)}. Call a speaker's tiers 'caption' and "
            "'phones', or 'caption@Ana' and 'phones@Ana' where there are several speakers."
        )
    return speakers


def _speaker(tier: Tier) -> str | None:
    """From ELAN's participant, or a name such as "tx@Ana", "Ana - words" or "A-IPA"."""
    prefix = re.match(r"(.+) - |([A-Z])[-_]", tier.name)
    return tier.speaker or tier.name.partition("@")[2] or (prefix[1] or prefix[2] if prefix else None)


def _holds_utterances(tier: Tier) -> bool:
    if 4 * sum(" " in item.label.strip() for item in tier.intervals) > len(tier.intervals):
        return True
    return median(item.end - item.start for item in tier.intervals) >= _SHORTEST_UTTERANCE


def _within(tier: Tier | None, span: Interval) -> Sequence[Interval]:
    """The labels whose middle lies in the span."""
    if tier is None:
        return ()
    first, last = (bisect_left(tier.intervals, time, key=lambda item: (item.start + item.end) / 2) for time in span[:2])
    return tier.intervals[first:last]
