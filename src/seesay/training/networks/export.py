"""A trained network -> small ONNX graphs that compute the same thing."""

import hashlib
import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from seesay.errors import SeesayError
from seesay.files.atomic import write_bytes
from seesay.language.vocabulary import Vocabulary
from seesay.models.consensus import Consensus
from seesay.models.folder import ModelFolder
from seesay.models.network import OnnxGraphs
from seesay.search.beam import decode
from seesay.search.graphs import Graphs
from seesay.training.networks.backbones import load_network
from seesay.training.networks.base import Network, TorchGraphs
from seesay.vision.features import Features
from seesay.vision.settings import DEFAULT_ENCODER, ENCODER_FILE, PICTURE_SIDE, EncoderSettings

_SMALLEST_PACKED = 4096
_OPSET = 18
_TOLERANCE = 0.01


def round_weights(network: Network) -> None:
    """Round each row of the large matrices to 255 levels, in place, so that a weight fits a byte.

    This is done before the last dev scores, so those are the scores of the exported model.
    """
    with torch.no_grad():
        for weights in network.parameters():
            if weights.ndim == 2 and weights.numel() >= _SMALLEST_PACKED:
                step = (weights.abs().amax(dim=1, keepdim=True) / 127).clamp(min=1e-12)
                weights.copy_((weights / step).round() * step)


def export_graphs(network: Network, examples: Features, folder: Path) -> dict[str, str]:
    """Write each of the network's graphs as NAME.onnx. Returns their checksums by name."""
    network = network.cpu().eval()
    with torch.no_grad():
        inputs = network.example_inputs(torch.from_numpy(examples.pooled), torch.from_numpy(examples.grid))
    checksums = {}
    for name, example in inputs.items():
        graph = _trace(network, name, example)
        _pack_weights(graph.graph)
        data = graph.SerializeToString()
        write_bytes(folder / f"{name}.onnx", data)
        checksums[name] = hashlib.sha256(data).hexdigest()
    return checksums


def check_export(model: ModelFolder, network: Network, features: Features, consensus: Consensus | None) -> None:
    """Stop unless the model's own search finds the same with its graphs as with the network."""
    search, vocabulary = model.info.search, Vocabulary(model.info.vocabulary)

    def outcomes(graphs: Graphs) -> list[float]:
        if consensus:  # every caption that is drawn moves this sum, whichever wins
            return [sum(c.agreement for c in own) for own in consensus.decode(graphs, features, search)]
        found = decode(graphs, features, vocabulary, search)
        return [max((c.log_prob for c in own), default=0.0) for own in found]

    differences = np.subtract(outcomes(TorchGraphs(network)), outcomes(OnnxGraphs(model)))
    # Rounding can break a tie in the search another way, but not for most pictures.
    if np.median(np.abs(differences)) > _TOLERANCE:
        raise SeesayError(
            "The exported graphs do not decode as the network does. The checkpoint is kept: "
            "install another version of PyTorch, and run the command again."
        )


class _Positional(nn.Module):
    """One of a network's graphs, in the form that the exporter takes."""

    def __init__(self, network: Network, graph: str, names: list[str]) -> None:
        super().__init__()
        self.network, self._graph, self._names = network, graph, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        named = dict(zip(self._names, inputs, strict=True))
        return tuple(getattr(self.network, self._graph)(**named).values())


def _trace(network: Network, graph: str, example: dict[str, Tensor]) -> onnx.ModelProto:
    with torch.no_grad():
        outputs = list(getattr(network, graph)(**example))
    axes = {}
    for name in [*example, *outputs]:
        own = name.removeprefix("next_")
        growing = (axis for prefix, axis in network.growing_axes.items() if own.startswith(prefix))
        axes[name] = {0: f"{name}_rows"} | dict.fromkeys(growing, f"{name}_length")
    return _to_onnx(_Positional(network, graph, list(example)).eval(), example, outputs, axes)


def _to_onnx(
    module: nn.Module, example: dict[str, Tensor], outputs: list[str], axes: dict[str, dict[int, str]]
) -> onnx.ModelProto:
    buffer: Any = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # of tracing in general, and of shapes that are fixed here
        torch.onnx.export(
            module,
            tuple(example.values()),
            buffer,
            input_names=list(example),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    for node in model.graph.node:
        node.doc_string = ""  # stack traces, with the trainer's paths
    return model


def _pack_weights(graph: onnx.GraphProto) -> None:
    """Store the matrices that `round_weights` rounded as bytes. ONNX Runtime unpacks them once, on loading."""
    unpacking = []
    for tensor in list(graph.initializer):
        weights = numpy_helper.to_array(tensor)
        if weights.dtype != np.float32 or weights.ndim < 2 or weights.size < _SMALLEST_PACKED:
            continue
        for axis in (-1, -2):  # the exporter transposes some
            step = np.maximum(np.abs(weights).max(axis=axis, keepdims=True) / 127, 1e-12).astype(np.float32)
            levels = np.round(weights / step)
            if np.abs(weights / step - levels).max() < 1e-3:
                name = tensor.name
                tensor.CopyFrom(numpy_helper.from_array(levels.astype(np.int8), f"{name}.levels"))
                graph.initializer.append(numpy_helper.from_array(step, f"{name}.step"))
                unpacking.append(helper.make_node("Cast", [f"{name}.levels"], [f"{name}.float"], to=TensorProto.FLOAT))
                unpacking.append(helper.make_node("Mul", [f"{name}.float", f"{name}.step"], [name]))
                break
    nodes = [*unpacking, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)


def export_encoder(settings: EncoderSettings, folder: Path) -> None:
    """Write the encoder's graph into a model folder. The default encoder needs none."""
    if settings.name == DEFAULT_ENCODER:
        return
    example = {"pixels": torch.zeros((2, PICTURE_SIDE, PICTURE_SIDE, 3), dtype=torch.uint8)}
    axes = {name: {0: "N"} for name in ("pixels", "pooled", "grid")}
    graph = _to_onnx(load_network(settings), example, ["pooled", "grid"], axes)
    write_bytes(folder / ENCODER_FILE, graph.SerializeToString())
