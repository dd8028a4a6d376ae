"""A model's stored descriptions as the entries of a talking dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass

from seesay.captioner import Captioner
from seesay.captioner.speech import Speech
from seesay.corpus.corpus import Corpus, Picture
from seesay.corpus.credits import credit_lines
from seesay.errors import SeesayError, counted, first_few, warn
from seesay.fieldwork.book import sound_uri
from seesay.files.progress import track
from seesay.models.nearest import StoredDescription
from seesay.reports.page import thumbnail

_PICTURE_SIDE = 160


@dataclass(frozen=True)
class DictionaryEntry:
    source: str  # the name of its picture
    text: str | None
    sound: str | None  # a data: URL
    translation: str | None


@dataclass(frozen=True)
class TalkingDictionary:
    entries: list[DictionaryEntry]  # in the model's order
    pictures: dict[str, str]  # data: URLs, by source
    credits: list[str]


def talking_dictionary(
    captioner: Captioner, stored: Sequence[StoredDescription], corpora: Sequence[Corpus]
) -> TalkingDictionary:
    """The pictures, translations and credits come from `corpora`. Pictures lose their metadata."""
    sources = {one.source for one in stored}
    found = {picture.id: picture for corpus in corpora for picture in corpus.pictures if picture.id in sources}
    if corpora and not found:
        raise SeesayError("That corpus has none of the model's pictures. Give --corpus the one that it learnt from.")
    pictures = {name: thumbnail(found[name].path, _PICTURE_SIDE) for name in track(list(found), "Reducing pictures")}
    if corpora and (missing := sorted(name for name in sources if not pictures.get(name))):
        warn(f"The app lacks {counted(len(missing), 'picture')} that the corpus does not give: {first_few(missing)}.")
    entries = [_entry(captioner, one, found.get(one.source)) for one in track(stored, "Coding the sounds")]
    return TalkingDictionary(entries, pictures, credit_lines(c for one in found.values() for c in one.captions))


def _entry(captioner: Captioner, stored: StoredDescription, picture: Picture | None) -> DictionaryEntry:
    text = stored.text
    if stored.pieces and not text:
        reading = captioner.narrator.read(stored.pieces)
        text = reading.text or reading.ipa or reading.phones
    sound = sound_uri(Speech(captioner.narrator, stored.pieces, stored.recording_in(captioner.folder.path))(1.0))
    return DictionaryEntry(stored.source, text, sound, _translation(stored, picture) if picture else None)


def _translation(stored: StoredDescription, picture: Picture) -> str | None:
    """None, unless it is certain which of the picture's translations is this description's."""
    same = [caption for caption in picture.captions if stored.text and caption.text == stored.text]
    translations = {caption.translation for caption in same or picture.captions}
    return translations.pop() if len(translations) == 1 else None
