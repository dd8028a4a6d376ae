"""`en` on real pictures and on its own corpora, beside its network alone.

    python -m benchmarks.describing.real_pictures things drawings wikipedia vizwiz dev [--show]

The network alone is `en` of seesay 0.1.0: no names, steering, advice or merged tokens, and a lower threshold of doubt.
`labels/` says which answers were right. The labels are model-labelled, and each holds only for the
answer that it quotes: `--show` prints the answers that have none.
"""

import argparse
import csv
import os
from pathlib import Path
from statistics import mean

import numpy as np

import seesay
from benchmarks.describing.real_sets import holds_a_name, rows, shuffled_things
from seesay.corpus.read import read_corpus
from seesay.files.pictures import find_pictures
from seesay.language.words import tokenize_words
from seesay.metrics.chair import chair
from seesay.metrics.cider import cider
from seesay.models.folder import ModelFolder, open_model
from seesay.vision.cache import cached_features
from seesay.vision.encoder import prepare_picture

LABELS = Path(__file__).with_name("labels")
FIRST_UNSURE_BELOW = 0.079


def network_alone(any_kind: bool = False) -> seesay.Captioner:
    model = open_model("en")
    calibration = model.info.calibration.model_copy(update={"unsure_below": FIRST_UNSURE_BELOW})
    changes = {"format": 1, "things": False, "calibration": calibration, "encoder": model.info.encoder.whole()}
    return seesay.load(ModelFolder(model.path, model.info.model_copy(update=changes)), any_kind=any_kind)


def describe(captioner, paths):
    """As `describe_many`, but with cached features."""
    encoder, found = captioner.folder.info.encoder, []
    features = cached_features(paths, encoder)
    for start in range(0, len(paths), 8):
        batch = range(start, min(start + 8, len(paths)))
        pixels = [prepare_picture(paths[n], encoder.preprocessing) for n in batch]
        found += captioner.describe_features(features.take(batch), 1, pixels)
    return found


def report_labels(name, said, show):
    with (LABELS / f"{name}.tsv").open(encoding="utf-8", newline="") as table:
        labelled = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        labels = {(row["image"], row["spoken"]): row["right"] == "yes" for row in labelled}
    known = [labels[pair] for pair in said if pair in labels]
    print(f"  right: {sum(known)} of the {len(known)} with a label; {len(said) - len(known)} have none")
    for pair in said:
        if show and pair not in labels:
            print(*pair, sep="\t")


def things(models, show):
    names, paths = rows("things"), shuffled_things()
    for title, captioner in models.items():
        found = describe(captioner, paths)
        counts = [holds_a_name(one.spoken, names[path]["names"]) for one, path in zip(found, paths, strict=True)]
        print(f"things, {title}: a name that counts for {mean(counts):.1%} of {len(paths)}")
    sure = [(path.name, one.spoken) for path, one in zip(paths, found, strict=True) if not one.unsure]
    for start in (0, 100):
        sample = {path.name for path in paths[start : start + 100]}
        said = [pair for pair in sure if pair[0] in sample]
        print(f"  without doubt: {len(said)} of the 100 from {start}")
        report_labels("things", said, show)
    firsts = [(one.things[0], names[path]["names"]) for one, path in zip(found, paths, strict=True) if one.things]
    for low, high in ((0, 0.4), (0.4, 0.7), (0.7, 0.9), (0.9, 1)):
        hits = [holds_a_name(thing["name"], own) for thing, own in firsts if low <= thing["confidence"] < high]
        print(f"  first of `things` with confidence {low} to {high}: {len(hits)}, of which {mean(hits):.0%} count")


def drawings(models, show):
    """Every third drawing of a picture dictionary. A file's name is its word, which may be a verb or an adjective."""
    paths = sorted(find_pictures([Path(os.environ["SEESAY_DATA"], "gaelic", "words")]))[::3]
    for title, captioner in {"the network alone, --any-kind": network_alone(any_kind=True), "en": models["en"]}.items():
        found = describe(captioner, paths)
        counts = [holds_a_name(one.spoken, path.stem.replace("_", " ")) for one, path in zip(found, paths, strict=True)]
        print(f"drawings, {title}: the word is said for {mean(counts):.1%} of {len(paths)}")
    for one, path in zip(found, paths, strict=True) if show else ():
        print(path.stem, one.spoken, sep="\t")


def wikipedia(models, show):
    table = rows("wikipedia")
    references = [[tokenize_words(row["caption"])] for row in table.values()]
    before, after = (
        100 * cider([tokenize_words(one.text) for one in describe(captioner, list(table))], references)
        for captioner in models.values()
    )
    draws = np.random.default_rng(0).integers(len(table), size=(2000, len(table)))
    low, high = np.percentile(after[draws].mean(1) / before[draws].mean(1), [2.5, 97.5])
    ratio = after.mean() / before.mean()
    print(f"wikipedia: CIDEr {before.mean():.1f}, then {after.mean():.1f}: {ratio:.2f} times ({low:.2f} to {high:.2f})")


def vizwiz(models, show):
    table = rows("vizwiz")
    found = list(models["en"].describe_many(list(table), read=True))
    poor = [one for one, row in zip(found, table.values(), strict=True) if row["too_poor"] == "yes"]
    advised = sum(bool(one.advice) and one.declined for one in poor)
    print(f"vizwiz, with --read: advice and no scene for {advised} of its {len(poor)} poor photos")
    report_labels("vizwiz", [(one.id, one.spoken) for one in found], show)


def dev(models, show):
    for name in ("flickr8k", "coco/captions.tsv"):
        pictures = read_corpus(Path(os.environ["SEESAY_DATA"], name)).split("dev")
        references = [[tokenize_words(caption.text) for caption in picture.captions] for picture in pictures]
        for title, captioner in models.items():
            found = describe(captioner, [picture.path for picture in pictures])
            said = [one.tokens for one in found]
            print(
                f"{name} dev, {title}: CIDEr {100 * cider(said, references).mean():.1f}, "
                f"CHAIR {100 * chair(said, references).mean():.1f}, "
                f"unsure {mean(one.unsure for one in found):.1%}, advice {mean(bool(one.advice) for one in found):.1%}",
                flush=True,
            )


SETS = {"things": things, "drawings": drawings, "wikipedia": wikipedia, "vizwiz": vizwiz, "dev": dev}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", choices=SETS)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    models = {"the network alone": network_alone(), "en": seesay.load()}
    for name in options.sets:
        SETS[name](models, options.show)


if __name__ == "__main__":
    main()
