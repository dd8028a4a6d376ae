"""A model folder, ready to describe pictures."""

import os
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from seesay.captioner.batches import BATCH, encoded_batches
from seesay.captioner.english.observation import Observation, observe, screened
from seesay.captioner.english.read_aloud import writing_remarks
from seesay.captioner.speech import Speech, with_doubt
from seesay.consent import Use, format_ids
from seesay.description import Description
from seesay.errors import SeesayError, UsageError
from seesay.files.audio import Audio
from seesay.files.pictures import PictureError, PictureSource
from seesay.language.identify import is_english
from seesay.language.vocabulary import Vocabulary
from seesay.models.folder import DEFAULT_MODEL, ModelFolder, open_model
from seesay.models.info import INFO_FILE
from seesay.models.kinds import Answer, open_answerer
from seesay.models.narrator import narrator_of
from seesay.models.pronounced import pronounced
from seesay.overrides import override
from seesay.search.settings import SearchSettings
from seesay.speech.reader import Reading
from seesay.speech.voice_names import RECORDED
from seesay.vision.encoder import Encoder, load_encoder
from seesay.vision.features import Features
from seesay.vision.kinds import picture_kind
from seesay.vision.layout import Line

if TYPE_CHECKING:
    from seesay.vision.writing import WritingReader

Read = bool | Literal["all"]

_SCENES = {"photo", "drawing"}


@dataclass(frozen=True)
class _Allowed:
    """Speech that asks first, since a description may be spoken long after it was made."""

    speech: Speech
    folder: ModelFolder
    use: Use

    def __call__(self, rate: float) -> Audio:
        self.folder.require(self.use)
        return self.speech(rate)

    def phrases(self, rate: float) -> Iterator[Audio]:
        self.folder.require(self.use)
        return self.speech.phrases(rate)


def _version(folder: Path) -> tuple[int, int] | None:
    """It changes whenever the model is written again. None while it cannot be reached."""
    try:
        status = (folder / INFO_FILE).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


class Captioner:
    """Describes pictures with one model. Its encoder and voice load when first needed.

    `search` changes the model's search settings. With `any_kind`, a screenshot or a drawing is described
    as if it were a photo, where otherwise the description only says what it seems to be.
    """

    def __init__(
        self,
        model: str | Path | ModelFolder = DEFAULT_MODEL,
        voice: str | None = None,
        search: SearchSettings | dict[str, Any] | None = None,
        any_kind: bool = False,
    ) -> None:
        self.folder = model if isinstance(model, ModelFolder) else open_model(model)
        self.folder.require("train")
        self._opened_with, self._version = (voice, search, any_kind), _version(self.folder.path)
        info = self.folder.info
        self.search = search if isinstance(search, SearchSettings) else override(info.search, search or {})
        self.answerer = open_answerer(self.folder, self.search)
        self.vocabulary = Vocabulary(info.vocabulary)
        self.narrator = narrator_of(self.folder, voice)
        self.any_kind, self._holds_speech = any_kind, self.folder.holds_speech
        self._speaker_ids = format_ids(self.folder.learnt_ids) or None
        self._english = is_english(info.language) and info.kind != "units"
        self.kinds = set(info.picture_kinds or ())
        if info.format > 1 and self.kinds & _SCENES:  # format 1 keeps to the kinds that it learnt
            self.kinds |= _SCENES

    def require(self, speech: bool = False) -> None:
        """Stop unless its speakers still allow it to answer, and with `speech` to do so aloud."""
        self.folder.require("voice" if speech and self._plays_speakers else "train")

    @property
    def _plays_speakers(self) -> bool:
        """A voice that the user names says everything, but for the recordings of `nearest`: they may have no words."""
        is_own = self._opened_with[0] in (None, RECORDED) or self.folder.info.answerer == "nearest"
        return self.narrator.voice_name == RECORDED or (is_own and self._holds_speech)

    def latest(self) -> "Captioner":
        """This one, or a new one if its folder holds another model by now."""
        is_same = _version(self.folder.path) in (self._version, None)
        return self if is_same else Captioner(self.folder.path, *self._opened_with)

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self.folder.info.encoder, self.folder.path)

    @cached_property
    def _encoder_of_many(self) -> Encoder:
        return load_encoder(self.folder.info.encoder, self.folder.path, many=True)

    def _encoder_for(self, pictures: Iterable[PictureSource]) -> Encoder:
        """If `encoder` is loaded already, a second one is not worth its memory."""
        many = isinstance(pictures, Sized) and len(pictures) > BATCH
        return self._encoder_of_many if many and "encoder" not in vars(self) else self.encoder

    def preload_voice(self) -> None:
        """Start loading the voice beside other work. If that fails, the first `speak` says why."""

        def load() -> None:
            with suppress(SeesayError):
                self.narrator.preload()

        Thread(target=load).start()

    @cached_property
    def _writing_reader(self) -> "WritingReader":
        from seesay.vision.writing import WritingReader

        return WritingReader()

    def describe(self, picture: PictureSource, best: int = 1, read: Read = False) -> Description:
        """Describe a path, bytes, a binary file, a PIL image or an array.

        `best` above 1 adds `alternatives`. `read` fills `writing` and `lines`, and the speech then says the
        largest words, or with "all" every line.
        """
        (description,) = self.describe_many([picture], best, read)
        if description.error:
            raise PictureError(description.error)
        return description

    def describe_many(
        self, pictures: Iterable[PictureSource], best: int = 1, read: Read = False
    ) -> Iterator[Description]:
        """Yield a description of each picture, in order. One that cannot be read has only its `error`.

        A list is quickest. From a generator, such as a camera's, each picture is taken only when the
        one before it has been described.
        """
        if isinstance(pictures, str | bytes | os.PathLike):
            raise UsageError("describe_many takes a list of pictures. For one picture, call describe.")
        if read not in (False, True, "all"):
            raise UsageError(f'read is False, True or "all", not {read!r}.')
        reader = self._writing_reader if read else None
        encoder = self.encoder if read else self._encoder_for(pictures)
        for batch in encoded_batches(pictures, encoder, one_by_one=bool(read)):
            observations = iter(self._look(batch.features, best, batch.pixels) if batch.pixels else [])
            for source, result in batch.pictures:
                try:
                    if isinstance(result, PictureError):
                        raise result
                    observation, lines = next(observations), reader.read(source) if reader else None
                    description = self._description(observation, lines, whole=read == "all")
                except PictureError as error:
                    description = Description(error=str(error))
                if isinstance(source, str | os.PathLike):
                    description.id, description.image = Path(source).name, os.fspath(source)
                yield description

    def describe_features(
        self, features: Features, best: int = 1, pixels: Sequence[np.ndarray] | None = None
    ) -> list[Description]:
        """Describe pictures that are already encoded. Advice needs their `pixels`, and so do blank frames."""
        return [self._description(observation) for observation in self._look(features, best, pixels)]

    def _look(self, features: Features, best: int, pixels: Sequence[np.ndarray] | None) -> list[Observation]:
        if not 1 <= best <= 100:
            raise UsageError(f"The number of best captions must be from 1 to 100, not {best}.")
        self.require()
        observations = []
        for n, answers in enumerate(self.answerer.answer(features, best)):
            pooled, own = features.pooled[n], pixels[n] if pixels else None
            observation = Observation(picture_kind(pooled, own) if self.kinds else None, answers)
            if self.folder.info.things:
                observation = observe(observation, pooled, own, self.any_kind)
            else:
                observation = screened(observation, pooled, own, self.kinds, self.any_kind)
            observations.append(replace(observation, answers=observation.answers[:best]))
        return observations

    def _description(
        self, observation: Observation, lines: list[Line] | None = None, whole: bool = False
    ) -> Description:
        """`lines` is None if the writing was not read."""
        may_be_hidden = bool(observation.advice) and lines is not None  # by blur, glare or darkness
        remarks = [
            *(answer.remark for answer in observation.answers[:1] if answer.remark),
            *observation.remarks,
            *writing_remarks(lines, whole, expected=observation.has_writing or may_be_hidden),
        ]
        remark = " ".join(remarks) if self._english else ""
        if observation.answers:
            first, *others = observation.answers
            description = self._caption(first, remark, observation.advice)
            description.alternatives = [self._caption(answer) for answer in others]
        else:
            description = self._decline(observation.refusal, remark, observation.advice)
        description.kind, description.things, description.advice = (
            observation.kind,
            observation.things,
            observation.advice,
        )
        description.writing = [line.text for line in lines or () if line.sure]
        description.lines = [
            {"text": "" if line.is_gap else line.text, "unsure": not line.sure} for line in lines or ()
        ]
        description.remarks = " ".join(remarks) or None
        return description

    def _caption(self, answer: Answer, remark: str = "", advice: str | None = None) -> Description:
        if self.folder.info.answerer == "pronounced" and self.narrator.lexicon:
            answer = pronounced(answer, self.narrator.lexicon)
        reading = self.narrator.read(answer.pieces) if answer.pieces else Reading(None, None, None)
        text = answer.text or reading.text
        said = text or reading.ipa or reading.phones
        if said and answer.unsure:
            said = with_doubt(said, self._english and bool(text))
        spoken = " ".join(filter(None, [answer.spoken or said, remark]))
        if answer.spoken:
            speech = Speech(self.narrator, remarks=spoken)
        else:
            recording = answer.recording.absolute() if answer.recording and self._plays_speakers else None
            speech = Speech(self.narrator, answer.pieces, recording, answer.unsure, remark, advice)
        return Description(
            tokens=[token for piece in answer.pieces for token in piece],
            text=text,
            phones=reading.phones,
            ipa=reading.ipa,
            confidence=None if answer.confidence is None else round(answer.confidence, 3),
            unsure=answer.unsure,
            phrases=answer.phrases,
            pieces=answer.pieces,
            attention=answer.attention,
            _speak=_Allowed(speech, self.folder, "voice" if self._plays_speakers else "train"),
            spoken=spoken or None,
            source=answer.source,
            speaker_ids=self._speaker_ids,
            marked_phones=None if reading.marked_phones == reading.phones else reading.marked_phones,
        )

    def _decline(self, sentence: str, remark: str, advice: str | None) -> Description:
        """No caption, and a sentence that says why. A model of another language gives its doubt signal."""
        info, spoken = self.folder.info, f"{sentence} {remark}".strip()
        return Description(
            text=sentence,
            confidence=0.0 if info.things or (info.calibration and info.calibration.weights) else None,
            unsure=True,
            _speak=Speech(self.narrator, unsure=True, remarks=spoken if self._english else "", advice=advice),
            spoken=spoken,
        )
