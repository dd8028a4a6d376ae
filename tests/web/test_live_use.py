"""What programs that call `seesay serve` rely on: its keys, its health, its queue and its origins."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from support.serving import PHOTO, ScriptedCaptioner

from seesay.consent import ConsentError
from seesay.errors import MissingExtraError, UsageError
from seesay.web.describe_app import describe_app


def post(client, **options):
    return client.post("/describe", files={"image": PHOTO}, **options)


def test_the_answer_has_every_key_of_the_command():
    model = ScriptedCaptioner()
    model.lines = ["EXIT"]
    model.says = {"phrases": [{"words": "a dog"}], "things": [{"name": "dog", "confidence": 0.9}]}
    model.says["alternatives"] = [model.describe(PHOTO)]
    answer = post(TestClient(describe_app(model)), params={"read": "all", "best": 2}).json()
    assert model.reads[-1] == "all"
    assert answer == model.describe(PHOTO, read=True).to_json() | {"id": "upload", "warning": None}


def test_reading_without_its_extra_says_what_to_install(monkeypatch):
    def lacking(*arguments, **options):
        raise MissingExtraError("Reading", "read")

    client = TestClient(describe_app(model := ScriptedCaptioner()))
    monkeypatch.setattr(model, "describe", lacking)
    refusal = post(client, params={"read": True})
    assert refusal.status_code == 501 and "'read' extra" in refusal.json()["detail"]


def test_a_full_queue_refuses_at_once_and_health_still_answers():
    client = TestClient(describe_app(model := ScriptedCaptioner(), queue=2))
    model.may_answer.clear()
    with ThreadPoolExecutor(3) as callers:
        try:
            waiting = [callers.submit(post, client) for _ in range(3)]
            while client.get("/health").json()["pictures"] < 3 and not any(call.done() for call in waiting):
                time.sleep(0.02)
            refusal = post(client)
        finally:
            model.may_answer.set()
    assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "2") and "queue is full" in refusal.text
    assert [call.result().status_code for call in waiting] == [200] * 3
    assert client.get("/health").json().items() >= {"status": "ok", "pictures": 0, "capacity": 3}.items()


def test_only_the_allowed_origins_may_read_an_answer():
    def allowed(client, origin):
        return post(client, headers={"Origin": origin}).headers.get("access-control-allow-origin")

    client = TestClient(describe_app(ScriptedCaptioner(), origins=["https://App.example.org:443/"]))
    assert allowed(client, "https://app.example.org") == "https://app.example.org"
    assert allowed(client, "https://example.org") is None
    assert allowed(TestClient(describe_app(ScriptedCaptioner())), "https://app.example.org") is None
    with pytest.raises(UsageError, match="is no origin"):
        describe_app(ScriptedCaptioner(), origins=["example.org"])


def test_a_picture_is_answered_between_the_phrases_of_a_long_reading():
    client = TestClient(describe_app(model := ScriptedCaptioner()))
    model.phrase_count = 10**9
    with ThreadPoolExecutor(1) as caller:
        reading = caller.submit(post, client, params={"speak": True, "stream": True})
        while len(model.rates) < 2 and not reading.done():
            time.sleep(0.001)
        try:
            assert post(client).json()["text"] == "A dog." and not reading.done()
        finally:
            model.refusal = ConsentError("withdrawn")
    *phrases, last = map(json.loads, reading.result().text.splitlines())
    assert all(phrase["audio"] for phrase in phrases) and list(last) == ["warning"] and "consent" in last["warning"]
