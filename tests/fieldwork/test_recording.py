"""The folder of takes: what is stored, who sees which picture, and consent."""

import io
import shutil
from collections import Counter

import numpy as np
import pytest
import soundfile
from support.field import EVERYTHING, PLACE, hum, open_recorder, photo_with_gps, speak, write_pictures
from support.models import draw_shape

from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError
from seesay.fieldwork import consent, review
from seesay.fieldwork.network import addresses
from seesay.fieldwork.offers import Offers, unlike_first
from seesay.fieldwork.speakers import RefusedError
from seesay.fieldwork.store import TAKES, Store
from seesay.fieldwork.take_sound import checked_sound
from seesay.files.audio import Audio

WAV = hum().to_wav_bytes()


@pytest.fixture
def recorder(tmp_path):
    return open_recorder(tmp_path)


def captions(recorder, use=None):
    corpus = read_corpus(recorder.store.folder)
    corpus = corpus.allowing(use) if use else corpus
    return [caption for picture in corpus.pictures for caption in picture.captions]


def test_the_folder_is_a_whole_corpus(recorder, tmp_path, cli):
    key = speak(recorder, 3)
    recorder.keep_consent(key, "a" * 12, WAV)
    speak(recorder, 2, ["train"])
    shutil.rmtree(tmp_path / "pictures")
    corpus = read_corpus((tmp_path / "takes").rename(tmp_path / "moved"))
    assert not corpus.warnings and len(corpus.pictures) == 5
    found = Counter((one.speaker, one.consent) for picture in corpus.pictures for one in picture.captions)
    assert found == {("S1", frozenset(EVERYTHING)): 3, ("S2", frozenset(["train"])): 2}
    assert cli("check", tmp_path / "moved").code == 0


def test_a_take_that_is_sent_again_is_stored_once(recorder, tmp_path):
    key = speak(recorder, 0)
    picture = recorder.next_picture(key).id
    recorder.keep(key, "a" * 12, picture, WAV)
    open_recorder(tmp_path).keep(key, "a" * 12, picture, WAV)
    assert len(captions(recorder)) == 1


def test_every_bit_of_a_take_is_kept():
    samples, stream = (hum().samples * 2**23).astype(np.int32) << 8, io.BytesIO()
    soundfile.write(stream, samples, 48_000 // 3, "PCM_24", format="WAV")
    assert np.array_equal(soundfile.read(io.BytesIO(checked_sound(stream.getvalue()).wav), dtype="int32")[0], samples)


def test_faults_of_sound():
    noise = Audio(np.random.default_rng(0).normal(0, 0.01, 16_000), 16_000)
    assert [checked_sound(a.to_wav_bytes()).fault for a in (hum(), hum(level=3), noise)] == ["", "clipped", "faint"]
    refused = {
        hum(level=0.001).to_wav_bytes(): "silent",
        hum(seconds=0.1).to_wav_bytes(): "silent",
        hum(seconds=121, rate=8000).to_wav_bytes(): "too_long",
        b"": "not_sound",
        WAV[:30]: "not_sound",
        WAV[:-2]: "broke_off",
        WAV[: len(WAV) // 2]: "broke_off",
    }
    for data, key in refused.items():
        with pytest.raises(RefusedError) as refusal:
            checked_sound(data)
        assert refusal.value.key == key


def test_speakers_are_spread_over_the_pictures(recorder):
    keys = [speak(recorder, 0) for _ in range(3)]
    for turn in range(4):
        shown = [recorder.next_picture(key).id for key in keys]
        assert len(set(shown)) == 3
        assert shown == [recorder.next_picture(key).id for key in keys], "a reload keeps the picture"
        for key, picture in zip(keys, shown, strict=True):
            recorder.keep(key, f"{turn:012}", picture, WAV)
    rows = recorder.store.rows(TAKES)
    assert set(Counter(row["image"] for row in rows).values()) == {2}
    assert len({(row["image"], row["speaker"]) for row in rows}) == 12


def test_a_skipped_picture_does_not_come_back(recorder, tmp_path):
    key = speak(recorder, 5)
    recorder.skip(key, recorder.next_picture(key).id)
    assert open_recorder(tmp_path).next_picture(key) is None


def test_unlike_rows_come_first():
    kinds = np.repeat(np.eye(4), 5, axis=0) + np.random.default_rng(0).normal(0, 0.05, (20, 4))
    order = unlike_first(kinds)
    assert sorted(order) == list(range(20)) and {index // 5 for index in order[:4]} == {0, 1, 2, 3}


def test_a_burst_of_like_pictures_waits(tmp_path, caplog):
    (pictures := tmp_path / "pictures").mkdir()
    for number in range(4):
        draw_shape("red", "circle", number).save(pictures / f"a{number}.png")
    draw_shape("blue", "square", 0).save(pictures / "b.png")
    (pictures / "broken.jpg").write_bytes(b"no picture")
    offers = Offers(pictures, tmp_path / "takes")
    with offers.comparing():
        first = offers.choose(Counter(), [])
        assert offers.paths[offers.choose(Counter(), [first])].name == "b.png"
    assert len(offers.paths) == 5 and "broken.jpg" in caplog.text


def test_a_photo_loses_its_position_and_is_offered_to_nobody_else(recorder, tmp_path):
    key = speak(recorder, 0)
    recorder.add_photo(key, photo_with_gps())
    photo = recorder.next_picture(key).id
    recorder.keep(key, "a" * 12, photo, WAV)
    (picture,) = read_corpus(tmp_path / "takes").pictures
    assert b"Exif" not in picture.path.read_bytes() and PLACE.encode() not in picture.path.read_bytes()
    assert photo not in Offers(tmp_path, tmp_path / "takes").paths
    with pytest.raises(RefusedError):
        recorder.keep(speak(recorder, 0), "b" * 12, photo, WAV)


def test_pictures_of_one_name_stay_apart(tmp_path):
    for day, colour in enumerate(["red", "blue"]):
        (tmp_path / f"pictures/day{day}").mkdir(parents=True)
        draw_shape(colour, "circle", 0).save(tmp_path / f"pictures/day{day}/1.png")
    speak(open_recorder(tmp_path), 2)
    assert len({picture.path.read_bytes() for picture in read_corpus(tmp_path / "takes").pictures}) == 2


@pytest.mark.parametrize("described_by_another", [False, True])
def test_a_take_arrives_after_a_restart_with_other_pictures(recorder, tmp_path, described_by_another):
    key = speak(recorder, 0)
    picture = recorder.next_picture(key).id
    content = recorder.offers.paths[picture].read_bytes()
    if described_by_another:
        recorder.keep(speak(recorder, 0), "b" * 12, picture, WAV)
    shutil.rmtree(tmp_path / "pictures")
    (tmp_path / "pictures").mkdir()
    draw_shape("orange", "square", 5).save(tmp_path / "pictures/new.png")
    open_recorder(tmp_path).keep(key, "a" * 12, picture, WAV)
    (kept,) = read_corpus(tmp_path / "takes").pictures
    assert kept.path.read_bytes() == content and len(kept.captions) == 1 + described_by_another
    assert not list(recorder.store.private.rglob("*.png"))


def test_a_new_name_leaves_a_typed_refusal(recorder):
    speak(recorder, 1)
    recorder.store.save_rows(TAKES, [row | {"consent": "no"} for row in recorder.store.rows(TAKES)])
    consent.rename(recorder.store, "S1", "Ana")
    assert [(one.speaker, one.consent) for one in captions(recorder)] == [("Ana", frozenset())]


def test_another_corpus_is_not_written_into(tmp_path):
    (tmp_path / TAKES).write_text("image,caption\n")
    with pytest.raises(SeesayError, match="another --out"):
        Store.open_or_create(tmp_path)


def test_recording_into_the_pictures_folder_copies_nothing(tmp_path):
    pictures = write_pictures(tmp_path / "pictures")
    assert Store.open_or_create(pictures).adopt(pictures.resolve() / "red-circle.png") == "red-circle.png"


def test_the_likeliest_address_comes_first(monkeypatch):
    ifaddr = pytest.importorskip("ifaddr")
    own = ["127.0.0.1", "172.17.0.1", "169.254.3.4", "192.168.43.7"]
    adapters = [ifaddr.Adapter(ip, ip, [ifaddr.IP(ip, 24, ip)]) for ip in own]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert addresses("0.0.0.0") == ["192.168.43.7", "172.17.0.1"]
    machines = {"vboxnet0": "192.168.56.1", "VMware Network Adapter VMnet8": "192.168.17.1", "wlan0": "10.42.0.1"}
    adapters[1:] = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)]) for name, ip in machines.items()]
    assert addresses("0.0.0.0")[0] == "10.42.0.1"
    del adapters[1:]
    with pytest.raises(SeesayError, match="no network"):
        addresses("0.0.0.0")


@pytest.mark.parametrize("content", ["[{", "[{}]", "7"])
def test_a_damaged_list_of_models_does_not_stop_a_withdrawal(recorder, content):
    speak(recorder, 1)
    (recorder.store.private / "made.json").write_text(content)
    told = consent.set_consent(recorder.store, "S1", [], withdrawn=True)
    assert "every model and book" in told[0] and "made.json" in told[0]
    assert recorder.store.register().called("S1").withdrawn


def test_a_row_whose_sound_is_gone_can_be_deleted(recorder):
    speak(recorder, 2)
    first, second = recorder.store.rows(TAKES)
    (recorder.store.folder / first["audio"]).unlink()
    review.delete_take(recorder.store, first["audio"])
    assert recorder.store.rows(TAKES) == [second]


def test_a_new_speaker_never_gets_another_s_folder(recorder):
    speak(recorder, 0), speak(recorder, 0)
    with recorder.store.turn() as register:
        del register.speakers[0]
    assert consent.answer(recorder.store, "a" * 32, []).id == "S3"
