"""How well `seesay words` finds the words of a phone string.

    python -m benchmarks.speech.phones_to_words           the test figures
    python -m benchmarks.speech.phones_to_words --tune    other weights, on dev captions with simulated errors

The lexicon and the word model come from Flickr8k's train split. SEESAY_DATA names the folder of corpora.
"""

import argparse
import os
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from seesay.corpus.caption_files import read_captions
from seesay.corpus.read import read_corpus
from seesay.language.inventories import arpabet
from seesay.language.lexicon import LEXICON_FILE, read_lexicon
from seesay.language.phones import fold_to_cmu, split_phones
from seesay.language.pronounce import pronounce_all, pronunciations, spoken_words
from seesay.language.transducer import Transducer, Weights, show
from seesay.language.word_model import word_model_beside
from seesay.language.words import tokenize_words, written_words
from seesay.speech.language_files import write_language_files

PHONES = [phone for phone, row in arpabet().items() if row.origin == "cmu"]
NEAR = {"AH": "IH", "IH": "AH", "AA": "AO", "AO": "AA"}


def measure(transducer: Transducer, lines: list[tuple[str, list[str]]]) -> tuple[float, float]:
    """The word error rate, and the share of lines made wholly of words. A hyphen counts as a space."""
    errors = total = whole = 0
    for text, phones in lines:
        segments, wanted = transducer.words(phones), spoken_words(text)
        found = [
            w for s, shown in zip(segments, show(segments), strict=True) for w in spoken_words(s.word or "") or [shown]
        ]
        errors, total = errors + Levenshtein.distance(wanted, found), total + len(wanted)
        whole += all(segment.word for segment in segments)
    return 100 * errors / total, 100 * whole / len(lines)


def misread(text: str, chance: random.Random) -> list[str]:
    """A simulated reader and recogniser: other variants of words, weak vowels confused, 2% of phones wrong."""
    phones = []
    for word in spoken_words(text):
        ways = pronunciations(word)
        for phone in chance.choice(ways) if chance.random() < 0.6 else ways[0]:
            plain, roll = fold_to_cmu([phone])[0], chance.random()
            if plain in NEAR and chance.random() < (0.15 if phone.endswith("0") else 0.05 * (plain in ("AA", "AO"))):
                plain = NEAR[plain]
            slip = [] if roll < 0.01 else [chance.choice(PHONES)] if roll < 0.015 else [plain, chance.choice(PHONES)]
            phones += slip if roll < 0.02 else [plain]
    return phones


def tune(lexicon, word_model, texts: list[str]) -> None:
    chance = random.Random(0)
    texts = chance.sample(texts, 700)
    clean, noisy = list(zip(texts, pronounce_all(texts), strict=True)), [(t, misread(t, chance)) for t in texts]
    usual = Weights()
    trials = {"as shipped": usual}
    for factor in (0.7, 1.4):
        for name in ("near", "missing", "wrong", "extra"):
            value = getattr(usual.edits, name) * factor
            trials[f"{name} = {value:.1f}"] = replace(usual, edits=replace(usual.edits, **{name: value}))
        for name in ("variant", "unknown_start", "unknown_phone"):
            value = getattr(usual, name) * factor
            trials[f"{name} = {value:.1f}"] = replace(usual, **{name: value})
    print("| Weights | WER, dictionary phones | WER, simulated errors |\n|---|---|---|")
    for name, weights in trials.items():
        transducer = Transducer(lexicon, word_model, weights=weights)
        print(f"| {name} | {measure(transducer, clean)[0]:.2f} | {measure(transducer, noisy)[0]:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tune", action="store_true")
    arguments = parser.parse_args()
    data = Path(os.environ["SEESAY_DATA"])
    corpus = read_corpus(data / "flickr8k")
    captions = {name: [c for p in corpus.split(name) for c in p.captions] for name in ("train", "dev", "test")}
    with tempfile.TemporaryDirectory() as folder:
        write_language_files(Path(folder), "words", "en", [tokenize_words(c.text) for c in captions["train"]])
        lexicon, word_model = read_lexicon(Path(folder, LEXICON_FILE)), word_model_beside(Path(folder, LEXICON_FILE))
    if arguments.tune:
        return tune(lexicon, word_model, [caption.text for caption in captions["dev"]])

    texts = {caption.key: caption.text for caption in captions["test"]}
    known = [t for t in texts.values() if all(word in lexicon.entries for word in written_words(tokenize_words(t)))]
    janus = [c for lines in read_captions(data / "flickr8k-extra" / "janus-test-phones.txt").values() for c in lines]
    sets = {
        "dictionary phones, known words": list(zip(known, pronounce_all(known), strict=True)),
        "Janus lines without GARBAGE": [(texts[c.key], split_phones(c.text)) for c in janus if "GARBAGE" not in c.text],
    }
    print("| Phones | Lines | Weights | WER | Wholly of words | ms a line |\n|---|---|---|---|---|---|")
    for mode in ("default", "paper"):
        transducer = Transducer(lexicon, word_model, paper=mode == "paper")
        for name, lines in sets.items():
            start = time.process_time()
            rate, whole = measure(transducer, lines)
            each = 1000 * (time.process_time() - start) / len(lines)
            print(f"| {name} | {len(lines):,} | {mode} | {rate:.2f}% | {whole:.1f}% | {each:.1f} |", flush=True)


if __name__ == "__main__":
    main()
