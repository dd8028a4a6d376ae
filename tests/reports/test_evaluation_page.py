from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from seesay import Description, Evaluation, SeesayError, score
from seesay.corpus.corpus import Caption, Picture
from seesay.files.audio import Audio
from seesay.models.folder import ModelFolder
from seesay.models.info import ModelInfo
from seesay.reports.evaluation_page import write_evaluation_page

CAT = Path(__file__).parents[2] / "examples" / "cat.jpg"


def beep(rate):
    return Audio(np.sin(np.arange(8000, dtype=np.float32)), 16_000)


def evaluation(speak=beep, folder=CAT.parent, **info):
    model = ModelInfo.model_construct(**{"voice": "espeak", "answerer": "network", "shareable": None} | info)
    if model.voice == "recorded" or model.answerer == "nearest":
        (folder / ("voice" if model.voice == "recorded" else "recordings")).mkdir()
    return Evaluation(
        "A test",
        "words",
        pictures={"cat": Picture("cat", CAT, "test", ())},
        descriptions={"cat": Description(tokens=["paka", "mdogo"], text="paka mdogo", _speak=speak)},
        references={"cat": [Caption("paka")]},
        scores=score({"cat": "paka mdogo"}, {"cat": "paka"}, metrics="wer"),
        failed=[],
        model=ModelFolder(folder, model),
    )


def page(tmp_path, result):
    write_evaluation_page(tmp_path / "report.html", result)
    return (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("info", "plays", "says_whose"),
    [
        ({}, True, False),
        ({"shareable": False}, True, False),
        ({"voice": "recorded"}, True, True),
        ({"answerer": "nearest", "shareable": True}, True, True),
        ({"voice": "recorded", "shareable": False}, False, False),
    ],
)
def test_a_person_s_voice_is_named_or_left_out(tmp_path, info, plays, says_whose):
    text = page(tmp_path, evaluation(folder=tmp_path, **info))
    assert ("<audio" in text, "recorded voice" in text) == (plays, says_whose)
    assert ("has no sound" in text) != plays


def test_words_that_may_not_be_shared_stand_nowhere(tmp_path):
    result = replace(evaluation(), quotable=False, warnings=["The fixed caption: paka mdogo", "Another note."])
    text = page(tmp_path, result)
    assert "mdogo" not in text
    assert "Another note." in text


def test_a_model_that_a_speaker_withdrew_from_is_not_replayed(tmp_path):
    (tmp_path / "WITHDRAWN.txt").touch()
    assert "<audio" not in page(tmp_path, evaluation(folder=tmp_path, voice="recorded", shareable=True))
    assert "mdogo" not in page(tmp_path, evaluation(folder=tmp_path, answerer="nearest", shareable=True))


def test_a_missing_voice_costs_only_the_sound(tmp_path):
    def no_voice(rate):
        raise SeesayError("There is no voice.")

    text = page(tmp_path, evaluation(no_voice))
    assert "There is no voice." in text
    assert "paka mdogo" in text
