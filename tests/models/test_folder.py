import json
import shutil
from pathlib import Path

import pytest
from support.models import draw_shape
from support.tones import hear

import seesay
from seesay.models.folder import open_model, write_info

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "model-format-1"
FORMAT_2 = FORMAT_1.with_name("model-format-2")
FORMAT_3 = FORMAT_1.with_name("model-format-3")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "model")


def edit(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_folder_of_format_1_describes_and_speaks():
    """Every later version must pass this with the fixture as it is."""
    description = seesay.load(FORMAT_1).describe(draw_shape("blue", "circle", "new"))
    assert description.text == "A blue circle on the page."
    assert description.phones.startswith("AH B L UW S ER K AH L")
    assert description.speak().seconds > 1


def test_a_newer_format_asks_for_an_upgrade(folder):
    edit(folder, format=4, something_new=True)
    with pytest.raises(seesay.SeesayError, match=r"format 4.*Upgrade seesay"):
        seesay.load(folder)


@pytest.mark.parametrize("name", ["model.json", "start.onnx", "step.onnx", "familiar.safetensors"])
@pytest.mark.parametrize("harm", ["cut", "emptied", "deleted"])
def test_a_damaged_file_is_named(folder, name, harm):
    path = folder / name
    if harm == "deleted":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[: 100 if harm == "cut" else 0])
    with pytest.raises(seesay.SeesayError, match=name):
        seesay.load(folder)


def test_one_changed_weight_is_noticed(folder):
    data = bytearray((folder / "step.onnx").read_bytes())
    data[len(data) // 2] ^= 1
    (folder / "step.onnx").write_bytes(data)
    with pytest.raises(seesay.SeesayError, match="not the file that was saved"):
        seesay.load(folder)


@pytest.mark.parametrize(
    "changes",
    [
        {"voice": "../voice.onnx"},
        {"graphs": {"../step": "0"}},
        {"language": "/etc/x"},
        {"vocabulary": ["a"]},
    ],
)
def test_model_json_can_name_no_path(folder, changes):
    edit(folder, **changes)
    with pytest.raises(seesay.SeesayError, match=r"damaged: model\.json"):
        open_model(folder)


def test_a_model_s_voice_is_never_looked_for_as_a_file(folder, caplog):
    edit(folder, voice="a_file")
    assert seesay.load(folder).narrator.voice_name == "en_US-ljspeech-medium" and "names a file" in caplog.text
    assert seesay.load(folder, voice="a_file").narrator.voice_name == "a_file"


def test_a_vocabulary_that_does_not_fit_the_network_is_noticed(folder):
    edit(folder, vocabulary=["<s>", "</s>", "<unk>", "a"])
    with pytest.raises(seesay.SeesayError, match="damaged"):
        seesay.load(folder).describe(draw_shape("blue", "circle", "new"))


def test_a_link_out_of_the_folder_is_refused(folder, tmp_path):
    (folder / "step.onnx").rename(tmp_path / "elsewhere.onnx")
    (folder / "step.onnx").symlink_to(tmp_path / "elsewhere.onnx")
    with pytest.raises(seesay.SeesayError, match="outside the model folder"):
        open_model(folder)


def test_a_model_in_the_hub_s_cache_may_link_to_the_shared_blobs(tmp_path):
    snapshot = shutil.copytree(FORMAT_1, tmp_path / "models--a--b/snapshots/123")
    own, shared = tmp_path / "models--a--b/blobs/etag", tmp_path / "blobs/ab/abcd"
    own.parent.mkdir(), shared.parent.mkdir(parents=True)
    (snapshot / "step.onnx").rename(shared)
    own.symlink_to(shared), (snapshot / "step.onnx").symlink_to(own)
    assert open_model(snapshot).info.format == 1
    own.unlink(), own.symlink_to(shared.rename(tmp_path / "token"))
    with pytest.raises(seesay.SeesayError, match="outside the model folder"):
        open_model(snapshot)


def test_describe_takes_up_a_model_that_was_trained_again(tmp_path):
    picture, folder = draw_shape("blue", "circle", "new"), shutil.copytree(FORMAT_2 / "nearest", tmp_path / "model")
    assert seesay.describe(picture, folder).source
    folder.rename(tmp_path / "earlier"), shutil.copytree(FORMAT_2 / "consensus", folder)
    assert not seesay.describe(picture, folder).source


def test_a_repository_name_is_fetched(tmp_path, monkeypatch):
    shutil.copytree(FORMAT_1, tmp_path / "owner" / "name")
    monkeypatch.setenv("SEESAY_MODELS", str(tmp_path))
    assert open_model("owner/name").path == tmp_path / "owner" / "name"


def test_an_unknown_name_lists_the_bundled_models():
    with pytest.raises(seesay.SeesayError, match="en, en-phones"):
        open_model("klingon")


@pytest.mark.parametrize("name", ["nearest", "consensus"])
def test_a_folder_of_format_2_describes_and_speaks(name):
    """Every later version must pass this with the fixtures as they are."""
    description = seesay.load(FORMAT_2 / name).describe(draw_shape("blue", "circle", "new"))
    assert (description.text, description.ipa) == ("nya mu sa k'a", "ɲa mu sa kʼa")
    assert description.speak().seconds > 0.5
    assert (description.source or "").startswith("blue-circle") == (name == "nearest")


@pytest.mark.parametrize("name", ["nearest", "consensus"])
def test_a_folder_that_is_written_again_keeps_to_the_keys_of_its_format(name, tmp_path):
    write_info(tmp_path, open_model(FORMAT_2 / name).info)
    new, old = (json.loads((folder / "model.json").read_text()) for folder in (tmp_path, FORMAT_2 / name))
    assert new.keys() == old.keys() and all(new[key] == old[key] for key in ("format", "search", "calibration"))


def test_a_folder_of_format_3_describes_and_plays_its_recordings():
    """Every later version must pass this with the fixture as it is."""
    description = seesay.load(FORMAT_3).describe(draw_shape("blue", "circle", "new"))
    assert description.source.startswith("blue-circle") and description.phones == "m u s a m i"
    assert hear(description.speak()) == "musami" and not description.unsure


@pytest.mark.parametrize("name", ["words.safetensors", "descriptions.json", "recordings/0.flac"])
def test_a_missing_part_of_format_3_is_named(tmp_path, name):
    (shutil.copytree(FORMAT_3, tmp_path / "model") / name).unlink()
    with pytest.raises(seesay.SeesayError, match=f"damaged: {name}"):
        seesay.load(tmp_path / "model")


@pytest.mark.parametrize("name", ["nearest/recordings/0.flac", "consensus/jury.safetensors"])
def test_a_missing_part_of_format_2_is_named(tmp_path, name):
    (shutil.copytree(FORMAT_2, tmp_path / "models") / name).unlink()
    model, _, part = name.partition("/")
    with pytest.raises(seesay.SeesayError, match=f"damaged: {part}"):
        seesay.load(tmp_path / "models" / model)
