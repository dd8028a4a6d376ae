"""What other models borrow from the bundled `en`."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from seesay.files.progress import track
from seesay.language.vocabulary import Vocabulary
from seesay.models.folder import BUNDLED, ModelFolder, open_model
from seesay.models.network import OnnxGraphs
from seesay.search.beam import decode
from seesay.search.names import Prompt
from seesay.vision.cache import FeatureSet

SIZES = {"width": 384, "layers": 3, "grid": 4}
TERMS = (
    "This model holds weights of `en`, which learnt from Flickr8k, MS COCO and others, so it inherits their terms: "
    "non-commercial research and education only. `--set start=none` trains a model without them."
)

_BATCH = 32
_CAPTIONS = 4  # that `en` gives of each picture


@cache
def english_model() -> ModelFolder:
    return open_model(BUNDLED / "en")


def english_weights(model: ModelFolder | None = None) -> dict[str, np.ndarray]:
    """The parameters of `en`, or of an earlier `en`, by their names in PyTorch. They are read back from its graphs."""
    import onnx
    from onnx import numpy_helper

    model = model or english_model()
    arrays: dict[str, np.ndarray] = {}
    for name in model.info.graphs:
        graph = onnx.load(model.path / f"{name}.onnx").graph
        arrays |= {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        for packed in [key.removesuffix(".levels") for key in arrays if key.endswith(".levels")]:
            arrays[packed] = arrays.pop(f"{packed}.levels") * arrays.pop(f"{packed}.step")
        # The exporter transposes some matrices and drops their names. The bias that is added next tells them.
        products = {node.output[0]: node.input[1] for node in graph.node if node.op_type == "MatMul"}
        for bias, product in (node.input for node in graph.node if node.op_type == "Add"):
            if bias.endswith(".bias") and product in products:
                arrays[bias.removesuffix("bias") + "weight"] = arrays[products[product]].T
    return {key.removeprefix("network."): value for key, value in arrays.items() if key.startswith("network.")}


def english_captions(features: FeatureSet, rows: Sequence[int]) -> dict[int, list[list[int]]]:
    """A few of `en`'s captions for each picture, as its word ids."""
    info, graphs = english_model().info, OnnxGraphs(english_model())
    search = info.search.model_copy(update={"beam": _CAPTIONS, "steer": 0.3, "consensus": 0.0})
    found, vocabulary = [], Vocabulary(info.vocabulary)
    for first in track(range(0, len(rows), _BATCH), "Describing the pictures in English"):
        batch = features.take(rows[first : first + _BATCH])
        found += decode(graphs, batch, vocabulary, search, prompt=Prompt.without_names(vocabulary, len(batch)))
    return {row: [candidate.ids for candidate in own] for row, own in zip(rows, found, strict=True)}
