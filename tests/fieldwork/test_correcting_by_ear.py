"""Recording with a model that was trained on the same folder, and training it again."""

import secrets

import numpy as np
import pytest
from support.field import hum, open_recorder, speak

import seesay
from seesay.captioner import Captioner
from seesay.fieldwork import consent, recording, review
from seesay.fieldwork.store import TAKES


@pytest.fixture
def train(tmp_path, cli):
    def run(corpus=tmp_path / "takes"):
        trained = cli("train", corpus, "--out", tmp_path / "model", "--recipe", "nearest", "--overwrite")
        assert trained.code == 0, trained.err
        return open_recorder(tmp_path, Captioner(tmp_path / "model", any_kind=True))

    return run


def judge(recorder, key, picture, verdict, pitch):
    recorder.judge(key, picture, verdict)
    recorder.keep(key, secrets.token_hex(6), picture, hum(pitch).to_wav_bytes(), verdict)


def pitch_of(recorder, picture):
    sound = recorder.captioner.describe(recorder.offers.paths[picture]).speak()
    spectrum = np.abs(np.fft.rfft(sound.samples, 10 * sound.rate))
    return round(spectrum.argmax() / 10, -1)


def test_the_newest_correction_answers_and_a_speaker_can_redo_their_own(tmp_path, train, monkeypatch, cli):
    minutes = iter(range(60))
    monkeypatch.setattr(recording, "now", lambda: f"2026-03-01T10:{next(minutes):02}:00+01:00")
    recorder = open_recorder(tmp_path)
    speak(recorder, 6)
    first, second = speak(recorder, 0), speak(recorder, 0)
    recorder = train()
    picture = recorder.next_picture(first).id
    for other in recorder.offers.paths.keys() - {picture}:
        recorder.skip(first, other)
        recorder.skip(second, other)
    for key, pitch in (first, 300), (second, 400), (first, 500):
        assert recorder.next_picture(key).id == picture
        judge(recorder, key, picture, "wrong", pitch)
        assert recorder.next_picture(key) is None
        recorder = train()
        assert pitch_of(recorder, picture) == pitch
    assert cli("check", tmp_path / "takes", "--table", tmp_path / "all.csv").code == 0
    assert pitch_of(train(tmp_path / "all.csv"), picture) == 500


def test_a_right_answer_that_is_said_again_keeps_its_text_until_that_is_withdrawn(tmp_path, train):
    recorder = open_recorder(tmp_path)
    speak(recorder, 6)
    for row in recorder.store.rows(TAKES):
        review.write_cell(recorder.store, row["audio"], "caption", f"Ndé {row['image'][9:-4].replace('-', ' ')}.")
    key = speak(recorder, 3)
    recorder = train()
    shown = recorder.next_picture(key)
    path = recorder.offers.paths[shown.id]
    judge(recorder, key, shown.id, "right", 400)
    recorder = train()
    assert recorder.captioner.describe(path).text == shown.said.text and shown.said.text.startswith("Ndé")
    assert pitch_of(recorder, shown.id) == 400
    consent.set_consent(recorder.store, "S1", [], withdrawn=True)
    assert not train().captioner.describe(path).text
    consent.erase(recorder.store, "S1")
    files = (file for file in recorder.store.folder.rglob("*") if file.is_file())
    assert not [file for file in files if "Ndé".encode() in file.read_bytes()]


def test_the_model_falls_silent_when_its_speaker_withdraws(tmp_path, train, caplog):
    recorder = open_recorder(tmp_path)
    withdrawing, _, listener = speak(recorder, 6), speak(recorder, 6, pitch=400), speak(recorder, 0)
    recorder = train()
    shown = recorder.next_picture(listener)
    assert shown.said
    audio = recorder.store.rows(TAKES)[0]["audio"]
    assert str(tmp_path / "model") in consent.made_of(recorder.store, audio)[0]

    consent.answer(recorder.store, withdrawing, [], withdrawn=True)
    again = recorder.next_picture(listener)
    assert again.id == shown.id and not again.said and "go on without the model" in caplog.text
    assert str(tmp_path / "model") in review.progress(recorder).speakers[0].to_remake[0]
    with pytest.raises(seesay.SeesayError, match="seesay train"):
        open_recorder(tmp_path, Captioner(tmp_path / "model"))

    train()
    assert not review.progress(recorder).speakers[0].to_remake
    assert recorder.next_picture(listener).said and pitch_of(recorder, shown.id) == 400


def test_moving_a_take_to_somebody_who_refuses_stops_its_model(tmp_path, train):
    recorder = open_recorder(tmp_path)
    speak(recorder, 6), speak(recorder, 0, [])
    model = train().captioner
    told = consent.move_takes(recorder.store, [recorder.store.rows(TAKES)[0]["audio"]], "S2")
    assert str(tmp_path / "model") in told[0]
    with pytest.raises(seesay.SeesayError, match="seesay train"):
        model.require()
    assert train().next_picture(speak(recorder, 0)).said
