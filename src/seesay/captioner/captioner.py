"""A model folder, ready to describe pictures."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np

from seesay.captioner.answerers import Answer, open_answerer
from seesay.description import Description
from seesay.errors import SeesayError, UsageError
from seesay.files.audio import Audio, read_audio
from seesay.files.pictures import PictureError, PictureSource, rereadable
from seesay.language.pronounce import is_english
from seesay.language.vocabulary import Vocabulary
from seesay.model.folder import DEFAULT_MODEL, ModelFolder, open_model
from seesay.model.narrator import narrator_of
from seesay.model.overrides import override
from seesay.search.settings import SearchSettings
from seesay.speech.effects import after_doubt, at_rate
from seesay.speech.language_files import DOUBT
from seesay.speech.narrator import Narrator, Reading
from seesay.vision.encoder import Encoder, load_encoder
from seesay.vision.features import Features
from seesay.vision.kinds import picture_kind

_BATCH = 8  # pictures searched together; results stream out after each batch
_SCENES = {"photo", "drawing"}
_KIND_NAMES = {"blank": "blank picture", "dark": "very dark picture"}


class Captioner:
    """Describes pictures with one model. Its encoder and voice load when first needed.

    `search` changes the model's search settings. With `any_kind`, a screenshot or a drawing is described
    as if it were a photo, where otherwise the description only says what kind of picture it seems to be.
    """

    def __init__(
        self,
        model: str | Path | ModelFolder = DEFAULT_MODEL,
        voice: str | None = None,
        search: SearchSettings | dict[str, Any] | None = None,
        any_kind: bool = False,
    ) -> None:
        self.folder = model if isinstance(model, ModelFolder) else open_model(model)
        info = self.folder.info
        self.search = search if isinstance(search, SearchSettings) else override(info.search, search or {})
        self.answerer = open_answerer(self.folder, self.search)
        self.vocabulary = Vocabulary(info.vocabulary)
        self.narrator = narrator_of(self.folder, voice)
        self.any_kind = any_kind
        self._english = is_english(info.language) and info.kind != "units"
        self._kinds = set(info.picture_kinds or ())
        if info.format > 1 and self._kinds & _SCENES:  # format 1 keeps to the kinds that it learnt
            self._kinds |= _SCENES

    @property
    def speaker(self) -> Narrator:
        """Another name for `narrator`."""
        return self.narrator

    @speaker.setter
    def speaker(self, narrator: Narrator) -> None:
        self.narrator = narrator

    @property
    def graphs(self) -> Any:
        """The network's ONNX graphs, or None for a model that has no network."""
        return getattr(self.answerer, "graphs", None)

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self.folder.info.encoder, self.folder.path)

    def preload_voice(self) -> None:
        """Start loading the voice beside other work. If that fails, the first `speak` says why."""

        def load() -> None:
            with suppress(SeesayError):
                self.narrator.preload()

        Thread(target=load).start()

    def describe(self, picture: PictureSource, best: int = 1) -> Description:
        """Describe a path, bytes, a binary file, a PIL image or an array. `best` above 1 adds `alternatives`."""
        (description,) = self.describe_many([picture], best)
        if description.error:
            raise PictureError(description.error)
        return description

    def describe_many(self, pictures: Iterable[PictureSource], best: int = 1) -> Iterator[Description]:
        """Yield a description of each picture, in order. One that cannot be read has only its `error`."""
        if isinstance(pictures, str | bytes | os.PathLike):
            raise UsageError("describe_many takes a list of pictures. For one picture, call describe.")
        encoder, waiting = self.encoder, map(rereadable, pictures)

        def prepare(source: PictureSource) -> np.ndarray | PictureError:
            try:
                return encoder.prepare(source)
            except PictureError as error:
                return error

        # The next batch's files are decoded while this one is in the encoder.
        with ThreadPoolExecutor(1) as reader:
            ahead = [(source, reader.submit(prepare, source)) for source in islice(waiting, _BATCH)]
            while batch := ahead:
                ahead = [(source, reader.submit(prepare, source)) for source in islice(waiting, _BATCH)]
                read = [future.result() for _, future in batch]
                pixels = [result for result in read if isinstance(result, np.ndarray)]
                described = iter(self.describe_features(encoder.encode(pixels), best, pixels) if pixels else [])
                for (source, _), result in zip(batch, read, strict=True):
                    description = (
                        Description(error=str(result)) if isinstance(result, PictureError) else next(described)
                    )
                    if isinstance(source, str | os.PathLike):
                        description.id, description.image = Path(source).name, os.fspath(source)
                    yield description

    def describe_features(
        self, features: Features, best: int = 1, pixels: Sequence[np.ndarray] | None = None
    ) -> list[Description]:
        """Describe pictures that are already encoded. Their `pixels` help to tell blank and dark frames."""
        if not 1 <= best <= 100:
            raise UsageError(f"The number of best captions must be from 1 to 100, not {best}.")
        found = self.answerer.answer(features, best)
        known = self._kinds
        descriptions = []
        for n, answers in enumerate(found):
            kind = picture_kind(features.pooled[n], pixels[n] if pixels else None) if known else None
            foreign = bool(known and kind not in known)
            if kind and foreign and not self.any_kind:
                description = self._decline(f"This seems to be a {_KIND_NAMES.get(kind, kind)}.")
            elif answers:
                description, *others = (self._caption(answer, foreign) for answer in answers)
                description.alternatives = others
            else:
                description = self._decline("I cannot describe this picture.")
            description.kind = kind
            descriptions.append(description)
        return descriptions

    def _caption(self, answer: Answer, foreign: bool) -> Description:
        unsure = answer.unsure or foreign
        reading = self.narrator.read(answer.pieces) if answer.pieces else Reading(None, None, None)
        text, phones = answer.text or reading.text, answer.phones or reading.phones
        said = text or reading.ipa or phones
        speak = partial(self.narrator.speak, answer.pieces, unsure=unsure)
        if answer.recording:
            speak = partial(_play, answer.recording.absolute(), unsure)
        return Description(
            tokens=[token for piece in answer.pieces for token in piece],
            text=text,
            phones=phones,
            ipa=reading.ipa,
            confidence=None if answer.confidence is None else round(answer.confidence, 3),
            unsure=unsure,
            phrases=answer.phrases,
            pieces=answer.pieces,
            attention=answer.attention,
            _speak=speak,
            spoken=_with_doubt(said, self._english and bool(text)) if said and unsure else said,
            source=answer.source,
        )

    def _decline(self, sentence: str) -> Description:
        """No caption, and a sentence that says why. A model of another language gives its doubt signal."""
        calibration = self.folder.info.calibration
        return Description(
            text=sentence,
            confidence=0.0 if calibration and calibration.weights else None,
            unsure=True,
            spoken=sentence,
            _speak=partial(self.narrator.speak_text, sentence)
            if self._english
            else partial(self.narrator.speak, [], unsure=True),
        )


def _with_doubt(sentence: str, english: bool) -> str:
    """In other languages than English, the speech has a tone in the place of these words."""
    return f"{DOUBT} {sentence[:1].lower()}{sentence[1:]}" if english else f"(not sure) {sentence}"


def _play(recording: Path, unsure: bool, rate: float) -> Audio:
    audio = at_rate(read_audio(recording), rate)
    return after_doubt(audio) if unsure else audio
