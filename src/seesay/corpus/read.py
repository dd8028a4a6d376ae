"""Reading a corpus from a file or a folder, in whichever layout it has."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from seesay.corpus.assemble import assemble, recording_finder, usable_caption
from seesay.corpus.caption_files import read_captions, read_listing
from seesay.corpus.corpus import Caption, Corpus
from seesay.corpus.detect import NoLayoutError, list_file, list_folder
from seesay.corpus.folder import Folder
from seesay.corpus.names import NameMatcher, plain_path
from seesay.corpus.speakers import carry_over
from seesay.corpus.table_columns import Side
from seesay.errors import SeesayError, counted, first_few, warn
from seesay.language import ipa
from seesay.language.phones import is_arpabet, split_phones

_NAME_WORD = re.compile(r"[^\W\d_]{2,}")


def read_corpus(path: Path, captions: Path | None = None) -> Corpus:
    """Read the pictures, their captions and their splits, and warn of whatever was skipped.

    `captions` names a file whose captions replace the corpus's own, for the same pictures and splits.
    """
    path = Path(path)
    folder = Folder(path if path.is_dir() else path.parent)
    name = folder.path.name if path.is_dir() else f"{folder.path.name}/{path.name}"
    try:
        listing = list_folder(folder) if path.is_dir() else list_file(path, folder)
    except NoLayoutError:
        if captions is None:
            raise
        listing, captions = read_listing(Path(captions)), None  # a bare folder of pictures
    corpus = assemble(name, listing, folder)
    if captions is not None:
        corpus = _with_captions(corpus, Path(captions))
    corpus = _named_without_speakers(_with_phones_from_text(corpus))
    for message in corpus.warnings:
        warn(message)
    return corpus


def captions_by_id(path: Path, side: Side = None, apart: Collection[str] = ()) -> dict[str, list[Caption]]:
    """The captions of a corpus's folder, or of a file of captions, whose pictures need not be there."""
    if path.is_dir():
        return {picture.id: list(picture.captions) for picture in read_corpus(path).pictures}
    return read_captions(path, side, apart)


def _with_captions(corpus: Corpus, path: Path) -> Corpus:
    listing = read_listing(path)
    recordings = recording_finder(Folder(path.parent), listing)
    carry_over(corpus, listing, recordings.of_entry)
    files = {picture.path.as_posix(): picture.id for picture in corpus.pictures}
    by_file, ids = NameMatcher(files), set(files.values())
    owners = {name: files.get(by_file.find(name) or "") for name in {e.picture for e in listing.entries}}
    captions: dict[str, list[Caption]] = defaultdict(list)
    strangers: dict[str, None] = {}
    for entry in listing.entries:
        owner = entry.picture if entry.picture in ids else owners[entry.picture]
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
        warnings.append(
            f"{path}: skipped {counted(len(strangers), 'picture')} that the corpus lacks: {first_few(list(strangers))}."
        )
    if silent := [picture.id for picture in corpus.pictures if picture.id not in captions]:
        warnings.append(
            f"{path}: skipped {counted(len(silent), 'picture')} with no caption there: {first_few(silent)}."
        )
    pictures = (replace(p, captions=tuple(captions[p.id])) for p in corpus.pictures if p.id in captions)
    return replace(
        corpus, pictures=tuple(pictures), warnings=tuple(warnings), missing=(*corpus.missing, *recordings.missing)
    )


def _named_without_speakers(corpus: Corpus) -> Corpus:
    """The corpus's name goes into model cards, and folders are often called after the person who was recorded."""
    speakers = {caption.speaker or "" for picture in corpus.pictures for caption in picture.captions}
    words = {word.casefold() for speaker in speakers for word in _NAME_WORD.findall(plain_path(speaker))}
    name = _NAME_WORD.sub(lambda word: "speaker" if word[0].casefold() in words else word[0], plain_path(corpus.name))
    return replace(corpus, name=name)


def _with_phones_from_text(corpus: Corpus) -> Corpus:
    """Captions that are plainly IPA or ARPABET count as phones too, whatever their column is called."""
    captions = [caption for picture in corpus.pictures for caption in picture.captions]
    texts = [caption.text for caption in captions[:: 1 + len(captions) // 200] if caption.text]
    if any(caption.phones for caption in captions) or 2 * sum(map(_is_phonetic, texts)) <= len(texts):
        return corpus
    pictures = (
        replace(picture, captions=tuple(replace(caption, phones=caption.text) for caption in picture.captions))
        for picture in corpus.pictures
    )
    return replace(corpus, pictures=tuple(pictures))


def _is_phonetic(text: str) -> bool:
    if text.isupper():
        return is_arpabet(split_phones(text))
    # Alphabets with ə, ɛ or ŋ also have capitals.
    return (ipa.has_own_signs(text) or "ŋ" in text) and text == text.lower()
