import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import seesay
from seesay.models.kinds import Answer

CAT = Path(__file__).parents[2] / "examples" / "cat.jpg"


class Stored:
    def __init__(self, *answers):
        self.answers = list(answers)

    def answer(self, features, best):
        return [self.answers[:best]] * len(features)


@pytest.fixture
def answering(tmp_path):
    model = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "model-format-1", tmp_path / "model")
    (model / "recordings").mkdir()

    def describe(*answers):
        captioner = seesay.load(model, any_kind=True)
        captioner.answerer = Stored(*answers)
        return captioner.describe(CAT, best=len(answers))

    return describe


def test_a_recording_alone_is_a_description(answering, tmp_path):
    soundfile.write(tmp_path / "a.flac", 0.3 * np.sin(np.arange(32_000) / 9), 16_000)
    stored = [Answer([], unsure=True, source=name, recording=tmp_path / "a.flac") for name in ("a.jpg", "b.jpg")]
    description = pickle.loads(pickle.dumps(answering(*stored)))
    assert not description.declined and str(description) == "[the recording for a.jpg]"
    assert description.to_json()["alternatives"][0]["source"] == "b.jpg"
    signal = description.speak().seconds - 2
    assert 0.3 < signal < 0.8
    assert description.speak(rate=2).seconds == pytest.approx(1 + signal / 2, abs=0.05)


def test_stored_text_stays_as_it_was_typed(answering):
    description = answering(Answer([["red"]], source="a.jpg", text="'ó:kwa kuTa"))
    assert description.text == "'ó:kwa kuTa"
