"""The recording page in Chromium, over HTTPS on loopback, with a microphone that plays files."""

import re
from dataclasses import replace

import httpx
import numpy as np
import pytest
from scipy.signal import correlate
from support.field import (
    PLACE,
    Phone,
    chromium_with_microphone,
    hum,
    open_recorder,
    photo_with_gps,
    record_server,
    serving,
    write_pictures,
)

from seesay.fieldwork.store import TAKES, Store
from seesay.files.audio import read_audio
from seesay.reports.kit.wording import default_wording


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


@pytest.fixture
def recorder(tmp_path):
    return open_recorder(tmp_path)


@pytest.fixture
def link(recorder):
    with serving(recorder) as (speakers, _):
        yield speakers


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
        phone.come_back()
        phone.reaches("review")
    phone.touch("again")
    phone.say(hum(330))  # with no server
    phone.touch("keep")
    phone.page.get_by_text("No connection").wait_for()
    assert phone.page.inner_text("#count") == "0"
    phone.page.goto("about:blank")
    with serve(httpx.URL(link).port):
        phone.page.goto(link)
        phone.come_back()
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
        phone.come_back()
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
        phone.touch("who", "drop_and_leave")
        phone.join()
        phone.reaches("ready")
        assert phone.page.get_attribute("#take", "src") is None
        phone.touch("me", "leave", "withdraw")
        phone.reaches("withdrawn")
        phone.touch("who")
        phone.come_back()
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


def speakers_of_takes(recorder):
    return [row["speaker"] for row in recorder.store.rows(TAKES)]


def test_the_phone_asks_who_is_speaking_when_it_is_opened_and_after_a_pause(open_phone, link, recorder):
    phone = open_phone(link)
    phone.join()
    phone.page.goto(link)
    phone.reaches("who")
    phone.join()
    phone.say(hum())
    phone.reaches("review")
    phone.page.evaluate("const now = Date.now; void (Date.now = () => now() + 11 * 60_000)")
    phone.page.evaluate("document.querySelector('[data-do=keep]').click()")
    phone.reaches("who")
    assert not speakers_of_takes(recorder)
    phone.come_back(2)
    phone.touch("keep")
    phone.reaches("ready")
    assert speakers_of_takes(recorder) == ["S2"]


WATCH_DATABASES = """
    window.databases = [];
    const openDatabase = IDBFactory.prototype.open;
    IDBFactory.prototype.open = function (...names) {
        if (window.noDatabase) throw new DOMException("Connection to Indexed Database server lost.");
        const request = openDatabase.apply(this, names);
        request.addEventListener("success", () => databases.push(request.result));
        return request;
    };"""


def test_a_take_outlasts_a_closed_database_or_the_page_says_to_stay(open_phone, link, recorder):
    phone = open_phone(link, script=WATCH_DATABASES)
    phone.join()
    phone.page.evaluate("databases.forEach((database) => database.close())")
    phone.page.route("**/takes/*", lambda route: route.abort())
    phone.say(hum())
    phone.touch("keep")
    phone.page.get_by_text("Nothing is lost").wait_for()
    phone.page.goto("about:blank")
    phone.page.unroute_all()
    phone.page.goto(link)
    phone.come_back()
    assert speakers_of_takes(recorder) == ["S1"]

    phone.page.evaluate("window.noDatabase = true")
    phone.page.route("**/takes/*", lambda route: route.abort())
    phone.say(hum())
    phone.touch("keep")
    phone.page.get_by_text("Keep this page open").wait_for()
    phone.page.unroute_all()
    phone.reaches("ready")
    assert speakers_of_takes(recorder) == ["S1", "S1"]


def test_an_upload_that_broke_off_is_sent_again(open_phone, link, recorder):
    phone, sent = open_phone(link), []

    def halve_the_first(route):
        sent.append(whole := route.request.post_data_buffer)
        route.continue_(post_data=whole if sent[1:] else whole[: len(whole) // 2])

    phone.page.route("**/takes/*", halve_the_first)
    phone.join()
    phone.say(hum())
    phone.touch("keep")
    phone.reaches("ready")
    (row,) = recorder.store.rows(TAKES)
    assert len(sent) == 2 and len(read_audio(recorder.store.folder / row["audio"]).samples) == (len(sent[0]) - 44) / 3


WATCH_TAKES = """
    window.awake = 0;
    navigator.wakeLock.request = async () => (awake++, { release: () => awake-- });
    const connect = AudioContext.prototype.createMediaStreamSource;
    AudioContext.prototype.createMediaStreamSource = function (stream) {
        Object.assign(window, { context: this, track: stream.getTracks()[0] });
        return connect.call(this, stream);
    };"""


def test_the_screen_stays_on_and_an_interrupted_take_is_marked(open_phone, link, recorder):
    phone = open_phone(link, script=WATCH_TAKES)
    phone.join()
    hide = "Object.defineProperty(document, 'hidden', {value: true}), document.dispatchEvent(new Event('%s'))"
    for interruption in "context.suspend()", "track.dispatchEvent(new Event('mute'))", hide % "visibilitychange":
        phone.begin_to_say(hum())
        assert phone.page.evaluate("awake") == 1
        phone.page.evaluate(interruption)
        assert "interrupted" in phone.notice("doubt") and phone.page.evaluate("awake") == 0
        phone.touch("keep")
        phone.reaches("ready")
    assert [row["note"] for row in recorder.store.rows(TAKES)] == ["interrupted"] * 3


def test_two_tabs_keep_each_other_s_people(open_phone, link):
    phone = open_phone(link)
    phone.join()
    older, phone.page = phone.page, phone.page.context.new_page()
    phone.page.goto(link)
    phone.join()
    phone.page = older
    phone.touch("me", "who")
    phone.reaches("who")
    assert older.locator("#people button").count() == 2


def test_a_double_tap_skips_one_picture_and_there_is_a_way_back(open_phone, link, recorder):
    phone = open_phone(link)

    def tap_twice(action):
        button = phone.page.locator(f"[data-do={action}]:visible:enabled")
        button.click(trial=True)
        button.dblclick(delay=60)
        phone.reaches("ready")
        phone.page.locator("[data-do=record]:visible:enabled").click(trial=True)

    phone.touch("start", "yes", "yes", "yes")
    tap_twice("go_on")
    first = phone.page.get_attribute("#picture", "src")
    assert not recorder.store.register().speakers[0].skipped
    tap_twice("skip")
    assert len(recorder.store.register().speakers[0].skipped) == 1
    phone.touch("unskip")
    phone.page.wait_for_function("first => picture.src === first", arg=first)
    assert not recorder.store.register().speakers[0].skipped


def test_a_photo_that_was_skipped_comes_back(open_phone, link, recorder):
    phone = open_phone(link)
    phone.join()
    phone.page.wait_for_selector("[data-do=photo]:visible:enabled")
    with phone.page.expect_response("**/next"):
        phone.page.set_input_files("#camera", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo_with_gps()})
    phone.touch("skip", "unskip")
    phone.say(hum())
    phone.touch("keep")
    phone.reaches("ready")
    assert recorder.store.rows(TAKES)[0]["image"].startswith("photos/S1/")


def test_the_third_question_says_what_cannot_be_taken_back(open_phone, link):
    phone = open_phone(link)
    phone.touch("start", "yes", "yes")
    phone.reaches("ask_share")
    assert re.search("Books and copies .* cannot be taken back.*[?]", phone.page.inner_text("#prompt"))


def test_handing_the_phone_on_asks_about_a_take_that_was_not_kept(open_phone, link, recorder):
    phone = open_phone(link)
    phone.join()
    phone.say(hum())
    phone.touch("who")
    phone.reaches("unkept")
    phone.touch("go_on")
    phone.reaches("review")
    phone.touch("who", "keep_and_leave")
    phone.reaches("who")
    assert speakers_of_takes(recorder) == ["S1"]


def test_speak_now_is_spoken_before_the_take(open_phone, recorder):
    wording = default_wording("seesay.fieldwork", "record.toml")
    watch = """const play = Audio.prototype.play;
        Audio.prototype.play = function () {
            if (this.src === PROMPTS.recording) this.addEventListener("ended", () => (window.heardOn = main.screen));
            return play.call(this);
        };"""
    with serving(recorder, replace(wording, recordings={"recording": hum(500).to_wav_bytes()})) as (link, _):
        phone = open_phone(link, script=watch)
        phone.join()
        phone.page.evaluate("window.main = document.querySelector('main').dataset")
        phone.begin_to_say(hum())
        assert phone.page.evaluate("heardOn") == "ready"
