"""What seesay 0.1.0 stored opens whole, and its withdrawals hold."""

import json
import shutil
from pathlib import Path

import pytest
from support.village import heard

import seesay
from seesay.corpus.read import read_corpus
from seesay.fieldwork import consent
from seesay.fieldwork.store import Store

FIXTURE = Path(__file__).parents[1] / "fixtures/record-format-1"
ALL = {"train", "voice", "share"}


@pytest.fixture
def field(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "field")
    made = folder / "takes/.record/made.json"
    made.write_text(made.read_text().replace("/tmp/field", json.dumps(str(folder))[1:-1]))
    return folder


def said(corpus, **options):
    return {c.text: (c.speaker, c.consent) for c in read_corpus(corpus, **options).captions if c.audio}


@pytest.mark.parametrize("name", ["takes", "table.csv"])
def test_the_folder_and_its_table_open_whole_and_keep_the_withdrawal(field, name):
    allowed = {"nana": ("Ana", ALL), "soso": ("S2", {"train"}), "kiki": ("Cy", set())}
    whole = {f"{word} {end}": own for word, own in allowed.items() for end in ("ma", "mu")}
    assert said(field / name, withdrawn=True) == whole
    assert said(field / name).keys() == whole.keys() - {"kiki ma", "kiki mu"}


def test_its_speakers_and_links_stay(field):
    before = json.loads((field / "takes/.record/speakers.json").read_text())
    store = Store.open_or_create(field / "takes")
    consent.answer(store, before["speakers"][1]["key"], ["train", "share"])
    register = store.register()
    assert (register.link, register.token) == (before["link"], before["token"])
    assert [(one.label, one.uses) for one in register.speakers] == [
        ("Ana", ALL),
        ("S2", {"train", "share"}),
        ("Cy", set()),
    ]
    assert len(store.rows("captions.csv")) == 6
    assert "model-with-cy" in consent.to_remake(store, register.called("Cy"))[0]


def test_its_model_speaks_and_its_marked_model_refuses(field, cli):
    picture = field / "takes/pictures/red-square.png"
    description = seesay.load(field / "model").describe(picture)
    assert description.text == "nana ma" and heard(description.speak().to_wav_bytes()) == {"Ana"}
    assert cli("describe", picture, "--model", field / "model-with-cy").code == 1


def test_a_new_withdrawal_reaches_its_model_and_its_table(field, cli):
    picture = field / "takes/pictures/red-square.png"
    assert str(field / "model") in cli("record", "--out", field / "takes", "--withdraw", "Ana").out
    assert cli("describe", picture, "--model", field / "model").code == 1
    assert said(field / "table.csv").keys() == {"soso ma", "soso mu"}
    consent.undo_withdrawal(Store(field / "takes"), "Ana")
    assert [cli("describe", picture, "--model", field / name).code for name in ("model", "model-with-cy")] == [0, 1]


def test_its_model_is_followed_once_the_folder_has_been_read(field, cli):
    cli("check", field / "takes")
    moved = (field / "model").rename(field / "moved")
    cli("record", "--out", field / "takes", "--withdraw", "Ana")
    assert cli("describe", field / "takes/pictures/red-square.png", "--model", moved).code == 1
