"""SigLIP's two towers as ONNX graphs, written from the published weights without PyTorch."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors import SafetensorError, safe_open

from seesay.errors import SeesayError
from seesay.vision.graph_builder import GraphBuilder, ints
from seesay.vision.token_merging import MERGES, Tokens

_HEAD_WIDTH = 64
_EPSILON = 1e-6
# Without VNNI, x86 sums pairs of products in 16 bits, and 2 * 255 * 64 is the most that fits.
_LARGEST_WEIGHT = 64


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
