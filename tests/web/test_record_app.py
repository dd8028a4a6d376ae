"""The routes of `seesay record`: who may use them, their limits, and a killed server."""

import html
import re
import secrets
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi.testclient import TestClient
from support.field import EVERYTHING, hum, open_recorder, record_server, speak

from seesay.captioner import Captioner
from seesay.cli.record import _show_to_phones
from seesay.corpus.read import read_corpus
from seesay.fieldwork import recording
from seesay.fieldwork.store import TAKES, VERDICTS
from seesay.files.tables import read_table
from seesay.reports.kit.wording import default_wording
from seesay.web.record_app import MAX_UPLOAD, record_app

WAV = hum().to_wav_bytes()
TAKE = "a" * 12


def clients(recorder, key):
    """A speaker's and the linguist's."""
    app = record_app(recorder, default_wording("seesay.fieldwork", "record.toml"), "http://127.0.0.1/")
    register = recorder.store.register()
    return (
        TestClient(app, f"http://127.0.0.1/r/{register.link}/", headers={"X-Speaker": key}),
        TestClient(app, f"http://127.0.0.1/linguist/{register.token}/"),
    )


@pytest.fixture
def recorder(tmp_path):
    return open_recorder(tmp_path)


def test_nobody_records_without_the_link_or_before_consent(recorder):
    speaker, _ = clients(recorder, "0" * 32)
    for address in "/", "/r/wrong/", "/r/é/", "/openapi.json":
        assert speaker.get(f"http://127.0.0.1{address}").status_code == 404
    assert speaker.put("http://127.0.0.1/r/wrong/consent", json={"consent": []}).status_code == 404
    picture = next(iter(recorder.offers.paths))
    assert speaker.put(f"takes/{TAKE}?picture={picture}", content=WAV).status_code == 403
    assert not recorder.store.register().speakers and not recorder.store.rows(TAKES)


def test_only_the_linguist_hears_takes(recorder):
    speak(recorder, 1)
    speaker, linguist = clients(recorder, speak(recorder, 0))
    audio, register = recorder.store.rows(TAKES)[0]["audio"], recorder.store.register()
    assert linguist.get(f"sound?audio={audio}").content == WAV
    for address in audio, f"sound?audio={audio}", f"http://127.0.0.1/linguist/{register.link}/sound?audio={audio}":
        assert speaker.get(address).status_code == 404
    assert linguist.get("sound?audio=.record/speakers.json").status_code == 403
    seen = speaker.get("").text + speaker.get("me").text + speaker.post("next").text
    assert register.token not in seen and register.speakers[0].key not in seen


def test_bad_uploads_are_refused_with_a_reason(recorder):
    speaker, _ = clients(recorder, speak(recorder, 0))
    address = f"takes/{TAKE}?picture={speaker.post('next').json()['id']}"
    assert speaker.put(address, content=bytes(MAX_UPLOAD + 1)).status_code == 413
    assert speaker.put(address, content=hum(seconds=121, rate=8000).to_wav_bytes()).status_code == 413
    assert speaker.put(address, content=b"words").json()["key"] == "not_sound"
    assert speaker.put(address, content=hum(level=0).to_wav_bytes()).json()["key"] == "silent"
    assert speaker.post("photo", content=b"words").json()["key"] == "not_picture"
    assert not list(recorder.store.folder.rglob("*.wav"))


def test_a_full_disk_confirms_nothing(recorder, monkeypatch, caplog):
    speaker, _ = clients(recorder, speak(recorder, 0))
    address = f"takes/{TAKE}?picture={speaker.post('next').json()['id']}"
    with monkeypatch.context() as patch:
        patch.setattr(recording, "_LEAST_FREE", float("inf"))
        assert speaker.put(address, content=WAV).status_code == 503
    assert "nearly full" in caplog.text and not recorder.store.rows(TAKES)
    assert speaker.put(address, content=WAV).status_code == 200


def test_the_linguist_types_names_and_deletes(recorder, tmp_path, cli):
    _, linguist = clients(recorder, speak(recorder, 2))
    first, second = (row["audio"] for row in recorder.store.rows(TAKES))
    typed = {"caption": "='ó:kwa <b>ǂ'an</b>", "translation": 'Ce "singe", là'}
    for column, text in typed.items():
        linguist.put("cell", json={"audio": first, "column": column, "text": text}).raise_for_status()
    linguist.put("speakers/S1/name", json={"name": "Ana"}).raise_for_status()
    assert "<b>ǂ" not in linguist.get("").text and first not in linguist.get("?untyped=true").text
    linguist.delete(f"take?audio={second}").raise_for_status()
    assert not (recorder.store.folder / second).exists()
    assert cli("check", tmp_path / "takes", "--table", tmp_path / "out.csv").code == 0
    (row,) = read_table(tmp_path / "out.csv", {"speaker": ()}, others=True)
    assert (typed | {"speaker": "Ana", "consent": "yes"}).items() <= row.items()


def test_a_correction_by_ear_joins_the_corpus(tmp_path):
    recorder = open_recorder(tmp_path, Captioner("en", any_kind=True))
    speaker, linguist = clients(recorder, speak(recorder, 0))
    shown = speaker.post("next").json()
    assert shown["said"]["text"] and shown["said"]["sound"].startswith("data:audio/wav")
    for verdict in "right", "wrong":
        speaker.put(f"verdicts/{shown['id']}?verdict={verdict}").raise_for_status()
    speaker.put(f"takes/{TAKE}?picture={shown['id']}&verdict=wrong", content=WAV).raise_for_status()
    assert [(row["verdict"], row["said"]) for row in recorder.store.rows(VERDICTS)] == [
        ("wrong", shown["said"]["text"])
    ]
    assert "0 of 1" in linguist.get("").text
    (picture,) = read_corpus(tmp_path / "takes").pictures
    assert [caption.corrected for caption in picture.captions] == [True]


def test_a_transcription_that_looks_like_a_list_is_one_text(recorder, tmp_path, cli):
    _, linguist = clients(recorder, speak(recorder, 1))
    cell = {"audio": recorder.store.rows(TAKES)[0]["audio"], "column": "caption", "text": '["ŋa", "ba"]'}
    linguist.put("cell", json=cell).raise_for_status()
    assert cli("check", tmp_path / "takes", "--table", tmp_path / "out.csv").code == 0
    for corpus in tmp_path / "takes", tmp_path / "out.csv":
        assert [caption.text for caption in read_corpus(corpus).captions] == [cell["text"]]


def test_only_the_linguist_s_own_step_undoes_a_withdrawal(recorder):
    speaker, linguist = clients(recorder, speak(recorder, 1, ["train", "share"]))
    (take,) = recorder.store.rows(TAKES)
    speaker.delete("consent").raise_for_status()
    assert speaker.put("consent", json={"consent": EVERYTHING}).json()["key"] == "withdrawn"
    for method in "PUT", "DELETE":  # a box in a view that was opened earlier
        assert linguist.request(method, "speakers/S1/consent/share").json()["key"] == "withdrawn"
    assert speaker.get("me").json()["withdrawn"]
    assert take["audio"] in linguist.get("").text and linguist.get(f"sound?audio={take['audio']}").content == WAV
    assert speaker.delete("speakers/S1/withdrawal").status_code == 404
    linguist.delete("speakers/S1/withdrawal").raise_for_status()
    assert [one.consent for one in read_corpus(recorder.store.folder).captions] == [{"train", "share"}]


def test_one_name_merges_only_when_asked_and_then_no_beats_yes(recorder):
    _, linguist = clients(recorder, speak(recorder, 1))
    speak(recorder, 1, ["train"])
    linguist.put("speakers/S1/name", json={"name": "Maria"}).raise_for_status()
    assert linguist.put("speakers/S2/name", json={"name": "maria"}).json()["key"] == "same_name"
    assert [one.label for one in recorder.store.register().speakers] == ["Maria", "S2"]
    linguist.put("speakers/S2/name", json={"name": "maria", "merge": True}).raise_for_status()
    assert [one.consent for one in recorder.store.register().speakers] == [["train"]] * 2


def test_a_moved_or_deleted_take_is_not_stored_again(recorder):
    speaker, linguist = clients(recorder, speak(recorder, 0))
    address = f"takes/{TAKE}?picture={speaker.post('next').json()['id']}"
    speaker.put(address, content=WAV)
    stale = (recorder.store.folder / TAKES).read_bytes()
    audio = recorder.store.rows(TAKES)[0]["audio"]
    linguist.post("moves", json={"takes": [audio], "speaker": "new"}).raise_for_status()
    (recorder.store.folder / TAKES).write_bytes(stale)
    speaker.put(address, content=WAV).raise_for_status()
    assert [(row["speaker"], row["consent"]) for row in recorder.store.rows(TAKES)] == [("S2", "no")]
    linguist.delete(f"take?audio={audio}").raise_for_status()
    speaker.put(address, content=WAV).raise_for_status()
    assert not recorder.store.rows(TAKES)


def test_a_stale_cell_does_not_narrow_what_a_speaker_has_widened(recorder):
    speaker, _ = clients(recorder, speak(recorder, 1, ["train"]))
    stale = (recorder.store.folder / TAKES).read_bytes()
    speaker.put("consent", json={"consent": EVERYTHING}).raise_for_status()
    (recorder.store.folder / TAKES).write_bytes(stale)
    assert set(speaker.get("me").json()["consent"]) == set(EVERYTHING)


def test_going_on_from_a_transcribed_page_passes_over_no_take(recorder):
    _, linguist = clients(recorder, speak(recorder, 1))
    (row,) = recorder.store.rows(TAKES)
    recorder.store.save_rows(TAKES, rows := [row | {"audio": f"audio/S1/{n}.wav"} for n in range(70)])
    query, typed = "?untyped=true", []
    while query:
        page = linguist.get(query).text
        typed += re.findall(r'data-audio="(.*?)"', page)
        recorder.store.save_rows(TAKES, [row | {"caption": "ba" * (row["audio"] in typed)} for row in rows])
        query = html.unescape("".join(re.findall(r'href="([^"]*)#takes"><svg class="icon icon-next', page)))
    assert typed == [row["audio"] for row in rows]


def test_the_code_is_dark_on_light_in_any_terminal(capsys):
    _show_to_phones("https://127.0.0.1/r/link/", [])
    *code, advice, _ = capsys.readouterr().out.splitlines()
    assert code[0].count("█") > 25 and all(line.startswith("\x1b[38;5;231m\x1b[48;5;16m") for line in code)
    assert "mobile data" in advice


def test_ten_speakers_lose_and_double_nothing_when_the_server_is_killed(tmp_path):
    arguments = tmp_path / "pictures", "--out", tmp_path / "takes", "--host", "127.0.0.1", "--port"
    pictures = list(open_recorder(tmp_path).offers.paths)
    confirmed, unanswered, over = {}, [], threading.Event()
    trusting = ssl.create_default_context()
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE

    def speaker(number, link):
        def ask(method, address, **body):
            while not over.is_set():
                try:
                    return client.request(method, address, **body).raise_for_status().json()
                except httpx.TransportError:
                    unanswered.append(address)
                    time.sleep(0.3)
            raise TimeoutError

        headers = {"X-Speaker": secrets.token_hex(16)}
        with httpx.Client(base_url=link, headers=headers, verify=trusting, trust_env=False, timeout=60) as client:
            ask("PUT", "consent", json={"consent": EVERYTHING})
            for picture in pictures:
                take, wav = secrets.token_hex(6), hum(200 + 30 * number + len(confirmed)).to_wav_bytes()
                ask("PUT", f"takes/{take}?picture={picture}", content=wav)
                confirmed[take] = wav

    def stored():
        corpus = read_corpus(tmp_path / "takes")
        paths = [caption.audio.path for picture in corpus.pictures for caption in picture.captions]
        assert len(paths) == len(set(paths))
        return {path.stem[-12:]: path.read_bytes() for path in paths}

    with ThreadPoolExecutor(10) as pool:
        try:
            port, work = 0, []
            for enough in 10, 30, 60:
                with record_server(*arguments, port) as (_, link, _):
                    port = httpx.URL(link).port
                    work = work or [pool.submit(speaker, number, link) for number in range(10)]
                    while len(confirmed) < enough and not all(one.done() for one in work):
                        time.sleep(0.01)
                    if enough == 60:
                        [one.result() for one in work]
                assert confirmed.copy().items() <= stored().items()
        finally:
            over.set()
    assert stored() == confirmed and len(confirmed) == len(list(tmp_path.glob("takes/audio/*/[!.]*"))) == 60
    assert any(address.startswith("takes/") for address in unanswered), "no kill hit an upload"
