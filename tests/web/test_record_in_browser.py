"""The recording page in Chromium, over HTTPS on loopback, with a microphone that plays files."""

import httpx
import numpy as np
import pytest
from scipy.signal import correlate
from support.field import PLACE, Phone, chromium_with_microphone, hum, photo_with_gps, record_server, write_pictures

from seesay.fieldwork.store import TAKES, Store
from seesay.files.audio import read_audio


@pytest.fixture(scope="module")
def microphone(tmp_path_factory):
    return tmp_path_factory.mktemp("microphone") / "now.wav"


@pytest.fixture(scope="module")
def browser(microphone):
    with chromium_with_microphone(microphone) as launched:
        yield launched


@pytest.fixture
def open_phone(browser, microphone):
    phones = []

    def open_page(link, **device):
        phones.append(Phone(browser, link, microphone, **device))
        return phones[-1]

    yield open_page
    for phone in phones:
        phone.page.context.close()
        assert not phone.errors


@pytest.fixture
def serve(tmp_path):
    """A language with no synthetic voice keeps the prompts from taking time."""
    (tmp_path / "words.toml").write_text('language = "mdw"\n[wording]\nrecord = "Lobá"\n', encoding="utf-8")
    options = "--out", tmp_path / "takes", "--host", "127.0.0.1", "--wording", tmp_path / "words.toml"
    return lambda port=0: record_server(tmp_path / "pictures", *options, "--port", port)


def likeness(take, played):
    """The correlation and the gain of the take's best-fitting quarter of a second."""
    take, played = (audio.resample(16_000).samples for audio in (take, played))
    loudest = int(np.argmax(np.convolve(take**2, np.ones(4000), "valid")))
    piece = take[loudest : loudest + 4000]
    at = int(np.argmax(correlate(played, piece, "valid")))
    source = played[at : at + 4000]
    return np.corrcoef(piece, source)[0, 1], piece.std() / source.std()


def test_two_speakers_record_mboshi_and_train_makes_it_speak(data, open_phone, serve, tmp_path, cli):
    (tmp_path / "pictures").mkdir()
    for path in sorted((data / "gaelic/photos").glob("*.jpg"))[:10]:
        (tmp_path / "pictures" / path.name).write_bytes(path.read_bytes())
    speech = (read_audio(path, 48_000) for path in sorted(data.glob("mboshi/audio/dev-*"))[:60])
    played = sorted(speech, key=lambda audio: audio.seconds)[:10]
    with serve() as (_, link, _):
        assert link.startswith("https://127.0.0.1:")
        for own in played[:5], played[5:]:
            phone = open_phone(link)
            phone.join()
            for audio in own:
                phone.say(audio)
                phone.touch("keep")
                phone.reaches("ready")

    rows = Store(tmp_path / "takes").rows(TAKES)
    assert [row["speaker"] for row in rows] == ["S1"] * 5 + ["S2"] * 5
    takes = {row["image"]: read_audio(tmp_path / "takes" / row["audio"]) for row in rows}
    correlation, gain = np.median([likeness(*pair) for pair in zip(takes.values(), played, strict=True)], axis=0)
    assert correlation > 0.97 and gain == pytest.approx(1, abs=0.03), "the browser processed the sound"

    trained = cli("train", tmp_path / "takes", "--out", tmp_path / "model")
    assert trained.code == 0, trained.err
    picture = rows[7]["image"]
    said = cli("describe", tmp_path / "takes" / picture, "--model", tmp_path / "model", "--speak", tmp_path / "out.wav")
    assert said.code == 0 and likeness(read_audio(tmp_path / "out.wav"), takes[picture])[0] > 0.9


def test_a_take_outlasts_a_reload_and_a_killed_server(open_phone, serve, tmp_path):
    write_pictures(tmp_path / "pictures")
    with serve() as (_, link, _):
        phone = open_phone(link)
        phone.join()
        phone.say(hum())
        phone.reaches("review")
        phone.page.reload()
        phone.reaches("review")
    phone.touch("again")
    phone.say(hum(330))  # with no server
    phone.touch("keep")
    phone.page.get_by_text("No connection").wait_for()
    assert phone.page.inner_text("#count") == "0"
    phone.page.goto("about:blank")
    with serve(httpx.URL(link).port):
        phone.page.goto(link)
        phone.reaches("ready")
        assert phone.page.inner_text("#count") == "1"
    (row,) = Store(tmp_path / "takes").rows(TAKES)
    assert likeness(read_audio(tmp_path / "takes" / row["audio"]), hum(330))[0] > 0.5


def test_faults_a_photo_a_shared_phone_and_the_linguist(open_phone, serve, tmp_path):
    write_pictures(tmp_path / "pictures")
    with serve() as (_, link, own):
        phone = open_phone(link)
        phone.touch("start", "yes", "no", "yes")
        phone.say(hum())  # consent, spoken
        phone.touch("keep")
        phone.reaches("ready")
        assert phone.page.locator("[data-do=record]:visible").inner_text() == "Lobá"

        phone.page.evaluate("void (navigator.mediaDevices.getUserMedia = () => Promise.reject(new Error()))")
        phone.touch("record")
        assert "microphone does not work" in phone.notice("fail")
        phone.page.reload()
        phone.say(hum(level=0))
        assert "Nothing was heard" in phone.notice("fail")
        with phone.page.expect_response("**/next"):
            phone.page.set_input_files(
                "#camera", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo_with_gps()}
            )
        phone.say(hum(level=3))
        assert "Too loud" in phone.notice("doubt")
        phone.touch("keep")
        phone.reaches("ready")

        phone.say(hum())
        phone.reaches("review")
        phone.touch("who")
        phone.join()
        phone.reaches("ready")
        assert phone.page.get_attribute("#take", "src") is None
        phone.touch("me", "leave", "withdraw")
        phone.reaches("withdrawn")
        phone.touch("who")
        phone.page.get_by_label("Speaker 1").click()
        phone.reaches("ready")

        desk = open_phone(own, viewport={"width": 1280, "height": 800}).page
        desk.get_by_label("Transcription").fill("kyéma yeékirá")
        with desk.expect_response("**/cell"):
            desk.keyboard.press("Enter")
        assert desk.get_by_text("Has withdrawn").count() == 1

    (row,) = Store(tmp_path / "takes").rows(TAKES)
    assert (row["consent"], row["note"], row["caption"]) == ("train share", "clipped", "kyéma yeékirá")
    assert row["image"].startswith("photos/S1/")
    assert PLACE.encode() not in (tmp_path / "takes" / row["image"]).read_bytes()
    assert len(list(tmp_path.glob("takes/consent/S1/*.wav"))) == 1
