"""The last step in making `en`: choose a more cautious search on dev, and fit its confidence again.

    python -m tools.cautious_search MODEL $SEESAY_DATA/coco/captions.tsv $SEESAY_DATA/flickr8k

`train` charges one point of CIDEr for each percent of captions that invent an object. A listener who cannot check the
answer loses more than that, so this charges three. It rewrites MODEL/model.json, and prints the card's new tables.
"""

import sys
from pathlib import Path

import seesay
from seesay.corpus.read import read_corpus
from seesay.language.words import tokenize_words
from seesay.metrics.chair import chair
from seesay.models.confidence import calibrate
from seesay.models.folder import write_info
from seesay.models.network import PictureClusters
from seesay.search.beam import rank
from seesay.training.card import confidence_section
from seesay.training.networks.dev import DevSet
from seesay.vision.cache import cached_features

INVENTION_COST = 3
UNSURE_BELOW = 0.2  # chosen on real pictures, where most sentences with less confidence are wrong
SAMPLE = 400  # dev pictures of each corpus that the choice is made on
SEARCHES = [(2.0, 0.3), (1.0, 0.3), (2.0, 0.8), (1.0, 0.8), (2.0, 1.5)]  # typicality, steer
RANKINGS = [(3.0, 0.15), (1.0, 0.15), (1.0, 0.4), (1.0, 1.0)]  # consensus, check


def dev_set(captioner, corpora, most=None) -> DevSet:
    names, pictures = zip(*((c.name, picture) for c in corpora for picture in c.split("dev")[:most]), strict=True)
    features = cached_features([picture.path for picture in pictures], captioner.folder.info.encoder)
    references = [[tokenize_words(caption.text) for caption in picture.captions] for picture in pictures]
    return DevSet(features, list(range(len(pictures))), references, list(names), captioner.vocabulary)


def main(model: Path, *paths: Path) -> None:
    captioner, corpora = seesay.load(model), [read_corpus(path) for path in paths]
    dev, merits = dev_set(captioner, corpora, SAMPLE), {}
    for typicality, steer in SEARCHES:
        search = captioner.search.model_copy(update={"typicality": typicality, "steer": steer})
        found = dev.decode(captioner.answerer.graphs, search)
        for consensus, check in RANKINGS:
            trial = search.model_copy(update={"consensus": consensus, "check": check})
            captions = dev.tokens([rank(candidates, trial) for candidates in found])
            invented = chair(captions, dev.references)
            merits[trial] = dev.mean(dev.each_cider(captions) - 100 * INVENTION_COST * invented)
            print(f"typicality {typicality}, steer {steer}, consensus {consensus}, check {check}: {merits[trial]:.1f}")

    best, dev = max(merits, key=merits.get), dev_set(captioner, corpora)
    found = dev.decode(captioner.answerer.graphs, best)
    pooled = dev.features.pooled()
    likeness = PictureClusters.load(model, pooled.shape[1]).likeness(pooled)
    calibration, bins = calibrate([first for first, *_ in found], likeness, dev.each_cider(dev.tokens(found)))
    calibration = calibration.model_copy(update={"unsure_below": UNSURE_BELOW})
    write_info(
        model, captioner.folder.info.model_copy(update={"search": best, "calibration": calibration, "things": True})
    )
    print(dev.scores_table(dev.tokens(found)), confidence_section(bins), sep="\n\n")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
