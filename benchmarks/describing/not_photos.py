"""Seeded pictures that are no photos: screenshots, documents, charts, drawings, blanks and dark frames.

    python -m benchmarks.describing.not_photos FOLDER [--count 120] [--seed 0]

`generate(count, seed)` yields (kind, PIL image). Seed 0 is for making choices, seed 1 for reporting.
"""

import argparse
import io
import random
import textwrap
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFilter, ImageFont

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
FACES = ["DejaVuSans", "DejaVuSerif", "STIXGeneral", "DejaVuSans-Bold", "DejaVuSerif-Italic"]
SIZES = [(640, 480), (800, 600), (600, 800), (1024, 576), (512, 512)]
VOCABULARY = (
    "the of and to in for with on by from report account total meeting order price message settings search "
    "home dog beach children garden train kitchen football weather holiday river market school payment "
    "people new first last open save review number date results water city summer team project service"
)


def words(rng, low, high):
    return " ".join(rng.choices(VOCABULARY.split(), k=rng.randint(low, high))).capitalize()


def colour(rng, low=0, high=255):
    return tuple(rng.randint(low, high) for _ in range(3))


def font(size, face="DejaVuSans"):
    return ImageFont.truetype(FONTS / f"{face}.ttf", size)


def canvas(size, background):
    picture = Image.new("RGB", size, background)
    return picture, ImageDraw.Draw(picture)


def grain(rng, picture, deviation):
    values = np.asarray(picture, np.float32)
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, deviation, values.shape)
    return Image.fromarray((values + noise).clip(0, 255).astype(np.uint8))


def table(rng, draw, box, ink, size):
    left, top, right, bottom = box
    step = (right - left) // rng.randint(3, 8)
    for y in range(top, bottom - 2 * size, 2 * size):
        for x in range(left, right - step + 1, step):
            draw.rectangle((x, y, x + step, y + 2 * size), outline="grey")
            cell = words(rng, 1, 1) if x == left or y == top else f"{rng.uniform(0, 999):.2f}"
            draw.text((x + 4, y + size // 2), cell, ink, font(size))


def screenshot(rng):
    layout = rng.choice(["site", "code", "chat", "settings", "sheet", "desktop"])
    phone = layout in ("chat", "settings")
    width, height = (rng.choice([375, 414]), 800) if phone else rng.choice([(1280, 720), (1024, 768), (800, 600)])
    night = rng.random() < (0.7 if layout == "code" else 0.25)
    paper, ink = (colour(rng, 12, 40), "gainsboro") if night else (colour(rng, 243), "black")
    accent = colour(rng, 30, 200)
    picture, draw = canvas((width, height), accent if layout == "desktop" else paper)
    draw.rectangle((0, 0, width, 44), accent)
    draw.text((14, 12), "9:41   " + words(rng, 1, 2) if phone else "File   Edit   View   Help", "white", font(16))
    if layout == "site":
        draw.rounded_rectangle((20, 54, width - 20, 82), 12, outline="grey")
        draw.text((34, 59), f"https://www.example.org/{words(rng, 1, 1).lower()}", ink, font(14))
        draw.text((30, 104), words(rng, 3, 6), ink, font(30, rng.choice(FACES)))
        step = (width - 40) // rng.randint(2, 4)
        for y in range(170, height - 100, 270):
            for x in range(30, width - step + 1, step):
                draw.rectangle((x, y, x + step - 24, y + 100), colour(rng, 90))
                draw.text((x, y + 110), textwrap.fill(words(rng, 10, 16), step // 9), ink, font(14))
                draw.rounded_rectangle((x, y + 210, x + 100, y + 240), 6, accent)
                draw.text((x + 12, y + 216), words(rng, 1, 1), "white", font(14))
    elif layout == "code":
        forms = ["def {}({}):", "    return {}[{}]", "    {} = {}()", "$ ls {}/{}", "for {} in {}:"]
        for y in range(56, rng.randint(height // 2, height), 20):
            line = rng.choice(forms).format(*rng.sample(VOCABULARY.split(), 2))
            shade = colour(rng, 120) if night else colour(rng, 0, 140)
            draw.text((12, y), f"{y // 20:3}  {line}", shade, font(15, "DejaVuSansMono"))
    elif layout == "chat":
        for y in range(70, height - 90, 84):
            x, mine = rng.choice([(12, False), (width - 262, True)])
            draw.rounded_rectangle((x, y, x + 250, y + 66), 16, accent if mine else "lightgrey")
            text = textwrap.fill(words(rng, 2, 7), 26)
            draw.text((x + 12, y + 10), text, "white" if mine else "black", font(15))
    elif layout == "settings":
        for y in range(60, height - 50, 58):
            draw.rounded_rectangle((14, y + 6, 48, y + 40), 8, colour(rng))
            draw.text((62, y + 13), words(rng, 1, 3), ink, font(17))
            draw.rounded_rectangle((width - 66, y + 10, width - 16, y + 36), 13, rng.choice([accent, "grey"]))
            draw.ellipse((width - 41, y + 12, width - 19, y + 34), "white")
    elif layout == "sheet":
        table(rng, draw, (0, 60, width, height), ink, 13)
    else:
        for _ in range(rng.randint(1, 4)):
            x, y = rng.randint(10, width - 420), rng.randint(50, height - 260)
            draw.rectangle((x, y, x + 400, y + 240), paper, "black")
            draw.rectangle((x, y, x + 400, y + 28), "slategrey")
            draw.text((x + 8, y + 5), words(rng, 1, 3) + "   ×", "white", font(14))
            draw.text((x + 20, y + 50), textwrap.fill(words(rng, 8, 30), 44), ink, font(14))
            draw.rectangle((x + 300, y + 196, x + 380, y + 226), "lightgrey", "black")
            draw.text((x + 328, y + 202), "OK", "black", font(14))
    return picture


def document(rng):
    layout = rng.choice(["letter", "columns", "invoice", "receipt", "form", "slide"])
    width, height = {"receipt": (380, 800), "slide": (960, 540)}.get(layout, (744, 1052))
    picture, draw = canvas((width, height), rng.choice(["white", "white", "ivory", "oldlace", "whitesmoke"]))
    face, size, ink = rng.choice(FACES), rng.randint(12, 19), colour(rng, 0, 60)
    draw.text((50, 44), words(rng, 2, 3), ink, font(2 * size if width > 400 else 20, face))
    if layout in ("letter", "columns"):
        columns = 1 if layout == "letter" else 2
        step = (width - 80) // columns
        for column in range(columns):
            lines = [textwrap.fill(words(rng, 25, 70) + ".", int(step * 1.6 / size)) for _ in range(rng.randint(2, 7))]
            draw.text((50 + column * step, 120), "\n\n".join(lines), ink, font(size, face))
    elif layout == "invoice":
        draw.text((50, 110), "\n".join(words(rng, 2, 4) for _ in range(4)), ink, font(size, face))
        table(rng, draw, (50, 240, width - 50, rng.randint(500, 950)), ink, 13)
    else:
        for y in range(120, height - 70, {"receipt": 26, "form": 56, "slide": 64}[layout]):
            line, style = {
                "receipt": (f"{words(rng, 1, 2).upper():22}{rng.uniform(1, 60):6.2f}", font(16, "DejaVuSansMono")),
                "form": (f"☐ {words(rng, 1, 3)}: " + "_" * 30, font(size)),
                "slide": ("• " + words(rng, 3, 7), font(28, face)),
            }[layout]
            draw.text((50, y), line, ink, style)
    if rng.random() < 0.5:  # as a scanner or a phone sees it
        picture = picture.rotate(rng.uniform(-4, 4), Image.Resampling.BICUBIC, True, fillcolor=colour(rng, 70, 130))
        picture = grain(rng, picture.filter(ImageFilter.GaussianBlur(rng.uniform(0, 1))), rng.uniform(2, 12))
    return picture


def chart(rng):
    numbers = np.random.default_rng(rng.getrandbits(32))
    figure = Figure(figsize=np.divide(rng.choice(SIZES), 100), facecolor=rng.choice(["white", "white", "linen"]))
    for axes in figure.subplots(1, rng.choice([1, 1, 1, 2]), squeeze=False)[0]:
        count = rng.randint(3, 8)
        labels, values = rng.sample(VOCABULARY.split(), count), numbers.uniform(1, 100, count)
        shades, series = numbers.uniform(0, 0.9, (count, 3)), numbers.normal(size=(60, count))
        match rng.choice(["bar", "barh", "line", "pie", "scatter", "histogram", "heat", "box", "area"]):
            case "bar":
                axes.bar(labels, values, color=shades[: rng.choice([1, count])])
            case "barh":
                axes.barh(labels, values, color=shades[0])
            case "line":
                axes.plot(series.cumsum(0), label=labels)
                axes.legend()
            case "pie":
                axes.pie(values, labels=labels, autopct="%d%%")
            case "scatter":
                axes.scatter(series[:, 0], series[:, 0] + series[:, 1], c=series[:, 2])
            case "histogram":
                axes.hist(series.ravel(), rng.randint(8, 40), color=shades[0])
            case "heat":
                figure.colorbar(axes.imshow(series[:count], rng.choice(["viridis", "hot", "coolwarm"])))
            case "box":
                axes.boxplot(series)
            case "area":
                axes.stackplot(range(12), np.abs(series[:12].T))
        axes.set_title(words(rng, 0, 4))
        axes.grid(rng.random() < 0.4)
    stream = io.BytesIO()
    figure.savefig(stream, format="png")
    return Image.open(stream).convert("RGB")


def drawing(rng):
    layout = rng.choice(["scene", "figures", "shapes", "scribble", "face", "logo"])
    picture, draw = canvas((600, 600), colour(rng, 200) if rng.random() < 0.5 else "white")
    pen = rng.randint(2, 8)
    if layout == "scene":
        x = rng.randint(40, 200)
        draw.rectangle((0, 0, 600, 400), rng.choice(["skyblue", "white", "lightblue"]))
        draw.rectangle((0, 400, 600, 600), rng.choice(["green", "yellowgreen", "khaki"]))
        draw.ellipse((x + 220, 30, x + 320, 130), "gold")
        draw.rectangle((x, 280, x + 200, 460), colour(rng), "black", pen)
        draw.polygon([(x - 20, 280), (x + 100, 170), (x + 220, 280)], colour(rng), "black", pen)
        draw.rectangle((x + 75, 370, x + 125, 460), colour(rng), "black", pen)
        draw.rectangle((490, 320, 515, 470), "saddlebrown")
        draw.ellipse((440, 220, 565, 350), "forestgreen")
    elif layout == "figures":
        for x in rng.sample(range(90, 560, 140), rng.randint(1, 3)):
            draw.ellipse((x - 40, 140, x + 40, 220), None, "black", pen)
            draw.line([(x, 220), (x, 370), (x - 50, 480), (x, 370), (x + 50, 480)], "black", pen)
            draw.line([(x - 65, rng.randint(200, 340)), (x, 265), (x + 65, rng.randint(200, 340))], "black", pen)
    elif layout == "shapes":
        for _ in range(rng.randint(2, 14)):
            circle = rng.randint(50, 550), rng.randint(50, 550), rng.randint(30, 140)
            draw.regular_polygon(circle, rng.choice([3, 4, 6, 40]), rng.randint(0, 90), colour(rng))
    elif layout == "scribble":
        for _ in range(rng.randint(1, 6)):
            turns = np.cumsum([rng.gauss(0.1, 0.35) for _ in range(150)])
            points = rng.randint(200, 400) + 9 * np.cumsum([np.cos(turns), np.sin(turns)], axis=1).T
            draw.line(points.ravel().tolist(), colour(rng, 0, 180), pen, "curve")
    elif layout == "face":
        draw.ellipse((100, 100, 500, 500), colour(rng, 130), "black", pen)
        for x in (220, 380):
            draw.circle((x, 250), rng.randint(18, 34), "black")
        draw.arc((190, 270, 410, 430), *rng.choice([(20, 160), (210, 330)]), "black", 2 * pen)
    else:
        draw.regular_polygon((300, 250, 150), rng.choice([3, 5, 6, 40]), 0, colour(rng, 0, 200))
        draw.text((300, 250), words(rng, 1, 1)[0], "white", font(140, rng.choice(FACES)), "mm")
        draw.text((300, 480), words(rng, 1, 1).upper(), colour(rng, 0, 120), font(56, FACES[3]), "mm")
    return picture


def gradient(rng, start, end):
    size = rng.choice(SIZES)
    ramp = rng.choice([Image.linear_gradient, Image.radial_gradient])("L").rotate(rng.choice([0, 90, 180]))
    return Image.composite(Image.new("RGB", size, start), Image.new("RGB", size, end), ramp.resize(size))


def blank(rng):
    start = rng.choice([(255, 255, 255), (rng.randint(60, 250),) * 3, colour(rng, 40)])
    end = rng.choice([start, start, tuple(int(0.8 * value) for value in start), colour(rng, 40)])
    return grain(rng, gradient(rng, start, end), rng.choice([0, 0, 2, 6, 15]))


def dark(rng):
    picture = gradient(rng, colour(rng, 0, rng.choice([0, 8, 22])), (0, 0, 0))
    if rng.random() < 0.4:  # light that leaks past a finger or a pocket
        ImageDraw.Draw(picture).circle((rng.randint(0, 500), 0), rng.randint(40, 160), (rng.randint(20, 60), 14, 8))
        picture = picture.filter(ImageFilter.GaussianBlur(40))
    return grain(rng, picture, rng.choice([0, 2, 5, 9]))


MAKERS = [screenshot, document, chart, drawing, blank, dark]


def generate(count, seed=0):
    """Yield `count` pairs of a kind and a picture, the kinds in turn."""
    for index in range(count):
        make = MAKERS[index % len(MAKERS)]
        yield make.__name__, make(random.Random(f"{seed} {index}"))


def write(folder, count, seed=0):
    """Save the pictures as KIND-N.png or .jpg, and return their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for index, (kind, picture) in enumerate(generate(count, seed)):
        paths.append(folder / f"{kind}-{index}.{'png' if index // len(MAKERS) % 2 else 'jpg'}")
        picture.save(paths[-1], compress_level=1)
    return paths


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write(arguments.folder, arguments.count, arguments.seed)
