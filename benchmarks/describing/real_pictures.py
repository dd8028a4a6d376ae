"""`en` on real pictures and on its own corpora, with 95% bootstrap intervals.

    python -m benchmarks.describing.real_pictures things drawings wikipedia vizwiz dev [--show]

Of `things`, `drawings` and `wikipedia` it takes the half on which nothing was chosen. `labels/` says which answers
were right. The labels are model-labelled, and each holds only for the answer that it quotes: `--show` prints every
answer, and marks those that have none.
"""

import argparse
import os
from pathlib import Path

import numpy as np

import seesay
from benchmarks.describing.real_sets import half, holds_a_name, labels, rows
from seesay.corpus.read import read_corpus
from seesay.language.words import tokenize_words
from seesay.metrics.chair import chair
from seesay.metrics.cider import cider
from seesay.vision.cache import cached_features
from seesay.vision.encoder import prepare_picture


def describe(captioner, paths):
    """As `describe_many`, but with cached features."""
    encoder, found = captioner.folder.info.encoder, []
    features = cached_features(paths, encoder)
    for start in range(0, len(paths), 8):
        batch = range(start, min(start + 8, len(paths)))
        pixels = [prepare_picture(paths[n], encoder.preprocessing) for n in batch]
        found += captioner.describe_features(features.take(batch), 1, pixels)
    return found


def report(title, values):
    values = 100 * np.array(values, float)
    means = np.random.default_rng(0).choice(values, (2000, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    print(f"{title}: {values.mean():.1f} ({low:.1f} to {high:.1f}), of {len(values)}", flush=True)


def report_labels(title, said, show):
    known = labels("reported")
    if right := [known[pair] for pair in said if pair in known]:
        report(title, right)
    print(f"  {len(said) - len(right)} of these answers have no label")
    for pair in said if show else ():
        print(*pair, known.get(pair, "no label"), sep="\t")


def things(captioner, paths, show):
    names, found = rows("things"), describe(captioner, paths)
    pairs = [(one, names[path]["names"]) for one, path in zip(found, paths, strict=True)]
    whole = [len(one.tokens) >= 6 and "or" not in one.tokens and holds_a_name(one.text, own) for one, own in pairs]
    report("things, a sentence of six words or more with a right name", whole)
    report("things, a right name in `spoken`", [holds_a_name(one.spoken, own) for one, own in pairs])
    report("things, sure", [not one.unsure for one in found])
    sure = [(path.name, one.spoken) for path, one in zip(paths, found, strict=True) if not one.unsure]
    report_labels("things, sure answers that are right in all that they say", sure, show)


def drawings(captioner, paths, show):
    """A file's name is its word, which may be a verb or an adjective."""
    said = list(zip(paths, describe(captioner, paths), strict=True))
    report("drawings, the word is said", [holds_a_name(one.spoken, path.stem.replace("_", " ")) for path, one in said])
    for path, one in said if show else ():
        print(path.stem, one.spoken, sep="\t")


def wikipedia(captioner, paths, show):
    table, found = rows("wikipedia"), describe(captioner, paths)
    references = [[tokenize_words(table[path]["caption"])] for path in paths]
    report("wikipedia, CIDEr", cider([tokenize_words(one.text) for one in found], references))
    for path, one in zip(paths, found, strict=True) if show else ():
        print(path.name, one.spoken, table[path]["caption"], sep="\t")


def vizwiz(captioner, show):
    table = rows("vizwiz")
    found = list(captioner.describe_many(list(table), read=True))
    poor = [one for one, row in zip(found, table.values(), strict=True) if row["too_poor"] == "yes"]
    advised = sum(bool(one.advice) and one.declined for one in poor)
    print(f"vizwiz, with --read: advice and no scene for {advised} of its {len(poor)} poor photos")
    report_labels("vizwiz, right and useful", [(one.id, one.spoken) for one in found], show)


def dev(captioner, show):
    for name in ("flickr8k", "coco/captions.tsv"):
        pictures = read_corpus(Path(os.environ["SEESAY_DATA"], name)).split("dev")
        references = [[tokenize_words(caption.text) for caption in picture.captions] for picture in pictures]
        found = describe(captioner, [picture.path for picture in pictures])
        said = [one.tokens for one in found]
        report(f"{name} dev, CIDEr", cider(said, references))
        report(f"{name} dev, CHAIR", chair(said, references))
        report(f"{name} dev, unsure", [one.unsure for one in found])


HALVED, WHOLE = {"things": things, "drawings": drawings, "wikipedia": wikipedia}, {"vizwiz": vizwiz, "dev": dev}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", choices=HALVED | WHOLE)
    parser.add_argument("--model", default="en")
    parser.add_argument("--half", choices=("fitted", "reported"), default="reported")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    captioner = seesay.load(options.model)
    for name in options.sets:
        if name in HALVED:
            HALVED[name](captioner, half(name, options.half), options.show)
        else:
            WHOLE[name](captioner, options.show)


if __name__ == "__main__":
    main()
