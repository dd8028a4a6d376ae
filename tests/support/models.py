"""A corpus of coloured shapes, on which a tiny model trains in seconds."""

import itertools
import random

from PIL import Image, ImageDraw

COLOURS = ("red", "green", "blue")
SHAPES = ("circle", "square")
TINY = {"width": 64, "layers": 1, "batch": 8, "rate": 0.004, "feature_noise": 0.1, "dropout": 0, "grid": 2}


def draw_shape(colour, shape, seed):
    chance = random.Random(f"{colour} {shape} {seed}")
    picture = Image.new("RGB", (224, 224), "white")
    x, y, size = chance.randint(10, 60), chance.randint(10, 60), chance.randint(110, 150)
    draw = ImageDraw.Draw(picture)
    (draw.ellipse if shape == "circle" else draw.rectangle)((x, y, x + size, y + size), fill=colour)
    return picture


def write_shapes_corpus(folder):
    """18 training, 6 dev and 6 test pictures. Returns the table."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["image\tsplit\tcaption"]
    splits = enumerate(["train", "train", "train", "dev", "test"])
    for colour, shape, (seed, split) in itertools.product(COLOURS, SHAPES, splits):
        name = f"{colour}-{shape}-{seed}.png"
        draw_shape(colour, shape, seed).save(folder / name)
        rows += [f"{name}\t{split}\t{start} {colour} {shape} on the page" for start in ("a", "a", "there is a")]
    (folder / "captions.tsv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    return folder / "captions.tsv"


def tiny_arguments(epochs=8, **changes):
    """The options of `seesay train` for a tiny network."""
    return [f"--epochs={epochs}", *(f"--set={key}={value}" for key, value in (TINY | changes).items())]


def train_tiny(corpus, out, recipe="words", epochs=8, **changes):
    from seesay.training.pipeline import train

    return train(corpus, out, recipe=recipe, epochs=epochs, settings=TINY | changes).path
