"""The page of `seesay serve` in Chromium."""

import numpy as np
import pytest
from support.browser import PHONE, SIDEWAYS, fits_the_screen, in_view
from support.models import draw_shape
from support.serving import PHOTO, ScriptedCaptioner
from support.study import command_server, thread_server

from seesay.errors import SeesayError
from seesay.files.audio import Audio
from seesay.web.describe_app import describe_app

MARKUP = "<img src=x onerror=\"document.title='ran'\">"
BLIP = Audio(np.full(400, 0.1, np.float32), 8000)


@pytest.fixture
def model():
    return ScriptedCaptioner()


@pytest.fixture
def prompts(tmp_path):
    for key in ("advice_blurred", "advice_dark", "unsure", "unsaid", "no_writing"):
        BLIP.save(tmp_path / f"{key}.wav")
    return tmp_path


@pytest.fixture
def address(model):
    with thread_server(describe_app(model)) as served:
        yield served
        model.may_answer.set()
        model.may_go_on.set()


def give_photo(page):
    page.set_input_files("#file", {"name": "a.png", "mimeType": "image/png", "buffer": PHOTO})


def answered(page):
    page.locator("#drop[aria-busy=false]").wait_for()
    page.locator("#text:focus").wait_for()


def listen_in(page):
    """From now on, `heard` lists the tones of doubt, the prompts and the model's phrases, in order."""
    page.evaluate("""() => {
        window.heard = [];
        const { tone } = kit, { play } = HTMLMediaElement.prototype;
        kit.tone = (state) => (heard.push(state), tone(state));
        HTMLMediaElement.prototype.play = function () {
            const name = this.id || this.src.match(/prompts.(\\w+)/)?.[1];
            if (name) heard.push(name);
            return play.call(this);
        };
    }""")


def hears(page, *sounds):
    """Whether these come next, and no more."""
    page.wait_for_function("count => heard.length >= count", arg=len(sounds))
    page.wait_for_timeout(400)
    return page.evaluate("heard.splice(0)") == list(sounds)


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
        assert message in page.locator("[role=alert]:focus").inner_text() and page.locator("#result").is_visible()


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
        with page.expect_response("**/describe?*"):
            page.get_by_role("button", name=button).tap()
        answered(page)
    assert model.reads[-3:] == [False, True, "all"] and page.get_by_role("listitem").all_inner_texts() == model.lines
    assert page.title() != "ran" and fits_the_screen(page)


@pytest.mark.parametrize(("button", "read"), [("Read the writing", True), ("Read all", "all")])
@pytest.mark.parametrize("slow", [False, True])
def test_two_taps_give_one_reading_and_the_card_stays(visit, address, model, button, read, slow):
    model.lines = ["EXIT"]
    page = visit(address, **PHONE)
    page.get_by_role("checkbox", name="Read the writing").set_checked(read == "all")
    give_photo(page)
    answered(page)
    model.reads.clear()
    target = page.get_by_role("button", name=button)
    target.evaluate("button => button.scrollIntoView({ block: 'center' })")
    box = target.bounding_box()
    if slow:
        model.may_answer.clear()
    for pause in (700 if slow else 100, 0):
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert page.locator("#result").is_visible()
        page.wait_for_timeout(pause)
    model.may_answer.set()
    answered(page)
    assert model.reads == [read] and page.url == address and page.get_by_label("Speed").input_value() == "1"


DECLINED = {"tokens": [], "unsure": True}


@pytest.mark.parametrize(
    ("language", "says", "sounds"),
    [
        ("en", DECLINED | {"advice": "dark"}, ["doubt", "advice_dark", "speech"]),
        ("en", {"unsure": True, "advice": "blurred"}, ["doubt", "advice_blurred", "unsure", "speech"]),
        ("en", {"unsure": True}, ["doubt", "unsure", "speech"]),
        ("en", {}, ["speech"]),
        ("sw", DECLINED | {"advice": "dark"}, ["doubt", "advice_dark"]),
        ("sw", DECLINED | {"advice": "glare"}, ["speech"]),  # with no recording, the model's signals
    ],
)
def test_recorded_prompts_and_the_tone_of_doubt_serve_every_model(visit, prompts, language, says, sounds):
    model = ScriptedCaptioner(language)
    model.says, model.phrase = says, BLIP
    with thread_server(describe_app(model, prompts=prompts)) as address:
        page = visit(address)
        page.get_by_role("heading", name="Describe a photo").click()
        listen_in(page)
        give_photo(page)
        assert hears(page, *sounds)
        page.get_by_role("button", name="Listen").click()
        assert hears(page, *sounds)


def test_the_switch_reads_the_present_photo_with_its_doubt_and_gaps(visit, address, model):
    page = visit(address, **PHONE)
    give_photo(page)
    answered(page)
    model.says = {"lines": [{"text": text, "unsure": text != "Take"} for text in ("Take", "", "2 tablets")]}
    page.get_by_role("checkbox", name="Read the writing").check()
    answered(page)
    assert model.reads[-2:] == [False, True]
    assert page.get_by_role("listitem").all_inner_texts() == [
        "Take",
        "A line that cannot be read",
        "2 tablets (Not sure)",
    ]


def test_a_model_of_another_language_says_that_it_cannot_say_the_writing(visit, prompts):
    model = ScriptedCaptioner("sw")
    model.lines, model.phrase = ["EXIT"], BLIP
    with thread_server(describe_app(model, prompts=prompts)) as address:
        page = visit(address, **PHONE)
        page.get_by_role("checkbox", name="Read the writing").check()
        listen_in(page)
        give_photo(page)
        assert hears(page, "speech", "unsaid")
        page.get_by_role("button", name="Read all").tap()
        assert hears(page, "doubt", "unsaid")
        assert page.get_by_text("cannot say it").is_visible() and "EXIT" in page.locator("#spoken").text_content()


def test_speech_starts_before_it_is_all_made_and_is_heard_whole_each_time(visit, address, model):
    model.phrase_count, model.phrase = 3, BLIP
    model.may_go_on.clear()
    page = visit(address)
    page.get_by_role("heading", name="Describe a photo").click()
    listen_in(page)
    give_photo(page)
    assert hears(page, "speech") and len(model.rates) == 1
    model.may_go_on.set()
    assert hears(page, "speech", "speech")
    page.get_by_role("button", name="Listen").click()
    assert hears(page, "speech", "speech", "speech") and len(model.rates) == 3


def test_a_new_photo_ends_a_long_reading(visit, address, model):
    model.phrase_count = 100_000
    page = visit(address)
    give_photo(page)
    answered(page)
    model.phrase_count, model.says = 1, {"text": "A cat."}
    give_photo(page)
    page.locator("#words", has_text="A cat.").wait_for()
    page.wait_for_timeout(300)
    made = len(model.rates)
    page.wait_for_timeout(300)
    assert len(model.rates) == made < 100_000


def test_a_reading_that_stops_short_says_so(visit, address, model):
    model.phrase_count, model.phrase = 2, BLIP
    model.may_go_on.clear()
    page = visit(address)
    page.get_by_role("heading", name="Describe a photo").click()
    give_photo(page)
    answered(page)
    model.refusal = SeesayError("The voice is gone.")
    model.may_go_on.set()
    assert "no voice" in page.get_by_role("alert").inner_text() and page.locator("#result").is_visible()


def test_pasted_text_leaves_the_answer(visit, address):
    page = visit(address)
    give_photo(page)
    answered(page)
    page.evaluate("""() => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", "hello");
        document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }""")
    assert "or a text" in page.get_by_role("alert").inner_text()
    assert page.locator("#words").is_visible() and page.get_by_role("img", name="Your photo").is_visible()


@pytest.mark.parametrize("status", [500, 502])
def test_a_server_that_failed_can_be_tried_again(visit, address, status):
    page = visit(address, **PHONE)
    page.route("**/describe?*", lambda route: route.fulfill(status=status, body="<h1>Bad</h1>"), times=1)
    give_photo(page)
    page.get_by_role("button", name="Try again").tap()
    answered(page)


def test_the_camera_pictogram_opens_a_phones_camera(visit, address):
    page = visit(address, **PHONE)
    with page.expect_file_chooser() as chooser:
        page.locator("#invitation .emblem").tap()
    assert chooser.value.element.get_attribute("capture") == "environment"
