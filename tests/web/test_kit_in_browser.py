"""What the pages' shared script does for all of them."""

import base64
import io

import numpy as np
import pytest
import soundfile
from support.browser import PHONE

from seesay.reports.kit.wording import default_wording
from seesay.web.kit_routes import render

WORDING = default_wording("seesay.fieldwork", "record.toml")


@pytest.fixture
def page(browser):
    """Each page has one button, in the same place, which leads to the next page."""

    def answer(route):
        step = int(route.request.url.rpartition("/")[2])
        script = f"const WORDING = {{}}, PROMPTS = {{}};{render('kit.js', WORDING)}"
        route.fulfill(content_type="text/html", body=f'<script>{script}</script><a class="button" href="{step + 1}">Go')

    with browser.new_context(**PHONE) as context:
        context.route("**/*", answer)
        page = context.new_page()
        page.goto("http://127.0.0.1/1")
        yield page


def test_a_double_tap_is_one_step_even_across_pages(page):
    page.clock.set_fixed_time(0)  # however slow the computer, the next page comes at once
    page.add_init_script("setTimeout = (work) => (window.later = work)")
    box = page.locator("a").bounding_box()
    with page.expect_navigation():
        page.touchscreen.tap(box["x"] + 5, box["y"] + 5)
    page.touchscreen.tap(box["x"] + 5, box["y"] + 5)
    page.wait_for_timeout(300)
    assert page.url.endswith("/2")
    page.evaluate("later()")
    page.locator("a").tap()
    page.wait_for_url("**/3")


def test_tones_come_from_an_audio_element_which_a_silent_switch_does_not_mute(page):
    played = page.evaluate("""async () => {
        let address;
        delete window.AudioContext;
        HTMLMediaElement.prototype.play = async function () { address = this.src; };
        await kit.tone("done");
        return btoa(String.fromCharCode(...new Uint8Array(await (await fetch(address)).arrayBuffer())));
    }""")
    samples, rate = soundfile.read(io.BytesIO(base64.b64decode(played)))
    assert [np.abs(np.fft.rfft(note, rate)).argmax() for note in np.split(samples, 2)] == [660, 880]
