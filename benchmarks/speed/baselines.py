"""The programs that benchmarks/speed/measure.py times seesay against.

plain: the same SigLIP in transformers and the same decoder in eager PyTorch, with the same search and voice.
blip:  BLIP-base from its transformers config, with random weights and a forced caption length.
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from PIL import Image, ImageOps

from seesay.files.pictures import find_pictures

BATCH = 8


def graph_weights(folder):
    """The weights of a model's graphs by graph and name, with those stored as bytes unpacked."""
    import onnx

    found = {}
    for graph in ("start", "step"):
        tensors = onnx.load(folder / f"{graph}.onnx").graph.initializer
        arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in tensors}
        for name, array in arrays.items():
            stem = name.removesuffix(".levels")
            found[graph, stem] = array if stem == name else array * arrays[f"{stem}.step"]
    return found


def rebuild_decoder(arguments):
    """A model folder holds no PyTorch weights, so read them back from its graphs. This step is not timed."""
    from seesay.model.folder import open_model
    from seesay.training.export import export_graphs
    from seesay.training.networks.base import FeatureStatistics
    from seesay.training.networks.transformer import TransformerDecoder
    from seesay.vision.features import Features

    model = open_model(arguments.model)
    trained, cells = graph_weights(model.path), model.info.encoder.grid**2
    positions, width = trained["step", "network.positions.weight"].shape
    network = TransformerDecoder(
        len(model.info.vocabulary),
        FeatureStatistics(*torch.ones(4, 768), cells),
        longest=positions - 1,
        width=width,
        layers=sum(name.endswith("own_out.bias") for _, name in trained),
        **dict.fromkeys(["dropout", "feature_noise", "grid_dropout", "smoothing"], 0.0),
    ).eval()
    # The exporter renames and transposes some weights. Exporting random ones shows where each goes.
    tensors = [tensor.normal_().numpy() for tensor in network.state_dict().values()]
    with tempfile.TemporaryDirectory() as folder:
        export_graphs(network, Features(np.ones((2, 768), "f4"), np.ones((2, cells, 768), "f4")), Path(folder))
        marked = {array.tobytes(): key for key, array in graph_weights(Path(folder)).items()}
    for tensor in tensors:
        view = tensor if tensor.tobytes() in marked else tensor.T
        view[...] = trained[marked[view.tobytes()]].reshape(view.shape)
    torch.save(network, arguments.decoder)


class PlainEncoder:
    def __init__(self, settings):
        from transformers import SiglipVisionModel

        from seesay.files.downloads import fetch

        fetch(settings.name, "config.json", settings.revision)
        folder = fetch(settings.name, "model.safetensors", settings.revision).parent
        self.model, self.grid = SiglipVisionModel.from_pretrained(folder), settings.grid

    def prepare(self, path):
        picture = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
        return np.asarray(picture.resize((224, 224), Image.Resampling.BICUBIC))

    @torch.inference_mode()
    def encode(self, prepared):
        from seesay.vision.features import Features

        output = self.model(pixel_values=torch.tensor(np.stack(prepared)).permute(0, 3, 1, 2) / 127.5 - 1)
        grid = torch.nn.functional.adaptive_avg_pool2d(output.last_hidden_state.mT.unflatten(2, (14, 14)), self.grid)
        return Features(output.pooler_output.numpy(), grid.flatten(2).mT.numpy())


def plain(arguments):
    from seesay.captioner import Captioner
    from seesay.training.networks.base import TorchGraphs

    graphs = TorchGraphs(torch.load(arguments.decoder, weights_only=False))  # written just now, by `decoder`
    with mock.patch("seesay.captioner.OnnxGraphs", return_value=graphs):
        captioner = Captioner(arguments.model)
        captioner.encoder = PlainEncoder(captioner.folder.info.encoder)
        for description in captioner.describe_many(find_pictures([arguments.pictures])):
            print(f"{description.image}: {description.text}", flush=True)
            if arguments.speak:
                description.speak().save(arguments.speak)


@torch.inference_mode()
def blip(arguments):
    """Prints wall and CPU seconds a picture. Loading is left out and the search is greedy, both in BLIP's favour."""
    from transformers import BlipConfig, BlipForConditionalGeneration

    model = BlipForConditionalGeneration(BlipConfig(text_config={"num_attention_heads": 12})).eval()
    paths = list(find_pictures([arguments.pictures]))[: arguments.count]
    wall, cpu = time.perf_counter(), time.process_time()
    for start in range(0, len(paths), BATCH):
        pictures = [Image.open(path).convert("RGB").resize((384, 384)) for path in paths[start : start + BATCH]]
        pixels = torch.tensor(np.stack(pictures)).permute(0, 3, 1, 2) / 127.5 - 1
        model.generate(pixels, min_new_tokens=arguments.length, max_new_tokens=arguments.length)
    print((time.perf_counter() - wall) / len(paths), (time.process_time() - cpu) / len(paths))


if __name__ == "__main__":
    programs = {"decoder": rebuild_decoder, "plain": plain, "blip": blip}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", choices=programs)
    parser.add_argument("pictures", type=Path, nargs="?")
    parser.add_argument("--model", default="en")
    parser.add_argument("--decoder", type=Path)
    parser.add_argument("--speak", type=Path)
    parser.add_argument("--count", type=int, default=16)
    parser.add_argument("--length", type=int, default=11)
    parsed = parser.parse_intermixed_args()
    programs[parsed.program](parsed)
