"""Who said each caption: by a column or a tier, or by where the recording lies."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from seesay.consent import parse_consent, person_key, settled
from seesay.consent.settle import note_record
from seesay.consent.uses import NOTHING
from seesay.corpus.corpus import Caption
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing
from seesay.corpus.names import plain_path, split_ending, stem
from seesay.corpus.table_columns import ALIASES
from seesay.errors import first_few
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tables import MissingColumnError, read_table

CONSENT_TABLES = r"(consents?|speakers)\.(csv|tsv|xlsx)"

_RULES = ("folder", "ending")
_SPEAKER_CODE = re.compile(r"(s|p|f|m|sp|spk|spkr|speaker|participant)[-_ ]?\d{1,3}|speaker[-_ ].+", re.I)
_TAKE_OR_KIND = re.compile(r"(take|t|v|rep|copy)?\d*|[a-z]|source|careful|slow|fast", re.I)


def speaker_by_name(file: Path, picture: str = "", roles: Roles = NO_ROLES) -> str | None:
    """Under `--map speaker=folder` or `speaker=ending`, whose this file is: S1/dog.wav or dog-S1.wav."""
    rule = _rule(roles)
    if rule is None:
        return None
    roles.record_use(["speaker"], [rule])
    return _folder(file) if rule == "folder" else _ending(file, picture)


def _rule(roles: Roles) -> str | None:
    return next((name.lower() for name in roles.asked_for("speaker") if name.lower() in _RULES), None)


def _folder(file: Path) -> str | None:
    return Path(os.path.abspath(file)).parent.name or None


def _ending(file: Path, picture: str) -> str | None:
    """The dog of red-dog.wav is no speaker, if the picture is red-dog.jpg."""
    return None if stem(file.name) == stem(picture) else split_ending(file.stem)[1] or None


def unnamed_speakers(recordings: Mapping[Path, str], roles: Roles = NO_ROLES) -> str | None:
    """A warning, if recordings that name no speaker are laid out as those of several people are.

    Each recording comes with the name of its picture, or with "".
    """
    if roles.asked_for("speaker"):
        roles.record_use(["speaker"], [])  # speaker=none has served its purpose
        return None
    folders, endings = defaultdict(set), defaultdict(set)
    for file, picture in recordings.items():
        folders[picture or stem(file.name)].add(_folder(file))
        ending = _ending(file, picture) or ""
        named_after = picture and split_ending(stem(file.name))[0] == stem(picture)
        if _SPEAKER_CODE.fullmatch(ending) or (named_after and not _TAKE_OR_KIND.fullmatch(ending)):
            endings[ending].add(file)
    shared = {name for own in folders.values() if len(own) > 1 for name in own}
    coded = {name for own in folders.values() for name in own if _SPEAKER_CODE.fullmatch(name or "")}
    for rule, names in ("folder", shared | coded), ("ending", set(endings)):
        if len(names) > 1:
            return (
                f"The recordings name no speaker, so they count as one voice, but their {rule}s "
                f"({first_few(sorted(map(str, names)))}) look like several people. If so, give "
                f"--map speaker={rule}; if not, --map speaker=none."
            )
    return None


def read_consent_table(folder: Folder, warnings: list[str], roles: Roles = NO_ROLES) -> list[Caption]:
    """Each speaker's answer in a consent.csv or speakers.csv at the top of the corpus's folder."""
    columns = {"speaker": (*ALIASES["speaker"], "name"), "consent": ALIASES["consent"]}
    answers = []
    for path in sorted(folder.path.glob("*.*")):
        if not re.fullmatch(CONSENT_TABLES, path.name, re.IGNORECASE):
            continue
        try:
            table = read_table(path, columns, required=["speaker", "consent"], roles=roles)
        except MissingColumnError as error:
            if path.stem.lower() != "speakers":  # a list of speakers need not be about consent
                warnings.append(f"Not read: {error}")
            continue
        for row in table:
            consent = parse_consent(row["consent"], path, row.line)
            answers.append(Caption(speaker=row["speaker"], consent=consent))
    # Whatever else the folder holds now or later, and even if they no longer speak in it.
    ids = note_record(folder.path, [replace(one, consent=one.consent or NOTHING) for one in answers])
    return [
        replace(one, ids=ids[person_key(one.speaker)]) if one.speaker and one.consent is not None else one
        for one in answers
    ]


def settle_file(
    listing: Listing, path: Path, recording_of: Callable[[Entry], Path | None] = lambda _: None, roles: Roles = NO_ROLES
) -> None:
    """Settle a file of captions that is read by itself. The answers beside it hold for those whom it names."""
    has_speakers = any(entry.caption.speaker for entry in listing.entries)
    answers = read_consent_table(Folder(path.parent), listing.warnings, roles) if has_speakers else []
    settle_speakers(listing, recording_of, answers, is_record=True, roles=roles)


def settle_speakers(
    listing: Listing,
    recording_of: Callable[[Entry], Path | None] = lambda _: None,
    earlier: Sequence[Caption] = (),
    is_record: bool = False,
    roles: Roles = NO_ROLES,
) -> None:
    """Give each caption its speaker, spelt one way, and that speaker's id and consent.

    With `is_record`, the listing and `earlier` are all that the corpus records of consent.
    """
    captions = [entry.caption for entry in listing.entries]
    files = list(map(recording_of, listing.entries))
    if _rule(roles):
        captions = [_named_by_rule(entry, file, roles) for entry, file in zip(listing.entries, files, strict=True)]
        pairs = zip(files, captions, strict=True)
        if nameless := [file.name for file, caption in pairs if file and not caption.speaker]:
            listing.warnings.append(f"No speaker is named at the end of {first_few(nameless)}.")
    elif any(files) and not any(caption.speaker for caption in captions):
        named = zip(files, listing.entries, strict=True)
        pictures = {file: entry.picture for file, entry in named if file}
        listing.warnings += filter(None, [unnamed_speakers(pictures, roles)])

    if not captions:
        return
    sources = {entry.source for entry in listing.entries}
    source = Path(os.path.commonpath(list(map(os.path.abspath, sources))))
    if any(caption.speaker or caption.audio for caption in captions):
        files = [file or _named_file(entry) for file, entry in zip(files, listing.entries, strict=True)]
    first: dict[str, str] = {}
    for index, caption in enumerate(settled(captions, listing.warnings, earlier, source, files, is_record)):
        if caption.speaker:
            caption = replace(caption, speaker=first.setdefault(person_key(caption.speaker), caption.speaker))
        if caption is not listing.entries[index].caption:
            listing.entries[index] = listing.entries[index]._replace(caption=caption)


def _named_file(entry: Entry) -> Path:
    """Its recording, or else its picture. Even a file that is gone may show which record folder it is from."""
    return entry.source.parent / plain_path(str(entry.caption.audio_path or entry.picture))


def carry_over(
    earlier: Sequence[Caption],
    listing: Listing,
    recording_of: Callable[[Entry], Path | None],
    roles: Roles,
) -> None:
    """Settle other captions for a corpus. What was `earlier` said of a speaker or recording holds."""
    by_recording = {caption.audio: caption for caption in earlier if caption.audio}
    for index, entry in enumerate(listing.entries):
        own, file = entry.caption, recording_of(entry)
        if own.audio and file and (known := by_recording.get(replace(own.audio, path=file))):
            consent = known.consent if own.consent is None else own.consent
            own = replace(own, speaker=own.speaker or known.speaker, consent=consent, ids=own.ids or known.ids)
            listing.entries[index] = entry._replace(caption=own)
    names = {entry.caption.speaker for entry in listing.entries}
    people = set(map(person_key, filter(None, names)))
    answers = [own for own in earlier if own.speaker and person_key(own.speaker) in people]
    settle_speakers(listing, recording_of, answers, roles=roles)


def _named_by_rule(entry: Entry, file: Path | None, roles: Roles) -> Caption:
    speaker = speaker_by_name(file, entry.picture, roles) if file else None
    return replace(entry.caption, speaker=speaker) if speaker else entry.caption
