"""Pages in Chromium, with a made-up camera."""

import re

import pytest
from support.study import chromium

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
SIDEWAYS = PHONE | {"viewport": {"width": 740, "height": 340}}


@pytest.fixture(scope="module")
def browser():
    with chromium("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream") as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens an address. Afterwards, no page may have raised an error or asked another server for anything."""
    contexts, faults = [], []

    def open_page(address, **device):
        contexts.append(browser.new_context(**device))
        page, home = contexts[-1].new_page(), ("data:", "blob:", re.match(r"http://[^/]+/", address)[0])
        page.set_default_timeout(60_000)
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def in_view(part):
    box, screen = part.bounding_box(), part.page.viewport_size
    return box["y"] >= 0 and box["y"] + box["height"] <= screen["height"] and box["x"] + box["width"] <= screen["width"]
