"""The page of `seesay serve` in Chromium."""

import pytest
from support.browser import PHONE, SIDEWAYS, fits_the_screen, in_view
from support.models import draw_shape
from support.serving import PHOTO, ScriptedCaptioner
from support.study import command_server, thread_server

from seesay.web.describe_app import describe_app

MARKUP = "<img src=x onerror=\"document.title='ran'\">"


@pytest.fixture
def model():
    return ScriptedCaptioner()


@pytest.fixture
def address(model):
    with thread_server(describe_app(model)) as served:
        yield served
        model.may_answer.set()


def give_photo(page):
    page.set_input_files("#file", {"name": "a.png", "mimeType": "image/png", "buffer": PHOTO})


def answered(page):
    page.locator("#text:focus").wait_for()


def test_a_photo_is_described_in_words_phones_and_speech(visit, shapes_model, tmp_path):
    draw_shape("red", "circle", 0).save(tmp_path / "shape.png")
    with command_server("serve", "--model", shapes_model, "--voice", "espeak", "--port", 0) as (_, address):
        assert address.startswith("http://127.0.0.1:")
        page = visit(address, **PHONE)
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Take a photo").tap()
        chooser.value.set_files(tmp_path / "shape.png")
        page.locator("#text:focus").wait_for()
        assert "on the page" in page.locator("#words").inner_text()
        assert page.locator("#phones").inner_text().endswith("P EY JH") and "ʒ" in page.locator("#ipa").inner_text()
        assert page.locator("#speech").evaluate("sound => sound.play().then(() => sound.duration)") > 0.5
        assert page.get_by_role("img", name="Your photo").is_visible() and fits_the_screen(page)

        dropped = page.evaluate_handle("const d = new DataTransfer(); d.items.add(new File(['hi'], 'a.jpg')); d")
        page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
        assert "not a JPEG" in page.get_by_role("alert").inner_text() and page.locator("#result").is_hidden()


def test_the_photo_and_a_sign_of_work_show_until_the_wait_is_too_long(visit, address, model):
    page = visit(address, **SIDEWAYS)
    page.clock.install()
    model.may_answer.clear()
    with page.expect_request("**/describe?*"):
        give_photo(page)
    assert page.get_by_role("img", name="Your photo").is_visible()
    assert "Looking" in page.get_by_role("status").inner_text() and in_view(page.get_by_role("status"))
    page.clock.fast_forward(31_000)
    alert = page.locator("[role=alert]:focus")
    assert "took too long" in alert.inner_text() and in_view(alert) and in_view(page.locator("#take"))
    model.may_answer.set()
    page.get_by_role("button", name="Try again").tap()
    answered(page)


def test_a_link_a_folder_or_two_photos_get_a_true_message(visit, address, tmp_path):
    (tmp_path / "a.png").write_bytes(PHOTO)
    page = visit(address)
    tools = page.context.new_cdp_session(page)
    drops = {
        "link": {"items": [{"mimeType": "text/uri-list", "data": "https://example.org/a.jpg"}]},
        "folder": {"items": [], "files": [str(tmp_path)]},
        "more than one": {"items": [], "files": [str(tmp_path / "a.png")] * 2},
    }
    for message, data in drops.items():
        give_photo(page)
        answered(page)
        for step in ("dragEnter", "dragOver", "drop"):
            tools.send(
                "Input.dispatchDragEvent", {"type": step, "x": 200, "y": 200, "data": data | {"dragOperationsMask": 1}}
            )
        assert message in page.locator("[role=alert]:focus").inner_text() and page.locator("#result").is_hidden()


def test_speed_and_silence_are_set_before_the_first_photo_from_a_laptops_camera(visit, address, model):
    page = visit(address)
    page.get_by_label("Speak at once").uncheck()
    page.get_by_label("Speed").fill("4")
    page.reload()
    page.get_by_role("button", name="Take a photo").click()
    page.locator("#view").evaluate("view => view.play()")
    page.get_by_role("button", name="Take it").click()
    answered(page)
    assert 4 in model.rates and page.locator("#speech").evaluate("sound => sound.paused && !sound.played.length")
    assert page.locator("#view").evaluate("view => view.srcObject") is None


def test_what_the_speech_adds_is_shown_too(visit, address, model):
    model.says = {"spoken": "I am not sure, but this may be a dog. Some of the writing is unreadable."}
    page = visit(address)
    give_photo(page)
    answered(page)
    assert page.locator("#remarks").inner_text() == "Some of the writing is unreadable."


def test_doubt_kind_and_advice_show_and_writing_is_read_as_text(visit, address, model):
    model.says = {"unsure": True, "kind": "document", "advice": "glare", "text": MARKUP, "spoken": "Maybe " + MARKUP}
    model.lines = [MARKUP, "x" * 300]
    page = visit(address, **PHONE)
    give_photo(page)
    answered(page)
    assert all(page.get_by_text(words, exact=True).is_visible() for words in ("Not sure", "Document"))
    assert page.locator("[data-advice]:visible").inner_text().startswith("The photo has glare")
    assert page.locator("#spoken").text_content() == "Maybe " + MARKUP
    for button in ("Read the writing", "Read all"):
        page.get_by_role("button", name=button).tap()
        answered(page)
    assert model.reads[-3:] == [False, True, "all"] and page.get_by_role("listitem").all_inner_texts() == model.lines
    assert page.title() != "ran" and fits_the_screen(page)
