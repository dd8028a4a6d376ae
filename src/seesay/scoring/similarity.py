"""What phonesim and picturesim need beyond the captions: phones, a model's meaning map, and the pictures."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from seesay.arrays import regrouped
from seesay.corpus.names import NameMatcher
from seesay.errors import SeesayError, counted, first_few, note
from seesay.files.pictures import find_pictures
from seesay.language import ipa
from seesay.language.identify import is_english
from seesay.language.inventories import Inventory
from seesay.language.phones import fold_to_cmu, is_arpabet, split_phones, to_ipa
from seesay.language.pronounce import pronounce_all
from seesay.metrics.meaning import MEANING_FILE, MeaningMap
from seesay.metrics.phonesim import phonesim, picturesim, text_match
from seesay.models.folder import ModelFolder, open_model
from seesay.scoring.joining import Items
from seesay.scoring.tokens import Side, caption_text
from seesay.vision.settings import DEFAULT_ENCODER, EncoderSettings, encoder_settings

ENGLISH_MAP = "en-phones"

_MOST_UNKNOWN = 0.25  # the share of phones that a map may never have seen


@dataclass
class Similarity:
    unit: str
    language: str | None
    model: ModelFolder | None
    images: str | os.PathLike[str] | Mapping[Any, Any] | None
    inventory: Inventory | None = None

    def measure(self, name: str, items: Items, hypotheses: Side, references: list[Side]) -> tuple[np.ndarray, str]:
        """Each caption's phonesim or picturesim, and what the signature says of how it was made."""
        mapped = name == "picturesim" or self.model is not None
        language = self.language or (self._mapped.info.language if mapped else "en")
        sentences = [*hypotheses, *chain.from_iterable(references)]
        if self.unit == "words":
            captions = chain(items.hypotheses, *(items.references or []))
            texts = [caption_text(caption, "words") for caption in captions]
            if self.inventory:
                sentences = [split_phones(text, self.inventory) for text in texts]
            else:
                sentences = pronounce_all(texts, language)
        if mapped:
            sentences = self._in_known_phones(sentences)
        phones, *known = regrouped(sentences, [hypotheses, *references])
        if not mapped:
            return phonesim(phones, known, None), "no-map"
        setting = f"map-{self._meaning.fingerprint}"
        if name == "phonesim":
            return phonesim(phones, known, self._meaning), setting

        # A map is learnt on whole features, and a score must not move when describing gets quicker.
        paths, encoder = self._paths(items.ids), self._mapped.info.encoder.whole()
        pooled, match = self._pooled(paths, encoder), None
        if self.unit == "words" and is_english(language):
            from seesay.vision.text import cached_text_vectors

            siglip, centre = pooled, self._meaning.centre
            if encoder.name != DEFAULT_ENCODER:
                siglip = self._pooled(paths, encoder_settings())
                centre = MeaningMap.load(open_model(ENGLISH_MAP).path).centre
            vectors = cached_text_vectors([[text] for text in texts[: len(hypotheses)]])
            match, setting = text_match(vectors.astype(np.float64), siglip, centre), setting + "+text"
        return picturesim(phones, known, self._meaning, pooled, match), setting

    @cached_property
    def _mapped(self) -> ModelFolder:
        """The model whose map is used. English words and ARPABET need not name one."""
        if self.model and (self.model.path / MEANING_FILE).is_file():
            return self.model
        if not is_english(self.language or (self.model.info.language if self.model else "en")):
            raise SeesayError(
                "This metric needs a meaning map for the captions' language. Train a model with the recipe "
                "phones or units, and name it with --model."
            )
        note(f"Using the meaning map of {ENGLISH_MAP}.")
        return open_model(ENGLISH_MAP)

    @cached_property
    def _meaning(self) -> MeaningMap:
        return MeaningMap.load(self._mapped.path)

    def _in_known_phones(self, sentences: Side) -> Side:
        """Fold each phone that the map lacks to CMU's set, without stress. Refuse another phone set."""
        counts = Counter(chain.from_iterable(sentences))
        table = {phone: self._known_form(phone, others) for phone, *others in _other_forms(list(counts))}
        unknown = [phone for phone, _ in counts.most_common() if not all(map(self._meaning.knows, table[phone]))]
        if sum(counts[phone] for phone in unknown) > _MOST_UNKNOWN * counts.total():
            raise SeesayError(
                f"The meaning map of {self._mapped.path.name} does not know these captions' phones "
                f"({first_few(unknown)}). Name a model that was trained on this phone set with --model."
            )
        return [list(chain.from_iterable(map(table.__getitem__, sentence))) for sentence in sentences]

    def _known_form(self, phone: str, others: list[str]) -> list[str]:
        return next(([form] for form in (phone, *others) if self._meaning.knows(form)), None) or fold_to_cmu([phone])

    def _paths(self, ids: Sequence[str]) -> list[Path]:
        if isinstance(self.images, Mapping):
            paths = {str(key): Path(path) for key, path in self.images.items()}
        elif self.images is not None and Path(self.images).is_dir():
            paths = {path.as_posix(): path for path in find_pictures([self.images])}
        else:
            raise SeesayError(f"{self.images} is not a folder. Name the folder of pictures with --images.")
        names = NameMatcher(paths)
        found = {key: names.find(key) for key in dict.fromkeys(ids)}
        if missing := [key for key, match in found.items() if match is None]:
            raise SeesayError(
                f"Found no picture, or several, for {counted(len(missing), 'id')}: {first_few(missing)}. "
                "picturesim needs one file for each id, named as the id is."
            )
        return [paths[found[key] or ""] for key in ids]

    def _pooled(self, paths: Sequence[Path], encoder: EncoderSettings) -> np.ndarray:
        from seesay.vision.cache import cached_features  # phonesim must not load ONNX Runtime

        rows = {path: row for row, path in enumerate(dict.fromkeys(paths))}
        is_own = encoder == self._mapped.info.encoder  # the folder's graph is of no other
        features = cached_features(list(rows), encoder, self._mapped.path if is_own else None)
        if features.failed:
            raise SeesayError(
                "picturesim needs every picture: mend these, or leave it out. "
                f"{first_few(list(features.failed.values()))}"
            )
        return features.pooled()[[rows[path] for path in paths]]


def _other_forms(phones: list[str]) -> list[tuple[str, ...]]:
    """Each phone, and how else a map's corpus may have it: ARPABET in small letters, IPA, a colon for length."""
    if is_arpabet(phones):
        return [(phone, ipa.normalise(phone.lower())) for phone in phones]
    return [(phone, own, phone.replace("ː", ":")) for phone, own in zip(phones, to_ipa(phones), strict=True)]
