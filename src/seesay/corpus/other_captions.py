"""What `--captions` keeps of the corpus whose captions it replaces: credits, and recordings that had no spelling."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from seesay.consent import person_key
from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.corpus.listing import Entry, Listing
from seesay.corpus.names import NameMatcher
from seesay.errors import counted, first_few


def keep_from_corpus(corpus: Corpus, listing: Listing, path: Path) -> None:
    """Complete the listing that was read from `path`. A file that names recordings itself gets no others."""
    by_id = {picture.id: picture for picture in corpus.pictures}
    files = {picture.path.as_posix(): picture for picture in corpus.pictures}
    matcher, given, strangers = NameMatcher(files), defaultdict(list), []
    for entry in listing.entries:
        if picture := by_id.get(entry.picture) or files.get(matcher.find(entry.picture) or ""):
            given[picture.id].append(entry)
        else:
            strangers.append(entry)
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
    answers = [consent for consent in (take.consent, written.consent) if consent is not None]
    return replace(
        take,
        text=written.text,
        phones=written.phones or take.phones,
        speaker=take.speaker or written.speaker,
        translation=written.translation or take.translation,
        consent=frozenset.intersection(*answers) if answers else None,
        ids=take.ids | written.ids,
        corrected=written.corrected,
        credit=written.credit,
        licence=written.licence,
    )
