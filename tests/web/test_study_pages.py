"""The study's pages in Chromium, driven by Playwright."""

import re

import numpy as np
import pytest
from support.browser import PHONE, SIDEWAYS, fits_the_screen, in_view
from support.study import item_at, make_study, simulated_answers, thread_server

from seesay.files.audio import Audio
from seesay.files.tables import write_table
from seesay.study import pool
from seesay.study.database import Study
from seesay.study.pages import study_wording
from seesay.web.study_app import study_app

MARKUP = "<img src=x onerror=\"document.title='ran'\"> a dog's 100% 🐕 & ${image_1}"


def test_a_whole_list_is_rated_by_keyboard_alone(visit, tmp_path):
    given = {}
    with make_study(tmp_path, 28, list_size=28) as study, thread_server(study_app(study, "C0DE")) as address:
        page = visit(address + "?PROLIFIC_PID=p1&STUDY_ID=s&SESSION_ID=x")
        assert page.get_by_role("figure").count() == 2
        page.keyboard.press("Tab")
        for place in range(1, 31):
            with page.expect_navigation():
                page.keyboard.press("Enter")
            assert page.title().startswith(f"Picture {place} of 30")
            _, item = item_at(study, page.evaluate("document.forms[0].action"))
            for question, point in simulated_answers(study, item, "p1").items():
                for key in ["Tab", *(["ArrowRight"] * (point - 1) or ["Space"])]:
                    page.keyboard.press(key)
                given[item.key, question] = point
        page.keyboard.press("Enter")
        assert page.get_by_role("link", name="Return to Prolific").get_attribute("href").endswith("?cc=C0DE")
        (work,) = study.assignments()
    assert (work.status, work.ratings) == ("accepted", given)


def test_on_a_phone_captions_and_names_stay_text_and_everything_has_a_name(visit, tmp_path):
    with make_study(tmp_path, text=MARKUP, controls=0) as study, thread_server(study_app(study)) as address:
        page = visit(address, **PHONE)
        assert fits_the_screen(page)
        page.get_by_label("Your name").fill('"><b>Zoë')
        page.get_by_role("button", name="Start").tap()
        assert page.locator("form[action^=rate]").is_enabled() and page.locator(".caption").inner_text() == MARKUP
        page.wait_for_load_state()
        assert page.get_by_role("img", name="The picture").evaluate("picture => picture.naturalWidth") == 32
        assert fits_the_screen(page) and page.title() != "ran"
        for question in study.settings.questions:
            best = page.get_by_role("group", name=question.text).get_by_role("radio", name="Very good")
            assert min(best.bounding_box()[side] for side in ("width", "height")) >= 44
            best.tap()
        page.get_by_role("button", name="Next").tap()
        page.get_by_role("heading", name="Picture 2 of 4").wait_for()
        page.goto(address)
        assert page.get_by_label("Your name").input_value() == '"><b>Zoë'
        page.get_by_role("button", name="Continue").tap()
        page.get_by_role("button", name="Back").tap()
        page.get_by_role("heading", name="Picture 1 of 4").wait_for()
        assert page.get_by_role("radio", checked=True).count() == 3


def test_a_listener_hears_the_caption_and_never_gets_its_text(visit, cli, tmp_path):
    make_study(tmp_path, 2).close()
    write_table(tmp_path / "c.csv", ["image", "caption"], [("p0", "a zebra"), ("p1", "one zebra")])
    arguments = ["--images", tmp_path / "pictures", "--out", tmp_path / "heard", "--listen", "--voice", "espeak"]
    cli("study", "create", tmp_path / "c.csv", *arguments)
    with Study(tmp_path / "heard") as study, thread_server(study_app(study)) as address:
        page = visit(address + "?rater=anna", **PHONE)
        with page.expect_navigation():
            page.get_by_role("button", name="Start").tap()
        seconds = page.get_by_label("Listen to the").evaluate("sound => sound.play().then(() => sound.duration)")
        assert 0.3 < seconds < 5 and "zebra" not in page.content()
        assert "zebra" not in page.request.get(address + "kit.js").text()
        with page.expect_response("**/prompts/question_objects.wav*") as prompt:
            page.get_by_role("group", name="the objects").get_by_role("button", name="Hear this").tap()
        assert prompt.value.ok
        with page.expect_request("**/prompts/question_actions.wav*"):  # the next question is asked unbidden
            page.locator("[name=overall][value='3']").check()
            with page.expect_request("**/prompts/label_objects_4.wav*"):
                page.locator("[name=objects][value='4']").check()


@pytest.mark.parametrize("device", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
def test_the_buttons_stay_in_view_and_a_failure_keeps_the_answers(visit, tmp_path, device):
    with make_study(tmp_path) as study, thread_server(study_app(study)) as address:
        page = visit(address, **device)
        assert in_view(page.get_by_role("button", name="Start"))
        with page.expect_navigation():
            page.get_by_role("button", name="Start").tap()
        forward, alert = page.get_by_role("button", name="Next"), page.get_by_role("alert")
        assert in_view(forward)
        forward.tap()
        assert "answer every question" in alert.inner_text() and in_view(alert)
        for name in ("overall", "objects", "actions"):
            page.locator(f"[name={name}][value='3']").check()
        assert page.get_by_text("Somewhat bad").bounding_box()["height"] < 20  # on one line

        page.context.set_offline(True)
        forward.tap()
        alert.filter(has_text="does not answer").wait_for()
        assert in_view(alert) and page.get_by_role("radio", checked=True).count() == 3
        page.context.set_offline(False)
        forward.tap()
        page.get_by_role("heading", name="Picture 2 of 6").wait_for()


def test_a_list_can_be_rated_with_no_script(visit, tmp_path):
    with make_study(tmp_path, 1, controls=0) as study, thread_server(study_app(study, "C0DE")) as address:
        page = visit(address, java_script_enabled=False)
        page.get_by_role("button", name="Start").click()
        for name in ("overall", "objects", "actions"):
            page.locator(f"[name={name}][value='3']").check()
        page.get_by_role("button", name="Finish").click()
        page.get_by_text("C0DE").wait_for()


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).click()


def answer(page, point=3):
    for name in ("overall", "objects", "actions"):
        page.locator(f"[name={name}][value='{point}']").check()


@pytest.mark.parametrize("script", [True, False])
def test_a_changed_answer_is_kept_by_the_page_s_own_back(visit, tmp_path, script):
    with make_study(tmp_path, 2, controls=0) as study, thread_server(study_app(study)) as address:
        page = visit(address, java_script_enabled=script)
        press(page, "Start")
        for button in ("Next", "Finish"):
            answer(page)
            press(page, button)
        press(page, "Change my answers", "link")
        answer(page, 1)
        press(page, "Back")
        assert page.title().startswith("Picture 1 of 2")
        assert set(pool.answers_for(study, study.assignments()[0], 2).values()) == {1}


def test_the_next_person_goes_on_after_the_phone_s_own_back(visit, tmp_path):
    with make_study(tmp_path) as study, thread_server(study_app(study)) as address:
        page = visit(address, **PHONE)
        press(page, "Start")
        press(page, "Next person", "link")
        press(page, "Start")
        answer(page)
        press(page, "Next")
        for _ in range(2):
            page.go_back()
        press(page, re.compile("Start|Continue"))
        assert page.title().startswith("Picture 2 of 6") and "Guest 2" in page.inner_text(".who")
        assert len(study.assignments()) == 2


@pytest.mark.parametrize("device", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
def test_a_second_tap_on_finish_leaves_the_code_on_the_screen(visit, tmp_path, device):
    with make_study(tmp_path, 1, controls=0) as study, thread_server(study_app(study, "C0DE")) as address:
        page = visit(address, **device)
        press(page, "Start")
        answer(page)
        box = page.get_by_role("button", name="Finish").bounding_box()
        page.get_by_role("button", name="Finish").tap()
        for pause in (0, 700):  # before the next page, and well after it
            page.wait_for_timeout(pause)
            page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            page.get_by_text("C0DE").wait_for()
        page.wait_for_timeout(300)
        assert page.title().startswith("Thank you")


def test_the_end_and_the_hand_over_are_spoken(visit, tmp_path):
    for key in ("thanks", "saved", "next_person", "instructions"):
        Audio(np.full(800, 0.1, np.float32), 8000).save(tmp_path / "prompts" / f"{key}.wav")
    with make_study(tmp_path, 1, controls=0) as study:
        wording = study_wording(study, None, tmp_path / "prompts")
        with thread_server(study_app(study, None, wording)) as address:
            page, heard = visit(address, **PHONE), []
            page.on("request", lambda request: heard.extend(re.findall(r"prompts/(\w+)", request.url)))
            press(page, "Start")
            answer(page)
            with page.expect_request("**/prompts/thanks.wav*"), page.expect_request("**/prompts/saved.wav*"):
                press(page, "Finish")
            with page.expect_request("**/prompts/instructions.wav*"):
                press(page, "Next person", "link")
    assert heard[-2:] == ["next_person", "instructions"]
