"""Time the one command that turns a table of 300 pictures with IPA captions into a speaking model.

    python -m benchmarks.training.small_corpus $SEESAY_DATA/flickr8k WORK_FOLDER [--captions-each 5]

The table holds Flickr8k training pictures, and their English captions in IPA by way of CMUdict. Training starts
with an empty cache, so it also prepares the encoder and encodes every picture. The model and the fixed caption are
then scored on Flickr8k's 1,000 test pictures, which the table does not hold.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from seesay.corpus.corpus import Caption, Picture
from seesay.corpus.read import read_corpus
from seesay.corpus.write import write_corpus
from seesay.files.audio import audio_seconds
from seesay.files.tables import write_table
from seesay.language.phones import to_ipa
from seesay.language.pronounce import pronounce_all


def seesay(*arguments: object, **environment: str) -> str:
    command = [sys.executable, "-m", "seesay", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def cider_in(output: str) -> float:
    return round(json.loads(output)["scores"]["cider"], 1)


def in_ipa(picture: Picture, count: int) -> Picture:
    spoken = pronounce_all([caption.text or "" for caption in picture.captions[:count]])
    return replace(picture, captions=tuple(Caption(phones=" ".join(to_ipa(phones))) for phones in spoken))


def timed_training(table: Path, model: Path) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        seesay("train", table, "--recipe", "phones", "--out", model, "--overwrite", SEESAY_CACHE=cache)
        seconds = time.perf_counter() - start
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"wall_seconds": round(seconds), "cpu_seconds": round(used.ru_utime + used.ru_stime)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("flickr8k", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--pictures", type=int, default=300)
    parser.add_argument("--captions-each", type=int, default=5)
    options = parser.parse_args()
    table, held_out, model = (options.work / name for name in ("captions.csv", "held-out.csv", "model"))

    flickr = read_corpus(options.flickr8k)
    chosen = [
        in_ipa(p, options.captions_each) for p in random.Random(0).sample(flickr.split("train"), options.pictures)
    ]
    write_table(table, ["picture", "ipa"], [(p.path, caption.phones) for p in chosen for caption in p.captions])
    result = {"cores": os.cpu_count(), "load_before": round(os.getloadavg()[0], 1), **timed_training(table, model)}
    print(json.dumps(result), flush=True)

    test = [in_ipa(picture, 5) for picture in flickr.split("test")]
    seesay("describe", test[0].path, "--model", model, "--speak", options.work / "spoken.wav")
    write_corpus(replace(flickr, pictures=(*read_corpus(table).split("train"), *test)), held_out)
    scores = {"speech_seconds": round(audio_seconds(options.work / "spoken.wav"), 1)}
    scoring = ("evaluate", held_out, "--model", model, "--metrics", "cider", "--json")
    scores["cider"] = cider_in(seesay(*scoring))
    for metric in ("bleu", "cider"):  # which of them chooses the fixed caption on train
        fixed = scores[f"fixed_by_{metric}"] = cider_in(seesay(*scoring, "--fixed-by", metric))
        scores[f"ratio_by_{metric}"] = round(scores["cider"] / fixed, 2)
    print(json.dumps(scores))


if __name__ == "__main__":
    main()
