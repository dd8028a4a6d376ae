"""Train on a small table with no options, time it, and score it on the table's test pictures.

    python -m benchmarks.training.small_corpus $SEESAY_DATA/small/de-300x1.csv WORK_FOLDER

Training starts with an empty cache, so it also prepares the encoder and encodes every picture.
The recipe `nearest` and the best fixed caption are scored beside it.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import seesay


def timed_training(table: Path, model: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "seesay", "train", table, "--out", model, "--overwrite"]
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        subprocess.run(command, env=os.environ | {"SEESAY_CACHE": cache}, check=True, stdout=sys.stderr)
        seconds = time.perf_counter() - start
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"wall_seconds": round(seconds), "cpu_seconds": round(used.ru_utime + used.ru_stime)}


def cider(table: Path, model: Path, **options) -> float:
    return round(seesay.evaluate(table, model, metrics="cider", **options)["cider"], 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    table, model, nearest = options.table, options.work / "model", options.work / "nearest"

    load = round(os.getloadavg()[0], 1)
    print(json.dumps({"cores": os.cpu_count(), "load_before": load, **timed_training(table, model)}), flush=True)
    seesay.train(table, nearest, recipe="nearest", overwrite=True)
    scores = {"model": cider(table, model), "nearest": cider(table, nearest)}
    print(json.dumps(scores | {"fixed": cider(table, nearest, fixed_by="cider")}))


if __name__ == "__main__":
    main()
