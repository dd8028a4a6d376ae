"""How often a model is wrongly sure of what is no photo, and wrongly unsure of test photos.

    python -m benchmarks.describing.doubt $SEESAY_DATA/flickr8k $SEESAY_DATA/coco/captions.tsv [--model en]

It also checks `confidence` on the test splits: does a caption reach the median CIDEr as often as it says?
"""

import argparse
from pathlib import Path

import numpy as np

import seesay
from benchmarks.describing.not_photos import generate
from seesay.corpus.read import read_corpus
from seesay.language.words import tokenize_words
from seesay.metrics.cider import cider
from seesay.scoring.evaluation import describe_pictures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--model", default="en")
    parser.add_argument("--count", type=int, default=120, help="generated pictures")
    options = parser.parse_args()
    captioner = seesay.load(options.model)

    others = list(captioner.describe_many(picture for _, picture in generate(options.count, seed=1)))
    print(
        f"{len(others)} generated non-photos: wrongly sure of {np.mean([not d.unsure for d in others]):.1%}, ", end=""
    )
    print(f"a scene invented for {np.mean([bool(d.tokens) for d in others]):.1%}")

    scores: dict[str, list[float]] = {"dev": [], "test": []}
    confidence = []
    for corpus in map(read_corpus, options.corpora):
        for split in scores:
            pictures = corpus.split(split)
            found = list(describe_pictures(captioner, pictures)[0].values())
            references = [[tokenize_words(caption.text) for caption in picture.captions] for picture in pictures]
            scores[split] += cider([d.tokens for d in found], references).tolist()
        confidence += [d.confidence for d in found]
        print(f"{corpus.name}, {len(found)} test photos: unsure of {np.mean([d.unsure for d in found]):.1%}, ", end="")
        print(f"taken for photos {np.mean([d.kind == 'photo' for d in found]):.1%}")

    good = np.array(scores["test"]) >= np.median(scores["dev"])
    print("Test captions by confidence, in fifths: mean confidence, share that reach dev's median CIDEr")
    for rows in np.array_split(np.argsort(confidence), 5):
        print(f"  {np.mean(np.array(confidence)[rows]):.2f}  {good[rows].mean():.2f}")


if __name__ == "__main__":
    main()
