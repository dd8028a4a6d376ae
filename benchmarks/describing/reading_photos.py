"""True words in photos by blind people, beside plain RapidOCR: python -m benchmarks.describing.reading_photos

The words in labels/vizwiz_words.tsv are model-labelled. A word has two characters or more, and case is ignored.
"""

import csv
import re
from collections import Counter
from pathlib import Path

from PIL import Image

from benchmarks.describing.reading import plain_reader, timed
from benchmarks.describing.real_sets import rows
from seesay.files.pictures import load_picture
from seesay.vision.writing import WritingReader


def words(*texts):
    return Counter(word for word in re.findall(r"\w+(?:[.,:]\d\w*)*", " ".join(texts).lower()) if len(word) > 1)


def true_words():
    with (Path(__file__).with_name("labels") / "vizwiz_words.tsv").open(encoding="utf-8") as table:
        return {row["image"]: words(row["words"]) for row in csv.DictReader(table, delimiter="\t")}


def main():
    ours, plain, truth = WritingReader(), plain_reader(), true_words()
    for read in (ours.read, plain):  # so that loading is not timed
        read(Image.new("RGB", (64, 64)))
    totals = {name: Counter() for name in ("seesay", "seesay, sure lines", "RapidOCR")}
    for path in rows("vizwiz"):
        picture, true = load_picture(path), truth.get(path.name, Counter())
        lines, our_time = timed(ours.read, picture)
        (texts, _), plain_time = timed(plain, picture)
        found = words(*(line.text for line in lines)), words(*(line.text for line in lines if line.sure)), words(*texts)
        for total, said, seconds in zip(totals.values(), found, (our_time, our_time, plain_time), strict=True):
            total.update(true=(said & true).total(), other=(said - true).total(), seconds=seconds)
    print(f"{sum(true.total() for true in truth.values())} labelled words")
    for name, total in totals.items():
        print(f"{name}: {total['true']} true words, {total['other']} others, {total['seconds']:.1f} CPU-seconds")


if __name__ == "__main__":
    main()
