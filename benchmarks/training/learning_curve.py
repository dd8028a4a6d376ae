"""Measure and plot CIDEr in German phones against the number of training pictures.

    python -m benchmarks.training.learning_curve measure $SEESAY_DATA WORK_FOLDER docs/results/learning-curve.csv
    python -m benchmarks.training.learning_curve plot docs/results/learning-curve.csv docs/images/learning-curve.png

The models learn from Flickr8k's dev pictures, which `en` never trained on: first the 300 of small/de-300x5.csv, and
then others. All are scored on that table's 400 test pictures. Finished rows are kept, so a stopped run goes on.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import seesay
from benchmarks.training.small_corpus import cider
from seesay.corpus.corpus import Caption, Picture
from seesay.corpus.read import read_corpus
from seesay.corpus.write import write_corpus
from seesay.files.tables import read_table, write_table
from seesay.language.phones import strip_stress
from seesay.language.pronounce import pronounce_all

COLUMNS = ("captions_each", "pictures", "cider", "nearest_cider", "fixed_caption_cider")


def read_rows(figures: Path) -> list[list[float]]:
    table = read_table(figures, dict.fromkeys(COLUMNS, ()), COLUMNS)
    return [[table.number(row, name) for name in COLUMNS] for row in table]


def in_phones(picture: Picture) -> Picture:
    spoken = pronounce_all([caption.text or "" for caption in picture.captions], "de")
    captions = tuple(Caption(phones=" ".join(strip_stress(phones))) for phones in spoken)
    return replace(picture, split="train", held_out=False, captions=captions)


def measure(data: Path, work: Path, figures: Path, sizes: list[int], captions_each: list[int]) -> None:
    small = read_corpus(data / "small" / "de-300x5.csv")
    first = [replace(picture, split="train") for picture in small.pictures if not picture.held_out]
    german = read_corpus(data / "flickr8k", data / "flickr8k-extra" / "german.token.txt").split("dev")
    others = [picture for picture in german if picture.path.name not in {own.path.name for own in first}]
    pool = first + list(map(in_phones, others[: max(max(sizes) - len(first), 0)]))
    rows = read_rows(figures) if figures.exists() else []
    for count, size in ((count, size) for count in captions_each for size in sizes):
        if [count, size] in (row[:2] for row in rows):
            continue
        table, model, nearest = (work / f"{size}x{count}{end}" for end in (".tsv", "", "-nearest"))
        train = [replace(picture, captions=picture.captions[:count]) for picture in pool[:size]]
        write_corpus(replace(small, pictures=(*train, *small.split("test"))), table)
        settings = {"folds": 0, "new_words": True}  # folds change no weight
        seesay.train(table, model, recipe="phones", settings=settings, overwrite=True)
        seesay.train(table, nearest, recipe="nearest", overwrite=True)
        rows.append([count, size, cider(table, model), cider(table, nearest), cider(table, nearest, fixed_by="cider")])
        write_table(figures, COLUMNS, ([int(row[0]), int(row[1]), *row[2:]] for row in sorted(rows)))


def plot(figures: Path, picture: Path) -> None:
    from matplotlib.figure import Figure

    rows = sorted(read_rows(figures))
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for number, count in enumerate(sorted({row[0] for row in rows}, reverse=True)):
        sizes, scores, nearest = zip(*(row[1:4] for row in rows if row[0] == count), strict=True)
        each = f"{count:g} caption{'s' * (count > 1)} a picture"
        axes.plot(sizes, scores, "o-", color=f"C{number}", label=f"phones, {each}")
        axes.plot(sizes, nearest, "s:", color=f"C{number}", label=f"nearest, {each}")
    axes.axhline(max(row[4] for row in rows), color="grey", linestyle="--", label="the best fixed caption")
    ticks = sorted({row[1] for row in rows})
    axes.set(xscale="log", xlabel="Training pictures", ylabel="Test CIDEr, in German phones")
    axes.set_ylim(0, 1.15 * max(row[2] for row in rows))
    axes.set_xticks(ticks, [f"{tick:,.0f}" for tick in ticks])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right", fontsize=8)
    figure.savefig(picture, dpi=110, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(required=True)
    first, second = steps.add_parser("measure"), steps.add_parser("plot")
    for name in ("data", "work", "figures"):
        first.add_argument(name, type=Path)
    first.add_argument("--sizes", type=int, nargs="+", default=[30, 100, 300])
    first.add_argument("--captions-each", type=int, nargs="+", default=[5, 1])
    first.set_defaults(step=measure)
    for name in ("figures", "picture"):
        second.add_argument(name, type=Path)
    second.set_defaults(step=plot)
    options = vars(parser.parse_args())
    options.pop("step")(**options)


if __name__ == "__main__":
    main()
