import av
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tones import hear, whistle

from seesay.files import audio as module
from seesay.files.audio import Audio, AudioError, audio_seconds, read_audio, read_pieces

SOUNDS = "aiumsmuiasaum"  # 2.6 s
FORMS = [
    ("a.wav", 44_100, "PCM_24"),
    ("a.wav", 96_000, "FLOAT"),
    ("a.wav", 8_000, "PCM_U8"),
    ("a.FLAC", 22_050, "PCM_16"),
    ("a.mp3", 44_100, "libmp3lame"),
    ("a.opus", 48_000, "libopus"),
    ("a.m4a", 44_100, "aac"),
    ("a.webm", 48_000, "libopus"),
]


def write_stereo(path, rate, coding):
    samples = whistle(SOUNDS, rate).samples
    channels = np.stack([samples, samples / 2])
    if coding.isupper():
        soundfile.write(path, channels.T, rate, coding)
        return path
    with av.open(str(path), "w") as container:
        stream = container.add_stream(coding, rate=rate, layout="stereo")
        frame = av.AudioFrame.from_ndarray(channels, format="fltp", layout="stereo")
        frame.rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return path


@pytest.mark.parametrize(("name", "rate", "coding"), FORMS)
def test_every_format_gives_the_same_sound_whole_and_in_part(tmp_path, name, rate, coding):
    path = write_stereo(tmp_path / name, rate, coding)
    whole, part = read_audio(path, 16_000), read_audio(path, 16_000, 1.4, 2.0)
    assert (hear(whole), whole.rate, whole.samples.dtype) == (SOUNDS, 16_000, np.float32)
    assert audio_seconds(path) == pytest.approx(2.6, abs=0.06)
    assert hear(part) == SOUNDS[7:10]
    assert part.seconds == pytest.approx(0.6, abs=0.002)
    assert read_audio(path).rate == rate


def test_what_simple_phones_record(tmp_path):
    frames = (b"\x3c" + np.random.default_rng(n).bytes(31) for n in range(100))  # 20 ms each, at 12.2 kbit/s
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + b"".join(frames))
    sound = read_audio(tmp_path / "a.amr")
    assert sound.seconds == pytest.approx(2) and not sound.silent
    assert hear(read_audio(write_stereo(tmp_path / "a.m4a", 44_100, "aac").rename(tmp_path / "a.3gp"))) == SOUNDS
    assert {".amr", ".3gp"} <= module.AUDIO_SUFFIXES


def test_the_content_decides_the_format_not_the_name(tmp_path):
    assert hear(read_audio(write_stereo(tmp_path / "a.m4a", 44_100, "aac").rename(tmp_path / "é.wav"))) == SOUNDS


def test_channels_of_opposite_sign_do_not_cancel(tmp_path):
    samples = whistle("ai").samples
    soundfile.write(tmp_path / "a.wav", np.column_stack([samples, -samples]), 16_000)
    assert hear(read_audio(tmp_path / "a.wav")) == "ai"


def test_floats_past_full_scale_or_not_numbers_are_tamed(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.array([4, -2, np.nan, np.inf]), 16_000, "FLOAT")
    assert read_audio(tmp_path / "a.wav").samples.tolist() == [1, -0.5, 0, 0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wav", b"", "empty file"),
        ("a.wav", b"not sound at all", "damaged"),
        ("a.m4a", b"not sound at all", "damaged"),
        ("a.m4a", b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nb.wav\n#EXT-X-ENDLIST\n", "damaged"),
        ("a.wav", Audio(np.zeros(0, np.float32), 16_000).to_wav_bytes(), "holds no sound"),
        ("a.wav", Audio(np.zeros(9, np.float32), 3).to_wav_bytes(), "3 samples a second"),
        ("a.wav", None, "No such file"),
    ],
)
def test_an_unusable_file_is_named(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(AudioError, match=f"{name}.*{cause}"):
        read_audio(tmp_path / name)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return [write_stereo(tmp_path_factory.mktemp("audio") / name, rate, coding) for name, rate, coding in FORMS[2:]]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(0, 5), st.integers(0, 30_000), st.integers(0, 400), st.binary(max_size=6))
def test_a_damaged_file_gives_sound_or_a_message(samples, which, length, place, damage):
    content, path = samples[which].read_bytes(), samples[which].with_stem("damaged")
    path.write_bytes((content[:place] + damage + content[place + len(damage) :])[:length])
    try:
        assert all(np.isfinite(piece.samples).all() for _, piece in read_pieces(path, 16_000, 2.0))
    except AudioError as error:
        assert path.name in str(error)


def test_a_long_file_is_cut_in_its_pauses_and_nothing_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "LONGEST_READ", 3)
    whistle("aiumsaiu__msaiums__iasa").save(tmp_path / "a.wav")
    with pytest.raises(AudioError, match="give a start and an end"):
        read_audio(tmp_path / "a.wav")
    pieces = list(read_pieces(tmp_path / "a.wav", 16_000, 2.5))
    assert [hear(piece) for _, piece in pieces] == ["aiumsaiu", "msaiums", "iasa"]
    assert sum(piece.seconds for _, piece in pieces) == pytest.approx(4.6)
    assert pieces[1][0] == pieces[0][1].seconds


def test_saved_sound_reads_back_clipped_to_full_scale(tmp_path):
    Audio(np.array([0, 0.25, -2], np.float32), 22_050).save(str(tmp_path / "new" / "a.wav"))
    found, rate = soundfile.read(tmp_path / "new" / "a.wav")
    assert (rate, soundfile.info(tmp_path / "new" / "a.wav").subtype) == (22_050, "PCM_16")
    assert found == pytest.approx([0, 0.25, -1], abs=1e-4)
