"""The speech in what a user names: recordings, folders of them, tables of them, or corpora."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from seesay.corpus.corpus import Recording
from seesay.corpus.detect import NoLayoutError
from seesay.corpus.folder import Folder
from seesay.corpus.layouts.table import ALIASES, row_recording
from seesay.corpus.read import read_corpus
from seesay.corpus.splits import split_named
from seesay.errors import SeesayError
from seesay.files.audio import AUDIO_SUFFIXES, AudioError, audio_seconds
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.tables import TABLE_SUFFIXES, MissingColumnError, Row, Table, read_table
from seesay.files.text import read_text
from seesay.listening.speech_models import LONGEST_PIECE, RATE
from seesay.speech.utterances import Utterance


def find_utterances(sources: Sequence[Path], captions: Path | None = None) -> list[Utterance]:
    utterances = []
    for source in sources:
        if not source.exists():
            raise SeesayError(f"There is no {source}. Name a recording, a folder of recordings, or a corpus.")
        found = _of_source(source, captions)
        if not found:
            raise SeesayError(f"{source} has no recordings. In a table, name them in a column called 'audio'.")
        utterances += found
    return list(dict.fromkeys(utterances))


def in_pieces(utterance: Utterance) -> Iterator[Utterance]:
    """A long recording that is nobody's caption, cut at pauses into rows short enough to correct."""
    path, start, end = utterance.recording.path, utterance.recording.start or 0, utterance.recording.end
    try:
        whole = utterance.picture or utterance.text or (end or audio_seconds(path)) - start <= LONGEST_PIECE
        pieces = [] if whole else [(at, audio.seconds) for at, audio in utterance.pieces(RATE, LONGEST_PIECE)]
    except AudioError:
        pieces = []  # it is named when its turn comes
    for at, seconds in pieces:
        yield replace(utterance, recording=Recording(path, round(at, 3), round(at + seconds, 3)))
    if not pieces:
        yield utterance


def _of_source(source: Path, captions: Path | None) -> list[Utterance]:
    if source.is_file() and source.suffix.lower() in AUDIO_SUFFIXES:
        return [_of_recording(source)]
    if source.suffix.lower() in TABLE_SUFFIXES and (rows := _of_table_without_pictures(source)) is not None:
        return rows
    try:
        corpus = read_corpus(source, captions)
    except SeesayError as error:
        if not source.is_dir() or (
            Folder(source).with_suffix(PICTURE_SUFFIXES) and not isinstance(error, NoLayoutError)
        ):
            raise
        return [_of_recording(source / name) for name in Folder(source).with_suffix(AUDIO_SUFFIXES)]
    return [
        Utterance(caption.audio, caption.speaker, caption.text, picture.path, picture.split)
        for picture in corpus.pictures
        for caption in picture.captions
        if caption.audio
    ]


def _of_recording(path: Path) -> Utterance:
    """Its text is in a .txt or .lab file of the same name, if there is one."""
    texts = [read_text(file) for file in map(path.with_suffix, (".txt", ".lab")) if file.is_file()]
    return Utterance(Recording(path), text=" ".join(texts[0].split()) or None if texts else None)


def _of_table_without_pictures(path: Path) -> list[Utterance] | None:
    columns = {name: ALIASES[name] for name in ("audio", "image", "caption", "start", "end", "speaker", "split")}
    try:
        table = read_table(path, columns, required=["audio"], free_text=["caption"])
    except MissingColumnError:
        return None
    if any(row.get("image") for row in table):
        return None
    folder = Folder(path.parent)
    return [
        replace(
            row_utterance(table, row, folder, row_recording(table, row)),
            text=" ".join(row.get("caption", "").split()) or None,
        )
        for row in table
        if row["audio"]
    ]


def row_utterance(table: Table, row: Row, folder: Folder, named: Recording) -> Utterance:
    """The row's speaker and split, with the recording that it names. A missing one is reported when it is read."""
    found = folder.find(row["audio"], table.path, AUDIO_SUFFIXES)
    recording = replace(named, path=found[0] if len(found) == 1 else table.path.parent / row["audio"])
    split = split_named(row.get("split", ""), table.path, row.line)
    return Utterance(recording, row.get("speaker") or None, split=split)
