import html
import re

import numpy as np
import pytest
from fastapi.testclient import TestClient
from support.study import form_action, item_at, make_study, rate_list, simulated_answers

from seesay.files.audio import Audio
from seesay.study import pool
from seesay.study.pages import study_wording
from seesay.study.settings import make_settings
from seesay.web.study_app import study_app

ANSWERS = {"overall": 5, "objects": 3, "actions": 2}


@pytest.fixture
def study(tmp_path):
    with make_study(tmp_path, systems=("secretsystem",), raters=1, completion_code="C0DE") as made:
        yield made


@pytest.fixture
def client(study):
    return TestClient(study_app(study))


def join(client, link="/", **typed):
    hidden = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', client.get(link).text)
    return client.post("/start", data={name: html.unescape(value) for name, value in hidden} | typed)


def finish(client, study, page, careless=False):
    while action := form_action(page.text):
        work, item = item_at(study, action)
        page = client.post(action, data=simulated_answers(study, item, work.rater, careless))
    return page


def test_a_prolific_participant_resumes_anywhere_and_gets_the_code_once_finished(study, client):
    link = "/?PROLIFIC_PID=5f1&STUDY_ID=st&SESSION_ID=se"
    page = client.post(form_action(join(client, link).text), data=ANSWERS)
    assert "C0DE" not in page.text
    elsewhere = TestClient(study_app(study))
    page = join(elsewhere, link)
    assert "Picture 2 of 6" in page.text
    for last in (finish(elsewhere, study, page), client.get(link)):
        assert "https://app.prolific.com/submissions/complete?cc=C0DE" in last.text and "another" not in last.text
    (work,) = study.assignments()
    assert (work.rater, work.details["study"], work.details["session"]) == ("5f1", "st", "se")


def test_a_link_whose_placeholders_were_not_filled_names_nobody(study, client):
    join(client, "/?PROLIFIC_PID={{%25PROLIFIC_PID%25}}")
    assert study.assignments()[0].rater.startswith("guest-")


def test_a_nameless_rater_is_remembered_by_the_browser(study, client):
    client.post(form_action(join(client).text), data=ANSWERS)
    assert "Continue where you stopped" in client.get("/").text
    assert "Rate another list" in finish(client, study, join(client)).text
    assert "Rate another list" not in finish(client, study, join(client)).text
    assert all(words in join(client).text for words in ("There is no list for you", "C0DE"))
    assert len({work.rater for work in study.assignments()}) == 1


def test_people_who_share_a_phone_are_as_many_raters(tmp_path):
    with make_study(tmp_path) as study:
        client = TestClient(study_app(study))
        client.post(form_action(join(client).text), data=ANSWERS)
        assert "Guest 1" in client.get("/").text and "Next person" in client.get("/").text
        assert "Picture 1 of 6" in (page := join(client, "/?person=next")).text and "Guest 2" in page.text
        assert "Next person" in finish(client, study, page).text
        assert "Guest 3" in join(client, "/?person=next").text
        assert [len(work.ratings) for work in study.assignments()] == [3, 18, 0]


def test_a_start_that_is_sent_twice_makes_one_rater(study, client):
    guest = re.search(r'name="guest" value="(.*?)"', client.get("/").text)[1]
    for _ in range(2):
        TestClient(client.app).post("/start", data={"rater": "", "guest": guest})
    assert len(study.assignments()) == 1


def test_the_link_gives_the_code_again_however_the_name_is_typed(study, client):
    finish(client, study, join(client, rater="Zoë"))
    assert "C0DE" in client.get("/").text and "C0DE" in TestClient(client.app).get("/?rater=ZOE\u0308").text
    assert "C0DE" not in TestClient(client.app).get("/").text


def test_a_finished_list_can_be_corrected_for_a_while_and_then_says_that_it_is_closed(study, client, monkeypatch):
    last = finish(client, study, join(client))
    back = html.unescape(re.search(r'href="(rate\?[^"]+place=6)"', last.text)[1])
    assert client.get(back).text.count(" checked>") == 3
    (work,) = study.assignments()
    place = next(n for n, item in enumerate(pool.items_in_order(study, work), 1) if item.role == "good")
    for overall, status in ((1, "rejected"), (6, "accepted")):
        assert "are saved" in client.post(f"{back[:-1]}{place}", data=ANSWERS | {"overall": overall}).text
        assert study.assignments()[0].status == status

    monkeypatch.setattr(pool, "CORRECTION_MINUTES", 0)
    before = study.assignments()
    for page in (client.get(back), client.post(f"{back[:-1]}{place}", data=ANSWERS)):
        assert "list is closed" in page.text and "are saved" not in page.text and "C0DE" in page.text
    assert study.assignments() == before


def test_the_owner_replaces_wording_and_records_the_questions(study, cli, tmp_path):
    printed = cli("study", "serve", study.path, "--print-wording").out
    (tmp_path / "w.toml").write_text(printed.replace('"Next person"', '"<Suivant>"'), "utf-8")
    (tmp_path / "prompts").mkdir()
    Audio(np.full(800, 0.1, np.float32), 8000).save(tmp_path / "prompts" / "Question overall.wav")
    client = TestClient(study_app(study, None, study_wording(study, tmp_path / "w.toml", tmp_path / "prompts")))
    page = join(client).text
    assert "&lt;Suivant&gt;" in page and re.findall('data-hear="(.*?)"', page) == ["question_overall"]
    assert [client.get(f"/prompts/question_{name}.wav").status_code for name in ("overall", "objects")] == [200, 404]


def test_neither_pages_nor_the_last_page_tell_controls_or_systems(study, client):
    page, shapes = join(client, rater="anna"), set()
    while action := form_action(page.text):
        _, item = item_at(study, action)
        assert not re.search(f"secretsystem|{item.picture}|{item.key}", page.text)
        if "place=1" not in action and "place=6" not in action:  # these two have other buttons
            shapes.add(re.sub(r"\d", "", page.text.replace(item.text, "").replace(item.image, "")))
        page = client.post(action, data=simulated_answers(study, item, "anna"))
    assert len(shapes) == 1
    rejected = finish(client, study, join(client, rater="anna"), careless=True)
    assert [work.status for work in study.assignments()] == ["accepted", "rejected"]
    assert "C0DE" in rejected.text and not re.search("reject|control", rejected.text)


def test_an_answer_sent_twice_counts_once_and_can_be_corrected(study, client):
    action = form_action(join(client).text)
    for answers in (ANSWERS, ANSWERS, ANSWERS | {"overall": 1}):
        assert "Picture 2 of 6" in client.post(action, data=answers).text
    assert sorted(study.assignments()[0].ratings.values()) == [1, 2, 3]
    assert client.get(action).text.count(" checked>") == 3


@pytest.mark.parametrize("overall", ["", "0", "8", "2.5", "x"])
def test_an_answer_off_the_scale_is_asked_again(study, client, overall):
    page = client.post(form_action(join(client).text), data=ANSWERS | {"overall": overall})
    assert page.status_code == 422 and "answer every question" in page.text and page.text.count(" checked>") == 2
    assert not study.assignments()[0].ratings


def test_an_answer_that_cannot_be_stored_is_not_acknowledged(study, client):
    action = form_action(join(client).text)
    study.query("PRAGMA query_only = ON")
    page = client.post(action, data=ANSWERS)
    assert page.status_code == 503 and "could not be saved" in page.text and str(study.path) not in page.text


@pytest.mark.parametrize(
    "path",
    ["/media/my.study", "/media/..%2Fmy.study", "/my.study", "/rate?ticket=x", "/rate", "/docs", "/openapi.json"],
)
def test_only_the_studys_own_pages_and_media_are_served(client, path):
    assert client.get(path).status_code == 404


def test_a_place_outside_the_list_and_a_huge_form_are_refused(client):
    action = form_action(join(client).text)
    assert [client.post(action[:-1] + place, data=ANSWERS).status_code for place in ("0", "7")] == [404, 404]
    assert client.post("/start", data={"rater": "x" * 100_000}).status_code == 413


def test_media_come_whole_or_by_range(study, client):
    name = study.lists[1][0].image
    assert client.get(f"/media/{name}").content == study.media(name)
    part = client.get(f"/media/{name}", headers={"Range": "bytes=0-1"})
    assert (part.status_code, part.content) == (206, b"\xff\xd8")


def test_results_need_the_owners_token(study, client):
    rate_list(study, "=anna")
    for path in ("/results", "/results/ratings.csv", "/results/raters.csv"):
        assert [client.get(path, params={"token": token}).status_code for token in ("", "é")] == [403, 403]
    assert study.token not in client.get("/").text
    page = client.get("/results", params={"token": study.token})
    assert "1 accepted" in page.text and "default-src 'self'" in page.headers["content-security-policy"]
    for name in ("ratings", "raters"):
        table = client.get(f"/results/{name}.csv", headers={"Authorization": f"Bearer {study.token}"})
        assert table.text.splitlines()[1].startswith("'=anna,1,")


def test_a_translated_study_has_no_english_left(tmp_path):
    wording = dict.fromkeys(make_settings().wording, "نص")
    questions = [{"name": "fit", "text": "سؤال", "labels": ["لا", "نعم"]}]
    with make_study(
        tmp_path, text="كلب", language="ar", direction="rtl", wording=wording, questions=questions
    ) as study:
        client = TestClient(study_app(study, "123"))
        pages = [client.get("/"), first := join(client), finish(client, study, first), client.get("/none")]
        assert pool.progress(study).accepted == 1
    for page in pages:
        assert '<html lang="ar" dir="rtl">' in page.text
        words = re.sub(r'(?s)<style>.*</style>|<p class="caption".*?</p>|<[^>]*>', "", page.text)
        assert not re.search("[A-Za-z]", words + "".join(re.findall(r'(?:alt|aria-label)="(.*?)"', page.text)))


def test_back_keeps_what_is_answered_and_does_not_finish_the_list(study, client):
    page = join(client)
    for _ in range(5):
        page = client.post(form_action(page.text), data=ANSWERS)
    back = html.unescape(re.search('formaction="(.*?)"', page.text)[1])
    for answers in ({}, {"overall": 1}, ANSWERS):
        page = client.post(back, data=answers)
        assert "Picture 5 of 6" in page.text
        assert pool.answers_for(study, study.assignments()[0], 6) == answers
    page = client.post(form_action(page.text), data=ANSWERS)
    assert "Picture 6 of 6" in page.text and "are saved" in client.post(form_action(page.text), data=ANSWERS).text


def test_two_studies_on_one_host_each_keep_their_rater(client, tmp_path):
    with make_study(tmp_path / "other") as other:
        join(client)
        second = TestClient(study_app(other), cookies=client.cookies)
        join(second)
        client.cookies = second.cookies
        assert all("Continue where you stopped" in own.get("/").text for own in (client, second))


def test_the_plain_link_still_works_after_a_prolific_link(study, client):
    finish(client, study, join(client, "/?PROLIFIC_PID=5f1&SESSION_ID=se"))
    assert "C0DE" not in client.get("/").text and "Guest 1" in join(client).text
