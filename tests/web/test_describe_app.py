import base64
import io
import json
import secrets
import shutil
import wave

import httpx
import pytest
from fastapi.testclient import TestClient
from PIL import Image
from support.models import draw_shape
from support.study import thread_server

from seesay.captioner import captioner
from seesay.consent import ConsentError, mark
from seesay.consent.computer import Answers, note_answers
from seesay.web.describe_app import MAX_UPLOAD, describe_app


def png(colour="red", shape="circle"):
    stream = io.BytesIO()
    draw_shape(colour, shape, 0).save(stream, "PNG")
    return stream.getvalue()


@pytest.fixture(scope="module")
def model(shapes_model):
    return captioner.Captioner(shapes_model, "espeak")


@pytest.fixture(scope="module")
def client(model):
    return TestClient(describe_app(model))


def test_an_upload_is_described_as_the_library_describes_it(client, model, monkeypatch):
    monkeypatch.delattr(captioner, "load_encoder")  # the model loads once
    monkeypatch.delattr(captioner, "open_model")
    for picture in (png("red", "circle"), png("blue", "square")):
        answer = client.post("/describe", files={"image": ("shape.png", picture)}).json()
        assert answer["tokens"] and answer == model.describe(picture).to_json() | {"id": "shape.png", "warning": None}


def test_speech_and_a_preview_come_when_asked_for(client):
    answer = client.post("/describe?speak=true&preview=true", files={"image": png()}).json()
    sound, picture = (io.BytesIO(base64.b64decode(answer[key].partition(",")[2])) for key in ("audio", "image"))
    with wave.open(sound) as speech:
        assert 0.5 < speech.getnframes() / speech.getframerate() < 10
    assert Image.open(picture).size == (224, 224)


def test_without_a_voice_the_words_still_come(shapes_model, tmp_path):
    client = TestClient(describe_app(captioner.Captioner(shapes_model, str(tmp_path / "gone.onnx"))))
    answer = client.post("/describe?speak=true", files={"image": png()}).json()
    assert answer["text"] and answer["audio"] is None and "no voice" in answer["warning"]


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ({"files": {"image": ("a.jpg", b"hello")}}, 415, "not a JPEG"),
        ({"files": {"image": ("a.jpg", b"")}}, 415, "empty"),
        ({"files": {"image": ("a.png", png()[:200])}}, 415, "damaged"),
        ({"files": {"photo": png()}}, 422, "multipart field `image`"),
        ({"data": {"image": "photo.jpg"}}, 422, "multipart field `image`"),
        ({"content": png()}, 422, "multipart field `image`"),
        ({"files": {"image": png()}, "params": {"rate": 99}}, 422, "rate"),
        ({"files": {"image": png()}, "params": {"read": "some"}}, 422, "read: Give true, false or all"),
    ],
)
def test_a_bad_request_gets_a_clear_refusal(client, options, code, message):
    response = client.post("/describe", **options)
    assert response.status_code == code and message in response.json()["detail"]


def test_uploads_over_50_mb_are_refused_whether_or_not_they_state_their_length(client):
    def chunks():
        yield b'--b\r\nContent-Disposition: form-data; name="image"; filename="a.png"\r\n\r\n'
        yield from [bytes(2**20)] * 51

    with thread_server(client.app) as address, httpx.Client(base_url=address, timeout=60, trust_env=False) as web:
        assert web.post("describe", files={"image": png().ljust(MAX_UPLOAD, b"\0")}).status_code == 200
        refusals = [web.post("describe", files={"image": bytes(MAX_UPLOAD + extra)}) for extra in (1, 2**20)]
        refusals.append(
            web.post("describe", content=chunks(), headers={"Content-Type": "multipart/form-data; boundary=b"})
        )
    assert [(r.status_code, "over 50 MB" in r.json()["detail"]) for r in refusals] == [(413, True)] * 3


def test_the_schema_describes_the_upload_and_the_answers(client):
    schema = client.get("/openapi.json").json()
    operation = schema["paths"]["/describe"]["post"]
    body = operation["requestBody"]["content"]["multipart/form-data"]["schema"]["$ref"].rpartition("/")[2]
    assert schema["components"]["schemas"][body]["required"] == ["image"]
    assert set(operation["responses"]) == {"200", "403", "413", "415", "422", "501", "503"}
    assert list(schema["paths"]) == ["/describe", "/health"]


def test_a_withdrawal_stops_a_running_server_until_the_model_is_trained_again(shapes_model, tmp_path):
    folder, speaker = shutil.copytree(shapes_model, tmp_path / "model"), secrets.token_hex(16)
    note_answers({speaker: Answers(consent=["train", "voice"])})
    mark(folder, frozenset([speaker]))
    model = captioner.Captioner(folder, "espeak")
    client = TestClient(describe_app(model))

    def ask(query=""):
        return client.post(f"/describe?{query}", files={"image": png()})

    assert "page" in ask("speak=true").json()["tokens"]
    note_answers({speaker: Answers(withdrawn=True)})
    for refusal in map(ask, ["", "speak=true", "speak=true&stream=true"]):
        assert refusal.status_code == 403 and "consent" in refusal.json()["detail"]
    with pytest.raises(ConsentError):
        describe_app(model)

    info = shutil.copytree(shapes_model, tmp_path / "new") / "model.json"
    info.write_text(info.read_text("utf-8").replace('"page"', '"wall"'), "utf-8")
    shutil.rmtree(folder)
    info.parent.rename(folder)
    assert "wall" in ask().json()["tokens"]


def test_a_stream_has_the_same_answer(client):
    whole = client.post("/describe?speak=true", files={"image": png()}).json()
    lines = client.post("/describe?speak=true&stream=true", files={"image": png()}).text.splitlines()
    (streamed,) = map(json.loads, lines)
    assert streamed["audio"].startswith("data:audio/wav") and streamed | {"audio": ""} == whole | {"audio": ""}
