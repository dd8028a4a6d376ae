from pathlib import Path

import pytest
from support.voices import SYMBOLS, make_voice, said

from seesay.errors import SeesayError
from seesay.speech.piper import PiperVoice


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))


def test_ids_follow_pipers_layout(tmp_path):
    a, tilde = SYMBOLS.index("a"), SYMBOLS.index("\u0303")
    assert PiperVoice(make_voice(tmp_path)).ids("ã") == [1, 0, a, 0, tilde, 0, 2]


def test_text_is_pronounced_in_the_voices_own_accent(tmp_path):
    assert said(PiperVoice(make_voice(tmp_path, "en")).speak_text("water", 1)) == "wˈɔːtə."
    assert said(PiperVoice(make_voice(tmp_path, "en-us")).speak_text("water", 1)) == "wˈɔːɾɚ."
    assert said(PiperVoice(make_voice(tmp_path, phoneme_type="text")).speak_text("Water", 1)) == "water"


def test_rate_and_speaker(tmp_path):
    path = make_voice(tmp_path, speakers=["ann", "bo"])
    usual = PiperVoice(path).speak_symbols("a", 1).seconds
    assert PiperVoice(path).speak_symbols("a", 2).seconds == pytest.approx(usual / 2, rel=0.01)
    assert PiperVoice(f"{path}#bo").speak_symbols("a", 1).seconds > usual
    with pytest.raises(SeesayError, match="ann, bo"):
        PiperVoice(f"{path}#cy")


def test_a_missing_phone_becomes_its_nearest_and_is_reported_once(tmp_path, caplog):
    voice = PiperVoice(make_voice(tmp_path, "de"))
    for _ in range(2):
        assert said(voice.speak_phones([["ɓ", "ú", "ç", "t͡ʃ", "ʂ", "ã"]], 1)) == "bˈuc\u0327tʃʃa\u0303."
    assert [record.message.rpartition(": ")[2] for record in caplog.records] == ["ɓ as b, ú as u, ʂ as ʃ."]


def test_an_english_voice_lacks_what_it_never_heard(tmp_path, caplog):
    assert said(PiperVoice(make_voice(tmp_path)).speak_phones([["ʁ", "x", "ˈi", "ɝ"]], 1)) == "ɹkˈiːɜː."
    assert "ʁ as ɹ, x as k." in caplog.text


def test_long_text_is_cut_and_nothing_is_lost(tmp_path):
    text = "dɒɡ kat, " * 150 + "ba" * 500
    assert said(PiperVoice(make_voice(tmp_path)).speak_symbols(text, 1)).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"audio": {}}, "sample_rate"), ({"phoneme_id_map": {}}, "no ids"), ({"phoneme_type": "pinyin"}, "pinyin")],
)
def test_bad_configs(tmp_path, changes, message):
    with pytest.raises(SeesayError, match=message):
        PiperVoice(make_voice(tmp_path, **changes))


def test_bad_names_and_graphs(tmp_path):
    with pytest.raises(SeesayError, match="no voice 'alice'"):
        PiperVoice("alice")
    path = make_voice(tmp_path)
    Path(path).write_bytes(b"not a graph")
    with pytest.raises(SeesayError, match="damaged"):
        PiperVoice(path).speak_symbols("a", 1)


def test_a_packed_model_has_its_own_copy_of_a_named_voice(tmp_path):
    (tmp_path / "piper").mkdir()
    graph = Path(make_voice(tmp_path))
    graph.rename(tmp_path / "piper" / "xx_XX-ann-low.onnx")
    Path(f"{graph}.json").rename(tmp_path / "piper" / "xx_XX-ann-low.onnx.json")
    assert said(PiperVoice("xx_XX-ann-low", folder=tmp_path).speak_symbols("a", 1)) == "a"


def test_a_configs_own_default_speaker_and_type_name(tmp_path):
    path = make_voice(tmp_path, speakers=["ann", "bo"], default_speaker_id=1, phoneme_type="PhonemeType.ESPEAK")
    ann, bo, unnamed = (PiperVoice(path + name).speak_text("a", 1).seconds for name in ("#ann", "#bo", ""))
    assert unnamed == bo != ann
