"""What `en` says of a corpus's pictures. This needs no PyTorch."""

from collections.abc import Sequence

from seesay.files.progress import track
from seesay.language.vocabulary import Vocabulary
from seesay.model.english import english_model
from seesay.model.graphs import OnnxGraphs
from seesay.search.decode import decode
from seesay.vision.cache import FeatureSet

_BATCH = 32
_CAPTIONS = 4  # that `en` gives of each picture


def english_captions(features: FeatureSet, rows: Sequence[int]) -> dict[int, list[list[int]]]:
    """A few of `en`'s captions for each picture, as its word ids."""
    info, graphs = english_model().info, OnnxGraphs(english_model())
    search = info.search.model_copy(update={"beam": _CAPTIONS, "steer": 0.3, "consensus": 0.0})
    found = []
    for first in track(range(0, len(rows), _BATCH), "Describing the pictures in English"):
        found += decode(graphs, features.take(rows[first : first + _BATCH]), Vocabulary(info.vocabulary), search)
    return {row: [candidate.ids for candidate in own] for row, own in zip(rows, found, strict=True)}
