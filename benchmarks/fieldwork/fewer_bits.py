"""Whether a model keeps its answers when SigLIP's weights have 4 bits, which would make an app smaller.

    python -m benchmarks.fieldwork.fewer_bits gaelic $SEESAY_DATA/gaelic/photos

Each int8 product becomes ONNX Runtime's MatMulNBits, with a scale for every 32 weights.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import InferenceSession, SessionOptions

import seesay
from seesay.arrays import unit_length
from seesay.vision.cache import cached_features
from seesay.vision.encoder import Encoder
from seesay.vision.siglip import tower_graph

BLOCK = 32


def in_four_bits(path: Path) -> bytes:
    model = onnx.load(path)
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "DynamicQuantizeMatMul":
            x, weight, scale, _, bias = node.input
            inputs, outputs = weights[weight].shape
            blocks = (weights[weight] * weights[scale]).T.reshape(outputs, -1, BLOCK)
            steps = np.take_along_axis(blocks, abs(blocks).argmax(2)[..., None], 2) / -8
            levels = (np.round(blocks / np.where(steps, steps, 1)).clip(-8, 7) + 8).astype(np.uint8)
            weights[weight], weights[scale] = levels[..., ::2] | levels[..., 1::2] << 4, steps.ravel()
            sizes = {"K": inputs, "N": outputs, "bits": 4, "block_size": BLOCK}
            ports = [x, weight, scale, "", "", bias], list(node.output)
            node.CopyFrom(helper.make_node("MatMulNBits", *ports, domain="com.microsoft", **sizes))
    del model.graph.initializer[:]
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
    return model.SerializeToString()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("photos", type=Path)
    options = parser.parse_args()
    captioner, photos = seesay.load(options.model), sorted(options.photos.glob("*.jpg"))
    settings, one_thread = captioner.folder.info.encoder, SessionOptions()
    one_thread.intra_op_num_threads = 1
    graph = in_four_bits(tower_graph("vision", settings))
    encoder = Encoder(settings, InferenceSession(graph, one_thread, providers=["CPUExecutionProvider"]))
    four = encoder.encode([encoder.prepare(photo) for photo in photos])
    eight = cached_features(photos, settings).take(range(len(photos)))
    pairs = zip(*map(captioner.describe_features, (four, eight)), strict=True)
    same = sum(one.source == other.source for one, other in pairs)
    cosine = (unit_length(four.pooled) * unit_length(eight.pooled)).sum(1).mean()
    print(f"4 bits: {len(graph) / 1e6:.0f} MB, mean cosine {cosine:.3f}, the same answer for {same} of {len(photos)}")


if __name__ == "__main__":
    main()
