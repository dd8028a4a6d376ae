"""Whether a model of a small corpus says real words, and doubts the right answers.

    seesay train $SEESAY_DATA/small/de-300x1.csv --out MODEL
    python -m benchmarks.training.small_trust german $SEESAY_DATA MODEL
    seesay train $SEESAY_DATA/lumasaaba/pages.tsv --out MODEL
    python -m benchmarks.training.small_trust lumasaaba $SEESAY_DATA MODEL

A German caption has only real words if its phones can be cut into words that people wrote of the corpus's pictures.
Training never sees those word breaks. A word of one phone does not count, since such words would fill any gap.
"""

import argparse
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

import seesay
from seesay.corpus.read import read_corpus
from seesay.description import Description
from seesay.files.tables import read_table
from seesay.language.pronounce import pronounce_words
from seesay.metrics.cider import cider
from seesay.vision.cache import cached_features

# ImageNet's labels, which miss the people who merely hold or wear the thing.
_DOG_OR_PERSON = re.compile(r"\b(dog|hound|terrier|spaniel|retriever|pooch|person|diver|ballplayer|groom)\b")


def describe(model: Path, paths: Sequence[Path]) -> list[Description]:
    captioner = seesay.load(model)
    return captioner.describe_features(cached_features(paths, captioner.folder.info.encoder).take(range(len(paths))))


def german_words(data: Path) -> set[tuple[str, ...]]:
    names = {picture.path.name for picture in read_corpus(data / "small" / "de-300x1.csv").pictures}
    lines = (data / "flickr8k-extra" / "german.token.txt").read_text(encoding="utf-8").splitlines()
    texts = [line.partition("\t")[2] for line in lines if line.partition("#")[0] in names]
    return {tuple(word) for text in texts for word in pronounce_words(text, "de") if len(word) > 1}


def is_in_words(phones: Sequence[str], words: Collection[tuple[str, ...]]) -> bool:
    breaks = [0]
    for end in range(1, len(phones) + 1):
        if any(tuple(phones[start:end]) in words for start in breaks):
            breaks.append(end)
    return breaks[-1] == len(phones)


def german(data: Path, model: Path) -> None:
    pictures, words = read_corpus(data / "small" / "de-300x1.csv").split("test"), german_words(data)
    said = describe(model, [picture.path for picture in pictures])
    references = [[caption.phones.split() for caption in picture.captions] for picture in pictures]
    scores, sure = 100 * cider([one.tokens for one in said], references), np.array([not one.unsure for one in said])
    wrong = [not is_in_words(one.tokens, words) for one in said]
    refused = [not is_in_words(own[0], words) for own in references]
    print(f"with a word that is none: {sum(wrong)} of {len(said)}; of people's own captions: {sum(refused)}")
    print(f"CIDEr {scores.mean():.1f}; copies with a source: {sum(bool(one.source) for one in said)}")
    print(f"unsure of {(~sure).sum()}; CIDEr {scores[sure].mean():.1f} when sure, {scores[~sure].mean():.1f} when not")

    rows = read_table(data / "real" / "things" / "names.tsv", {"image": (), "names": ()}).rows
    things = [data / "real" / "things" / row["image"] for row in rows if not _DOG_OR_PERSON.search(row["names"])]
    print(f"unsure of {sum(one.unsure for one in describe(model, things))} of {len(things)} other things")


def lumasaaba(data: Path, model: Path) -> None:
    pictures = read_corpus(data / "lumasaaba" / "pages.tsv").pictures
    said = [one for one in describe(model, [p.path for p in pictures if p.held_out]) if not one.declined]
    spelling = seesay.load(model).folder.info.writing.spelling
    pages = [spelling.compared(caption.text) for p in pictures if not p.held_out for caption in p.captions]
    known, answers = {word for page in pages for word in page}, [spelling.compared(one.text) for one in said]
    print(f"with a form that is in no page: {sum(not known.issuperset(own) for own in answers)} of {len(said)}")
    print(
        f"whole pages: {sum(own in pages for own in answers)}; with a source: {sum(bool(one.source) for one in said)}"
    )
    print(f"unsure of {sum(one.unsure for one in said)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", choices=["german", "lumasaaba"])
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    options = parser.parse_args()
    {"german": german, "lumasaaba": lumasaaba}[options.corpus](options.data, options.model)


if __name__ == "__main__":
    main()
