"""Seeded pictures of labels, receipts, tables and leaflets, with the lines that they hold.

They need the DejaVu and Liberation fonts (Debian: fonts-dejavu, fonts-liberation).
"""

import io
import random
import textwrap
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

FAULTS = ("sharp", "blur", "sharp", "glare", "sharp", "cut")
SIZE = 864, 736

_FONTS = (
    "DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSansMono", "DejaVuSansCondensed",
    "LiberationSans-Regular", "LiberationSans-Bold", "LiberationSerif-Regular", "LiberationMono-Regular",
)  # fmt: skip
_TITLES = ("Ibuprofen", "Amoxicillin", "Cough Syrup", "METFORMIN", "Oat Drink", "Eye Drops", "Tomato Soup", "Aspirin")
# Each # becomes a digit from 1 to 9, and each @ any digit.
_SENTENCES = (
    "Take # tablets every #@ hours.", "Do not exceed #@@ mg a day.", "BEST BEFORE 1@ 0# 2#", "EXP 0#/202#",
    "Not for children under 1@ years", "Store below 2@°C.", "Net weight #@@ g", "Each dose has 0,#@5 mg",
    "Children <1# years: ask first", "Lot #@@@@", "Give #.5 ml twice daily", "Shake well before use.",
    "Keep away from heat and light", "Contains #@ µg of iodine", "Call 0800 #@@ #@@", "Alcohol #.@% vol",
    "Use within #-1@ days", "Never take it with alcohol,\nand do not drive for # hours.",
    "If you miss a dose, do not\ntake # tablets at once.", "DO NOT\nFREEZE", "Price $#@.@9",
)  # fmt: skip
_GOODS = ("Bread", "Milk 2L", "BANANAS", "Eggs x12", "Rice 1kg", "Olive oil", "TEA BAGS", "Soap", "Cheddar", "Apples")
_TABLES = (
    ("Age|Dose", "under # years|do not use", "# to 1@ years|#.5 ml", "over 1@ years|#@ ml", "adults|two spoons"),
    ("Adults and the elderly|Take three capsules", "Children over ten|Take one capsule", "Babies and infants|Never"),
    ("Values|per 100 g|per pack", "Energy|#@@ kcal|#@ kcal", "Fat|#.@ g|#@ g", "Fibre|# g|0.# g", "Salt|<0.# g|#.@ g"),
    ("Monday to Friday|Open all day", "Saturday morning|Ring the bell", "Sunday and holidays|Closed to visitors"),
    ("Train|Leaves|Platform", "Leeds|1@:3@|#", "York|0#:1@|1#", "Hull|2#:0@|#"),
)
_PROSE = (
    "Read this sheet before you start. If you feel dizzy or sick, stop at once and ask a nurse for advice.",
    "Keep the bottle in a cool place. Do not use it for more than #@ days after it was first opened.",
    "Put the dish in a hot oven. Bake it for #@ minutes, and let it stand for a while before you serve it.",
)


@dataclass(frozen=True)
class Drawn:
    picture: Image.Image
    fault: str
    lines: list[str]  # in reading order; a row's cells are joined by spaces
    centres: list[list[complex]]  # of each line's characters, as x + iy in the picture


def drawn(seed: int, number: int) -> Drawn:
    chance = random.Random(f"{seed} {number}")
    fault, name = FAULTS[number % len(FAULTS)], chance.choice(_FONTS)
    rows = chance.choices((_label, _receipt, _table, _leaflet), (4, 2, 3, 1))[0](chance)
    paper, lines, centres = _printed(rows, name, chance)
    scale = chance.uniform(0.6, 0.85) * min(SIZE) / max(paper.size) * (1.15 if paper.width > paper.height else 1)
    degrees = chance.uniform(-6, 6) + (chance.choice((90, 180, 270)) if chance.random() < 0.15 else 0)
    turn = scale * np.exp(1j * np.radians(degrees))
    places = [(np.array(line) - complex(*paper.size) / 2) * turn + complex(*SIZE) / 2 for line in centres]
    shift = _past_an_edge(np.concatenate(places), chance) if fault == "cut" else 0
    places = [line + shift for line in places]
    picture = _photographed(paper, turn, complex(*SIZE) / 2 + shift, chance)
    picture = _spoilt(picture, fault, 48 * scale, chance.choice(np.concatenate(places)), chance)
    return Drawn(picture, fault, lines, [list(line) for line in places])


def _label(chance):
    title = f"{chance.choice(_TITLES)} #@0 mg"
    return [[title], *([line] for text in chance.sample(_SENTENCES, 4) for line in text.split("\n"))]


def _receipt(chance):
    goods = [[name, chance.choice(("#.@@", "#@.@@", "£#.@@"))] for name in chance.sample(_GOODS, 4)]
    return [["CORNER SHOP"], *goods, ["TOTAL", "#@.@@"], ["1@/0#/202# 1@:2@"]]


def _table(chance):
    return [[chance.choice(_TITLES)], *(row.split("|") for row in chance.choice(_TABLES))]


def _leaflet(chance):
    """Two columns of running text. A tuple is a row whose cells are not read together."""
    columns = [textwrap.wrap(text, 27) for text in chance.sample(_PROSE, 2)]
    return [["How to use it"], *zip(*columns, strict=False)]


def _printed(rows, name, chance):
    def filled(text):
        return "".join(str(chance.randint(mark == "#", 9)) if mark in "#@" else mark for mark in text)

    rows = [type(row)(map(filled, row)) for row in rows]
    fonts = [ImageFont.truetype(f"{name}.ttf", size) for size in [chance.choice((48, 64, 76))] + [48] * len(rows)]
    cells = [row for row in rows if len(row) > 1]
    gutter, pitch, to_right = chance.uniform(70, 200), chance.uniform(1.25, 1.9), chance.random() < 0.4
    ends = np.cumsum([0, *(max(map(fonts[1].getlength, column)) + gutter for column in zip(*cells, strict=True))])
    width = max(ends[-1] - gutter, *(font.getlength(row[0]) for row, font in zip(rows, fonts, strict=False)))
    colours = chance.choice((("#eeeae0", "#111"), ("#dde6ee", "#123"), ("#e8dc9a", "#222"), ("#24406a", "#eee")))
    paper = Image.new("RGB", (int(width) + 140, int(pitch * (48 * len(rows) + 28)) + 110), colours[0])
    lines, top = {}, 60.0
    for number, (row, font) in enumerate(zip(rows, fonts, strict=False)):
        for column, text in enumerate(row):
            left = 70 + ends[column]
            if column and to_right and isinstance(row, list):
                left = 70 + ends[column + 1] - gutter - font.getlength(text)
            ImageDraw.Draw(paper).text((left, top), text, colours[1], font)
            edges = np.array([font.getlength(text[:end]) for end in range(len(text) + 1)])
            words, centres = lines.setdefault((column * isinstance(row, tuple), number), ([], []))
            words.append(text)
            centres.extend(left + (edges[1:] + edges[:-1]) / 2 + 1j * (top + 0.6 * font.size))
        top += pitch * font.size
    ordered = [lines[key] for key in sorted(lines)]
    return paper, [" ".join(words) for words, _ in ordered], [centres for _, centres in ordered]


def _past_an_edge(places, chance):
    """The shift that puts up to a quarter of the writing outside the frame."""
    way = chance.choice((1, -1, 1, -1, 1j, -1j))
    along = ((places - complex(*SIZE) / 2) / way).real
    edge = SIZE[0] / 2 if way.real else SIZE[1] / 2
    return way * (edge - along.max() + chance.uniform(0.02, 0.25) * np.ptp(along))


def _photographed(paper, turn, centre, chance):
    paper = paper.resize([round(side * abs(turn)) for side in paper.size], Image.Resampling.LANCZOS).convert("RGBA")
    paper = paper.rotate(-np.angle(turn, deg=True), Image.Resampling.BICUBIC, expand=True)
    picture = Image.new("RGB", SIZE, tuple(chance.randint(40, 150) for _ in range(3)))
    picture.paste(paper, (round(centre.real - paper.width / 2), round(centre.imag - paper.height / 2)), paper)
    return picture


def _spoilt(picture, fault, letter, spot, chance):
    """`letter` is the size of the type in pixels. Glare falls on `spot`."""
    softness = letter * chance.uniform(0.06, 0.15) if fault == "blur" else 0.5
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(softness)), np.float32)
    y, x = np.indices(pixels.shape[:2])
    pixels = pixels * (1 - chance.uniform(0, 0.3) * x / SIZE[0])[..., None]
    if fault == "glare":
        reach = letter * chance.uniform(1, 3)
        pixels += chance.uniform(200, 450) * np.exp(-((abs(x + 1j * y - spot) / reach) ** 2))[..., None]
    pixels += np.random.default_rng(chance.getrandbits(32)).normal(0, 3, pixels.shape[:2])[..., None]
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=85)
    return Image.open(file).convert("RGB")
