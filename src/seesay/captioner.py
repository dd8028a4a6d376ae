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

from seesay.description import Description
from seesay.errors import SeesayError, UsageError
from seesay.files.pictures import PictureError, PictureSource
from seesay.language.pronounce import is_english
from seesay.language.vocabulary import Vocabulary
from seesay.model.confidence import Familiar, judge
from seesay.model.folder import DEFAULT_MODEL, ModelFolder, open_model
from seesay.model.graphs import OnnxGraphs
from seesay.model.overrides import override
from seesay.model.speaker import speaker_of
from seesay.search.decode import decode
from seesay.search.graphs import Candidate
from seesay.search.settings import SearchSettings
from seesay.vision.encoder import Encoder, load_encoder
from seesay.vision.features import Features
from seesay.vision.kinds import picture_kind

_BATCH = 8  # pictures searched together; results stream out after each batch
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
        if self.search.method != info.search.method:
            raise UsageError(
                f"This model's network suits the search method '{info.search.method}' only. Leave that setting out."
            )
        if (self.search.typicality is None) != (info.search.typicality is None):
            raise UsageError("Only the recipes words, phones and units have the setting 'typicality'. Leave it out.")
        self.vocabulary = Vocabulary(info.vocabulary)
        self.graphs = OnnxGraphs(self.folder)
        self.speaker = speaker_of(self.folder, voice)
        width = info.encoder.backbone.pooled_width
        self._familiar = Familiar.load(self.folder.path, width) if info.calibration else None
        self._any_kind = any_kind

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self.folder.info.encoder, self.folder.path)

    def preload_voice(self) -> None:
        """Start loading the voice beside other work. If that fails, the first `speak` says why."""

        def load() -> None:
            with suppress(SeesayError):
                self.speaker.preload()

        Thread(target=load).start()

    def describe(self, picture: PictureSource, best: int = 1) -> Description:
        """Describe a path, bytes or a PIL image. `best` above 1 adds `alternatives`."""
        (description,) = self.describe_many([picture], best)
        if description.error:
            raise PictureError(description.error)
        return description

    def describe_many(self, pictures: Iterable[PictureSource], best: int = 1) -> Iterator[Description]:
        """Yield a description of each picture, in order. One that cannot be read has only its `error`."""
        if isinstance(pictures, str | bytes | os.PathLike):
            raise UsageError("describe_many takes a list of pictures. For one picture, call describe.")
        encoder, waiting = self.encoder, iter(pictures)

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
        search = self.search.model_copy(update={"beam": max(self.search.beam, best)})
        found = decode(self.graphs, features, self.vocabulary, search)
        likeness = self._familiar.likeness(features.pooled) if self._familiar else np.ones(len(features))
        known = self.folder.info.picture_kinds
        descriptions = []
        for n, candidates in enumerate(found):
            kind = picture_kind(features.pooled[n], pixels[n] if pixels else None) if known else None
            foreign = bool(known and kind not in known)
            if kind and foreign and not self._any_kind:
                description = self._decline(f"This seems to be a {_KIND_NAMES.get(kind, kind)}.")
            elif candidates:
                description, *others = (self._caption(c, float(likeness[n]), foreign) for c in candidates[:best])
                description.alternatives = others
            else:
                description = self._decline("I cannot describe this picture.")
            description.kind = kind
            descriptions.append(description)
        return descriptions

    def _caption(self, candidate: Candidate, likeness: float, foreign: bool) -> Description:
        calibration = self.folder.info.calibration
        confidence, unsure = judge(calibration, candidate, likeness) if calibration else (None, False)

        pieces = self.vocabulary.pieces(candidate.ids)
        reading = self.speaker.read(pieces)
        return Description(
            tokens=self.vocabulary.tokens(candidate.ids),
            text=reading.text,
            phones=reading.phones,
            ipa=reading.ipa,
            confidence=None if confidence is None else round(confidence, 3),
            unsure=unsure or foreign,
            phrases=candidate.phrases,
            pieces=pieces,
            attention=candidate.attention,
            _speak=partial(self.speaker.speak, pieces, unsure=unsure or foreign),
        )

    def _decline(self, sentence: str) -> Description:
        """No caption, and a sentence that says why. A model of another language gives its doubt signal."""
        calibration = self.folder.info.calibration
        english = is_english(self.folder.info.language) and self.folder.info.kind != "units"
        return Description(
            text=sentence,
            confidence=0.0 if calibration and calibration.weights else None,
            unsure=True,
            _speak=partial(self.speaker.speak_text, sentence)
            if english
            else partial(self.speaker.speak, [], unsure=True),
        )
