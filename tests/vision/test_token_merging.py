"""One merge, on tokens whose right partners are known."""

import numpy as np
import pytest

from seesay.files.onnx_sessions import open_session
from seesay.vision.siglip_graph import GraphBuilder, Tokens

EAST, NORTH, WEST = [1, 0], [0, 1], [-1, 0]


@pytest.fixture
def merge(tmp_path):
    with (tmp_path / "graph.bin").open("wb") as stream:
        graph = GraphBuilder(stream)
        tokens = Tokens(graph, 4)
        merged = tokens.merge("x", ["x"], "attention", 1)
        graph.name_output(tokens.spread(merged), "patches")
        graph.name_output(tokens.weighted(np.zeros((1, 1, 3, 3), "f")), "scores")
        inputs = {"x": (np.float32, ["N", 4, 2]), "attention": (np.float32, ["N", 1, 4, 4])}
        outputs = {"patches": (np.float32, ["N", 4, 2]), "scores": (np.float32, ["N", 1, 3, 3])}
        graph.save(tmp_path / "graph.onnx", inputs, outputs)
    session = open_session(tmp_path / "graph.onnx")

    def run(x, heeded=(1, 1, 1, 1)):
        attention = np.tile(np.float32(heeded), (len(x), 1, 4, 1))
        return session.run(None, {"x": np.float32(x), "attention": attention})

    return run


def test_each_picture_merges_its_most_alike_pair(merge):
    patches, scores = merge([[EAST, NORTH, WEST, [3, 0]], [EAST, NORTH, [0, 3], WEST]])
    assert patches.tolist() == [[[2, 0], NORTH, WEST, [2, 0]], [EAST, [0, 2], [0, 2], WEST]]
    assert np.exp(scores[:, 0, 0]).round(5).tolist() == [[1, 1, 2], [1, 2, 1]]


def test_heeded_tokens_resist(merge):
    x = [[EAST, [1, 0.2], NORTH, [0.3, 1]]]
    assert merge(x)[0][0, 2].tolist() == NORTH
    assert merge(x, heeded=(50, 50, 1, 1))[0][0, 0].tolist() == EAST
