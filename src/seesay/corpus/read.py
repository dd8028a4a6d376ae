"""Reading a corpus from a file or a folder, in whichever layout it has."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from seesay.consent import without_withdrawn
from seesay.corpus.assemble import assemble
from seesay.corpus.caption_files import read_captions, read_listing
from seesay.corpus.corpus import Caption, Corpus
from seesay.corpus.detect import NoLayoutError, list_file, list_folder
from seesay.corpus.folder import Folder
from seesay.corpus.names import plain_path
from seesay.corpus.other_captions import with_other_captions
from seesay.corpus.table_columns import Side
from seesay.errors import warn
from seesay.files.roles import NO_ROLES, Roles
from seesay.language import ipa
from seesay.language.phones import is_arpabet, split_phones

_NAME_WORD = re.compile(r"[^\W\d_]{2,}")


def read_corpus(path: Path, captions: Path | None = None, withdrawn: bool = False, roles: Roles = NO_ROLES) -> Corpus:
    """Read the pictures, their captions and their splits, and warn of whatever was skipped.

    `captions` names a file whose captions replace the corpus's own, for the same pictures and splits.
    Speakers who have withdrawn are left out, unless `withdrawn` asks for them, to hold their refusal in other sources.
    """
    path = Path(path)
    folder = Folder(path if path.is_dir() else path.parent)
    name = folder.path.name if path.is_dir() else f"{folder.path.name}/{path.name}"
    try:
        listing = list_folder(folder, roles) if path.is_dir() else list_file(path, folder, roles)
    except NoLayoutError:
        if captions is None:
            raise
        listing, captions = read_listing(Path(captions), roles=roles), None  # a bare folder of pictures
    corpus = assemble(name, listing, folder, roles)
    if captions is not None:
        corpus = with_other_captions(corpus, Path(captions), folder, roles)
    corpus = _named_without_speakers(_with_phones_from_text(corpus))
    for message in corpus.warnings:
        warn(message)
    return corpus if withdrawn else corpus.keeping(lambda own: without_withdrawn(own, corpus.name))


def captions_by_id(
    path: Path, side: Side = None, apart: Collection[str] = (), roles: Roles = NO_ROLES
) -> dict[str, list[Caption]]:
    """The captions of a corpus's folder, or of a file of captions, whose pictures need not be there."""
    if path.is_dir():
        return {picture.id: list(picture.captions) for picture in read_corpus(path, roles=roles).pictures}
    return read_captions(path, side, apart, roles=roles)


def _named_without_speakers(corpus: Corpus) -> Corpus:
    """The corpus's name goes into model cards, and folders are often called after a speaker."""
    speakers = plain_path(" ".join({caption.speaker or "" for caption in corpus.captions}))
    private = {word.casefold() for word in _NAME_WORD.findall(speakers)}

    def public(word: re.Match[str]) -> str:
        return "speaker" if word[0].casefold() in private else word[0]

    return replace(corpus, name=_NAME_WORD.sub(public, plain_path(corpus.name)))


def _with_phones_from_text(corpus: Corpus) -> Corpus:
    """Captions that are plainly IPA or ARPABET count as phones too, whatever their column is called."""
    captions = corpus.captions
    texts = [caption.text for caption in captions[:: 1 + len(captions) // 200] if caption.text]
    is_phonetic = 2 * sum(map(_is_phonetic, texts)) > len(texts)
    if not is_phonetic or any(caption.phones for caption in captions):
        return corpus
    pictures = []
    for picture in corpus.pictures:
        own = tuple(replace(caption, phones=caption.text) for caption in picture.captions)
        pictures.append(replace(picture, captions=own))
    return replace(corpus, pictures=tuple(pictures))


def _is_phonetic(text: str) -> bool:
    if text.isupper():
        return is_arpabet(split_phones(text))
    # Alphabets with ə, ɛ or ŋ also have capitals.
    return (ipa.has_own_signs(text) or "ŋ" in text) and text == text.lower()
