"""A corpus's captions in a model's own sound units, so that the model can be scored against them."""

from collections.abc import Sequence
from pathlib import Path

from seesay.corpus.corpus import Caption
from seesay.speech.utterances import Utterance
from seesay.training.recordings.discovery import label_units
from seesay.training.recordings.units import CODEBOOK, Codebook


def units_of(captions: Sequence[Caption], model: Path) -> list[list[str]]:
    """The units in each caption's recording; none for a caption that has no usable recording."""
    wanted = [Utterance(caption.audio, caption.speaker) for caption in captions if caption.audio]
    labelled = label_units(wanted, Codebook.load(model / CODEBOOK))
    heard = {utterance.recording: utterance.labels for utterance in labelled}
    return [heard.get(caption.audio, []) if caption.audio else [] for caption in captions]
