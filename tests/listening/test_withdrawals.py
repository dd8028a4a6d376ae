"""A withdrawal reaches drafts, recognisers, codebooks, voices and studies, wherever they were moved."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from support.field import open_recorder, speak
from support.tones import record

from seesay.consent import TAKES
from seesay.fieldwork.consent import set_consent
from seesay.files.tables import read_table, write_table
from seesay.listening import ctc_network, learnt_recogniser
from seesay.models.folder import open_model, write_info
from seesay.models.narrator import narrator_of
from seesay.study.database import Study
from seesay.web.study_app import study_app

TESTS = Path(__file__).parents[1]
TINY = ["--set", "speech_model=random/tiny"]
WORDS = {"S1": ["mia", "sua", "sami"], "S2": ["mau", "sumi", "isa"]}


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Two whistling speakers, with six transcribed takes each."""
    monkeypatch.setenv("SEESAY_MODELS", str(TESTS / "listening/recogniser-format-1"))
    monkeypatch.setattr(ctc_network, "_MOST_STEPS", 60)
    monkeypatch.setattr(ctc_network, "_BATCH_FRAMES", 100)
    recorder, chance = open_recorder(tmp_path), np.random.default_rng(0)
    for _ in WORDS:
        speak(recorder, 6)
    rows = recorder.store.rows(TAKES)
    for row in rows:
        row["caption"] = " ".join(chance.choice(WORDS[row["speaker"]], 7))
        record(recorder.store.folder / row["audio"], "__" + row["caption"].replace(" ", "") + "_")
    recorder.store.save_rows(TAKES, rows)
    return recorder.store


@pytest.fixture
def model(tmp_path):
    copy = shutil.copytree(TESTS / "fixtures/model-format-1", tmp_path / "model")
    write_info(copy, open_model(copy).info.model_copy(update={"kind": "words", "language": "und"}))
    return copy


def withdraw(store):
    return "\n".join(set_consent(store, "S2", [], withdrawn=True))


def speakers(path):
    return {row["speaker"] for row in read_table(path, {"speaker": ()})}


def test_withdrawn_speech_is_not_drafted_however_it_is_named(cli, store, tmp_path):
    draft = ["--recogniser", TESTS / "listening/recogniser-format-1/saved", "--overwrite", "--out"]
    shutil.copytree(store.folder / "audio", tmp_path / "copied/audio")
    assert cli("transcribe", store.folder, *draft, tmp_path / "early.tsv").code == 0
    early = (tmp_path / "early.tsv").read_text("utf-8").replace("takes/audio", "audio")
    write_table(tmp_path / "bare.tsv", ["audio"], [[path] for path in store.folder.glob("audio/*/*")])
    (tmp_path / "copied/early.tsv").write_text(early.replace("image\t", "about\t", 1), "utf-8")
    withdraw(store)
    for source in (store.folder, store.folder / "audio", "early.tsv", "copied/early.tsv", "bare.tsv"):
        outcome = cli("transcribe", tmp_path / source, *draft, tmp_path / "late.tsv")
        assert (outcome.code, speakers(tmp_path / "late.tsv")) == (0, {"S1"}), outcome.err
    take = next(store.folder.glob("audio/S2/*"))
    assert "record of consent" in cli("transcribe", take, *draft, tmp_path / "one.eaf").err


@pytest.mark.parametrize("kind", ["recogniser", "codebook"])
def test_what_learnt_from_a_withdrawn_speaker_is_refused(cli, store, tmp_path, kind):
    record(tmp_path / "other.wav", "__samimia_")
    made = tmp_path / ("saved" if kind == "recogniser" else "a.units.safetensors")
    making = ["--learn", store.folder, "--save", made]
    if kind == "codebook":
        making = [store.folder, "--units", 5, "--out", tmp_path / "a.tsv"]
    assert cli("transcribe", *making, *TINY).code == 0
    using = [tmp_path / "other.wav", f"--{kind}", made.rename(tmp_path / "moved"), "--overwrite", "--out"]
    set_consent(store, "S2", ["train"])
    assert cli("transcribe", *using, tmp_path / "b.tsv").code == 0
    told = withdraw(store)
    if kind == "recogniser":
        assert f"the recogniser {made}" in told
    outcome = cli("transcribe", *using, tmp_path / "c.tsv")
    assert "Make it again: seesay transcribe" in outcome.err and not (tmp_path / "c.tsv").exists()


def test_a_withdrawal_while_learning_stops_the_saving(cli, store, tmp_path, monkeypatch):
    count = learnt_recogniser.count_grams
    monkeypatch.setattr(learnt_recogniser, "count_grams", lambda said: (withdraw(store), count(said))[1])
    outcome = cli("transcribe", "--learn", store.folder, "--save", tmp_path / "saved", *TINY)
    assert "has withdrawn" in outcome.err and not (tmp_path / "saved").exists()


def test_a_withdrawn_voice_is_refused_until_it_is_made_again(cli, store, model, tmp_path):
    assert cli("voice", store.folder, "--model", model, "--speaker", "S2").code == 0
    write_table(tmp_path / "c.csv", ["image", "caption"], [("red-circle", "mau"), ("blue-circle", "isa")])
    create = ["study", "create", tmp_path / "c.csv", "--images", tmp_path / "pictures", "--listen", "--model", model]
    assert cli(*create, "--out", tmp_path / "early").code == 0
    with Study(tmp_path / "early") as study:
        client, sound = TestClient(study_app(study)), f"/media/{study.lists[1][0].audio}"
        assert client.get(sound).status_code == 200
        assert f"the study {tmp_path / 'early'}" in withdraw(store)
        assert client.get(sound).status_code == 403
    assert "Make it again" in cli(*create, "--out", tmp_path / "late").err and not (tmp_path / "late").exists()
    assert cli("voice", store.folder, "--model", model, "--overwrite", "--speaker", "S2").code != 0
    assert "that of S1" in cli("voice", store.folder, "--model", model, "--overwrite").err
    assert narrator_of(open_model(model)).speak_text("mia").seconds > 0.3
    assert cli(*create, "--out", tmp_path / "late").code == 0


def test_a_voice_s_notice_holds_on_a_computer_that_knows_no_speaker(cli, store, model, tmp_path, new_computer):
    assert cli("voice", store.folder, "--model", model, "--speaker", "S2").code == 0
    withdraw(store)
    new_computer()
    assert "Make it again" in cli("speak", "--text", "mia", "--model", model, "--out", tmp_path / "a.wav").err


def test_raters_do_not_hear_a_model_that_may_not_be_shared(cli, store, model, tmp_path):
    write_info(model, open_model(model).info.model_copy(update={"shareable": False}))
    places = ["--images", tmp_path / "pictures", "--out", tmp_path / "s"]
    write_table(tmp_path / "c.csv", ["image", "caption"], [("red-circle", "mau")])
    outcome = cli("study", "create", tmp_path / "c.csv", *places, "--listen", "--model", model)
    assert "has not agreed that they be shared" in outcome.err and not (tmp_path / "s").exists()


def test_a_study_stops_showing_withdrawn_words_and_keeps_its_ratings(cli, store, tmp_path):
    places = ["--images", store.folder, "--out", tmp_path / "s", "--controls", 0, "--list-size", 12]
    assert cli("study", "create", store.folder / TAKES, *places).code == 0
    with Study((tmp_path / "s").rename(tmp_path / "moved")) as study:
        client = TestClient(study_app(study, "C0DE"))
        page = client.post("/start", data={"rater": "anna"})
        finished = client.post("/start", data={"rater": "ben"}).url.params["ticket"]
        for place in range(1, 13):
            client.post(f"/rate?ticket={finished}&place={place}", data={"overall": 5, "objects": 3, "actions": 2})
        withdraw(store)
        for refused in (client.get(page.url), client.get("/?person=next"), client.post("/start", data={"rater": "c"})):
            assert refused.status_code == 403 and "no list for you" in refused.text
        assert "C0DE" in client.get(f"/rate?ticket={finished}").text
    for command in (["serve"], ["export", "--format", "sheet"]):
        assert "Make it again: seesay study create" in cli("study", *command, study.path).err
    assert "5.00" in cli("study", "report", study.path, "--out", tmp_path / "out").out
    assert "12 rows" in cli("study", "export", study.path, "--out", tmp_path / "out/ratings.csv").err
    written = "".join(path.read_text("utf-8") for path in (tmp_path / "out").iterdir())
    assert not any(item.text in written for item in study.items.values())
