"""Giving, changing and withdrawing consent in a folder of takes, and erasing what a speaker gave."""

import shutil
from collections.abc import Collection
from pathlib import Path

from seesay.corpus.consent import USES, Use, format_consent
from seesay.errors import warn
from seesay.fieldwork.made import AUDIO, take_back
from seesay.fieldwork.speakers import RefusedError, Register, Speaker
from seesay.fieldwork.store import CONSENT, HISTORY, PHOTOS, TAKES, VERDICTS, Row, Store, is_by, now

_NOTHING_MADE = "seesay knows of no model or book that must be made again."
_ELSEWHERE = "Tables written from this folder, and copies of it, still show the old consent. Make them again too."


def speaker_cells(speaker: Speaker) -> Row:
    """What each of their rows says of them."""
    consent = "withdrawn" if speaker.withdrawn else format_consent(frozenset(speaker.consent))
    return {"speaker": speaker.label, "consent": consent or ""}


def answer(store: Store, key: str, uses: Collection[Use], withdrawn: bool = False) -> Speaker:
    """A speaker's own answers. The first ones make them a speaker."""
    with store.turn() as register:
        speaker = register.holder_of(key) or register.add(key)
        if lines := _set(store, register, speaker, uses, withdrawn, "the speaker"):
            warn(" ".join([f"{speaker.label} has taken back consent.", *lines]))
        return speaker


def set_consent(store: Store, name: str, uses: Collection[Use], withdrawn: bool = False) -> list[str]:
    """The linguist notes what a speaker has said. Returns what must be made again."""
    with store.turn() as register:
        return _set(store, register, register.called(name), uses, withdrawn, "the linguist")


def _set(
    store: Store, register: Register, speaker: Speaker, uses: Collection[Use], withdrawn: bool, by: str
) -> list[str]:
    entries = register.same_person(speaker)
    # A withdrawal takes back every use, since the table may allow more than they answered.
    allowed = set(USES) if withdrawn else {use for one in entries for use in one.consent}
    lost = allowed - set(uses)
    for one in entries:
        one.consent, one.withdrawn = sorted(set(uses)), withdrawn
    has_takes = _update_rows(store, entries, "consent")
    consent = speaker_cells(speaker)["consent"]
    record = {"recorded": now(), "by": speaker.id, "consent": consent, "set by": by}
    store.save_rows(HISTORY, [*store.rows(HISTORY), record])
    if not lost:
        return []
    made = take_back(store.folder, [one.id for one in entries], lost)
    if not (made or has_takes):
        return []
    lines = [*(made or [_NOTHING_MADE]), _ELSEWHERE]
    earlier = [line for line in speaker.to_remake if line != _NOTHING_MADE] if made else []
    speaker.to_remake = list(dict.fromkeys(earlier + lines))
    return lines


def _update_rows(store: Store, speakers: list[Speaker], column: str) -> bool:
    """Bring one column of their takes up to date. Returns whether they have any takes."""
    rows = store.rows(TAKES)
    own = [(row, speaker) for row in rows for speaker in speakers if is_by(row, speaker)]
    for row, speaker in own:
        row[column] = speaker_cells(speaker)[column]
    if own:
        store.save_rows(TAKES, rows)
    return bool(own)


def rename(store: Store, speaker_id: str, name: str) -> None:
    with store.turn() as register:
        speaker = register.called(speaker_id)
        speaker.name = " ".join(name.split())
        _update_rows(store, [speaker], "speaker")


def erase(store: Store, name: str) -> None:
    """Delete the takes, photos and verdicts of a speaker who has withdrawn. The dates of their consent stay."""
    with store.turn() as register:
        speaker = register.called(name)
        if not speaker.withdrawn:
            raise RefusedError("not_allowed", f"{speaker.label} has not withdrawn.")
        for one in register.same_person(speaker):
            store.save_rows(TAKES, [row for row in store.rows(TAKES) if not is_by(row, one)])
            if verdicts := store.rows(VERDICTS):
                store.save_rows(VERDICTS, [row for row in verdicts if row["by"] != one.id])
            for kind in AUDIO, PHOTOS, CONSENT:
                if (store.folder / kind / one.id).exists():
                    shutil.rmtree(store.folder / kind / one.id)


def spoken_consent(store: Store, speaker: Speaker) -> list[Path]:
    return sorted((store.folder / CONSENT / speaker.id).glob("[!.]*.wav"))
