"""What the int8 encoder costs: its cosine with the float encoder, and a model's CIDEr with each.

python -m benchmarks.describing.int8_quality CORPUS... [--model MODEL] [--splits dev,test]
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np

from seesay.arrays import unit_length
from seesay.captioner import Captioner
from seesay.corpus.read import read_corpus
from seesay.language.words import tokenize_words
from seesay.metrics.cider import cider
from seesay.vision.cache import cached_features


def estimate(change):
    return f"{change.mean():+.2f} ± {1.96 * change.std(ddof=1) / len(change) ** 0.5:.2f} (95%)"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--model", default="en")
    parser.add_argument("--splits", default="dev,test")
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model)
    changes = []
    for split, corpus in product(arguments.splits.split(","), map(read_corpus, arguments.corpora)):
        pictures = corpus.split(split)
        references = [[tokenize_words(caption.text) for caption in picture.captions] for picture in pictures]
        batches = np.array_split(np.arange(len(pictures)), max(len(pictures) // 32, 1))
        pooled, scores = [], []
        for precision in ("int8", "float32"):
            features = cached_features([p.path for p in pictures], captioner.folder.info.encoder.at(precision))
            found = [d for batch in batches for d in captioner.describe_features(features.take(batch))]
            scores.append(100 * cider([description.tokens for description in found], references))
            pooled.append(unit_length(features.pooled()))
        cosines = (pooled[0] * pooled[1]).sum(1)
        changes.append(scores[0] - scores[1])
        print(
            f"{corpus.name}, {len(pictures)} {split} pictures: cosine {cosines.mean():.4f} "
            f"(lowest {cosines.min():.4f}, {(cosines < 0.99).sum()} under 0.99); "
            f"CIDEr int8 {scores[0].mean():.1f}, float {scores[1].mean():.1f}, "
            f"change {estimate(changes[-1])}"
        )
    print(f"All together: change {estimate(np.concatenate(changes))}")


if __name__ == "__main__":
    main()
