"""From pictures and whistled recordings to a model that whistles, by each route."""

import shutil

import pytest
from support.models import tiny_arguments, train_tiny, write_shapes_corpus
from support.tones import hear, record, write_tiny_recogniser

from seesay.captioner import Captioner
from seesay.files.tables import write_table
from seesay.models.folder import open_model

WORDS = {"red": "ma", "green": "mi", "blue": "mu", "circle": "sa", "square": "si"}


def said(picture):
    return "".join(WORDS[word] for word in picture.stem.split("-")[:2])


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = write_shapes_corpus(tmp_path_factory.mktemp("whistled")).parent
    write_tiny_recogniser(folder / "tiny")
    rows = []
    for picture in sorted(folder.glob("*-[0-3].png")):
        for speaker in ("Anabela", "Benedito"):
            name = f"audio/{picture.stem}-{speaker}.wav"
            record(folder / name, said(picture))
            rows.append([picture.name, name, speaker, "dev" if picture.stem.endswith("3") else "train"])
    (folder / "audio" / "broken.wav").write_text("RIFF")
    rows.append(["red-circle-0.png", "audio/broken.wav", "Anabela", "train"])
    write_table(folder / "spoken.tsv", ["image", "audio", "speaker", "split"], rows)
    return folder / "spoken.tsv"


@pytest.fixture(scope="module")
def model(corpus):
    settings = {"speech_model": corpus.parent / "tiny", "units": 5, "speaker": "Anabela", "language": "mdw"}
    return train_tiny(corpus, corpus.parent / "model", "units", epochs=14, **settings)


def assert_describes_aloud(model, corpus):
    captioner = Captioner(model, any_kind=True)
    for picture in (corpus.parent / "red-circle-4.png", corpus.parent / "blue-square-4.png"):
        assert hear(captioner.narrator.speak(captioner.describe(picture).pieces)) == said(picture)


def test_pictures_and_recordings_alone_give_a_model_that_speaks(model, corpus):
    assert_describes_aloud(model, corpus)


def test_the_voice_is_one_speakers_and_the_card_says_so_without_a_name(model, corpus):
    card = (model / "README.md").read_text()
    assert "real person's speech.** Its voice is 0.3 minutes" in card  # 18 of the 48 recordings
    assert not any(b"Anabela" in file.read_bytes() for file in model.rglob("*") if file.is_file())


def test_training_does_not_start_until_a_speaker_is_chosen(cli, corpus, tmp_path):
    outcome = cli("train", corpus, "--recipe", "units", "--out", tmp_path / "model")
    assert (outcome.code, "--set speaker=NAME" in outcome.err) == (2, True)


def test_the_stages_can_run_apart(cli, model, corpus, tmp_path):
    table, new = tmp_path / "units.tsv", tmp_path / "model"
    assert "broken.wav" in cli("transcribe", corpus, "--codebook", model, "--out", table).err
    assert "no voice yet" in cli("train", table, "--recipe", "units", "--out", new, *tiny_arguments(14)).err
    assert "real person" not in (new / "README.md").read_text()
    assert cli("voice", table, "--model", new).code == 2
    assert cli("voice", table, "--model", new, "--speaker", "Benedito").code == 0
    assert_describes_aloud(new, corpus)
    assert "real person" in (new / "README.md").read_text()


def test_a_voice_is_replaced_only_on_request_and_only_by_one_that_fits(cli, model, corpus, tmp_path):
    copy = shutil.copytree(model, tmp_path / "model")
    assert "--overwrite" in cli("voice", corpus, "--model", copy, "--speaker", "all").err
    cli("transcribe", corpus, "--units", 4, f"--set=speech_model={corpus.parent / 'tiny'}", "--out", tmp_path / "a.tsv")
    assert "other units" in cli("voice", tmp_path / "a.tsv", "--model", copy, "--overwrite").err
    assert cli("voice", corpus, "--model", copy, "--speaker", "all", "--overwrite").code == 0
    card = (copy / "README.md").read_text()
    assert (card.count("real person"), "0.5 minutes" in card) == (1, True)
    assert sorted(path.name for path in copy.iterdir()) == sorted(path.name for path in model.iterdir())


def test_corrections_join_the_recordings_and_the_voice_stays(cli, model, corpus, tmp_path):
    copy, table = shutil.copytree(model, tmp_path / "model"), tmp_path / "corrections.csv"
    cli("describe", corpus.parent / "red-circle-4.png", "--model", copy, "--any-kind", "--table", table)
    command = ("train", corpus, table, "--recipe=units", *tiny_arguments(2))
    elsewhere = cli(*command, "--out", tmp_path / "other")
    assert elsewhere.code == 1 and "Only 1 of the 38" in elsewhere.err and "codebook=" in elsewhere.err
    assert "37 captions and 19 pictures" in cli(*command, "--out", copy, "--overwrite").err
    for name in ("units.safetensors", *(path.relative_to(model) for path in (model / "voice").iterdir())):
        assert (copy / name).read_bytes() == (model / name).read_bytes()
    assert "real person's speech" in (copy / "README.md").read_text()
    assert open_model(copy).info.language == "mdw"


def test_a_model_is_not_replaced_by_one_without_its_voice(cli, model, shapes, tmp_path):
    copy = shutil.copytree(model, tmp_path / "model")
    refused = cli("train", shapes, "--recipe=words", "--out", copy, "--overwrite", *tiny_arguments(1))
    assert refused.code == 1 and "--allow-loss" in refused.err and (copy / "voice").is_dir()


def test_a_phones_model_speaks_from_timed_phones_and_keeps_that_voice(cli, corpus, tmp_path):
    table, new = tmp_path / "draft.tsv", tmp_path / "model"
    cli("transcribe", corpus, "--recogniser", corpus.parent / "tiny", "--out", table)
    train_tiny(table, new, "phones", epochs=14, speaker="none")
    assert "no transcription" in cli("voice", corpus, "--model", new, "--speaker", "Anabela").err
    assert cli("voice", table, "--model", new, "--speaker", "Anabela").code == 0
    assert_describes_aloud(new, corpus)

    speech = (new / "voice" / "speech.flac").read_bytes()
    assert cli("train", table, "--recipe=phones", "--out", new, "--overwrite", *tiny_arguments(3)).code == 0
    assert (new / "voice" / "speech.flac").read_bytes() == speech
