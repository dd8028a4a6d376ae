"""What decoding a large JPEG at a reduced size costs: a model's CIDEr with it and without.

    python -m benchmarks.describing.reduced_decoding CORPUS [--model MODEL] [--split test]

Each picture is enlarged to 3 megapixels and given a sensor's grain. The encoder runs in float, so that int8's
rounding does not hide the difference.
"""

import argparse
import io
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.describing.int8_quality import estimate
from seesay.arrays import unit_length
from seesay.captioner import Captioner
from seesay.corpus.read import read_corpus
from seesay.files.pictures import load_picture
from seesay.language.words import tokenize_words
from seesay.metrics.cider import cider
from seesay.vision.encoder import load_encoder


def enlarged(path, chance):
    smooth = np.asarray(load_picture(path).resize((2016, 1512), Image.Resampling.LANCZOS))
    grainy = (smooth + chance.normal(0, 5, (1512, 2016, 1))).clip(0, 255).astype(np.uint8)
    Image.fromarray(grainy).save(stream := io.BytesIO(), "JPEG", quality=92)
    return stream.getvalue()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="en")
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model)
    pictures = read_corpus(arguments.corpus).split(arguments.split)
    encoder, chance = load_encoder(captioner.folder.info.encoder.at("float32")), np.random.default_rng(0)
    cosines, captions = [], []
    for picture in pictures:
        jpeg = enlarged(picture.path, chance)
        features = encoder.encode([encoder.prepare(jpeg), encoder.prepare(load_picture(jpeg))])
        cosines.append(unit_length(features.pooled).prod(axis=0).sum())
        captions.append([description.tokens for description in captioner.describe_features(features)])
    references = [[tokenize_words(caption.text) for caption in picture.captions] for picture in pictures]
    reduced, whole = (100 * cider(side, references) for side in zip(*captions, strict=True))
    print(
        f"{len(pictures)} pictures: cosine {np.mean(cosines):.4f} (lowest {min(cosines):.4f}); "
        f"{sum(a != b for a, b in captions)} captions differ; CIDEr reduced {reduced.mean():.1f}, "
        f"whole {whole.mean():.1f}, change {estimate(reduced - whole)}"
    )


if __name__ == "__main__":
    main()
