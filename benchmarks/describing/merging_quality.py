"""What merging tokens costs a bundled model, beside the same model on the whole encoder.

python -m benchmarks.describing.merging_quality [--model en] [--splits dev]
"""

import argparse
import os
from itertools import product
from pathlib import Path

import numpy as np

import seesay
from benchmarks.describing.int8_quality import estimate
from benchmarks.describing.real_pictures import describe
from benchmarks.describing.real_sets import holds_a_name, rows
from seesay.corpus.read import read_corpus
from seesay.language.pronounce import pronounce_all
from seesay.language.words import tokenize_words
from seesay.metrics.cider import cider
from seesay.models.folder import ModelFolder, open_model


def report(title, merged, whole):
    print(f"{title}: merged {merged.mean():.1f}, whole {whole.mean():.1f}, {estimate(merged - whole)}", flush=True)
    return merged - whole


def reference_tokens(picture, model):
    texts = [caption.text for caption in picture.captions]
    return pronounce_all(texts, "en") if model == "en-phones" else list(map(tokenize_words, texts))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="en", choices=("en", "en-phones"))
    parser.add_argument("--splits", default="dev")
    arguments = parser.parse_args()
    model = open_model(arguments.model)
    unmerged = model.info.model_copy(update={"encoder": model.info.encoder.whole()})
    sides = seesay.load(model), seesay.load(ModelFolder(model.path, unmerged))

    things = rows("things")
    named = [
        [holds_a_name(one.spoken, row["names"]) for one, row in zip(said, things.values(), strict=True)]
        for said in (describe(side, list(things)) for side in sides)
    ]
    report("real/things, % named", *100 * np.array(named))

    changes = []
    for split, name in product(arguments.splits.split(","), ("coco/captions.tsv", "flickr8k")):
        pictures = read_corpus(Path(os.environ["SEESAY_DATA"], name)).split(split)
        references = [reference_tokens(picture, arguments.model) for picture in pictures]
        found = [describe(side, [picture.path for picture in pictures]) for side in sides]
        scores = [100 * cider([one.tokens for one in said], references) for said in found]
        changes.append(report(f"{name} {split}, CIDEr", *scores))
        same = np.mean([a.tokens == b.tokens for a, b in zip(*found, strict=True)])
        print(f"  the same caption for {same:.0%} of {len(pictures)}")
    print(f"All together: {estimate(np.concatenate(changes))}")


if __name__ == "__main__":
    main()
