"""The linguist's view of `seesay record`, in Chromium."""

import pytest
from support.browser import PHONE, fits_the_screen
from support.field import hum, open_recorder, serving, speak

from seesay.fieldwork import consent
from seesay.fieldwork.store import TAKES


@pytest.fixture
def recorder(tmp_path):
    recorder = open_recorder(tmp_path)
    speak(recorder, 2), speak(recorder, 1, ["train"])
    return recorder


@pytest.fixture
def page(recorder, visit):
    with serving(recorder) as (_, own):
        yield visit(own, **PHONE)


def answer_question(page, act, accept):
    """Returns what the page asked."""
    asked = []
    page.once("dialog", lambda box: (asked.append(box.message), box.accept() if accept else box.dismiss()))
    with page.expect_event("load" if accept else "dialog"):
        act()
    return asked[0]


def test_saving_lets_the_take_play_on_and_is_tried_again(page, recorder):
    hum(seconds=100, rate=8000).save(recorder.store.folder / recorder.store.rows(TAKES)[0]["audio"])
    page.reload()
    page.get_by_label("Transcription").first.fill("kyéma")
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    page.wait_for_selector(".unsaved", state="detached")
    assert not page.locator(".take audio").first.evaluate("sound => sound.paused")

    page.route("**/cell", lambda route: route.abort())
    page.keyboard.type("monkey\n")
    page.get_by_text("Not saved").wait_for()
    page.unroute_all()
    page.wait_for_selector(".unsaved", state="detached")
    assert {"caption": "kyéma", "translation": "monkey"}.items() <= recorder.store.rows(TAKES)[0].items()


def test_an_old_view_widens_nothing_and_undoing_names_the_takes(page, recorder):
    consent.set_consent(recorder.store, "S1", ["train", "voice"])
    with page.expect_event("load"):
        page.get_by_label("Be the voice").first.click()
    assert recorder.store.register().speakers[0].consent == ["train"]

    consent.set_consent(recorder.store, "S1", [], withdrawn=True)
    page.get_by_label("Train").first.click()
    page.get_by_text("has withdrawn. Only").wait_for()
    page.reload()
    assert page.locator(".take[data-withdrawn] audio").count() == 2
    page.get_by_text("Undo the withdrawal").click()
    assert page.locator("details[open] li").count() == 2 and fits_the_screen(page)
    assert "2 takes" in answer_question(page, page.get_by_text("Bring these takes back").click, True)
    assert recorder.store.register().speakers[0].consent == ["train"]


def test_moving_merging_and_deleting_ask_first(page, recorder):
    page.get_by_label("Somebody else said this").first.check()
    page.get_by_label("Who said the ticked").select_option("S2")
    assert fits_the_screen(page)
    answer_question(page, page.get_by_role("button", name="Move").click, True)
    assert [row["speaker"] for row in recorder.store.rows(TAKES)] == ["S2", "S1", "S2"]

    consent.rename(recorder.store, "S1", "Maria")
    for accept, name in (False, ""), (True, "maria"):
        page.get_by_label("The name of S2").fill("maria")
        assert "one person?" in answer_question(page, lambda: page.keyboard.press("Enter"), accept)
        assert recorder.store.register().speakers[1].name == page.get_by_label("The name of S2").input_value() == name

    answer_question(page, page.get_by_label("Delete this take").first.click, True)
    assert len(recorder.store.rows(TAKES)) == 2
