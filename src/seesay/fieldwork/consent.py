"""Changing what a record folder says of its speakers: their answers, their names, and whose each take is."""

import secrets
import shutil
from collections.abc import Collection
from pathlib import Path

from seesay.consent import AUDIO, Use, format_ids, made
from seesay.consent.ids import new_salt
from seesay.errors import warn
from seesay.fieldwork.speakers import RefusedError, Register, Speaker
from seesay.fieldwork.store import CONSENT, HISTORY, PHOTOS, TAKES, VERDICTS, Row, Store, now

_LINGUIST = "the linguist"
_MERGE = (
    "{other.id} is called {other.label} already. Are {other.id} and {speaker.id} one person? Then only what both "
    "allowed stays allowed, and withdrawing or deleting one does the same to the other."
)


def speaker_cells(speaker: Speaker) -> Row:
    """What each of their rows says of them. The id is for copies of the table that leave the folder."""
    own = format_ids(frozenset([speaker.carried_id]), new_salt(speaker.key))
    return {"speaker": speaker.label, "consent": speaker.cell, "speaker_ids": own}


def answer(store: Store, key: str, uses: Collection[Use], withdrawn: bool = False) -> Speaker:
    """A speaker's own answers. The first ones make them a speaker."""
    with store.turn() as register:
        speaker = register.holder_of(key) or register.add(key)
        before = speaker.uses
        _set(store, register, speaker, frozenset(uses), withdrawn, "the speaker")
    if (lines := to_remake(store, speaker)) and before - speaker.uses:
        warn(" ".join([f"{speaker.label} has taken back consent.", *lines]))
    return speaker


def set_consent(store: Store, name: str, uses: Collection[Use], withdrawn: bool = False) -> list[str]:
    """The linguist notes what a speaker has said. Returns what must be made again."""
    with store.turn() as register:
        _set(store, register, speaker := register.called(name), frozenset(uses), withdrawn, _LINGUIST)
    return to_remake(store, speaker)


def set_answer(store: Store, name: str, use: Use, allowed: bool) -> list[str]:
    """As `set_consent`, for one question. The other answers stay as they are now."""
    with store.turn() as register:
        speaker = register.called(name)
        _set(store, register, speaker, speaker.uses | {use} if allowed else speaker.uses - {use}, False, _LINGUIST)
    return to_remake(store, speaker)


def _set(store: Store, register: Register, speaker: Speaker, uses: frozenset[str], withdrawn: bool, by: str) -> None:
    if speaker.withdrawn and not withdrawn:
        raise RefusedError("withdrawn", f"{speaker.label} has withdrawn. Only the linguist can undo that.")
    for one in register.same_person(speaker):
        one.answer(uses, withdrawn)
    _write_down(store, register, speaker, by)


def _write_down(store: Store, register: Register, speaker: Speaker, by: str) -> None:
    _update_rows(store, register.same_person(speaker), ["consent", "speaker_ids"])
    entry = {"recorded": now(), "by": speaker.id, "consent": speaker.cell, "set by": by}
    store.save_rows(HISTORY, [*store.rows(HISTORY), entry])


def _update_rows(store: Store, speakers: list[Speaker], columns: list[str], only: Collection[str] = ()) -> None:
    rows = store.rows(TAKES)
    own = [(row, one) for row in rows for one in speakers if one.owns(row["audio"])]
    for row, speaker in own:
        if not only or row["audio"] in only:
            cells = speaker_cells(speaker)
            row.update({column: cells[column] for column in columns})
    if own:
        store.save_rows(TAKES, rows)


def undo_withdrawal(store: Store, name: str) -> None:
    """The answers that they gave before it hold again."""
    with store.turn() as register:
        speaker = register.called(name)
        if not speaker.withdrawn:
            raise RefusedError("not_allowed", f"{speaker.label} has not withdrawn.")
        for one in register.same_person(speaker):
            one.undo_withdrawal()
        _as_one(register.same_person(speaker))
        _write_down(store, register, speaker, f"{_LINGUIST}, undoing a withdrawal")


def _as_one(entries: list[Speaker]) -> None:
    """Only what all of them allow is allowed."""
    uses = frozenset.intersection(*(one.uses for one in entries))
    withdrawn = any(one.withdrawn for one in entries)
    for one in entries:
        one.answer(uses, withdrawn)


def rename(store: Store, speaker_id: str, name: str, merge: bool = False) -> list[str]:
    """Another speaker's name makes the two one person, but only with `merge`. Returns what must be made again."""
    with store.turn() as register:
        speaker, name = register.called(speaker_id), " ".join(name.split())
        already = register.same_person(speaker)
        others = [one for one in register.named(name or speaker.id) if one not in already]
        if others and not merge:
            raise RefusedError("same_name", _MERGE.format(other=others[0], speaker=speaker))
        renamed = already if name else [speaker]  # those who were merged stay one, until a name is cleared
        for one in renamed:
            one.name = name
        _update_rows(store, renamed, ["speaker"])
        if others:
            _as_one([*renamed, *others])
            _write_down(store, register, speaker, f"{_LINGUIST}, merging with {others[0].id}")
    return to_remake(store, speaker)


def move_takes(store: Store, audios: Collection[str], name: str | None) -> list[str]:
    """These takes are that speaker's, and so is a say over what was made of them. Returns what must be made again.

    With no name, they go to a new speaker, who allows nothing yet.
    """
    with store.turn() as register:
        speaker = register.called(name) if name else register.add(secrets.token_hex(16))
        listed = {row["audio"] for row in store.rows(TAKES)}
        if strays := [audio for audio in audios if audio not in listed or not register.owner(audio)]:
            raise RefusedError("not_allowed", f"{TAKES} has no take {strays[0]}. Reload the page.")
        for one in register.speakers:
            if one is not speaker and (own := list(filter(one.owns, audios))):
                one.give(own, speaker)
        if audios:
            _update_rows(store, [speaker], ["speaker", "consent", "speaker_ids"], audios)
    return to_remake(store, speaker)


def to_remake(store: Store, speaker: Speaker) -> list[str]:
    """A line for each thing that relies on what they have taken back, until it is made again."""
    entries = Register.current(store.folder).same_person(speaker)
    return made.to_remake(store.folder, frozenset[str]().union(*(one.ids for one in entries)))


def made_of(store: Store, audio: str) -> list[str]:
    """A line for each thing that was made of this take's speaker's takes, and so may hold it."""
    owner = store.register().owner(audio)
    things = {one.path: one for one in reversed(made.made_of(store.folder, owner.ids))} if owner else {}
    return [f"It may still be in {one.name} (from {one.day}). Make that again." for one in things.values()]


def erase(store: Store, name: str) -> None:
    """Delete the takes, photos and verdicts of a speaker who has withdrawn. The dates of their consent stay."""
    with store.turn() as register:
        speaker = register.called(name)
        if not speaker.withdrawn:
            raise RefusedError("not_allowed", f"{speaker.label} has not withdrawn.")
        entries = [one for one in register.same_person(speaker) if one.withdrawn]
        numbers, rows = {one.id for one in entries}, store.rows(TAKES)

        def is_theirs(audio: str) -> bool:
            return any(one.owns(audio) for one in entries)

        kept = [row for row in rows if not is_theirs(row["audio"])]
        store.save_rows(TAKES, kept)
        if verdicts := store.rows(VERDICTS):
            words = {row["caption"] for row in rows if is_theirs(row["audio"])}  # which a model may have said
            others = [row for row in verdicts if row["by"] not in numbers]
            store.save_rows(VERDICTS, [row | {"said": ""} if row["said"] in words else row for row in others])
        shown = {row["image"] for row in rows if is_theirs(row["audio"])}
        in_use = {row["image"] for row in kept}
        for file in store.folder.glob(f"{AUDIO}/*/*"):
            if file.is_file() and is_theirs(store.name_of(file)):
                file.unlink()
        for file in store.folder.glob(f"{PHOTOS}/*/*"):
            if (file.parent.name in numbers or store.name_of(file) in shown) and store.name_of(file) not in in_use:
                file.unlink()
        for number in numbers:
            for folder in (store.folder / kind / number for kind in (AUDIO, PHOTOS, CONSENT)):
                if folder.is_dir() and (folder.parent.name == CONSENT or not any(folder.iterdir())):
                    shutil.rmtree(folder)


def spoken_consent(store: Store, speaker: Speaker) -> list[Path]:
    return sorted((store.folder / CONSENT / speaker.id).glob("[!.]*.wav"))
