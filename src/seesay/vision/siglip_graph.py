"""SigLIP's two towers as ONNX graphs, written from the published weights without PyTorch.

This follows Token Merging (Bolya and others, 2023): tokens take turns in two sets, and those of the first
that are most like one of the second join it. Here a token also resists by the attention that it has had.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open

from seesay.errors import SeesayError

_OPSETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8
_INLINE_BYTES = 1024  # shape inference must be able to read small tensors
_ALIGNMENT = 4096  # lets ONNX Runtime map a tensor into memory instead of copying it

Signature = Mapping[str, tuple[type, list[int | str]]]  # name -> element type and shape

# Chosen on train and dev pictures. A change needs a new GRAPH_VERSION.
MERGES = (0, 0, 0, 0, 24, 24, 22, 20, 18, 14, 0, 0)  # tokens lost in each layer, of 196
_RESISTANCE = 0.7  # the power of a pair's attention in the cost of merging it

_HEAD_WIDTH = 64
_EPSILON = 1e-6
# Without VNNI, x86 sums pairs of products in 16 bits, and 2 * 255 * 64 is the most that fits.
_LARGEST_WEIGHT = 64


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


class Tokens:
    """What the graph knows of its tokens. Each stands for some of the picture's patches."""

    def __init__(self, graph: GraphBuilder, patches: int) -> None:
        self._graph, self._add, self.count = graph, graph.add, patches
        self._patches: str | None = None  # [N, T, patches], 1 for each of a token's own
        self._sizes: str | np.ndarray = np.ones((1, 1, patches), np.float32)  # [N, 1, T]
        self._attention: str | None = None  # [N, 1, T], summed over the layers that merge

    def weighted(self, scores: str) -> str:
        """Attention scores [N, H, T, T] in which a token counts once for each of its patches."""
        if self._patches is None:
            return scores
        return self._add("Add", scores, self._add("Unsqueeze", self._add("Log", self._sizes), ints(1)))

    def merge(self, x: str, looks: list[str], attention: str, count: int) -> str:
        """`x` [N, T, D] with `count` tokens fewer. They are compared by each of `looks`, [N, T, D]."""
        add = self._add
        mean = np.full((1, self.count), 1 / self.count, np.float32)  # a product is quicker than ReduceMean
        received = add("ReduceMean", add("MatMul", mean, attention), axes=[1], keepdims=0)  # [N, 1, T]
        heeded = add("Add", self._attention, received) if self._attention else received
        members = self._members(self._costs(looks, heeded), count)  # [N, T - count, T]
        shares = add("Mul", members, add("Sqrt", add("Mul", heeded, self._sizes)))
        shares = add("Div", shares, add("ReduceSum", shares, ints(2)))
        into = add("Transpose", members, perm=[0, 2, 1])
        self._attention, self._sizes = add("MatMul", heeded, into), add("MatMul", self._sizes, into)
        self._patches = add("MatMul", members, self._patches) if self._patches else members
        self.count -= count
        return add("MatMul", shares, x)

    def spread(self, x: str) -> str:
        """[N, patches, D]: for each patch, the token that it is part of."""
        if self._patches is None:
            return x
        return self._add("MatMul", self._add("Transpose", self._patches, perm=[0, 2, 1]), x)

    def _costs(self, looks: list[str], heeded: str) -> str:
        """[N, even tokens, odd tokens]. As in Ward's clustering, it is cheap to merge a light token."""
        add = self._add
        distance: str | np.ndarray = np.array(len(looks), np.float32)
        for look in looks:
            length = add("Sqrt", add("ReduceSum", add("Mul", look, look), ints(2)))  # quicker than ReduceL2
            even, odd = self._halves(add("Div", look, length), axis=1)
            distance = add("Sub", distance, add("MatMul", even, add("Transpose", odd, perm=[0, 2, 1])))
        even, odd = self._halves(add("Reciprocal", heeded), axis=2)
        lightness = add("Add", add("Transpose", even, perm=[0, 2, 1]), odd)
        return add("Div", distance, add("Pow", lightness, np.array(_RESISTANCE, np.float32)))

    def _halves(self, x: str, axis: int) -> list[str]:
        return [self._add("Slice", x, ints(start), ints(self.count), ints(axis), ints(2)) for start in (0, 1)]

    def _members(self, costs: str, count: int) -> str:
        """1 where an old token is part of a new one. The order stays, so that neighbours are in different sets."""
        add = self._add
        cheapest = add("ReduceMin", costs, axes=[2], keepdims=0)
        leaving = self._graph.smallest(cheapest, count)
        partners = add("GatherElements", add("ArgMin", costs, axis=2, keepdims=0), leaving, axis=1)
        leaving, partners = add("Mul", leaving, ints(2)), add("Add", add("Mul", partners, ints(2)), ints(1))
        rows = add("Concat", add("Shape", costs, end=1), ints(1), axis=0)
        places = add("Expand", ints(*range(self.count)), rows)  # [N, T]
        homes = add("ScatterElements", places, leaving, partners, axis=1)
        last = add("ScatterElements", places, leaving, add("Add", leaving, ints(self.count)), axis=1)
        staying = self._graph.smallest(last, self.count - count)
        same = add("Equal", add("Unsqueeze", staying, ints(2)), add("Unsqueeze", homes, ints(1)))
        return add("Cast", same, to=TensorProto.FLOAT)


def write_graph(tower: str, weights: Path, int8: bool, merged: bool, path: Path) -> None:
    """Write the "vision" or the "text" tower to `path`, with its weights beside it."""
    try:
        with safe_open(weights, "np") as tensors, path.with_suffix(".bin").open("wb") as stream:

            def read(name: str) -> np.ndarray:
                return tensors.get_tensor(f"{tower}_model.{name}").astype(np.float32, copy=False)

            names = tensors.keys()
            layers = sum(name.startswith(tower) and name.endswith("layer_norm1.bias") for name in names)
            writer = _Tower(GraphBuilder(stream), read, layers, int8)
            if tower == "vision":
                writer.write_vision(path, MERGES if merged else ())
            else:
                writer.write_text(path)
    except SafetensorError as error:
        raise SeesayError(
            f"{weights} does not hold SigLIP's {tower} weights ({error}). Delete it and download it again."
        ) from error


class _Tower:
    def __init__(self, graph: GraphBuilder, read: Callable[[str], np.ndarray], layers: int, int8: bool) -> None:
        self.graph, self.add, self.read, self.layers, self.int8 = graph, graph.add, read, layers, int8
        self.positions = read("embeddings.position_embedding.weight")  # [T, D]
        self.length, self.width = self.positions.shape
        self.heads = self.width // _HEAD_WIDTH

    def write_vision(self, path: Path, merges: Sequence[int]) -> None:
        kernel, bias = self.parameters("embeddings.patch_embedding")  # [D, 3, P, P]
        patch, side = kernel.shape[-1], round(self.length**0.5)
        x = self.add("Reshape", "pixels", ints(0, side, patch, side, patch * 3))
        x = self.add("Reshape", self.add("Transpose", x, perm=[0, 1, 3, 2, 4]), ints(0, self.length, -1))
        x = self.add("Cast", x, to=TensorProto.FLOAT)  # [N, T, P*P*3]
        weight = kernel.transpose(0, 2, 3, 1).reshape(self.width, -1)
        # The scaling of pixels, x / 127.5 - 1, and the positions go into the weight and the bias.
        x = self.linear(x, weight / 127.5, bias - weight.sum(1) + self.positions)
        x = self.norm(self.transformer(x, merges), "post_layernorm")  # [N, T, D]
        self.graph.name_output(self.attention_pool(x), "pooled")
        self.graph.name_output(x, "grid")
        self.graph.save(
            path,
            inputs={"pixels": (np.uint8, ["N", side * patch, side * patch, 3])},
            outputs={
                "pooled": (np.float32, ["N", self.width]),
                "grid": (np.float32, ["N", self.length, self.width]),
            },
        )

    def write_text(self, path: Path) -> None:
        x = self.add("Gather", self.read("embeddings.token_embedding.weight"), "ids")  # [N, T, D]
        x = self.transformer(self.add("Add", x, self.positions))
        last = self.add("Gather", x, np.array(-1, np.int64), axis=1)  # [N, D]
        pooled = self.linear(self.norm(last, "final_layer_norm"), *self.parameters("head"))
        self.graph.name_output(pooled, "pooled")
        self.graph.save(path, {"ids": (np.int64, ["N", self.length])}, {"pooled": (np.float32, ["N", self.width])})

    def transformer(self, x: str, merges: Sequence[int] = ()) -> str:
        """`merges` has the number of tokens that each layer loses before its MLP."""
        tokens = Tokens(self.graph, self.length)
        for index in range(self.layers):
            layer = f"encoder.layers.{index}"
            names = [f"{layer}.self_attn.{part}_proj" for part in "qkv"]
            query, key, value = self.norm_and_project(x, f"{layer}.layer_norm1", names)
            if any(merges[: index + 1]):
                mixed, attention = self.open_attention(query, key, value, tokens)
            else:
                mixed = self.add("com.microsoft.MultiHeadAttention", query, key, value, num_heads=self.heads)
            x = self.add("Add", x, self.project(mixed, *self.parameters(f"{layer}.self_attn.out_proj")))
            if merges and merges[index]:
                x = tokens.merge(x, [key, self.norm(x, f"{layer}.layer_norm2")], attention, merges[index])
            (hidden,) = self.norm_and_project(x, f"{layer}.layer_norm2", [f"{layer}.mlp.fc1"])
            hidden = self.add("com.microsoft.FastGelu", hidden)  # [N, T, 4D]
            x = self.add("Add", x, self.project_by_token(hidden, *self.parameters(f"{layer}.mlp.fc2")))
        return tokens.spread(x)

    def open_attention(self, query: str, key: str, value: str, tokens: Tokens) -> tuple[str, str]:
        """Attention among merged tokens, with its weights [N, H, T, T], which the fused operator hides."""
        query, key, value = (
            self.add("Transpose", self.add("Reshape", x, ints(0, 0, self.heads, _HEAD_WIDTH)), perm=[0, 2, 1, 3])
            for x in (query, key, value)
        )
        scores = self.add("com.microsoft.FusedMatMul", query, key, transB=1, alpha=_HEAD_WIDTH**-0.5)
        attention = self.add("Softmax", tokens.weighted(scores))
        mixed = self.add("Transpose", self.add("MatMul", attention, value), perm=[0, 2, 1, 3])
        return self.add("Reshape", mixed, ints(0, 0, -1)), attention

    def attention_pool(self, x: str) -> str:
        """One learnt query attends to the patches. As it is fixed, no patch needs a key or a value."""
        by_head = (3, self.heads, _HEAD_WIDTH)
        w_query, w_key, w_value = self.read("head.attention.in_proj_weight").reshape(*by_head, self.width)
        b_query, _, b_value = self.read("head.attention.in_proj_bias").reshape(by_head)
        query = (w_query @ self.read("head.probe").ravel() + b_query) / _HEAD_WIDTH**0.5  # [H, 64]
        scores = self.add("MatMul", x, np.einsum("hk,hkd->dh", query, w_key))  # [N, T, H]
        attention = self.add("Softmax", self.add("Transpose", scores, perm=[0, 2, 1]))  # [N, H, T]
        mixed = self.add("Unsqueeze", self.add("MatMul", attention, x), ints(2))  # [N, H, 1, D]
        values = self.add("Reshape", self.add("MatMul", mixed, w_value.transpose(0, 2, 1)), ints(0, -1))
        x = self.linear(self.add("Add", values, b_value.ravel()), *self.parameters("head.attention.out_proj"))
        hidden = self.linear(self.norm(x, "head.layernorm"), *self.parameters("head.mlp.fc1"))
        hidden = self.add("com.microsoft.FastGelu", hidden)
        return self.add("Add", x, self.linear(hidden, *self.parameters("head.mlp.fc2")))  # [N, D]

    def parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.read(f"{name}.weight"), self.read(f"{name}.bias")

    def norm(self, x: str, name: str) -> str:
        return self.add("LayerNormalization", x, *self.parameters(name), epsilon=_EPSILON)

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.add("Add", self.add("MatMul", x, weight.T), bias)

    def project(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """A linear layer at the tower's precision. In int8 each output has a scale of its own."""
        if not self.int8:
            return self.linear(x, weight, bias)
        scale = np.maximum(np.abs(weight).max(1), 1e-12) / _LARGEST_WEIGHT
        rounded = np.round(weight.T / scale).astype(np.int8)
        return self.add("com.microsoft.DynamicQuantizeMatMul", x, rounded, scale, "", bias)

    def norm_and_project(self, x: str, norm: str, names: list[str]) -> list[str]:
        """Layer norm and the linear layers that read it.

        A few loud channels would use up the 8 bits of the activations, so half of each channel's loudness
        moves from the norm into the weights. The product stays the same.
        """
        gain, shift = self.parameters(norm)
        layers = [self.parameters(name) for name in names]
        loudness = 3 * np.abs(gain) + np.abs(shift) + 1e-3
        weight_size = np.sqrt(np.mean([np.square(weight).mean(0) for weight, _ in layers], axis=0)) + 1e-5
        moved = np.sqrt(loudness / weight_size)  # [D]
        x = self.add("LayerNormalization", x, gain / moved, shift / moved, epsilon=_EPSILON)
        return [self.project(x, weight * moved, bias) for weight, bias in layers]

    def project_by_token(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """The MLP's second layer. A few tokens are far louder than the rest here, so each is scaled alone."""
        if not self.int8:
            return self.linear(x, weight, bias)
        peak = self.add("Max", self.add("ReduceMax", x, axes=[-1]), np.array(1, np.float32))  # [N, T, 1]
        product = self.project(self.add("Div", x, peak), weight, np.zeros_like(bias))
        return self.add("Add", self.add("Mul", product, peak), bias)
