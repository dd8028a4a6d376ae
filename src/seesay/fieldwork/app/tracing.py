"""Turning NumPy code into an ONNX graph, by running it on arrays that note what is done to them.

Such code may not branch on a value. An operation that is missing here raises a TypeError.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

_OPSET, _IR_VERSION = 18, 8
_LARGE = 10_000  # numbers in a weight, from which it is stored in 16 bits
_FAR = 1000.0  # further than any two sorted values lie apart
_END = 2**31 - 1

_OPERATORS = {
    np.add: "Add",
    np.subtract: "Sub",
    np.multiply: "Mul",
    np.divide: "Div",
    np.matmul: "MatMul",
    np.power: "Pow",
    np.maximum: "Max",
    np.minimum: "Min",
    np.negative: "Neg",
    np.absolute: "Abs",
    np.floor: "Floor",
    np.exp: "Exp",
    np.log: "Log",
    np.sqrt: "Sqrt",
    np.tanh: "Tanh",
    np.equal: "Equal",
    np.less: "Less",
    np.less_equal: "LessOrEqual",
    np.greater: "Greater",
    np.greater_equal: "GreaterOrEqual",
    np.bitwise_and: "And",
    np.bitwise_or: "Or",
    np.invert: "Not",
}


class Trace:
    """The graph so far. What the code computes or reads twice is in it once."""

    def __init__(self) -> None:
        self._nodes: dict[str, NodeProto] = {}
        self._inputs: list[ValueInfoProto] = []
        self._weights: dict[str, TensorProto] = {}

    def input(self, name: str, kind: int, shape: Sequence[int | str]) -> Any:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return Traced(self, name)

    def add(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """The node's last output. A list among the inputs is of integers, and any other number is a float."""
        names = [self._name(value) for value in inputs]
        made = [f"{operator}_{len(self._nodes)}_{place}" for place in range(outputs)]
        node = helper.make_node(operator, names, made, **attributes)
        return Traced(self, self._nodes.setdefault(repr((operator, names, attributes)), node).output[-1])

    def graph(self, outputs: Mapping[str, "Traced"], kind: int) -> bytes:
        """The ONNX file, whose outputs all have the element type `kind`."""
        casts = [helper.make_node("Cast", [value.name], [name], to=kind) for name, value in outputs.items()]
        declared = [helper.make_tensor_value_info(name, kind, None) for name in outputs]
        nodes, weights = [*self._nodes.values(), *casts], list(self._weights.values())
        graph = helper.make_graph(nodes, "traced", self._inputs, declared, weights)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
        return model.SerializeToString()

    def _name(self, value: Any) -> str:
        if value is None or isinstance(value, Traced):
            return value.name if value is not None else ""
        array = np.asarray(value, np.int64 if isinstance(value, list) else np.float32)
        is_halved = array.size >= _LARGE and array.dtype == np.float32
        name = f"{array.dtype}{array.shape}_{hashlib.sha256(array.tobytes()).hexdigest()[:16]}"
        self._weights[name] = numpy_helper.from_array(array.astype(np.float16) if is_halved else array, name)
        return Traced(self, name).floats().name if is_halved else name


class Traced(NDArrayOperatorsMixin):
    """Stands for an array of float32, or of booleans."""

    def __init__(self, trace: Trace, name: str) -> None:
        self.trace, self.name = trace, name

    def __bool__(self) -> bool:
        raise TypeError("Traced code cannot branch on a value. Use np.where.")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, out: Any = None) -> Any:
        if method != "__call__" or ufunc not in _OPERATORS:
            return NotImplemented
        value = self.trace.add(_OPERATORS[ufunc], *inputs)
        return self.trace.add("Clip", value, -1, 1) if ufunc is np.tanh else value  # ONNX Runtime's overshoots

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        own = getattr(self, f"_{function.__name__}", None)
        return own(*args, **kwargs) if own else NotImplemented

    def __getitem__(self, key: Any) -> Any:
        """For each leading axis a slice, a place or an array of places. The last may be None, for a new axis."""
        value: Any = self
        for axis, part in reversed(list(enumerate(key if isinstance(key, tuple) else (key,)))):
            if part is None:
                value = self.trace.add("Unsqueeze", value, [axis])
            elif not isinstance(part, slice):
                value = self.trace.add("Gather", value, np.ravel(part).tolist(), axis=axis)
                value = value if np.ndim(part) else self.trace.add("Squeeze", value, [axis])
            elif part != slice(None):
                stop = _END if part.stop is None else part.stop
                value = self.trace.add("Slice", value, [part.start or 0], [stop], [axis], [part.step or 1])
        return value

    def floats(self) -> Any:
        return self.trace.add("Cast", self, to=TensorProto.FLOAT)

    def reshape(self, *shape: int) -> Any:
        return self.trace.add("Reshape", self, list(shape))

    def max(self, axis: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("ReduceMax", axis, keepdims)

    def min(self, axis: Any = None, keepdims: bool = False) -> Any:
        return self._reduced("ReduceMin", axis, keepdims)

    def sum(self, axis: Any = None, keepdims: bool = False) -> Any:
        return self.floats()._reduced("ReduceSum", axis, keepdims)

    def mean(self, axis: Any = None, keepdims: bool = False) -> Any:
        return self.floats()._reduced("ReduceMean", axis, keepdims)

    def nth_largest(self, count: int) -> Any:
        flat = self.reshape(-1)
        return self.trace.add("Gather", flat, self.trace.add("TopK", flat, [count], outputs=2)[-1])

    def _reduced(self, operator: str, axis: Any, keepdims: bool) -> Any:
        return self.trace.add(operator, self, None if axis is None else np.ravel(axis).tolist(), keepdims=keepdims)

    # NumPy's functions, by their names.

    def _norm(self, x: "Traced", axis: Any = None, keepdims: bool = False) -> Any:
        return x._reduced("ReduceL2", axis, keepdims)

    def _where(self, condition: Any, yes: Any, no: Any) -> Any:
        return self.trace.add("Where", condition, yes, no)

    def _diff(self, x: Any, n: int, axis: int) -> Any:
        before = (slice(None),) * axis
        for _ in range(n):
            x = x[(*before, slice(1, None))] - x[(*before, slice(None, -1))]
        return x

    def _argsort(self, x: Any) -> Any:
        return self.trace.add("TopK", x, self.trace.add("Shape", x, start=-1), largest=0, outputs=2)

    def _take_along_axis(self, x: Any, places: Any, axis: int) -> Any:
        return self.trace.add("GatherElements", x, places, axis=axis)

    def _sort(self, x: Any) -> Any:
        return self._take_along_axis(x, self._argsort(x), -1)

    def _lexsort(self, keys: Sequence[Any]) -> Any:
        """Of a number and then a boolean."""
        return self._argsort(np.where(keys[1], keys[0], keys[0] - _FAR))
