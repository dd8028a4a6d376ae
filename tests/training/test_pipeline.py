import errno
import json
import shutil

import numpy as np
import pytest
from support.models import TINY, draw_shape, tiny_arguments, train_tiny

import seesay
from seesay.files.tables import read_table, write_table
from seesay.models.folder import open_model
from seesay.training.networks import loop
from seesay.training.networks import loop as checkpoints
from seesay.training.recipes import decoder
from seesay.training.request import Request


def said(model, colour, shape):
    return seesay.load(model).describe(draw_shape(colour, shape, "new"))


def test_a_model_learns_to_name_new_pictures(shapes_model):
    assert said(shapes_model, "red", "circle").text == "A red circle on the page."
    assert said(shapes_model, "blue", "square").text == "A blue square on the page."


def test_the_folder_has_a_card_and_curves_and_no_trace_of_the_trainer(shapes, shapes_model):
    assert len(read_table(shapes_model / "curves.csv", {"dev_cider": ["dev_cider"]}).rows) == 8
    card = (shapes_model / "README.md").read_text()
    assert "--recipe words" in card and "| 18 | 54 |" in " ".join(card.split())
    assert not shapes_model.with_name("shapes.training").exists()
    for path in shapes_model.iterdir():
        assert path.suffix not in (".pt", ".pkl", ".bin")
        assert str(shapes.parent.parent).encode() not in path.read_bytes()


def test_a_phone_model_learns_from_pronounced_text(shapes, tmp_path):
    description = said(train_tiny(shapes, tmp_path / "m", "phones", epochs=12), "green", "circle")
    assert "G R IY N S ER K AH L" in description.phones
    assert description.tokens == description.phones.split()
    assert "green circle" in description.text


def test_text_without_pictures_teaches_a_pairing_that_no_picture_shows(shapes, tmp_path, cli):
    text = tmp_path / "text.tsv"
    text.write_text("id\tcaption\n" + "".join(f"{n}\ta yellow circle on the page\n" for n in range(12)))
    settings = tiny_arguments(epochs=20, text_noise=0.5, grid_dropout=0.7)
    assert cli("train", shapes, "--recipe=words", "--out", tmp_path / "m", "--text", text, *settings).code == 0
    found = seesay.load(tmp_path / "m").describe(draw_shape("yellow", "circle", "new"), best=3)
    assert "A yellow circle on the page." in [caption.text for caption in [found, *found.alternatives]]
    assert "| text.tsv | none | 12 |" in " ".join((tmp_path / "m" / "README.md").read_text().split())


def test_text_can_be_mapped_by_n_grams_for_any_language(shapes, tmp_path, cli):
    text = tmp_path / "text.tsv"
    text.write_text("id\tcaption\n" + "".join(f"{n}\ta big red circle on the page\n" for n in range(5)))
    settings = tiny_arguments(epochs=2, text_map="ngrams")
    assert cli("train", shapes, "--recipe=words", "--out", tmp_path / "m", "--text", text, *settings).code == 0
    assert "big" in open_model(tmp_path / "m").info.vocabulary


def test_text_is_learnt_only_with_consent_and_a_refusal_to_share_it_is_kept(shapes, tmp_path):
    rows = [[1, "a big circle", "Ana", "train"], [2, "a secret square", "Bea", "no"]]
    write_table(tmp_path / "text.tsv", ["id", "caption", "speaker", "consent"], rows)
    settings = TINY | {"text_map": "ngrams"}
    seesay.train(shapes, tmp_path / "m", text=tmp_path / "text.tsv", epochs=1, settings=settings)
    info = open_model(tmp_path / "m").info
    assert ("big" in info.vocabulary, "secret" in info.vocabulary, info.shareable) == (True, False, False)


def test_text_is_refused_at_once_if_the_chosen_recipe_cannot_use_it(shapes, tmp_path, cli):
    write_table(tmp_path / "units.tsv", ["image", "units"], [[shapes.parent / "red-circle-0.png", "u1 u2"]])
    outcome = cli("train", tmp_path / "units.tsv", "--text", shapes, "--out", tmp_path / "m")
    assert outcome.code == 2 and "--text works with" in outcome.err


def test_the_cards_command_hides_names_and_folders_only(tmp_path):
    def shown(**settings):
        return Request([tmp_path], "words", tmp_path / "m", settings=settings).command(["c"]).split()[-1]

    assert shown(speaker=",".join(["Anabela"] * 50)) == "speaker=NAME"
    assert shown(speaker="none") == "speaker=none"
    assert shown(inventory=str(tmp_path / "letters.csv")) == "inventory=letters.csv"
    assert shown(speech_model="openai/whisper-base") == "speech_model=openai/whisper-base"


def test_the_search_is_chosen_on_dev_when_dev_is_large_enough(shapes, tmp_path, cli, monkeypatch):
    monkeypatch.setattr(decoder, "_SMALLEST_TUNING_SET", 6)
    monkeypatch.setattr(decoder, "_TYPICALITIES", (-3.0, 1.0))
    outcome = cli("train", shapes, "--recipe=words", "--out", tmp_path / "m", *tiny_arguments(epochs=25))
    search = open_model(tmp_path / "m").info.search
    assert search.typicality == 1.0, outcome.err

    # Two captions in three begin with "a"; the untypical one begins with "there is".
    odd = seesay.Captioner(tmp_path / "m", search={"typicality": -3, "steer": 0, "check": 0, "consensus": 0})
    assert odd.describe(draw_shape("red", "circle", "new")).text.startswith("There is")
    assert said(tmp_path / "m", "red", "circle").text.startswith("A red")


def stop_at_step(monkeypatch, count):
    steps, step = iter(range(count)), loop.Trainer._step

    def stopping(trainer, examples):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return step(trainer, examples)

    monkeypatch.setattr(loop.Trainer, "_step", stopping)
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)


def test_a_stopped_run_resumes_and_ends_with_the_same_weights(shapes, shapes_model, tmp_path, monkeypatch, cli):
    out = tmp_path / "m"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at_step(patch, 17)
        train_tiny(shapes, out)
    assert not out.exists()

    assert "has not finished" in cli("describe", shapes.parent, "--model", out).err
    other = cli("train", shapes, "--recipe=words", "--out", out, *tiny_arguments(seed=1))
    assert other.code == 1 and "other data or settings" in other.err
    resumed = cli("train", shapes, "--recipe=words", "--out", out, *tiny_arguments())
    assert "Resuming after 2 epochs and 3 steps" in resumed.err
    assert open_model(out).info.graphs == open_model(shapes_model).info.graphs


def test_a_full_disk_keeps_the_last_checkpoint(shapes, tmp_path, monkeypatch, cli):
    command = ("train", shapes, "--recipe=words", "--out", tmp_path / "m", *tiny_arguments(epochs=3))
    write, room = type(tmp_path).write_bytes, iter([True])

    def filling(path, data):
        if path.suffix == ".pt" and not next(room, False):
            write(path, data[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(type(tmp_path), "write_bytes", filling)
        full = cli(*command)
    assert full.code == 1 and "No space left" in full.err
    assert not list(checkpoints.Checkpoints(tmp_path / "m").folder.glob(".*"))
    again = cli(*command)
    assert again.code == 0 and "Resuming after 1 epochs" in again.err


def test_a_finished_model_is_replaced_only_when_told(shapes, shapes_model, tmp_path, cli):
    out = shutil.copytree(shapes_model, tmp_path / "m")
    command = ("train", shapes, "--recipe=words", "--out", out, *tiny_arguments(epochs=1))
    out.rename(tmp_path / "m.seesay-replaced")  # as a kill may leave it
    refused = cli(*command)
    assert refused.code == 1 and "--overwrite" in refused.err
    assert open_model(out).info == open_model(shapes_model).info
    (out / "notes.txt").write_text("mine")
    assert f"did not write {out / 'notes.txt'}" in cli(*command, "--overwrite").err
    (out / "notes.txt").unlink()
    assert cli(*command, "--overwrite").code == 0
    assert open_model(out).info.graphs != open_model(shapes_model).info.graphs
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_a_users_folder_named_like_the_checkpoints_is_left_whole(shapes, tmp_path, cli):
    corpus = shutil.copytree(shapes.parent, tmp_path / "m.training")
    outcome = cli("train", corpus / shapes.name, "--recipe=words", "--out", tmp_path / "m", *tiny_arguments(epochs=1))
    assert outcome.code == 0
    assert {path.name for path in corpus.iterdir()} == {path.name for path in shapes.parent.iterdir()}


def test_a_folder_of_other_things_is_never_replaced(shapes, tmp_path, cli):
    (tmp_path / "notes.txt").write_text("mine")
    refused = cli("train", shapes, "--recipe=words", "--out", tmp_path, "--overwrite")
    assert refused.code == 1 and "not a model folder" in refused.err
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--recipe=poems"], "no recipe 'poems'"),
        (["--recipe=words", "--set", "wdth=64"], "no setting 'wdth'"),
        (["--recipe=words", "--set", "width=100"], "multiple of 64"),
        (["--recipe=words", "--set", "width"], "key=value"),
        (["--recipe=words", "--epochs=0"], "epochs=0"),
        (["--recipe=words", "--language=no such"], "language"),
        (["--recipe=words", "--encoder=eyes"], "no encoder 'eyes'"),
        (["--recipe=nic", "--text=t.tsv"], "--text works with"),
    ],
)
def test_wrong_settings_stop_before_any_work(shapes, tmp_path, cli, options, message):
    outcome = cli("train", shapes, "--out", tmp_path / "m", *options)
    assert outcome.code == 2 and message in outcome.err
    assert not list(tmp_path.iterdir())


def test_a_broken_training_picture_is_named_and_left_out(shapes, tmp_path, cli):
    corpus = shutil.copytree(shapes.parent, tmp_path / "corpus")
    (corpus / "red-circle-0.png").write_bytes(b"not a picture")
    outcome = cli("train", corpus / shapes.name, "--recipe=words", "--out", tmp_path / "m", *tiny_arguments(epochs=1))
    assert outcome.code == 0 and "red-circle-0.png" in outcome.err and "51 captions and 17 pictures" in outcome.err


def test_confidence_is_null_when_dev_is_too_small(shapes, shapes_model, cli):
    assert (
        json.loads(cli("describe", shapes.parent / "red-circle-4.png", "--model", shapes_model, "--json").out)[
            "confidence"
        ]
        is None
    )


def test_shares_of_a_batch_are_disjoint_and_whole():
    batch = np.arange(10, 21)
    assert sorted(np.concatenate([loop.share(batch, rank, 3) for rank in range(3)])) == batch.tolist()
