"""Choosing a recipe from what a corpus holds and how large it is."""

from collections.abc import Sequence

from seesay.corpus.corpus import Corpus
from seesay.errors import counted
from seesay.training.nearest import NearestSettings
from seesay.training.neighbours import are_labels
from seesay.training.request import Request
from seesay.training.retraining import earlier_model
from seesay.training.selection import available
from seesay.training.transcription import given_units

_NETWORK_PICTURES = 100  # with fewer, a network's lead is small, and it garbles words
_UNITS_PICTURES = 3000  # with recordings alone, it needs far more


def choose_recipe(request: Request, corpora: Sequence[Corpus]) -> tuple[str, str]:
    """The recipe, and why."""
    pictures = available(corpora)
    captions = [caption for picture in pictures for caption in picture.captions]
    earlier = earlier_model(request)
    if any(map(given_units, captions)):
        return "units", "the captions are written in sound units"
    if earlier and earlier.info.recipe != "nearest" and any(caption.corrected for caption in captions):
        return earlier.info.recipe, "that is the recipe of the model whose descriptions were corrected"

    phoned = [caption.phones for caption in captions if caption.phones]
    written = [caption.text for caption in captions if caption.text]
    if 2 * max(len(phoned), len(written)) < len(captions):
        network, form, texts = "units", "recordings that are mostly not transcribed", []
    elif 2 * len(phoned) >= len(captions) and 2 * len(phoned) > len(written):
        network, form, texts = "phones", "captions in phones", phoned
    else:
        network, form, texts = "words", "written captions", written
    count = len({p.path for p in pictures if not texts or any(c.text or c.phones for c in p.captions)})
    holds = f"the corpus has {counted(count, 'picture')} with {form}"

    network_settings = request.settings.keys() - NearestSettings.model_fields.keys()
    if request.text or request.encoder or network_settings:
        return network, f"{holds}, and the options are for a network"
    if count < (_UNITS_PICTURES if network == "units" else _NETWORK_PICTURES):
        return "nearest", f"{holds}, too few to learn new sentences from"
    if are_labels(texts, network == "phones"):
        return "nearest", f"{holds}, and they are names, not sentences"
    return network, f"{holds}, enough for a network"
