"""Writing an ONNX graph node by node, with its weights in a file beside it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

_OPSETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8
_INLINE_BYTES = 1024  # shape inference must be able to read small tensors
_ALIGNMENT = 4096  # lets ONNX Runtime map a tensor into memory instead of copying it

Signature = Mapping[str, tuple[type, list[int | str]]]  # name -> element type and shape


def ints(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


class GraphBuilder:
    """Values are named by strings. An array given as a node's input becomes a weight."""

    def __init__(self, weights_file: BinaryIO) -> None:
        self._file = weights_file
        self._nodes: list[NodeProto] = []
        self._weights: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Add a node and name its output. `com.microsoft.X` is one of ONNX Runtime's fused operators."""
        domain, _, kind = operator.rpartition(".")
        names = [value if isinstance(value, str) else self._weight(value) for value in inputs]
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], output, domain=domain, **attributes))
        return output

    def smallest(self, value: str, count: int) -> str:
        """The places of the `count` smallest along the last axis, from the smallest up."""
        places = self.add("TopK", value, ints(count), largest=0) + "_places"
        self._nodes[-1].output.append(places)
        return places

    def name_output(self, value: str, name: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))

    def save(self, path: Path, inputs: Signature, outputs: Signature) -> None:
        graph = helper.make_graph(self._nodes, path.stem, _declare(inputs), _declare(outputs), self._weights)
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        path.write_bytes(model.SerializeToString())

    def _weight(self, array: np.ndarray) -> str:
        name = f"weight_{len(self._weights)}"
        if array.nbytes < _INLINE_BYTES:
            self._weights.append(numpy_helper.from_array(array, name))
            return name
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        tensor = TensorProto(name=name, dims=array.shape, data_location=TensorProto.EXTERNAL)
        tensor.data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        place = {"location": Path(self._file.name).name, "offset": self._file.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._file.write(array.tobytes())
        self._weights.append(tensor)
        return name


def _declare(signature: Signature) -> list[ValueInfoProto]:
    return [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape)
        for name, (kind, shape) in signature.items()
    ]
