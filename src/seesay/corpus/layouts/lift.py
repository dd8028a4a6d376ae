"""LIFT, the dictionary format of FLEx, WeSay and Dictionary App Builder, read and written.

A sense's illustration is a picture, and its entry's headword and recordings describe it.
The files lie in pictures/ and audio/, beside the .lift file.
"""

import io
import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import count, product
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from PIL import Image

from seesay.consent import confirm, format_consent, format_ids, ids_of, note_made, parse_consent, parse_ids
from seesay.corpus.corpus import NO_PICTURE, Caption, Corpus, Picture, Recording
from seesay.corpus.listing import Entry, Listing, clean_caption
from seesay.corpus.names import plain_path
from seesay.corpus.splits import split_named
from seesay.errors import UsageError, counted, first_few, note
from seesay.files.atomic import atomic_path
from seesay.files.audio import read_audio
from seesay.files.columns import took_and_left
from seesay.files.pictures import load_picture
from seesay.files.progress import track
from seesay.files.roles import Roles
from seesay.files.text import read_xml

_PICTURES, _AUDIO = "pictures", "audio"
_IS_AUDIO = re.compile(r"-x-(\w+-)*audio\b", re.IGNORECASE).search  # such a form holds a file's name
_IS_PHONETIC = re.compile(r"-fon(ipa|xsamp)\b|-x-(ipa|etic|emic)\b", re.IGNORECASE).search
_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z\d]{1,8})*")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_NAMES = re.compile(r'[%#?\[\]\\:*"<>|\x00-\x1f\ud800-\udfff]')  # neither in a URI nor on Windows
_PLAIN_FORMATS = (".jpg", ".jpeg", ".png", ".gif", ".bmp")
_HARMLESS = re.compile(
    r"jfif.*|adobe.*|progressi.*|dpi|aspect|gamma|srgb|chromaticity|icc_profile|transparency|interlace"
)
_FIELDS = {
    "credit": "Who made the picture or the words.",
    "licence": "The terms on which they may be used.",
    "split": "Whether seesay trains on the picture (train), or keeps it apart (dev, test).",
    "speaker": "Tells the speakers apart, without their names.",
    "consent": "What the speaker allows: train, voice, share, or yes for all three.",
    "speaker_ids": "Lets seesay obey a speaker who withdraws later. It says nothing of them.",
}

Tags = dict[str, str]  # the writing system of the caption, the phones and the translation


def lift_listing(path: Path, roles: Roles, unpictured: bool = False) -> Listing:
    """The entries with a picture. Those without one are counted, or with `unpictured` they are the listing."""
    entries = [
        entry for entry in read_xml(path, "lift", "a LIFT file").findall("entry") if not entry.get("dateDeleted")
    ]
    listing, wordless, bare = Listing("lift", []), [], []
    tags = listing.writing_systems = _writing_systems(entries, path, listing.warnings, roles)
    for number, entry in enumerate(entries, 1):
        takes = list(_takes(entry, tags, path))
        senses = [*entry.iter("sense"), *entry.iter("subsense")]
        shown = [(sense, link.get("href", "")) for sense in senses for link in sense.findall("illustration[@href]")]
        if not takes:
            wordless.append(entry.get("id") or f"entry {number}")
        elif not shown:
            bare += _entries(f"entry {number}", takes, senses, tags, path)
        for sense, href in shown if takes else ():
            listing.entries += _entries(_linked(href, _PICTURES, path), takes, [sense], tags, path)
    if wordless:
        listing.warnings.append(f"{path}: skipped the entries with no word or recording: {first_few(wordless)}.")
    marked = (entry for entry in entries if entry.find(".//trait[@name='do-not-publish-in']") is not None)
    if private := [entry.findtext("lexical-unit/form/text") or entry.get("id") for entry in marked]:
        listing.warnings.append(
            f"{path}: FLEx keeps {first_few(private)} out of a publication, but they were read. "
            "To leave them out of a book or a model, export only that publication."
        )
    if unpictured:
        listing.entries = bare
    elif bare and listing.entries:
        note(f"{path}: {counted(len({own.picture for own in bare}), 'word')} with no picture, so not for training.")
    return listing


def _writing_systems(entries: list[Element], path: Path, warnings: list[str], roles: Roles) -> Tags:
    """For each role the commonest, unless `--map` chooses."""

    def used(*places: str) -> list[str]:
        forms = (form for entry in entries for place in places for form in entry.iterfind(place))
        counts = Counter(form.get("lang", "") for form in forms if _text(form).strip())
        return [tag for tag, _ in counts.most_common() if not _IS_AUDIO(tag)]

    heads = used("lexical-unit/form", "citation/form")
    fitting = {
        "caption": [tag for tag in heads if not _IS_PHONETIC(tag)],
        "phones": list(dict.fromkeys([*filter(_IS_PHONETIC, heads), *used("pronunciation/form")])),
        "translation": used(".//sense/gloss", ".//subsense/gloss", ".//definition/form"),
    }
    every = list(dict.fromkeys(tag for own in fitting.values() for tag in own))
    roles.record_use(fitting, every)
    tags = {}
    for role, own in fitting.items():
        if (positions := roles.chosen(role, every)) is not None:
            own = [every[position] for position in positions]
        if own:
            tags[role] = own[0]
        if own[1:]:
            warnings.append(f"{path}: {took_and_left(role, own[:1], own[1:])}")
    return tags


def _takes(entry: Element, tags: Tags, path: Path) -> Iterator[Caption]:
    """The word with each of its recordings, or alone. The citation form is the one that is said."""
    heads = [*entry.findall("citation"), *entry.findall("lexical-unit")]
    pronunciations = entry.findall("pronunciation")

    def first(parents: list[Element], role: str) -> str | None:
        forms = (form for parent in parents for form in parent.findall("form") if form.get("lang") == tags.get(role))
        is_shared = role == "phones" and tags.get("phones") == tags.get("caption")
        texts = (clean_caption(_text(form), path) for form in forms if not (is_shared and _within(form, heads)))
        return next(filter(None, texts), None)

    def take(place: Element, name: str | None) -> Caption:
        return Caption(
            text=first(heads, "caption"),
            phones=first([place, *pronunciations, *heads], "phones"),
            audio=Recording(Path(_linked(name, _AUDIO, path))) if name else None,
            speaker=_field([place, entry], "speaker"),
            consent=parse_consent(_field([place, entry], "consent") or "", path),
            ids=parse_ids(_field([place, entry], "speaker_ids") or ""),
        )

    places: dict[str, Element] = {}
    for place in (*pronunciations, *heads):
        spoken = [_text(form) for form in place.findall("form") if _IS_AUDIO(form.get("lang", ""))]
        for name in (*(link.get("href", "") for link in place.findall("media")), *spoken):
            if name.strip():
                places.setdefault(name.strip(), place)
    takes = [take(place, name) for name, place in places.items()] or [take(entry, None)]
    return (own for own in takes if own.text or own.phones or own.audio)


def _within(form: Element, parents: list[Element]) -> bool:
    return any(form in parent for parent in parents)


def _entries(picture: str, takes: list[Caption], senses: list[Element], tags: Tags, path: Path) -> list[Entry]:
    meanings = []
    for sense in senses:
        for place in ("gloss", "definition/form"):
            if forms := [_text(form) for form in sense.findall(place) if form.get("lang") == tags.get("translation")]:
                meanings += forms
                break
    translation = clean_caption("; ".join(meanings), path) or None
    credit, licence = _field(senses, "credit"), _field(senses, "licence")
    split = split_named(_field(senses, "split") or "", path)
    captions = (replace(take, translation=translation, credit=credit, licence=licence) for take in takes)
    return [Entry(picture, caption, path, split=split) for caption in captions]


def _text(form: Element) -> str:
    return "".join(part for text in form.findall("text") for part in text.itertext())


def _field(parents: list[Element], name: str) -> str | None:
    """LIFT 0.13 gives a field a type, and later versions a name."""
    fields = (field for parent in parents for field in parent.findall("field"))
    own = (field for field in fields if field.get("type", field.get("name", "")).lower() == name)
    return next((_text(form).strip() for field in own for form in field.findall("form")), None) or None


def _linked(href: str, folder: str, path: Path) -> str:
    """FLEx names a file from its own folder, and other programs name it from the .lift file's, or as a URL."""
    names = [prefix + name for name in map(plain_path, (href, unquote(href))) for prefix in (f"{folder}/", "")]
    return next((name for name in names if len(name) < 200 and (path.parent / name).is_file()), href)


def write_lift(corpus: Corpus, path: Path, languages: str | None = None) -> None:
    """Write what its speakers allow to be shared. `languages` has the tags of the words and glosses: "gd,en"."""
    tags = _tags_for(corpus, languages)
    corpus = corpus.allowing("share")
    speakers = list(dict.fromkeys(caption.speaker for caption in corpus.captions if caption.speaker))
    # Splits that seesay made come about again by themselves. Those of the user must be written down.
    states_splits = any(picture.held_out for picture in corpus.pictures) or not corpus.split("test")
    words = defaultdict(list)
    for picture in corpus.pictures:
        for caption in picture.captions:
            speaker = f"speaker {speakers.index(caption.speaker) + 1}" if caption.speaker else None
            word = (caption.text, caption.phones) if caption.text or caption.phones else picture.id
            words[word].append((picture, replace(caption, speaker=speaker)))

    with atomic_path(path) as draft, ExitStack() as drafts:
        root, files = _header(), _Files(path.parent, drafts)
        for word, pairs in track(words.items(), "Writing entries"):
            for number, (senses, takes) in enumerate(_as_entries(pairs)):
                # The same word gets the same id each time, so that FLEx merges a second import with the first.
                guid = str(uuid.uuid5(uuid.NAMESPACE_URL, ascii(("seesay", corpus.name, word, number))))
                entry = SubElement(root, "entry", id=guid, guid=guid)
                _write_word(entry, takes, tags, files)
                for picture, caption in senses:
                    split = (picture.split if picture.held_out else "train") if states_splits else None
                    _write_sense(SubElement(entry, "sense"), picture, caption, split, tags, files)
        indent(root)
        text = _NOT_XML.sub(" ", tostring(root, "unicode"))
        draft.write_bytes(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode())
        confirm(corpus.captions, "share", path)
    note_made("dictionary", path, ids_of(corpus.captions))
    note(
        f"Wrote {counted(len(root) - 1, 'word')} to {path}, in the writing system {tags['caption']}"
        f"{'' if languages else ' (--language gives another)'}, with the files in {_PICTURES}/ and {_AUDIO}/ beside it."
    )


def _tags_for(corpus: Corpus, languages: str | None) -> Tags:
    given = [tag.strip() for tag in languages.split(",")] if languages else []
    if len(given) > 2 or not all(map(_TAG.fullmatch, given)):
        raise UsageError(f"--language takes the words' language tag, or that and the glosses': gd,en. Not {languages}.")
    tags = {"caption": "qaa", "translation": "en"} | corpus.writing_systems  # qaa: a language that is not listed
    tags |= dict(zip(("caption", "translation"), given, strict=False))
    if given or "phones" not in tags:
        tags["phones"] = _variant(tags["caption"], "fonipa")
    return tags


def _variant(tag: str, variant: str) -> str:
    """A private part stays last, as in qaa-fonipa-x-mine."""
    return re.sub(r"(?=-x-|$)", f"-{variant}", tag, count=1)


_Sense = tuple[Picture, Caption]  # the caption without what belongs to one take


def _as_entries(pairs: list[tuple[Picture, Caption]]) -> list[tuple[list[_Sense], list[Caption]]]:
    """One entry for a word. But its recordings hold for all its senses, so where they do not, it gets several."""
    parted = [
        (
            (replace(picture, captions=()), Caption(translation=c.translation, credit=c.credit, licence=c.licence)),
            replace(c, translation=None, credit=None, licence=None, key=None),
        )
        for picture, c in pairs
    ]
    senses, takes = (list(dict.fromkeys(own)) for own in zip(*parted, strict=True))
    is_whole = len(parted) == len(senses) * len(takes) and set(parted) == set(product(senses, takes))
    all_told_apart = len(takes) == 1 or len({take.audio for take in takes} - {None}) == len(takes)
    if is_whole and all_told_apart and all(picture.path != NO_PICTURE for picture, _ in senses):
        return [(senses, takes)]
    return [([sense], [take]) for sense, take in parted]


def _header() -> Element:
    root = Element("lift", version="0.13", producer="seesay")  # the version that FLEx reads
    fields = SubElement(SubElement(root, "header"), "fields")
    for name, meaning in _FIELDS.items():
        _add_form(field := SubElement(fields, "field", {"tag": name}), "en", meaning)
        if name in ("credit", "licence", "split"):  # how FLEx declares a sense's custom field
            _add_form(field, "qaa-x-spec", "Class=LexSense; Type=String; WsSelector=kwsAnal")
    return root


def _write_word(entry: Element, takes: list[Caption], tags: Tags, files: "_Files") -> None:
    head, word = SubElement(entry, "lexical-unit"), takes[0]
    if word.text:
        _add_form(head, tags["caption"], word.text)
    elif word.phones:
        _add_form(head, tags["phones"], word.phones)
    elif word.audio:
        language, _, private = tags["caption"].partition("-x-")
        audio_tag = "-".join(filter(None, (language.partition("-")[0], "Zxxx-x", private, "audio")))
        _add_form(head, audio_tag, files.recording(word.audio))
    for take in takes:
        place = SubElement(entry, "pronunciation") if take.phones or take.audio else entry
        if take.phones:
            _add_form(place, tags["phones"], take.phones)
        if take.audio:
            SubElement(place, "media", href=files.recording(take.audio))
        owner = place if take.audio else entry
        _add_fields(owner, speaker=take.speaker, consent=format_consent(take.consent), speaker_ids=format_ids(take.ids))


def _write_sense(
    sense: Element, picture: Picture, caption: Caption, split: str | None, tags: Tags, files: "_Files"
) -> None:
    if caption.translation:
        _add_form(sense, tags["translation"], caption.translation, "gloss")
    if picture.path != NO_PICTURE:
        SubElement(sense, "illustration", href=files.picture(picture.path))
    elif not picture.held_out:
        split = None
    _add_fields(sense, credit=caption.credit, licence=caption.licence, split=split)


def _add_form(parent: Element, tag: str, text: str, element: str = "form") -> None:
    SubElement(SubElement(parent, element, lang=tag), "text").text = text


def _add_fields(parent: Element, **values: str | None) -> None:
    for name, value in values.items():
        if value:
            _add_form(SubElement(parent, "field", type=name), "en", value)


class _Files:
    """Writes each picture and recording once, with none of its metadata, and never over another file."""

    def __init__(self, folder: Path, drafts: ExitStack) -> None:
        self._folder, self._drafts = folder, drafts  # all appear together, or none does
        self._names: dict[Path | Recording, str] = {}
        self._taken: set[str] = set()

    def picture(self, path: Path) -> str:
        if path not in self._names:
            data, suffix = _without_metadata(path)
            self._names[path] = self._write(_PICTURES, path.stem, suffix, data)
        return self._names[path]

    def recording(self, recording: Recording) -> str:
        """As 16-bit WAV, which FLEx plays. Of a longer session, only this stretch leaves."""
        import soundfile

        if recording not in self._names:
            audio, stream = read_audio(recording.path, None, recording.start, recording.end), io.BytesIO()
            levels = (audio.samples * 32768).round().clip(-32768, 32767).astype("int16")  # 16-bit sound stays exact
            soundfile.write(stream, levels, audio.rate, format="WAV")
            self._names[recording] = self._write(_AUDIO, recording.path.stem, ".wav", stream.getvalue())
        return self._names[recording]

    def _write(self, folder: str, stem: str, suffix: str, data: bytes) -> str:
        stem = _NOT_IN_NAMES.sub("_", plain_path(stem)).strip()
        for number in count(1):
            name = f"{stem}-{number}{suffix}" if number > 1 else stem + suffix
            file = self._folder / folder / name
            if name.casefold() not in self._taken and (not file.exists() or file.read_bytes() == data):
                break
        self._taken.add(name.casefold())
        if not file.exists():
            self._drafts.enter_context(atomic_path(file)).write_bytes(data)
        return name


def _without_metadata(path: Path) -> tuple[bytes, str]:
    """The file and its suffix. It is coded anew if FLEx cannot show it, or if it may tell a place or an owner."""
    pixels, stream = load_picture(path), io.BytesIO()
    if path.suffix.lower() in _PLAIN_FORMATS:
        with Image.open(path) as picture:
            picture.load()
            if all(_HARMLESS.fullmatch(str(key)) for key in picture.info):
                return path.read_bytes(), path.suffix
    is_png = path.suffix.lower() == ".png"
    pixels.save(stream, "PNG" if is_png else "JPEG", quality=95)
    return stream.getvalue(), path.suffix if is_png or path.suffix.lower() == ".jpeg" else ".jpg"
