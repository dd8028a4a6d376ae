"""The programs that benchmarks/speed/measure.py times seesay against.

plain:   the whole SigLIP in transformers and `en`'s network in eager PyTorch, with seesay's search and voice.
smolvlm: SmolVLM-256M in transformers, on one tile a picture.
"""

import argparse
import time
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from PIL import Image, ImageOps

from seesay.files.pictures import find_pictures


def save_decoder(arguments):
    """A model folder holds no PyTorch weights, so read them back from its graphs. This step is not timed."""
    from seesay.models.english import SIZES, english_model, english_weights
    from seesay.training.networks.base import FeatureStatistics
    from seesay.training.networks.transformer import TransformerDecoder

    weights = {name: torch.tensor(array) for name, array in english_weights().items()}
    network = TransformerDecoder(
        len(english_model().info.vocabulary),
        FeatureStatistics(*torch.ones(4, 768), SIZES["grid"] ** 2),
        longest=len(weights["positions.weight"]) - 1,
        width=SIZES["width"],
        layers=SIZES["layers"],
        **dict.fromkeys(["dropout", "feature_noise", "grid_dropout", "smoothing"], 0.0),
    )
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    torch.save(network.eval(), arguments.decoder)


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
    with mock.patch("seesay.models.network.OnnxGraphs", return_value=graphs):
        captioner = Captioner()
        captioner.encoder = PlainEncoder(captioner.folder.info.encoder)
        for description in captioner.describe_many(list(find_pictures([arguments.pictures]))):
            print(description.text, flush=True)
            if arguments.speak:
                description.speak().save(arguments.speak)


def smolvlm(arguments):
    """Prints wall and CPU seconds a picture. Loading is left out, in SmolVLM's favour."""
    from benchmarks.describing.smolvlm import PROMPTS, generate

    first, *paths = list(find_pictures([arguments.pictures]))[: arguments.count + 1]
    generate(first, PROMPTS[0])
    wall, cpu = time.perf_counter(), time.process_time()
    for path in paths:
        generate(path, PROMPTS[0])
    print((time.perf_counter() - wall) / len(paths), (time.process_time() - cpu) / len(paths))


if __name__ == "__main__":
    programs = {"decoder": save_decoder, "plain": plain, "smolvlm": smolvlm}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", choices=programs)
    parser.add_argument("pictures", type=Path, nargs="?")
    parser.add_argument("--decoder", type=Path)
    parser.add_argument("--speak", type=Path)
    parser.add_argument("--count", type=int, default=16)
    parsed = parser.parse_intermixed_args()
    programs[parsed.program](parsed)
