"""Studies of generated pictures, simulated raters, and servers on loopback."""

import html
import itertools
import random
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from PIL import Image, ImageDraw

from seesay.files.tables import write_table
from seesay.study import pool
from seesay.study.create import create_study
from seesay.study.database import Study
from seesay.study.inputs import read_inputs
from seesay.study.settings import make_settings

COLOURS = ("red", "green", "blue", "yellow", "purple", "orange", "brown", "pink")
SCENES = list(itertools.product(COLOURS, ("circle", "square", "triangle"), ("white", "black", "gray")))


def scene(number):
    return SCENES[number * 7 % len(SCENES)]


def draw(number, size=32):
    colour, shape, ground = scene(number)
    picture = Image.new("RGB", (size, size), ground)
    sides = {"circle": 40, "square": 4, "triangle": 3}[shape]
    ImageDraw.Draw(picture).regular_polygon((size / 2, size / 2, size / 3), sides, fill=colour)
    return picture


def write_inputs(folder, count, systems=("ours",), text=None):
    """Pictures, references.tsv, and a file of captions for each system, which is right in some parts."""
    (folder / "pictures").mkdir(parents=True)
    chance, references = random.Random(1), []
    for number in range(count + 4):  # four pictures that no system describes
        draw(number).save(folder / "pictures" / f"p{number}.png")
        forms = ("A {} {} on a {} background .", "One {} {} with {} around it .", "The {} {} lies on a {} background .")
        references += [(f"p{number}.png", form.format(*scene(number))) for form in forms]
    write_table(folder / "references.tsv", ["image", "caption"], references)
    for system in systems:
        rows = []
        for number in range(count):
            words = map(chance.choice, zip(scene(number), chance.choice(SCENES), strict=True))
            rows.append((f"p{number}.png", text or "a {} {} on a {} background".format(*words)))
        write_table(folder / f"{system}.tsv", ["image", "caption"], rows)
    return [folder / f"{system}.tsv" for system in systems]


def make_study(folder, count=8, systems=("ours",), text=None, **settings):
    captions = write_inputs(folder, count, systems, text)
    inputs = read_inputs(captions, folder / "pictures", folder / "references.tsv", None)
    create_study(inputs, make_settings(**{"list_size": 4} | settings), folder / "my.study")
    return Study(folder / "my.study")


def simulated_answers(study, item, rater, careless=False):
    """Ratings that rise with the share of the scene that the caption names, with noise. `careless` inverts them."""
    chance = random.Random(f"{rater} {item.key}")
    if item.role == "pair":
        named = sum(word in (item.text or "") for word in scene(int(re.sub(r"\D", "", item.picture)))) / 3
        shares = [min(max(named + chance.gauss(0, 0.2), 0), 1) for _ in study.settings.questions]
    else:
        shares = [item.role == "good"] * len(study.settings.questions)
    return {
        question.name: 1 + round((question.points - 1) * (1 - share if careless else share))
        for question, share in zip(study.settings.questions, shares, strict=True)
    }


def rate_list(study, rater, careless=False, ticket=None, stop_after=None):
    """Take a list from the pool and rate it. Returns the assignment, or None if there was no list."""
    if not (ticket := ticket or pool.start(study, rater, {})):
        return None
    (work,) = study.assignments(ticket=ticket)
    for place, item in enumerate(pool.items_in_order(study, work)[:stop_after], 1):
        work = pool.rate(study, ticket, place, simulated_answers(study, item, rater, careless))
    return work


def form_action(page):
    """Where a rating page's form goes, or None on any other page."""
    found = re.search(r'action="(rate\?[^"]+)"', page)
    return found and html.unescape(found[1])


def item_at(study, address):
    """The assignment and the item that a rating page's address stands for."""
    ticket, place = re.search(r"ticket=([\w-]+)&place=(\d+)", address).groups()
    (work,) = study.assignments(ticket=ticket)
    return work, pool.items_in_order(study, work)[int(place) - 1]


@contextmanager
def command_server(*arguments):
    """Run a seesay server as its own process. Yields the process and the address that it printed."""
    command = [sys.executable, "-m", "seesay", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


@contextmanager
def thread_server(app):
    """Run an app in this process. Yields its address."""
    import uvicorn

    from seesay.web.server import listen

    listener, address = listen("127.0.0.1", 0)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield address
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def chromium(*options):
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("install Chromium (apt-get install chromium) to test the pages in a browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # No name resolves, so nothing that a page asks for can leave this computer.
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=path, args=[no_names, *options])
        try:
            yield browser
        finally:
            browser.close()
