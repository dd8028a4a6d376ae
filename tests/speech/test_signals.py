import json
import shutil
from itertools import combinations

import numpy as np
from PIL import Image

from seesay.captioner.english.observation import ADVICE
from seesay.captioner.speech import Speech
from seesay.files.audio import read_audio
from seesay.speech.effects import advice_sound
from seesay.speech.narrator import Narrator
from seesay.speech.phrasing import phrases


def test_each_advice_has_a_sound_of_its_own_after_the_notes_of_doubt():
    narrator = Narrator(None, "words", "sw")
    doubt = Speech(narrator, unsure=True)(1).samples
    pitches = []
    for advice in ADVICE:
        audio = Speech(narrator, unsure=True, advice=advice)(1)
        start, sound = np.split(audio.samples, [len(doubt)])
        assert np.array_equal(start, doubt) and sound.max() > 0.2
        pitches.append(np.abs(np.fft.rfft(sound)).argmax() * audio.rate / len(sound))
    assert all(abs(np.log2(one / other)) > 0.25 for one, other in combinations(pitches, 2))


def test_a_model_of_another_language_answers_a_dark_photo_with_its_sound(cli, shapes_model, tmp_path):
    info = shutil.copytree(shapes_model, tmp_path / "model") / "model.json"
    info.write_text(json.dumps(json.loads(info.read_text("utf-8")) | {"language": "sw"}), "utf-8")
    Image.new("RGB", (64, 48), (5, 5, 5)).save(tmp_path / "dark.png")
    cli("describe", tmp_path / "dark.png", "--model", info.parent, "--speak", tmp_path / "said.wav")
    sound = advice_sound("dark").samples
    assert np.allclose(read_audio(tmp_path / "said.wav").samples[-len(sound) :], sound, atol=1e-3)


def test_a_long_sentence_is_never_cut_within_a_number():
    number = "one thousand two hundred fifty point five milligrams"
    for words in range(15, 30):
        assert any(number in phrase for phrase in phrases(f"{'word ' * words}{number} daily"))
