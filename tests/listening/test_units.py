import itertools
import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from seesay.errors import SeesayError
from seesay.files.downloads import fetch_folder
from seesay.listening.clusters import closeness, k_means
from seesay.listening.recogniser import read_ctc_path
from seesay.listening.units import Codebook, merge_repeats, steady_path


def test_k_means_finds_separate_clouds():
    points = np.repeat(np.eye(5), 40, axis=0) + np.random.default_rng(0).normal(0, 0.03, (200, 5))
    centres = k_means(points.astype(np.float32), 5, seed=0)
    assert centres[closeness(np.eye(5), centres).argmax(axis=1)] == pytest.approx(np.eye(5), abs=0.02)


def test_k_means_bears_fewer_different_points_than_centres():
    assert np.isfinite(k_means(np.ones((50, 3), np.float32), 4, seed=0)).all()


@pytest.mark.parametrize("penalty", [0, 0.2, 0.6, 50])
def test_the_steady_path_is_the_best_of_all_paths(penalty):
    scores = np.random.default_rng(1).random((6, 3))

    def merit(path):
        return scores[np.arange(6), path].sum() - penalty * np.count_nonzero(np.diff(path))

    assert tuple(steady_path(scores, penalty)) == max(itertools.product(range(3), repeat=6), key=merit)


def test_repeats_are_merged():
    assert merge_repeats(np.array([4, 4, 1, 4])) == [(4, 0, 2), (1, 2, 3), (4, 3, 4)]


def test_a_codebook_reads_back_and_knows_which_units_are_alike(tmp_path):
    centres = np.array([[1, 0], [0, 1], [0.1, 0.9]], np.float32)
    Codebook("a/b", 5, 0.2, centres[0], centres[2], centres).save(tmp_path / "units")
    codebook = Codebook.load(tmp_path / "units")
    assert (codebook.speech_model, codebook.layer, codebook.steadiness) == ("a/b", 5, 0.2)
    assert codebook.stand_ins(["u0", "u1"]) == {"u2": "u1"}
    (tmp_path / "units").write_text("something else")
    with pytest.raises(SeesayError, match="not a codebook"):
        Codebook.load(tmp_path / "units")


def test_a_codebook_names_no_path_but_finds_its_speech_model_again(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "ana" / "my model").mkdir(parents=True)
    Codebook(str(folder), 1, 0.2, np.ones(2), np.ones(2), np.eye(2)).save(tmp_path / "units")
    name = Codebook.load(tmp_path / "units").speech_model
    assert b"ana" not in (tmp_path / "units").read_bytes() and fetch_folder(name, ["*"]) == folder

    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "another machine"))
    with pytest.raises(SeesayError, match=f"Copy that folder to FOLDER/{name} "):
        fetch_folder(name, ["*"])
    monkeypatch.setenv("SEESAY_MODELS", str(tmp_path / "models"))
    assert shutil.copytree(folder, tmp_path / "models" / name) == fetch_folder(name, ["*"])


@pytest.mark.parametrize("path", ["{}/a/b", "a/b", "a", "a/../a"])
def test_a_path_in_somebody_s_codebook_is_not_followed(tmp_path, monkeypatch, path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    arrays = {"mean": np.ones(2), "scale": np.ones(2), "centres": np.eye(2)}
    save_file(arrays, "units", {"settings": json.dumps([path.format(tmp_path), 1, 0.2])})
    codebook = Codebook.load(tmp_path / "units")
    with pytest.raises(SeesayError, match="set SEESAY_MODELS"):
        fetch_folder(codebook.speech_model, ["*"])


def test_a_ctc_symbol_lasts_until_the_next_or_until_a_pause():
    path = np.array([0, 1, 1, 0, 1, 3, 0, 2, *[0] * 20, 1])
    assert read_ctc_path(path, {1: "a", 2: "oʊ", 3: "|"}, 10, 0.02) == [
        [(10.02, 10.08, "a"), (10.08, 10.14, "a")],
        [(10.14, 10.22, "oʊ"), (10.56, 10.58, "a")],
    ]
