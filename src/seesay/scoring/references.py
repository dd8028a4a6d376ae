"""A corpus's captions as references for one model: in its spelling, its phones or its sound units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from seesay.arrays import regrouped
from seesay.corpus.corpus import Caption, Corpus, Picture
from seesay.errors import SeesayError, first_few
from seesay.language.letters import is_in_sounds
from seesay.language.phones import split_phones
from seesay.language.pronounce import pronounce_all
from seesay.language.vocabulary import SPECIALS, Vocabulary
from seesay.models.folder import ModelFolder
from seesay.scoring.joining import for_pictures


def own_captions(pictures: Sequence[Picture], model: ModelFolder) -> dict[str, list[Caption]]:
    """Each picture's captions in the form that the model gives. A picture that has none is left out."""
    kind = model.info.kind
    groups = _in_model_s_form({picture.id: picture.captions for picture in pictures}, model)
    usable = {
        key: [caption for caption in group if (caption.text if kind in ("words", "chars") else caption.phones)]
        for key, group in groups.items()
    }
    if not any(usable.values()):
        raise SeesayError(
            f"The model gives {kind}, and these pictures have no captions in {kind}. "
            "Name a file that has them with --references."
        )
    return {key: group for key, group in usable.items() if group}


def given_captions(
    references: Mapping[str, list[Any]], corpus: Corpus, pictures: Sequence[Picture], model: ModelFolder
) -> dict[str, list[Caption]]:
    """Those of the user's references that are for these pictures."""
    known = for_pictures(references, corpus.pictures)
    groups = {
        picture.id: [Caption(own) if isinstance(own, str) else own for own in known[picture.id]]
        for picture in pictures
        if known.get(picture.id)
    }
    if not groups:
        raise SeesayError(
            f"The references are for none of these pictures. They name {first_few(list(references)) or 'none'}, "
            f"and the split has {first_few([picture.id for picture in pictures])}. Check --split."
        )
    # Without an inventory, the scorer tells phones from spelling by itself.
    writing = model.info.writing
    return _in_model_s_form(groups, model) if writing and writing.inventory else groups


def _in_model_s_form(groups: Mapping[str, Sequence[Caption]], model: ModelFolder) -> dict[str, list[Caption]]:
    captions = [caption for group in groups.values() for caption in group]
    made = None
    if model.info.kind == "units":
        made = _units(captions, model)
    elif model.info.kind == "phones":
        made = _phones(captions, model)
    if made is not None:
        captions = [replace(c, phones=" ".join(phones)) for c, phones in zip(captions, made, strict=True)]
    return dict(zip(groups, regrouped(captions, groups.values()), strict=True))


def _phones(captions: Sequence[Caption], model: ModelFolder) -> list[list[str]] | None:
    """The phones as training read them; None where the captions' own phones will do."""
    writing, language = model.info.writing, model.info.language
    typed = [caption.phones or "" for caption in captions]
    texts = [caption.text or "" for caption in captions]
    if writing and writing.inventory:
        if not any(typed):
            return [[phone for word in writing.phones(text, language) for phone in word] for text in texts]
        if not is_in_sounds(typed, writing.inventory):
            return [split_phones(row, writing.inventory) for row in typed]
    return None if any(typed) or language == "und" else pronounce_all(texts, language)


def _units(captions: Sequence[Caption], model: ModelFolder) -> list[list[str]] | None:
    """The recordings in the model's units; None if the captions are in those units already."""
    vocabulary = Vocabulary(model.info.vocabulary)
    units = set(vocabulary.tokens(range(len(SPECIALS), len(vocabulary))))
    if any(units.intersection((caption.phones or "").split()) for caption in captions):
        return None
    if not any(caption.audio for caption in captions):
        return [[] for _ in captions]
    from seesay.listening.units import units_of

    return units_of(captions, model.path)
