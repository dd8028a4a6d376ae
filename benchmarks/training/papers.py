"""From Flickr8k to both papers' tables, on their own encoder, VGG16.

    python -m benchmarks.training.papers FOLDER [image2speech] [phi-lstm]

It reads the corpus in $SEESAY_DATA, and writes the models, `times.tsv` and a text file for each table into FOLDER.
If it is stopped, the same command goes on from where it was.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from seesay.files.atomic import write_bytes

# glibc would hand each step's large tensors back to the system, and pay for their pages again in the next.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(8 * 2**30)}

Steps = dict[str, list[str]]  # what a command makes, and the command


def paper_steps(data: Path) -> dict[str, Steps]:
    """Image2Speech comes first, because the features that it caches serve the others too."""
    corpus, janus = str(data / "flickr8k"), str(data / "flickr8k-extra" / "janus-test-phones.txt")

    def train(recipe: str, *options: str) -> list[str]:
        return ["train", corpus, "--recipe", recipe, "--encoder", "vgg16", "--out", recipe, *options]

    def score(model: str, *options: str) -> list[str]:
        return ["evaluate", corpus, "--model", model, "--intervals", "--markdown", *options]

    both = ["phi-lstm.json", "nic.json"]
    return {
        "image2speech": {
            "image2speech": train("image2speech", "--set", "batch=256", "--set", "dev_pictures=400"),
            "image2speech-table-1.txt": score("image2speech", "--references", janus, "--one-at-a-time"),
            "image2speech-table-2.txt": score("image2speech", "--references", janus),
        },
        "phi-lstm": {
            "phi-lstm": train("phi-lstm"),
            "nic": train("nic"),
            "phi-lstm-scores.txt": score("phi-lstm", "--save-captions", "phi-lstm.json"),
            "nic-scores.txt": score("nic", "--save-captions", "nic.json"),
            "phi-lstm-table-1.txt": ["analyse", "compare", corpus, *both, "--markdown"],
            "phi-lstm-table-2.txt": ["analyse", "counts", corpus, *both, "--markdown"],
            "phi-lstm-table-3.txt": ["analyse", "words", corpus, *both],
        },
    }


def run(steps: Steps, folder: Path) -> None:
    """A model or a table appears only when it is whole, so what is there is done."""
    for name, arguments in steps.items():
        made, is_table = folder / name, name.endswith(".txt")
        if not made.exists():
            began, spent = time.monotonic(), _cpu_seconds()
            try:
                command = [sys.executable, "-m", "seesay", *arguments]
                done = subprocess.run(command, cwd=folder, env=KEEP_MEMORY | os.environ, stdout=subprocess.PIPE)
            finally:
                with (folder / "times.tsv").open("a", encoding="utf-8") as times:
                    print(
                        name,
                        f"{time.monotonic() - began:.0f} s",
                        f"{_cpu_seconds() - spent:.0f} CPU s",
                        sep="\t",
                        file=times,
                    )
            if done.returncode:
                sys.exit(done.returncode)
            if is_table:
                write_bytes(made, done.stdout)
        if is_table:
            print(name, made.read_text(encoding="utf-8"), sep="\n\n", flush=True)


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("papers", nargs="*", help="by default both")
    options = parser.parse_args()
    papers = paper_steps(Path(os.environ["SEESAY_DATA"]).absolute())
    if unknown := set(options.papers) - papers.keys():
        parser.error(f"Choose from {' and '.join(papers)}, not {unknown.pop()}.")
    options.folder.mkdir(parents=True, exist_ok=True)
    for paper in options.papers or papers:
        run(papers[paper], options.folder)


if __name__ == "__main__":
    main()
