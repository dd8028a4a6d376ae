"""The speech in what a user names: recordings, folders of them, tables of them, or corpora."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from seesay.consent import IDS, parse_consent, parse_ids, person_key, settled, settled_across
from seesay.corpus.corpus import Recording
from seesay.corpus.detect import NoLayoutError
from seesay.corpus.folder import Folder
from seesay.corpus.layouts.annotated import NoPictureTierError, transcribed
from seesay.corpus.layouts.table import row_recording
from seesay.corpus.read import read_corpus
from seesay.corpus.speakers import read_consent_table, speaker_by_name, unnamed_speakers
from seesay.corpus.splits import split_named
from seesay.corpus.table_columns import ALIASES
from seesay.errors import SeesayError, counted, first_few, warn
from seesay.files.audio import AUDIO_SUFFIXES, Audio, AudioError, audio_seconds, read_audio
from seesay.files.pictures import PICTURE_SUFFIXES
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tables import TABLE_SUFFIXES, MissingColumnError, Row, Table, read_table
from seesay.files.text import read_text
from seesay.listening.speech_models import LONGEST_PIECE, RATE
from seesay.speech.utterances import Utterance

ROW_COLUMNS = {
    name: ALIASES[name]
    for name in ("audio", "caption", "phones", "start", "end", "speaker", "split", "auto split", "consent", IDS)
}


def find_utterances(sources: Sequence[Path], captions: Path | None = None, roles: Roles = NO_ROLES) -> list[Utterance]:
    """Whatever their speakers allow: the caller asks for its own use."""
    groups = []
    for source in sources:
        if not source.exists():
            raise SeesayError(f"There is no {source}. Name a recording, a folder of recordings, or a corpus.")
        found = _of_source(source, captions, roles)
        if not found:
            raise SeesayError(f"{source} has no recordings. In a table, name them in a column called 'audio'.")
        groups.append(found)
    return list(dict.fromkeys(chain.from_iterable(settled_across(groups))))


def seconds_of(recording: Recording) -> float:
    return (recording.end or audio_seconds(recording.path)) - (recording.start or 0)


def read_whole(utterance: Utterance, longest: float) -> Audio:
    """The sound that one text is to be aligned to."""
    recording = utterance.recording
    if seconds_of(recording) > longest:
        raise AudioError(
            f"{utterance.name} has over {longest / 60:g} minutes under one text. Give it in parts, by start and end."
        )
    audio = read_audio(recording.path, RATE, recording.start, recording.end)
    if audio.silent:
        raise AudioError(f"{utterance.name} is silent. Check the recording.")
    return audio


def in_pieces(utterance: Utterance) -> Iterator[Utterance]:
    """A long recording that is nobody's caption, cut at pauses into rows short enough to correct."""
    is_caption = utterance.picture or utterance.text or utterance.phones
    try:
        whole = is_caption or seconds_of(utterance.recording) <= LONGEST_PIECE
        pieces = [] if whole else [(at, audio.seconds) for at, audio in utterance.pieces(RATE, LONGEST_PIECE)]
    except AudioError:
        pieces = []  # it is named when its turn comes
    for at, seconds in pieces:
        piece = replace(utterance.recording, start=round(at, 3), end=round(at + seconds, 3))
        yield replace(utterance, recording=piece)
    if not pieces:
        yield utterance


def _of_source(source: Path, captions: Path | None, roles: Roles) -> list[Utterance]:
    if source.is_file() and source.suffix.lower() in AUDIO_SUFFIXES:
        return with_speakers([_of_recording(source)], Folder(source.parent), source, roles)
    if source.suffix.lower() in TABLE_SUFFIXES and (rows := _of_table_without_pictures(source, roles)) is not None:
        return rows
    try:
        corpus = read_corpus(source, captions, withdrawn=True, roles=roles)
    except SeesayError as error:
        if source.is_file() and isinstance(error, NoPictureTierError):
            return _of_tiers_without_pictures(source, roles)
        if not source.is_dir():
            raise
        folder = Folder(source)
        if folder.with_suffix(PICTURE_SUFFIXES) and not isinstance(error, NoLayoutError):
            raise  # it is meant as a corpus, and has a fault
        recordings = [source / name for name in folder.with_suffix(AUDIO_SUFFIXES)]
        return with_speakers(list(map(_of_recording, recordings)), folder, source, roles)
    unspoken = [picture.id for picture in corpus.pictures if not any(caption.audio for caption in picture.captions)]
    if 0 < len(unspoken) < len(corpus.pictures):
        warn(f"{source}: skipped {counted(len(unspoken), 'picture')} with no recording: {first_few(unspoken)}.")
    return [
        replace(
            Utterance.of(caption),
            picture=picture.path,
            split=picture.split,
            auto_split=picture.split != "train" and not picture.held_out,
        )
        for picture in corpus.pictures
        for caption in picture.captions
        if caption.audio
    ]


def _of_recording(path: Path) -> Utterance:
    """Its text is in a .txt or .lab file of the same name, if there is one."""
    texts = [read_text(file) for file in map(path.with_suffix, (".txt", ".lab")) if file.is_file()]
    return Utterance(Recording(path), text=_one_line(texts[0]) if texts else None)


def _one_line(text: str) -> str | None:
    return " ".join(text.split()) or None


def _of_tiers_without_pictures(path: Path, roles: Roles) -> list[Utterance]:
    folder, warnings = Folder(path.parent), list[str]()
    captions = transcribed(path, folder, warnings, roles)
    for message in warnings:
        warn(message)
    return with_speakers([Utterance.of(caption) for caption in captions if caption.audio], folder, path, roles)


def _of_table_without_pictures(path: Path, roles: Roles) -> list[Utterance] | None:
    columns = ROW_COLUMNS | {"image": ALIASES["image"]}
    try:
        table = read_table(path, columns, required=["audio"], free_text=["caption", "phones"], roles=roles)
    except MissingColumnError:
        return None
    if any(row.get("image") for row in table):
        return None
    return row_utterances(table, recorded_rows(table), roles)


def recorded_rows(table: Table) -> list[Row]:
    """The rows that name a recording. The others are named."""
    if lines := [row.line for row in table if not row["audio"]]:
        warn(f"{table.path}: skipped {counted(len(lines), 'row')} with no recording (line {first_few(lines)}).")
    return [row for row in table if row["audio"]]


def row_utterances(table: Table, rows: Sequence[Row], roles: Roles) -> list[Utterance]:
    """Untimed, one for each row. A missing recording is reported when it is read."""
    folder = Folder(table.path.parent)
    return with_speakers([_of_row(table, row, folder) for row in rows], folder, table.path, roles)


def with_speakers(utterances: Sequence[Utterance], folder: Folder, source: Path, roles: Roles) -> list[Utterance]:
    """With each speaker's name, spelt one way, and their consent, which a table in the folder may give."""
    warnings: list[str] = []
    names = [speaker_by_name(utterance.recording.path, roles=roles) or utterance.speaker for utterance in utterances]
    if not any(names):
        warnings += filter(None, [unnamed_speakers({utterance.recording.path: "" for utterance in utterances}, roles)])
    first: dict[str, str] = {}
    named = [
        replace(utterance, speaker=name and first.setdefault(person_key(name), name))
        for utterance, name in zip(utterances, names, strict=True)
    ]
    found = settled(named, warnings, read_consent_table(folder, warnings, roles), source)
    for message in warnings:
        warn(message)
    return found


def _of_row(table: Table, row: Row, folder: Folder) -> Utterance:
    found = folder.find(row["audio"], table.path, AUDIO_SUFFIXES)
    path = found[0] if len(found) == 1 else table.path.parent / row["audio"]
    split = split_named(row.get("split", ""), table.path, row.line)
    return Utterance(
        replace(row_recording(table, row), path=path),
        row.get("speaker") or None,
        _one_line(row.get("caption", "")),
        split=split,
        phones=_one_line(row.get("phones", "")),
        consent=parse_consent(row.get("consent", ""), table.path, row.line),
        ids=parse_ids(row.get(IDS, "")),
        auto_split=split == row.get("auto split", ""),
    )
