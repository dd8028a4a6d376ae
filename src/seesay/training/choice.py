"""Choosing a recipe from what a corpus holds and how large it is."""

from collections.abc import Sequence

from seesay.corpus.corpus import Corpus
from seesay.errors import counted
from seesay.language.vocabulary import are_units
from seesay.training.nearest import NearestSettings
from seesay.training.neighbours import are_labels
from seesay.training.request import Request
from seesay.training.selection import available

_NETWORK_PICTURES = 100  # with fewer, a network does no better than stored descriptions
_UNITS_PICTURES = 3000  # with recordings alone, it needs far more


def choose_recipe(request: Request, corpora: Sequence[Corpus]) -> tuple[str, str]:
    """The recipe, and why."""
    pictures = available(corpora)
    captions = [caption for picture in pictures for caption in picture.captions]
    count = len({picture.path for picture in pictures})
    in_units = [c for c in captions if are_units((c.phones or "").split())]
    phoned, written = sum(bool(c.phones) for c in captions), sum(bool(c.text) for c in captions)
    holds = counted(count, "picture")

    if in_units:
        return "units", "the captions are written in sound units"
    if 2 * max(phoned, written) < len(captions):
        network, holds = "units", f"{holds} with recordings that are mostly not transcribed"
    elif 2 * phoned >= len(captions):
        network, holds = "phones", f"{holds} with captions in phones"
    else:
        network, holds = "words", f"{holds} with written captions"

    if request.text or request.encoder or request.settings.keys() - NearestSettings.model_fields.keys():
        return network, f"the corpus has {holds}, and the options are for a network"
    if count < (_UNITS_PICTURES if network == "units" else _NETWORK_PICTURES):
        return "nearest", f"the corpus has {holds}, too few to learn new sentences from"
    if network == "words" and are_labels([caption.text for caption in captions if caption.text]):
        return "nearest", f"the corpus has {holds}, and they are names, not sentences"
    return network, f"the corpus has {holds}, enough for a network"
