"""What happens while speakers record: they are shown pictures, hear the model, and keep takes."""

import hashlib
import shutil
import threading
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from seesay.captioner import Captioner
from seesay.captioner.corrections import answer_checksum
from seesay.captioner.fingerprint import fingerprint
from seesay.consent import AUDIO, ConsentError
from seesay.errors import SeesayError, warn
from seesay.fieldwork.consent import speaker_cells
from seesay.fieldwork.offers import Offers
from seesay.fieldwork.speakers import RefusedError, Register, Speaker
from seesay.fieldwork.store import CONSENT, PHOTOS, TAKES, VERDICTS, Store, now, picture_id, safe_stem
from seesay.fieldwork.take_sound import checked_sound
from seesay.files.atomic import discard, write_bytes
from seesay.files.checksums import file_checksum
from seesay.files.pictures import PictureError, picture_bytes
from seesay.models.nearest import RECORDINGS
from seesay.models.validation import picture_key

_SHOWN_SIDE, _PHOTO_SIDE = 1024, 2048  # pixels
_LEAST_FREE = 100e6  # bytes that uploads leave on the disk
_SHOWN = "shown"  # in the hidden folder: pictures that were shown, and may still get a take from a phone that waits


@dataclass(frozen=True)
class SpokenAnswer:
    """The model's description."""

    text: str
    wav: bytes
    unsure: bool
    source: str | None
    checksum: str


@dataclass(frozen=True)
class OfferedPicture:
    id: str
    jpeg: bytes
    said: SpokenAnswer | None


class Recorder:
    """Each method takes the key of a speaker. One that stores something returns once it is on disk."""

    def __init__(self, store: Store, offers: Offers, captioner: Captioner | None = None) -> None:
        if captioner:
            captioner.require(speech=True)
        self.store, self.offers, self.captioner = store, offers, captioner
        self._warn_once = cache(warn)
        self._model_id = lru_cache(maxsize=1)(_model_id)
        self._showing: dict[str, str] = {}  # by speaker, the picture on their screen
        self._one_picture = threading.Lock()  # which bounds the memory that decoded pictures take
        self._show = lru_cache(maxsize=64)(self._prepare)
        self.id_of = cache(self._id_of)

    @property
    def model_id(self) -> str:
        return self._model_id(self.captioner) if self.captioner else ""

    def _id_of(self, name: str) -> str:
        return picture_key(self.store.folder / name) or name

    def count(self, speaker: Speaker) -> int:
        return sum(speaker.owns(row["audio"]) for row in self.store.rows(TAKES))

    def next_picture(self, key: str) -> OfferedPicture | None:
        """The same one until they describe or skip it. None when they have seen all."""
        while True:
            with self.store.turn() as register:
                speaker = _recording(register, key)
                chosen = self._choose(register, speaker)
            if chosen is None:
                return None
            try:
                shown = self._shown(chosen, self._path(speaker, chosen))
                self._hold(chosen)
                return shown
            except PictureError as error:
                self.offers.leave_out(chosen, error)
                self._showing.pop(speaker.id, None)

    def _shown(self, picture: str, path: Path) -> OfferedPicture:
        """The model's speakers are asked each time, also for an answer that was prepared earlier."""
        try:
            if captioner := self.captioner:
                self.captioner = captioner = captioner.latest()
            shown = self._show(picture, path, captioner)
            if captioner:
                captioner.require(speech=True)
        except ConsentError as error:
            self._warn_once(f"Speakers go on without the model. {error}")
            return self._show(picture, path, None)
        return shown

    def _hold(self, picture: str) -> None:
        """Copy a picture on offer, since its take may come after a restart with other pictures."""
        path = self.offers.paths.get(picture)
        if path and not self._held(picture):
            write_bytes(self.store.private / _SHOWN / picture / path.name, path.read_bytes())

    def _held(self, picture: str) -> Path | None:
        described = (row["image"] for row in self.store.rows(TAKES) if not row["image"].startswith(f"{PHOTOS}/"))
        if name := next((name for name in described if self.id_of(name) == picture), None):
            return self.store.folder / name
        return next((self.store.private / _SHOWN / picture).glob("[!.]*"), None)

    def _choose(self, register: Register, speaker: Speaker) -> str | None:
        rows, entries = self.store.rows(TAKES), register.same_person(speaker)
        own = [row for row in rows if any(one.owns(row["audio"]) for one in entries)]
        if self.captioner:  # what they said of an earlier model, they may say anew
            ids, model = {one.id for one in entries}, self.model_id
            judged = {row["shown"] for row in self.store.rows(VERDICTS) if row["by"] in ids and row["model"] == model}
            own = [row for row in own if not row["verdict"] or row["image"] in judged]
        seen = {self.id_of(row["image"]) for row in own}
        seen.update(*(one.skipped for one in entries))
        current = self._showing.pop(speaker.id, None)
        if current is None or current in seen or not self._find(speaker, current):
            described = [self.id_of(row["image"]) for row in rows if not register.is_withdrawn(row["audio"])]
            skipped = [picture for one in register.speakers for picture in one.skipped]
            # A take counts double: a picture may stay on the screen of somebody who has gone home.
            load = Counter([*described, *described, *skipped, *self._showing.values()])
            current = self.offers.choose(load, seen)
        if current:
            self._showing[speaker.id] = current
        return current

    def _prepare(self, picture: str, path: Path, captioner: Captioner | None) -> OfferedPicture:
        with self._one_picture:
            return OfferedPicture(
                picture, picture_bytes(path, _SHOWN_SIDE), self._describe(path, captioner) if captioner else None
            )

    def _describe(self, path: Path, captioner: Captioner) -> SpokenAnswer | None:
        """Where the model has nothing to say, the speaker just describes the picture."""
        try:
            found = captioner.describe(path)
            if found.declined:
                return None
            wav = found.speak().to_wav_bytes()
            return SpokenAnswer(
                found.text or found.ipa or "", wav, found.unsure, found.source, answer_checksum(found.pieces)
            )
        except ConsentError:
            raise
        except SeesayError as error:
            warn(f"The model did not describe {path.name}. {error}")
            return None

    def _photo(self, speaker: Speaker, picture: str) -> Path:
        return self.store.folder / PHOTOS / speaker.id / f"photo-{picture}.jpg"

    def _find(self, speaker: Speaker, picture: str) -> Path | None:
        own, offered = self._photo(speaker, picture), self.offers.paths.get(picture)
        if own.is_file():
            return own
        return offered if offered and offered.is_file() else self._held(picture) or offered

    def _path(self, speaker: Speaker, picture: str) -> Path:
        if path := self._find(speaker, picture):
            return path
        raise RefusedError("no_picture", f"The picture {picture} is not among those on offer.")

    def _require_room(self) -> None:
        if shutil.disk_usage(self.store.folder).free < _LEAST_FREE:
            raise SeesayError(f"The disk of {self.store.folder} is nearly full. Make room: the phones will wait.")

    def add_photo(self, key: str, data: bytes) -> None:
        """It becomes their next picture. It is coded anew, without its GPS position or other metadata."""
        try:
            with self._one_picture:
                jpeg = picture_bytes(data, _PHOTO_SIDE)
        except PictureError as error:
            raise RefusedError("not_picture", str(error)) from error
        with self.store.turn() as register:
            speaker, picture = _recording(register, key), picture_id(jpeg)
            self._require_room()
            self._drop_unused_photo(speaker, self._showing.get(speaker.id, ""))
            self.store.save_file(self.store.name_of(self._photo(speaker, picture)), jpeg)
            self._showing[speaker.id] = picture

    def _drop_unused_photo(self, speaker: Speaker, picture: str) -> None:
        photo = self._photo(speaker, picture)
        name = self.store.name_of(photo)
        if photo.is_file() and all(row["image"] != name for row in self.store.rows(TAKES)):
            photo.unlink()

    def skip(self, key: str, picture: str) -> None:
        with self.store.turn() as register:
            speaker = _recording(register, key)
            self._drop_unused_photo(speaker, picture)
            if picture in self.offers.paths and picture not in speaker.skipped:
                speaker.skipped.append(picture)

    def unskip(self, key: str, picture: str) -> None:
        """It becomes their next picture again."""
        with self.store.turn() as register:
            speaker = _recording(register, key)
            if picture in speaker.skipped:
                speaker.skipped.remove(picture)
                self._showing[speaker.id] = picture

    def judge(self, key: str, picture: str, verdict: str) -> None:
        """Note whether the model's description is right. Their last word on a picture stands."""
        path = self._path(_recording(self.store.register(), key), picture)
        if not (said := self._shown(picture, path).said):
            return  # the model has fallen silent since
        with self.store.turn() as register:
            speaker = _recording(register, key)
            which = {"shown": self.store.adopt(path), "by": speaker.id, "model": self.model_id}
            others = [row for row in self.store.rows(VERDICTS) if not which.items() <= row.items()]
            text = said.text or f"as for {said.source}"
            row = which | {"verdict": verdict, "said": text, "recorded": now(), "checksum": said.checksum}
            self.store.save_rows(VERDICTS, [*others, row])

    def keep(self, key: str, take: str, picture: str, data: bytes, verdict: str = "", fault: str = "") -> None:
        """Store a take. The page gave it the id `take`, so one that is sent again is stored once."""
        sound = checked_sound(data)
        with self.store.turn() as register:
            speaker, table = _recording(register, key), self.store.takes()
            rows = table.rows()
            known = table.ever_added() | {row["audio"] for row in rows}
            if any(name.startswith(f"{AUDIO}/{speaker.id}/") and name.endswith(f"-{take}.wav") for name in known):
                return
            self._require_room()
            path = self._path(speaker, picture)
            audio = f"{AUDIO}/{speaker.id}/{safe_stem(path)}-{take}.wav"
            row = {"image": self.store.adopt(path), "audio": audio} | speaker_cells(speaker)
            row |= {"verdict": verdict, "note": fault or sound.fault, "recorded": now()}
            if verdict == "right":
                judged = (one for one in self.store.rows(VERDICTS) if one["by"] == speaker.id)
                row["repeats"] = {one["shown"]: one["checksum"] for one in judged}.get(row["image"], "")
            self.store.save_file(audio, sound.wav)
            self.store.save_rows(TAKES, [*rows, row])
            discard(self.store.private / _SHOWN / picture)
            if self._showing.get(speaker.id) == picture:
                del self._showing[speaker.id]

    def keep_consent(self, key: str, take: str, data: bytes) -> None:
        """Store their consent in their own words. It is no part of the corpus."""
        sound = checked_sound(data)
        with self.store.turn() as register:
            self._require_room()
            self.store.save_file(f"{CONSENT}/{_recording(register, key).id}/{take}.wav", sound.wav)


def _model_id(captioner: Captioner) -> str:
    """It changes with anything that a speaker could hear, so also with a stored recording."""
    parts = [fingerprint(captioner, best=1, read=False)]
    parts += map(file_checksum, sorted(captioner.folder.path.glob(f"{RECORDINGS}/*.flac")))
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12] if parts[1:] else parts[0]


def _recording(register: Register, key: str) -> Speaker:
    speaker = register.holder_of(key)
    if speaker is None:
        raise RefusedError("not_allowed", "A speaker answers the questions of consent first.")
    if speaker.withdrawn:
        raise RefusedError("withdrawn", "This speaker has withdrawn.")
    return speaker
