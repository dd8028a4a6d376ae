"""How well `seesay transcribe --learn` drafts Mboshi's dev utterances, from the spelling of train alone.

    python -m benchmarks.speech.mboshi_letters $SEESAY_DATA/mboshi --out mboshi [--minutes 10]

The command gets the dev recordings without their text. Set SEESAY_CACHE to an empty folder to time the features too.
"""

import argparse
import time
from pathlib import Path

from seesay import transcribe
from seesay.files.audio import audio_seconds
from seesay.files.tables import read_table, write_table
from seesay.listening.drafting import error_rates


def letters(text):
    return tuple(map(tuple, text.split()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, help="learn from this much sound, taken from all over train")
    arguments = parser.parse_args()
    rows = read_table(arguments.corpus / "utterances.tsv", {"audio": (), "split": (), "mboshi": ()}).rows
    train, dev = (
        [(arguments.corpus.absolute() / row["audio"], row["mboshi"]) for row in rows if row["split"] == split]
        for split in ("train", "dev")
    )
    if arguments.minutes:
        count = int(len(train) * 60 * arguments.minutes / sum(audio_seconds(path) for path, _ in train))
        train = [train[number * len(train) // count] for number in range(count)]
    lessons, drafts = arguments.out / "train.tsv", arguments.out / "drafts.tsv"
    write_table(lessons, ["audio", "caption"], train)

    began, cpu = time.monotonic(), time.process_time()
    transcribe([path for path, _ in dev], drafts, learn=lessons, overwrite=True)
    print(f"{time.monotonic() - began:.0f} s, {time.process_time() - cpu:.0f} s of CPU")
    drafted = {Path(row["audio"]).name: row["caption"] for row in read_table(drafts, {"audio": (), "caption": ()})}
    rates = error_rates([letters(text) for _, text in dev], [letters(drafted.get(path.name, "")) for path, _ in dev])
    minutes = sum(audio_seconds(path) for path, _ in train) / 60
    print(f"From {len(train)} utterances, {minutes:.1f} minutes:", *(f"{r:.1f}% {n};" for n, r in rates.items()))


if __name__ == "__main__":
    main()
