"""How often each metric prefers a dev caption to a damaged copy of it. A tie counts as a failure.

    python -m benchmarks.scoring.caption_damage $SEESAY_DATA/flickr8k [--text]

Each picture's first caption is changed by rule, with spaCy's en_core_web_sm; the others are its references.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import spacy

from seesay.corpus.read import read_corpus
from seesay.language.words import tokenize_words
from seesay.reports.score_tables import format_table
from seesay.scoring import Scorer
from seesay.scoring.joining import Items
from seesay.scoring.registry import LABELS

KINDS = ("swapped subject and object", "wrong colour", "wrong count", "repeated word", "keyword list")
COLOURS = ["black", "white", "red", "blue", "green", "yellow", "brown", "pink", "orange", "purple", "grey"]
COUNTS = ["two", "three", "four", "five", "six"]


def damage_all(captions, seed=0):
    """For each kind, {index of the caption: damaged text}, for the captions that the kind applies to."""
    rng, damaged = random.Random(seed), {kind: {} for kind in KINDS}
    texts = [" ".join(tokenize_words(caption)).replace(" '", "'") for caption in captions]
    for index, parse in enumerate(spacy.load("en_core_web_sm", disable=["ner"]).pipe(texts)):
        words = [token.text for token in parse]
        content = [token.i for token in parse if token.pos_ in ("NOUN", "PROPN", "VERB", "ADJ", "NUM")]
        repeated = rng.choice(content or [0])
        changes = [
            swap_subject_and_object(parse),
            replace_one(words, COLOURS, rng),
            replace_one(words, COUNTS, rng),
            words[: repeated + 1] + words[repeated:],
            [words[place] for place in content],
        ]
        for kind, changed in zip(KINDS, changes, strict=True):
            text = "".join(f" {w} " if w != "-" else w for w in changed or []).replace(" - ", "-")
            text = " ".join(text.split()).replace(" '", "'")
            if text and tokenize_words(text) != tokenize_words(texts[index]):
                damaged[kind][index] = text
    return damaged


def swap_subject_and_object(parse):
    """Exchange the first noun phrase with the first object of a verb, direct or through a preposition."""
    phrases = list(parse.noun_chunks)
    for phrase in phrases[1:]:
        role, head = phrase.root.dep_, phrase.root.head
        if role == "dobj" or (role == "pobj" and head.head.pos_ == "VERB"):
            first, words = phrases[0], [token.text for token in parse]
            a, b, c, d = first.start, first.end, phrase.start, phrase.end
            return words[:a] + words[c:d] + words[b:c] + words[a:b] + words[d:]
    return None


def replace_one(words, members, rng):
    """Put a member that the caption lacks in the place of one that it has."""
    places = [place for place, word in enumerate(words) if word in members]
    absent = [member for member in members if member not in words]
    if not places or not absent:
        return None
    place = rng.choice(places)
    return [*words[:place], rng.choice(absent), *words[place + 1 :]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="en-phones")
    parser.add_argument("--text", action="store_true", help="add picturesim in words (0.1 s a caption)")
    arguments = parser.parse_args()
    pictures = read_corpus(arguments.corpus).split("dev")
    originals = [picture.captions[0].text for picture in pictures]
    damaged = damage_all(originals)
    # One run holds every version, so that each is scored with the same frequencies.
    versions = [*enumerate(originals), *(pair for kind in KINDS for pair in damaged[kind].items())]
    ids, texts = [pictures[n].id for n, _ in versions], [text for _, text in versions]
    references = [[caption.text for caption in pictures[n].captions[1:]] for n, _ in versions]
    mapped = {"model": arguments.model, "images": {picture.id: picture.path for picture in pictures}}
    runs = [
        ("words", Scorer("words", "bleu4,meteor,rouge_l,cider"), references),
        ("phones", Scorer("phones", "bleu4,cider,per,phonesim"), references),
        ("phones, with the map", Scorer("phones", "phonesim,picturesim", **mapped), references),
        ("phones, no references", Scorer("phones", "picturesim", **mapped), None),
    ]
    if arguments.text:
        runs.append(("words", Scorer("words", "picturesim", **mapped), references))
        runs.append(("words, no references", Scorer("words", "picturesim", **mapped), None))
    rows = [["Metric", *(f"{kind} ({len(damaged[kind]):,})" for kind in KINDS)]]
    for label, scorer, known in runs:
        for name, statistics in scorer.measure(Items(ids, texts, known, len(ids))).statistics.items():
            values = statistics.per_caption() * (-1 if name == "per" else 1)
            later = iter(values[len(originals) :])
            wins = [np.mean([values[n] > next(later) for n in damaged[kind]]) for kind in KINDS]
            rows.append([f"{LABELS[name]}, {label}", *(f"{share:.0%}" for share in wins)])
    print(format_table(rows, [], markdown=True))


if __name__ == "__main__":
    main()
