"""What the linguist sees of a folder of takes, and changes in it."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from seesay.corpus.listing import clean_caption
from seesay.errors import SeesayError
from seesay.fieldwork.consent import spoken_consent
from seesay.fieldwork.made import AUDIO
from seesay.fieldwork.recording import Recorder
from seesay.fieldwork.speakers import RefusedError, Speaker
from seesay.fieldwork.store import CONSENT, TAKES, VERDICTS, Row, Store, is_by


@dataclass(frozen=True)
class SpeakerProgress:
    speaker: Speaker
    takes: int
    spoken_consent: list[str]


@dataclass(frozen=True)
class Progress:
    speakers: list[SpeakerProgress]
    takes: list[Row]  # without those that were withdrawn
    pictures: int
    described: int
    verdicts: Counter[str]


def progress(recorder: Recorder) -> Progress:
    store = recorder.store
    rows = store.rows(TAKES)
    takes = [row for row in rows if row["consent"] != "withdrawn"]
    speakers = [
        SpeakerProgress(
            speaker,
            sum(is_by(row, speaker) for row in rows),
            list(map(store.name_of, spoken_consent(store, speaker))),
        )
        for speaker in store.register().speakers
    ]
    described = {recorder.id_of(row["image"]) for row in takes} & recorder.offers.paths.keys()
    verdicts = Counter(row["verdict"] for row in store.rows(VERDICTS) if row["model"] == recorder.model_id)
    return Progress(speakers, takes, len(recorder.offers.paths), len(described), verdicts)


def _row_of(rows: list[Row], audio: str) -> Row:
    if row := next((row for row in rows if row["audio"] == audio), None):
        return row
    raise RefusedError("not_allowed", f"{TAKES} has no row for {audio}. Reload the page.")


def picture_of(store: Store, audio: str) -> Path:
    return store.folder / _row_of(store.rows(TAKES), audio)["image"]


def sound_file(store: Store, name: str) -> Path:
    if path := _own_sound(store, name):
        return path
    raise RefusedError("not_allowed", f"There is no recording {name}.")


def _own_sound(store: Store, name: str) -> Path | None:
    """A take or a spoken consent, and no other file."""
    if not os.path.isfile(store.folder / name):
        return None
    path = (store.folder / name).resolve()
    is_ours = path.parent.parent in (store.folder / AUDIO, store.folder / CONSENT)
    return path if is_ours and path.suffix == ".wav" else None


def write_cell(store: Store, audio: str, column: str, text: str) -> None:
    try:
        text = clean_caption(text, Path(TAKES))
    except SeesayError as error:
        raise RefusedError("not_allowed", str(error)) from error
    with store.turn():
        rows = store.rows(TAKES)
        _row_of(rows, audio)[column] = text
        store.save_rows(TAKES, rows)


def delete_take(store: Store, audio: str) -> None:
    with store.turn():
        rows = store.rows(TAKES)
        _row_of(rows, audio)
        store.save_rows(TAKES, [row for row in rows if row["audio"] != audio])
        if path := _own_sound(store, audio):
            path.unlink()
