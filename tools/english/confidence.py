"""Fit `en`'s confidence on labelled answers.

    python -m tools.english.confidence MODEL

The labels say whether a sentence, or a name alone, is right for a picture. They are model-labelled, and are in
`benchmarks/describing/labels/fitted.tsv`. A label holds only for the answer that it quotes, so a new network needs
new ones: the answers that have none are printed.
"""

import os
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from benchmarks.describing.real_sets import half, labels
from seesay.arrays import sigmoid
from seesay.corpus.read import read_corpus
from seesay.models.confidence import logistic_regression
from seesay.models.folder import open_model
from seesay.models.named import CONFIDENCE_FILE, SIGNS, NamedModel, Option
from seesay.training.card import table
from seesay.vision.cache import cached_features
from seesay.vision.kinds import picture_kind
from seesay.vision.naming import look
from tools.english.reading import PAIRED

FOLDS = 10


def pictures() -> list[Path]:
    """None is among those that `benchmarks.describing.real_pictures` reports on, but for the dev photos."""
    found = [*half("things", "fitted"), *half("wikipedia", "fitted"), *half("drawings", "fitted")[::4]]
    for name, count in zip(PAIRED, (100, 40), strict=True):
        found += [one.path for one in read_corpus(Path(os.environ["SEESAY_DATA"], name)).split("dev")[:count]]
    return found


def options(model: Path) -> list[tuple[Path, list[Option]]]:
    """Each photo or drawing, with its best sentence and its name."""
    folder = open_model(model)
    paths = pictures()
    features = cached_features(paths, folder.info.encoder).take(range(len(paths)))
    sights = list(map(look, features.pooled))
    found = enumerate(NamedModel(folder, folder.info.search).options(features, sights))
    return [(paths[n], own) for n, own in found if sights[n].medium or picture_kind(features.pooled[n]) == "photo"]


def main(model: Path) -> None:
    known, rows = labels("fitted"), []
    for number, (path, own) in enumerate(options(model)):
        for option in own:
            if (right := known.get((path.name, option.answer.text))) is not None:
                rows.append((number % FOLDS, option.signs, right))
            else:
                print(path.name, "no label", option.answer.text, sep="\t")
    folds, signs, right = map(np.array, zip(*rows, strict=True))
    held_out = np.zeros(len(rows))
    for fold in range(FOLDS):
        weights = logistic_regression(signs[folds != fold], right[folds != fold])
        held_out[folds == fold] = sigmoid(signs[folds == fold] @ weights)
    weights = logistic_regression(signs, right)
    save_file({"weights": weights}, model / CONFIDENCE_FILE)
    print(*(f"{sign}: {weight:.2f}" for sign, weight in zip(SIGNS, weights, strict=True)), sep=", ")
    fifths = np.array_split(np.argsort(held_out), 5)
    cells = [[len(own), f"{held_out[own].mean():.2f}", f"{right[own].mean():.2f}"] for own in fifths]
    print(table(["Answers", "Mean confidence, held out", "Share that is right"], cells))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
