"""A talking picture book: one HTML file that holds its pictures and sounds, and needs no script."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from seesay.captioner import Captioner
from seesay.consent import Ids, ids_of, note_made, require
from seesay.corpus.corpus import Caption, Corpus
from seesay.corpus.credits import credit_lines, folder_credits
from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError, UsageError, counted, first_few, note, warn
from seesay.fieldwork.cut import pictures_in_order
from seesay.files.atomic import write_text
from seesay.files.audio import Audio, AudioError, read_audio
from seesay.files.overwriting import marked_with, refuse_foreign
from seesay.files.pictures import PictureError, picture_bytes
from seesay.files.progress import track
from seesay.files.roles import RoleMap, mapped
from seesay.reports.kit.wording import Wording, default_wording
from seesay.reports.page import data_uri, templates
from seesay.speech.narrator import Narrator

_PICTURE_SIDE = 720
_SOUND_RATE = 24_000
_LARGE_BOOK = 50e6  # bytes, above which an old phone may not open it
_MARK = '<meta name="generator" content="seesay book">'


@dataclass(frozen=True)
class Saying:
    text: str | None
    sound: str | None  # a data: URL
    translation: str | None = None
    unsure: bool = False


@dataclass(frozen=True)
class Page:
    picture: str  # a data: URL
    sayings: list[Saying]
    credits: list[str]


def book(
    source: str | Path,
    out: str | Path,
    *,
    model: str | Path | None = None,
    title: str | None = None,
    language: str | None = None,
    wording: str | Path | None = None,
    map: RoleMap = None,
) -> None:
    """Write the book of a corpus, or of what `model` says of a folder of pictures."""
    if model and (language or map):
        raise UsageError("--language and --map go with a corpus, not with --model. Leave them out.")
    source, out = Path(source), Path(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A book is one HTML file. End {out} in .html.")
    refuse_foreign([out], marked_with(_MARK), "Choose another --out.")
    words = default_wording("seesay.fieldwork", "book.toml").changed(Path(wording) if wording else None)
    if title:
        words = replace(words, texts=words.texts | {"title": title})
    if model:
        _of_model(source, Captioner(model), out, words)
        return
    with mapped(map) as roles:
        corpus = read_corpus(source, roles=roles)
    _of_corpus(corpus, out, words, language)


def _of_corpus(corpus: Corpus, out: Path, wording: Wording, language: str | None) -> None:
    """What the speakers said and allow to be shared. The voice of `language` reads what has no recording."""
    corpus = corpus.allowing("share")
    narrator = Narrator(None, "words", language) if language else None
    pages = _pages(
        (
            picture.path,
            [_saying(caption, narrator) for caption in picture.captions],
            credit_lines(picture.captions),
        )
        for picture in track(corpus.pictures, "Making pages")
    )
    _write(pages, ids_of(corpus.captions), out, wording, language or "", by_model=False)
    if silent := [saying for page in pages for saying in page.sayings if not saying.sound]:
        advice = "" if language else " With --language, a synthetic voice reads those that are spelled."
        warn(f"The book has no sound for {counted(len(silent), 'description')}.{advice}")


def _of_model(pictures: Path, captioner: Captioner, out: Path, wording: Wording) -> None:
    """What the model says of each picture."""
    captioner.folder.require("share")
    paths, declined = pictures_in_order(pictures), []
    credits = folder_credits(pictures)

    def described() -> Iterator[tuple[Path, list[Saying], list[str]]]:
        pairs = zip(paths, captioner.describe_many(paths), strict=True)
        for path, said in track(pairs, "Making pages", len(paths)):
            if said.error:
                warn(f"Left out: {said.error}")
            elif said.declined:
                declined.append(path.name)
            else:
                saying = Saying(said.text or said.ipa, sound_uri(said.speak()), unsure=said.unsure)
                yield path, [saying], credits.get(path.resolve(), [])

    pages = _pages(described())
    if declined:
        warn(f"Left out {counted(len(declined), 'picture')} that the model does not describe: {first_few(declined)}.")
    captioner.require(speech=True)
    _write(pages, captioner.folder.ids, out, wording, captioner.folder.info.language, by_model=True)


def _saying(caption: Caption, narrator: Narrator | None) -> Saying:
    sound = None
    try:
        if own := caption.audio:
            sound = sound_uri(read_audio(own.path, _SOUND_RATE, own.start, own.end))
        elif narrator and caption.text:
            sound = sound_uri(narrator.speak_text(caption.text))
    except AudioError as error:
        warn(f"Left out: {error}")
    return Saying(caption.text or caption.phones, sound, caption.translation)


def sound_uri(audio: Audio, peak: float = 0.9) -> str | None:
    """MP3, which every phone plays. All sounds get the same peak, since takes have no gain control."""
    import soundfile

    if audio.silent:
        return None
    samples = audio.resample(_SOUND_RATE).samples
    stream = io.BytesIO()
    soundfile.write(stream, samples * (peak / np.abs(samples).max()), _SOUND_RATE, format="MP3")
    return data_uri(stream.getvalue(), "audio/mpeg")


def _pages(described: Iterable[tuple[Path, list[Saying], list[str]]]) -> list[Page]:
    """Each picture is coded anew, which drops its GPS position and all other metadata."""
    pages = []
    for path, sayings, credits in described:
        try:
            if sayings := [saying for saying in sayings if saying.text or saying.sound]:
                pages.append(Page(data_uri(picture_bytes(path, _PICTURE_SIDE), "image/jpeg"), sayings, credits))
        except PictureError as error:
            warn(f"Left out: {error}")
    return pages


def _write(pages: list[Page], ids: Ids, out: Path, wording: Wording, language: str, by_model: bool) -> None:
    if not pages:
        raise SeesayError("No picture is left for the book. Mend what is named above.")
    template = templates("seesay.fieldwork", "seesay.reports.kit").get_template("book.html")
    values = {"wording": wording, "language": language, "by_model": by_model}
    book = template.render(values, pages=pages, mark=_MARK)
    require(ids, "share", f"Nothing was written, since {out}", "run the same command again.")
    write_text(out, book)
    note_made("book", out, ids)
    size = out.stat().st_size
    note(f"Wrote {counted(len(pages), 'page')} to {out} ({size / 1e6:.1f} MB).")
    if size > _LARGE_BOOK:
        warn("A phone may not open so large a file. Make several books of fewer pictures.")
