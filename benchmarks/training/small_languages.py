"""What `train` makes of three real, small corpora, with no options.

    python -m benchmarks.training.small_languages $SEESAY_DATA WORK_FOLDER

Bribri and Wixárika: five-fold chrF++, beside the single nearest picture and the best fixed caption in the same folds.
Scottish Gaelic: how often a model of a talking dictionary's drawings plays a right word for a photo.
"""

import argparse
from pathlib import Path

import numpy as np

import seesay
from seesay.arrays import unit_length
from seesay.corpus.read import read_corpus
from seesay.files.tables import read_table
from seesay.metrics.chrf import chrf
from seesay.models.validation import picture_key
from seesay.training.selection import folds
from seesay.vision.cache import cached_features
from seesay.vision.settings import encoder_settings


def directions(paths: list[Path]) -> np.ndarray:
    return unit_length(cached_features(paths, encoder_settings()).pooled())


def captions(table: Path, model: Path) -> None:
    seesay.train(table, model, overwrite=True)
    pictures = read_corpus(table).pictures
    texts, vectors = [picture.captions[0].text for picture in pictures], directions([p.path for p in pictures])
    cosines = vectors @ vectors.T
    for fold in folds({row: picture_key(picture.path) for row, picture in enumerate(pictures)}):
        cosines[np.ix_(fold, fold)] = -1
    systems = {"nearest neighbour": [texts[row] for row in cosines.argmax(axis=1)]}
    for name, is_fixed in (("model", False), ("fixed caption", True)):
        said = seesay.evaluate(table, model, metrics="chrf", fixed_caption=is_fixed).descriptions
        systems[name] = [said[picture.id].text or "" for picture in pictures]
    for name, said in systems.items():
        scores = 100 * chrf(said, [[text] for text in texts])
        margin = 1.96 * scores.std(ddof=1) / np.sqrt(len(scores))
        print(f"{table.stem}, {name}: {scores.mean():.1f} ± {margin:.1f}; {len(set(said))} different captions")


def dictionary(folder: Path, model: Path) -> None:
    """The drawings' names say what they mean. They are used only to mark the answers."""
    seesay.train(folder / "words", model, overwrite=True)
    rows = read_table(folder / "photos" / "words.tsv", {"image": (), "words": ()}).rows
    photos, drawings = [folder / "photos" / row["image"] for row in rows], sorted((folder / "words").glob("*.jpg"))
    captioner = seesay.load(model)
    features = cached_features(photos, captioner.folder.info.encoder).take(range(len(photos)))
    described = captioner.describe_features(features)
    nearest = (directions(photos) @ directions(drawings).T).argmax(axis=1)

    def marks(sources: list[str]) -> np.ndarray:
        return np.array([Path(one).stem in row["words"].split("|") for one, row in zip(sources, rows, strict=True)])

    right, sure = marks([one.source or "" for one in described]), np.array([not one.unsure for one in described])
    print(f"gaelic, model: {right.sum()} of {len(rows)}; sure of {sure.sum()}, of which {right[sure].sum()} are right")
    print(f"gaelic, nearest drawing: {marks([drawings[row].name for row in nearest]).sum()} of {len(rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    for language in ("bribri", "wixarika"):
        captions(options.data / "americas" / language / f"{language}.jsonl", options.work / language)
    dictionary(options.data / "gaelic", options.work / "gaelic")


if __name__ == "__main__":
    main()
