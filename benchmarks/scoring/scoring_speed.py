"""`seesay.score` beside pycocoevalcap, in one run, on Flickr8k captions: one hypothesis and four references each.

    python -m benchmarks.scoring.scoring_speed $SEESAY_DATA/flickr8k [--only ngrams|meteor|growth]

Times are CPU seconds, those of Java included. Both tools get the same tokenised strings. seesay's time also
covers joining by id and its own tokenising, which pycocoevalcap's scorers do not do.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import seesay
from seesay.corpus.read import read_corpus
from seesay.language.pronounce import pronounce_all
from seesay.language.words import tokenize_words

SIZE = 5000
NGRAM_METRICS = "bleu,rouge_l,cider"
JAR = """import json, sys
from pycocoevalcap.meteor.meteor import Meteor
hypotheses, references = (json.load(open(path)) for path in sys.argv[1:])
print(100 * Meteor().compute_score(references, {key: [text] for key, text in hypotheses.items()})[0])"""
OURS = """import json, sys, seesay
print(seesay.score(*(json.load(open(path)) for path in sys.argv[1:]), metrics="meteor")["meteor"])"""


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def timed(work, repeats=1):
    """The result, and the least time of several runs."""
    times = []
    for _ in range(repeats):
        start, result = cpu_seconds(), work()
        times.append(cpu_seconds() - start)
    return result, min(times)


def run_of(groups):
    return {str(n): group[0] for n, group in enumerate(groups)}, {str(n): group[1:] for n, group in enumerate(groups)}


def ngrams(captions):
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.rouge.rouge import Rouge

    for unit, groups in captions.items():
        hypotheses, references = run_of(groups)
        listed = references, {key: [text] for key, text in hypotheses.items()}

        def baseline(listed=listed):
            bleu = Bleu(4).compute_score(*listed, verbose=0)[0]
            return [*bleu, Rouge().compute_score(*listed)[0], Cider().compute_score(*listed)[0]]

        theirs, slow = timed(baseline, 2)
        ours, fast = timed(lambda run=(hypotheses, references, unit): seesay.score(*run, NGRAM_METRICS).scores, 3)
        gap = max(abs(a - 100 * b) for a, b in zip(ours.values(), theirs, strict=True))
        print(f"BLEU, ROUGE-L, CIDEr in {unit}: {slow:.2f} s against {fast:.2f} s, {slow / fast:.1f}x; gap {gap:.0e}")


def meteor(captions):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("hypotheses.json", "references.json")]
        for path, content in zip(paths, run_of(captions["words"]), strict=True):
            path.write_text(json.dumps(content))
        for name, program in (("the jar", JAR), ("seesay, building its index", OURS), ("seesay", OURS)):
            command, environment = [sys.executable, "-c", program, *paths], os.environ | {"SEESAY_CACHE": folder}
            value, seconds = timed(lambda c=command, e=environment: subprocess.check_output(c, env=e))
            print(f"METEOR in words, start-up included, {name}: {seconds:.1f} s, score {float(value):.6f}")


def growth(captions):
    """The larger run has new captions, each the start of one and the end of another of the same picture."""
    rng = random.Random(0)
    for unit, groups in captions.items():
        costs = []
        for copies in (1, 10):
            split = [[text.split() for text in group] for group in groups * copies]
            mixed = [
                [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in zip(g, rng.sample(g, len(g)), strict=True)]
                for g in split
            ]
            del split
            run = (*run_of(mixed), unit, NGRAM_METRICS)
            _, seconds = timed(lambda run=run: seesay.score(*run).scores, 3)
            tracemalloc.start()
            seesay.score(*run)
            costs.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
            tracemalloc.stop()
        (t1, m1), (t10, m10) = costs
        print(f"Ten times the captions in {unit}: time {t1:.2f} to {t10:.2f} s, {t10 / t1:.1f}x; ", end="")
        print(f"peak memory {m1:.0f} to {m10:.0f} MB, {m10 / m1:.1f}x")


def main():
    parts = {"ngrams": ngrams, "meteor": meteor, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    texts = [[c.text for c in picture.captions] for picture in read_corpus(arguments.corpus).pictures[:SIZE]]
    captions = {
        "words": [[" ".join(tokenize_words(text)) for text in group] for group in texts],
        "phones": [[" ".join(phones) for phones in pronounce_all(group)] for group in texts],
    }
    for name in [arguments.only] if arguments.only else parts:
        parts[name](captions)


if __name__ == "__main__":
    main()
