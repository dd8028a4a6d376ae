import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.tones import hear, record, whistle

from seesay.consent import choose_voice
from seesay.corpus.corpus import Recording
from seesay.errors import SeesayError, UsageError
from seesay.files.audio import Audio, read_audio
from seesay.files.tiers import Interval
from seesay.speech.recorded.melody import shape_melody, split_tone, tones_of
from seesay.speech.recorded.signal import change_speed, pitch, splice
from seesay.speech.recorded.voice import RecordedVoice
from seesay.speech.utterances import Utterance
from seesay.training.voice.build import build_voice


def build(folder, sentences, **options):
    utterances = [record(folder / f"{number}.wav", sounds) for number, sounds in enumerate(sentences)]
    build_voice(utterances, folder / "voice", **options)
    return RecordedVoice.load(folder)


@pytest.fixture
def voice(tmp_path):
    return build(tmp_path, ["mia", "uam", "siamu", "ais", "umi"], stand_ins=lambda heard: {"e": "i"})


def test_it_says_what_nobody_recorded(voice):
    assert hear(voice.speak(list("sumasi"))) == "sumasi"


def test_a_recorded_stretch_is_played_unbroken(voice):
    assert len(voice.select(list("siamu"))) == 1
    assert len(voice.select(list("siamumi"))) == 2


def test_the_rate_changes_the_length_but_not_the_pitch(voice):
    usual = voice.speak(list("siamu")).seconds
    for rate in (0.5, 1.5, 4):
        audio = voice.speak(list("siamu"), rate)
        assert rate == 4 or hear(audio) == "siamu"
        assert usual / audio.seconds == pytest.approx(rate, rel=0.01)
    with pytest.raises(UsageError):
        voice.speak(["a"], 0)


def test_a_missing_phone_is_said_as_the_nearest_and_named_once(voice, caplog):
    for _ in range(2):
        assert hear(voice.speak(["m", "e", "z", "aː", "n", "ai"])) == "misamai"
    assert caplog.text.count("z as s, aː as a, n as m, ai as a i") == 1


def test_units_and_phones_do_not_stand_in_for_each_other(voice):
    with pytest.raises(SeesayError, match="none of these sounds: u7"):
        voice.speak(["u7"])


def hum(path, phones):
    """Vowels of 0.2 s with one formant each; an acute accent raises the pitch from 120 to 150 Hz."""
    hertz = np.repeat([150 if phone in "áíó" else 120 for phone in phones], 3200)
    formant = np.repeat([{"a": 800, "i": 2200, "o": 450}[split_tone(phone)[0]] for phone in phones], 3200)
    phase = 2 * np.pi * np.cumsum(hertz) / 16_000
    samples = sum(np.cos(n * phase) / (1 + ((n * hertz - formant) / 150) ** 2) for n in range(1, 25))
    Audio((0.1 * samples).astype(np.float32), 16_000).save(path)
    return Utterance(Recording(path), sounds=tuple(Interval(n / 5, (n + 1) / 5, p) for n, p in enumerate(phones)))


def heard_pitches(folder, recorded, phones):
    build_voice([hum(folder / f"{n}.wav", sounds) for n, sounds in enumerate(recorded)], folder / "voice")
    audio = RecordedVoice.load(folder).speak(phones)
    assert audio.seconds == pytest.approx(0.2 * len(phones) + 0.2, abs=0.02)
    return 2 ** pitch(audio.samples, audio.rate, 3200 * np.arange(1, len(phones) + 1))


def test_a_vowel_gets_a_tone_that_only_other_vowels_were_recorded_in(tmp_path, caplog):
    found = heard_pitches(tmp_path, ["aáoíi", "íoaiá", "oáiaí", "áioía"] * 2, "oóoó")
    assert found == pytest.approx([120, 150, 120, 150], rel=0.07)
    assert not caplog.text


@pytest.mark.parametrize(("high", "low"), [("ó", "o"), ("o˥", "o˩"), ("o55", "o11"), ("o", "ò")])
def test_tones_that_were_never_recorded_are_said_as_the_ipa_means_them(tmp_path, high, low):
    found = heard_pitches(tmp_path, ["aoi", "oia", "iao"], [low, high, low])
    assert found[1] > 1.03 * max(found[0], found[2])


def test_a_tone_at_a_syllables_end_belongs_to_its_vowel():
    assert tones_of(["m", "a", "ŋ˧˥", "č", "a", "i˥", "o", "ń"]) == [None, "˧˥", None, None, None, "˥", "", "\u0301"]


def test_a_jump_in_pitch_is_spread_around_its_join(tmp_path):
    samples = read_audio(hum(tmp_path / "a.wav", "aá").recording.path).samples
    before, after = 2 ** pitch(shape_melody(samples, 16_000, np.array([3200])), 16_000, np.array([2950, 3450]))
    assert 122 < before < after < 148


def test_a_units_voice_does_not_play_long_silence(tmp_path):
    utterance = record(tmp_path / "a.wav", "_" * 19 + "ai")
    hiss = np.random.default_rng(0).normal(0, 0.002, 21 * 3200).astype(np.float32)
    Audio(whistle("_" * 19 + "ai").samples + hiss, 16_000).save(tmp_path / "a.wav")
    sounds = (Interval(0, 3.8, "u0"), Interval(3.8, 4, "u1"), Interval(4, 4.2, "u2"))
    build_voice([replace(utterance, sounds=sounds)], tmp_path / "voice")
    audio = RecordedVoice.load(tmp_path).speak(["u0", "u1", "u2"])
    assert (hear(audio), audio.seconds < 0.8) == ("ai", True)


def test_a_voice_of_the_first_release_speaks():
    voice = RecordedVoice.load(Path(__file__).parent / "voice-format-1")
    assert hear(voice.speak_phones([["s", "ú"], ["m", "i", "a"]])) == "sumia"


def test_arpabet_and_stress_find_the_ipa_phone(voice):
    assert hear(voice.speak(["S", "IY1", "|", "M"])) == "sim"


def test_joins_keep_the_level_whatever_the_phase():
    tone = whistle("aa").samples
    for shift in (7, 27, 40):  # 27 samples are half a period
        joined = splice([tone[:3200], tone[shift : shift + 3200]], 16_000)[200:-200]
        assert np.abs(np.diff(joined)).max() < 1.05 * np.abs(np.diff(tone)).max()
        assert np.lib.stride_tricks.sliding_window_view(np.abs(joined), 54).max(axis=1).min() > 0.48


def test_pitch_is_found_in_a_tone_and_not_in_noise():
    noise = np.random.default_rng(0).standard_normal(3200)
    voiced, unvoiced = pitch(np.append(whistle("a").samples, noise), 16_000, np.array([1600, 4800]))
    assert 2**voiced == pytest.approx(300, rel=0.02)
    assert np.isnan(unvoiced)


@pytest.mark.parametrize("speed", [0.1, 0.77, 4, 10])
@pytest.mark.parametrize("length", [1, 500, 3200])
def test_any_speed_gives_the_matching_length(speed, length):
    assert len(change_speed(whistle("a").samples[:length], 16_000, speed)) == round(length / speed)


def test_a_small_voice_keeps_the_rare_sound(tmp_path):
    voice = build(tmp_path, ["ai"] * 20 + ["as"], minutes=0.012)
    assert voice.info.labels == ["a", "i", "s"]
    assert voice.info.minutes <= 0.02


def test_unlabelled_speech_stays_out_of_the_voice(tmp_path):
    utterance = record(tmp_path / "a.wav", "aisssum", rate=48_000)
    build_voice([replace(utterance, sounds=tuple(s for s in utterance.sounds if s.label != "s"))], tmp_path / "voice")
    kept = read_audio(tmp_path / "voice" / "speech.flac")
    assert (kept.rate, round(kept.seconds, 2)) == (24_000, 0.96)  # four sounds and four margins


def test_bad_recordings_are_named_and_skipped(tmp_path, caplog):
    good = record(tmp_path / "good.wav", "ai")
    silent = replace(record(tmp_path / "silent.wav", "__"), sounds=good.sounds)
    short = replace(record(tmp_path / "short.wav", "u"), sounds=(Interval(0, 1, "u"),))
    assert build_voice([silent, short, good], tmp_path / "voice").labels == ["a", "i"]
    assert "silent.wav is silent" in caplog.text and "short.wav ends before its labels" in caplog.text


@pytest.mark.parametrize("name", ["voice.json", "segments.safetensors", "speech.flac"])
def test_a_damaged_voice_is_refused(voice, name):
    path = voice.folder / name
    path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(SeesayError, match="damaged"):
        RecordedVoice.load(voice.folder).speak(["a"])


def test_it_speaks_without_torch(voice):
    code = "import sys; from seesay.speech.recorded.voice import *; RecordedVoice.load(sys.argv[1]).speak('ai', 2)"
    assert (
        subprocess.run([sys.executable, "-c", f"{code}; sys.exit('torch' in sys.modules)", voice.folder]).returncode
        == 0
    )


def test_among_several_speakers_the_user_must_choose():
    said = [Utterance(Recording(Path("a.wav")), name) for name in ("Ana", "Ana", "Ben", None)]
    with pytest.raises(UsageError, match=r"Ana \(2\), Ben \(1\), unnamed \(1\)"):
        choose_voice(said, None, "--speaker ")
    with pytest.raises(UsageError, match="No recording is by 'Cy'"):
        choose_voice(said[:2], "Cy", "--speaker ")
    assert choose_voice(said, "ana", "") == said[:2]
    assert choose_voice(said, "all", "") == said


def test_a_cut_past_the_end_of_the_sound_is_damage(voice):
    voice.segments.cuts[-1, -1] += 10**6
    with pytest.raises(SeesayError, match="is damaged"):
        voice.speak(list("umi"))
