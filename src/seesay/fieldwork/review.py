"""What the linguist sees of a folder of takes, and changes in it."""

import os
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from seesay.consent import AUDIO
from seesay.corpus.listing import clean_caption
from seesay.errors import SeesayError
from seesay.fieldwork.consent import spoken_consent, to_remake
from seesay.fieldwork.recording import Recorder
from seesay.fieldwork.speakers import RefusedError, Speaker
from seesay.fieldwork.store import CONSENT, TAKES, VERDICTS, Row, Store

_PAGE_SIZE = 30


@dataclass(frozen=True)
class SpeakerProgress:
    speaker: Speaker
    takes: list[Row]  # also those of an entry that they were merged with
    spoken_consent: list[str]
    to_remake: list[str]


@dataclass(frozen=True)
class Progress:
    speakers: list[SpeakerProgress]
    usable: list[Row]  # the takes that were not withdrawn
    pictures: int
    described: int
    verdicts: Counter[str]


@dataclass(frozen=True)
class TakePage:
    takes: list[tuple[Row, Speaker | None]]
    earlier: int | None  # the `start` of the pages before and after
    later: int | None


def progress(recorder: Recorder) -> Progress:
    store, register = recorder.store, recorder.store.register()
    rows = store.rows(TAKES)
    usable = [row for row in rows if not register.is_withdrawn(row["audio"])]
    speakers = [
        SpeakerProgress(
            speaker,
            _takes_of(register.same_person(speaker), rows),
            list(map(store.name_of, spoken_consent(store, speaker))),
            to_remake(store, speaker),
        )
        for speaker in register.speakers
    ]
    described = {recorder.id_of(row["image"]) for row in usable} & recorder.offers.paths.keys()
    verdicts = Counter(row["verdict"] for row in store.rows(VERDICTS) if row["model"] == recorder.model_id)
    return Progress(speakers, usable, len(recorder.offers.paths), len(described), verdicts)


def _takes_of(entries: list[Speaker], rows: list[Row]) -> list[Row]:
    return [row for row in rows if any(one.owns(row["audio"]) for one in entries)]


def take_page(store: Store, speaker: str, untyped: bool, start: int) -> TakePage:
    """A page begins at a row of the whole table, so typing in one page does not shift the next."""
    register, rows = store.register(), store.rows(TAKES)
    own = _takes_of(register.same_person(register.called(speaker)), rows) if speaker else rows
    wanted = {row["audio"] for row in own if not (untyped and row["caption"])}
    places = [place for place, row in enumerate(rows) if row["audio"] in wanted]
    first = bisect_left(places, start)
    after = first + _PAGE_SIZE
    return TakePage(
        [(rows[place], register.owner(rows[place]["audio"])) for place in places[first:after]],
        places[max(0, first - _PAGE_SIZE)] if first else None,
        places[after] if after < len(places) else None,
    )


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
