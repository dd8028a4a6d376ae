"""Merging a vision transformer's like tokens as it runs, so that its later layers have less to do.

This follows Token Merging (Bolya and others, 2023): tokens take turns in two sets, and those of the first
that are most like one of the second join it. Here a token also resists by the attention that it has had.
"""

import numpy as np
from onnx import TensorProto

from seesay.vision.graph_builder import GraphBuilder, ints

# Chosen on train and dev pictures. A change needs a new GRAPH_VERSION.
MERGES = (0, 0, 0, 0, 24, 24, 22, 20, 18, 14, 0, 0)  # tokens lost in each layer, of 196
_RESISTANCE = 0.7  # the power of a pair's attention in the cost of merging it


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
