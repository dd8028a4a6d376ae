"""`--captions`: other captions for a corpus's pictures. Credits stay, and so do recordings that had no spelling."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from seesay.consent.uses import person_key, strictest
from seesay.corpus.assemble import recording_finder, usable_caption
from seesay.corpus.caption_files import read_listing
from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.corpus.folder import Folder
from seesay.corpus.listing import Entry, Listing
from seesay.corpus.names import NameMatcher
from seesay.corpus.speakers import carry_over, read_consent_table
from seesay.errors import SeesayError, counted, first_few
from seesay.files.roles import Roles


def with_other_captions(corpus: Corpus, path: Path, folder: Folder, roles: Roles) -> Corpus:
    listing = read_listing(path, roles=roles)
    owners = _owners(corpus, listing)
    _keep_from_corpus(corpus, listing, owners, path)
    recordings = recording_finder(Folder(path.parent), listing)
    # The table of consent may name speakers whom only the other captions have.
    carry_over(corpus.captions + read_consent_table(folder, [], roles), listing, recordings.of_entry, roles)
    captions: dict[str, list[Caption]] = defaultdict(list)
    strangers: dict[str, None] = {}
    for entry in listing.entries:
        owner = owners[entry.picture]
        if owner is None:
            strangers[entry.picture] = None
        elif caption := usable_caption(entry, recordings):
            captions[owner].append(caption)
    if not captions:
        raise SeesayError(
            f"{path} has no caption for any picture of {corpus.name}. It names "
            f"{first_few(list(strangers)) or 'none'}. Use the corpus's names, such as {corpus.pictures[0].id}."
        )
    warnings = [*corpus.warnings, *listing.warnings, *recordings.warnings()]
    if strangers:
        skipped, examples = counted(len(strangers), "picture"), first_few(list(strangers))
        warnings.append(f"{path}: skipped {skipped} that the corpus lacks: {examples}.")
    if silent := [picture.id for picture in corpus.pictures if picture.id not in captions]:
        skipped = counted(len(silent), "picture")
        warnings.append(f"{path}: skipped {skipped} with no caption there: {first_few(silent)}.")
    kept = (picture for picture in corpus.pictures if picture.id in captions)
    pictures = tuple(replace(picture, captions=tuple(captions[picture.id])) for picture in kept)
    missing = (*corpus.missing, *recordings.missing)
    return replace(corpus, pictures=pictures, warnings=tuple(warnings), missing=missing)


def _owners(corpus: Corpus, listing: Listing) -> dict[str, str | None]:
    """The id of the picture that each name means, be it an id or a file's name."""
    files = {picture.path.as_posix(): picture.id for picture in corpus.pictures}
    by_file, ids = NameMatcher(files), set(files.values())
    names = ids | {entry.picture for entry in listing.entries}
    return {name: name if name in ids else files.get(by_file.find(name) or "") for name in names}


def _keep_from_corpus(corpus: Corpus, listing: Listing, owners: dict[str, str | None], path: Path) -> None:
    """Complete the listing that was read from `path`. A file that names recordings itself gets no others."""
    given = defaultdict(list)
    for entry in listing.entries:
        given[owners[entry.picture]].append(entry)
    strangers = given.pop(None, [])
    if not given:
        return
    names_recordings = any(entry.caption.audio for entry in listing.entries)
    entries, unpaired = [], []
    for picture in corpus.pictures:
        own = [_credited(entry, picture) for entry in given[picture.id]]
        left = [] if names_recordings else [c for c in picture.captions if c.audio and not c.text]
        for take in list(left):
            fitting = [n for n, entry in enumerate(own) if _may_spell(entry.caption, take)]
            if len(fitting) == 1 and sum(_may_spell(own[fitting[0]].caption, other) for other in left) == 1:
                own[fitting[0]] = own[fitting[0]]._replace(caption=_joined(own[fitting[0]].caption, take))
                left.remove(take)
        unpaired += [picture.id] if own and left else []
        entries += own + [Entry(picture.id, take, path) for take in left]
    listing.entries = entries + strangers
    if unpaired:
        listing.warnings.append(
            f"{path}: it is not clear which text goes with which recording of {first_few(unpaired)}, "
            "so each is a caption of its own. Name the recordings in a column called 'audio'."
        )
    spelled = sum(bool(caption.audio and caption.text) for caption in corpus.captions)
    if spelled and not names_recordings:
        listing.warnings.append(
            f"{path}: left out {counted(spelled, 'recording')} of the captions that it replaces. "
            "To keep them, name them in a column called 'audio'."
        )


def _credited(entry: Entry, picture: Picture) -> Entry:
    """The picture's makers are owed their credit, whoever describes it."""
    own = entry.caption
    credits = dict.fromkeys(caption.credit for caption in (*picture.captions, own) if caption.credit)
    licences = dict.fromkeys(caption.licence for caption in (*picture.captions, own) if caption.licence)
    return entry._replace(caption=replace(own, credit="; ".join(credits) or None, licence="; ".join(licences) or None))


def _may_spell(written: Caption, take: Caption) -> bool:
    if written.audio or not (written.text or written.phones):
        return False
    if written.key and take.key:
        return written.key == take.key
    return not (written.speaker and take.speaker) or person_key(written.speaker) == person_key(take.speaker)


def _joined(written: Caption, take: Caption) -> Caption:
    """The take stays its speaker's, and their consent can only narrow."""
    return replace(
        take,
        text=written.text,
        phones=written.phones or take.phones,
        speaker=take.speaker or written.speaker,
        translation=written.translation or take.translation,
        consent=strictest(take.consent, written.consent),
        ids=take.ids | written.ids,
        corrected=written.corrected,
        credit=written.credit,
        licence=written.licence,
    )
