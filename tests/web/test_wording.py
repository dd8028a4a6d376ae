"""Replacing a page's words and its spoken prompts."""

import re
import tomllib

import pytest
from fastapi.testclient import TestClient
from support.serving import HUM, ScriptedCaptioner

from seesay.errors import SeesayError
from seesay.reports.kit.wording import default_wording
from seesay.speech.voice_names import DEFAULT_VOICE, PACKED_VOICES
from seesay.web.describe_app import describe_app

ENGLISH = default_wording("seesay.web", "describe.toml")


def test_every_word_of_the_describing_page_can_be_replaced(cli, tmp_path):
    keys = tomllib.loads(cli("serve", "--print-wording").out)["wording"]
    text = 'language = "zxx"\ndirection = "rtl"\n[wording]\n' + "".join(f'{key} = "نص"\n' for key in keys)
    (tmp_path / "w.toml").write_text(text, "utf-16")
    page = TestClient(describe_app(ScriptedCaptioner(), tmp_path / "w.toml")).get("/").text
    words = re.sub(r"(?s)<style>.*</style>|<[^>]*>", "", page) + "".join(re.findall(r'(?:alt|-label)="(.*?)"', page))
    assert '<html lang="zxx" dir="rtl">' in page and not re.search("[A-Za-z]", words)


def test_a_recording_beats_the_voice_which_says_only_its_own_language(tmp_path, caplog):
    (tmp_path / "w.toml").write_text('language = "fr"\n[wording]\ntake = "Prendre"\nbusy = "Occupé"', "utf-8")
    HUM.resample(16000).save(tmp_path / "Take.wav")
    said = []
    wording = ENGLISH.changed(tmp_path / "w.toml", tmp_path).voiced(
        ENGLISH.texts, lambda text: said.append(text) or HUM
    )
    assert wording.heard == {"take", "busy"} and wording.prompt("title") is None
    assert wording.prompt("take") != wording.prompt("busy") == wording.prompt("busy") and said == ["Occupé"]
    assert "left out w.toml" in caplog.text


def test_prompts_are_spoken_by_the_voice_in_a_packed_model(tmp_path):
    (tmp_path / PACKED_VOICES).mkdir()
    (voice := tmp_path / PACKED_VOICES / f"{DEFAULT_VOICE}.onnx").touch()
    assert ENGLISH.voiced(ENGLISH.texts, pack=tmp_path).speak.__self__.voice_name == str(voice)


@pytest.mark.parametrize(
    ("text", "message"),
    [('title = "a"', "below the line"), ('[wording]\ntitel = "a"', "no wording called titel"), ("a = “b”", "not TOML")],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, message):
    (tmp_path / "w.toml").write_text(text, "utf-8")
    with pytest.raises(SeesayError, match=message):
        ENGLISH.changed(tmp_path / "w.toml")


def test_a_folder_without_prompts_or_with_two_for_one_key_is_refused(tmp_path):
    with pytest.raises(SeesayError, match="has no prompt"):
        ENGLISH.changed(prompts=tmp_path)
    for name in ("read_all.wav", "read all.wav"):
        HUM.save(tmp_path / name)
    with pytest.raises(SeesayError, match="Keep one"):
        ENGLISH.changed(prompts=tmp_path)
