"""Score what a model says aloud: Whisper writes it down, and that is compared with the written captions.

    python -m benchmarks.training.spoken_captions $SEESAY_DATA/flickr8k --model MODEL --out heard.tsv

--out keeps what was heard, and a second run goes on from there.
"""

import argparse
import random
from pathlib import Path

import numpy as np

from benchmarks.speech.whisper import listen
from seesay.captioner import Captioner
from seesay.corpus.read import read_corpus
from seesay.files.tables import read_table, write_table
from seesay.language.words import tokenize_words
from seesay.metrics.bleu import corpus_bleu
from seesay.metrics.cider import cider
from seesay.vision.cache import cached_features

BATCH = 24


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--split", default="test")
    parser.add_argument("--pictures", type=int, help="a seeded sample of so many")
    arguments = parser.parse_args()

    pictures = read_corpus(arguments.corpus).split(arguments.split)
    pictures = random.Random(0).sample(pictures, len(pictures))[: arguments.pictures]
    rows = read_table(arguments.out, {"id": (), "caption": ()}) if arguments.out.exists() else []
    heard = {row["id"]: row["caption"] for row in rows}
    waiting, captioner = [picture for picture in pictures if picture.id not in heard], Captioner(arguments.model)
    known = {}
    for first in range(0, len(waiting), BATCH):
        batch = waiting[first : first + BATCH]
        features = cached_features([p.path for p in batch], captioner.folder.info.encoder, captioner.folder.path)
        descriptions = captioner.describe_features(features.take(range(len(batch))))
        # Whisper hears each different answer once.
        answers = [(one.source, *one.tokens, one.unsure) for one in descriptions]
        new = {answer: one for answer, one in zip(answers, descriptions, strict=True) if answer not in known}
        known |= zip(new, listen([one.speak() for one in new.values()]), strict=True)
        heard |= {picture.id: known[answer] for picture, answer in zip(batch, answers, strict=True)}
        write_table(arguments.out, ["id", "caption"], heard.items())

    said = [tokenize_words(heard[picture.id]) for picture in pictures]
    references = [[tokenize_words(caption.text) for caption in picture.captions] for picture in pictures]
    draws = np.random.default_rng(0).integers(len(said), size=(200, len(said)))
    again = [corpus_bleu([said[n] for n in draw], [references[n] for n in draw]) for draw in draws]
    low, high = 100 * np.quantile(again, [0.025, 0.975])
    print(
        f"{len(said)} pictures: BLEU-1 {100 * corpus_bleu(said, references, 1):.1f}, "
        f"BLEU-4 {100 * corpus_bleu(said, references):.1f} ({low:.1f} to {high:.1f}), "
        f"CIDEr {100 * cider(said, references).mean():.1f}; {len(set(map(tuple, said)))} different captions"
    )


if __name__ == "__main__":
    main()
