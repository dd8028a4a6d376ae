"""Measure and plot dev CIDEr in phones against the number of training pictures.

    python -m benchmarks.training.learning_curve measure $SEESAY_DATA/flickr8k WORK_FOLDER docs/learning-curve.csv
    python -m benchmarks.training.learning_curve plot docs/learning-curve.csv docs/images/learning-curve.png

Each smaller sample of Flickr8k's training pictures is part of the larger ones, and all are scored on its 1,000 dev
pictures. There is a curve for five captions a picture and one for a single caption. Finished models are kept, so a
stopped run goes on.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks.training.small_corpus import cider_in, seesay
from seesay.corpus.read import read_corpus
from seesay.corpus.write import write_corpus
from seesay.files.tables import read_table, write_table

COLUMNS = ("captions_each", "pictures", "cider", "fixed_caption_cider")


def measure(
    flickr8k: Path, work: Path, figures: Path, sizes: list[int], captions_each: list[int], dev_pictures: int
) -> None:
    flickr, rows = read_corpus(flickr8k), []
    for count in captions_each:
        table = work / f"{count}-each.tsv"
        pictures = (replace(p, captions=p.captions[:count]) if p.split == "train" else p for p in flickr.pictures)
        write_corpus(replace(flickr, pictures=tuple(pictures)), table)
        scoring = ("evaluate", table, "--split", "dev", "--metrics", "cider", "--json", "--model")
        fixed = None
        for size in sizes:
            model = work / f"{count}-each-{size}"
            if not (model / "model.json").exists():
                sample = (f"--set=pictures={size}", f"--set=dev_pictures={dev_pictures}")
                seesay("train", table, "--recipe", "phones", "--out", model, *sample)
            fixed = fixed or cider_in(seesay(*scoring, model, "--fixed-by", "cider"))
            rows.append((count, size, cider_in(seesay(*scoring, model)), fixed))
            write_table(figures, COLUMNS, rows)


def plot(figures: Path, picture: Path) -> None:
    from matplotlib.figure import Figure

    table = read_table(figures, dict.fromkeys(COLUMNS, ()), COLUMNS)
    rows = [[table.number(row, name) for name in COLUMNS] for row in table]
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for count, marker in zip(sorted({row[0] for row in rows}, reverse=True), "osD^v", strict=False):
        sizes, scores = zip(*sorted(row[1:3] for row in rows if row[0] == count), strict=True)
        axes.plot(sizes, scores, marker=marker, label=f"{count:g} caption{'s' * (count > 1)} a picture")
        for size, score in zip(sizes, scores, strict=True):
            axes.annotate(f"{score:.0f}", (size, score), (0, 6), textcoords="offset points", ha="center")
    axes.axhline(max(row[3] for row in rows), color="grey", linestyle="--", label="one fixed caption for all")
    ticks = sorted({row[1] for row in rows})
    axes.set(xscale="log", xlabel="Training pictures", ylabel="Dev CIDEr, in phones")
    axes.set_ylim(0, 1.15 * max(row[2] for row in rows))
    axes.set_xticks(ticks, [f"{tick:,.0f}" for tick in ticks])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(picture, dpi=110, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(required=True)
    first, second = steps.add_parser("measure"), steps.add_parser("plot")
    for name in ("flickr8k", "work", "figures"):
        first.add_argument(name, type=Path)
    first.add_argument("--sizes", type=int, nargs="+", default=[100, 300, 1000, 6000])
    first.add_argument("--captions-each", type=int, nargs="+", default=[5, 1])
    first.add_argument("--dev-pictures", type=int, default=1000, help="how many choose the epoch and the search")
    first.set_defaults(step=measure)
    for name in ("figures", "picture"):
        second.add_argument(name, type=Path)
    second.set_defaults(step=plot)
    options = vars(parser.parse_args())
    options.pop("step")(**options)


if __name__ == "__main__":
    main()
