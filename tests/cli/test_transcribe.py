import json
import shutil

import numpy as np
import pytest
from PIL import Image
from support.tones import record, whistle, write_tiny_recogniser

from seesay.corpus.read import read_corpus
from seesay.errors import SeesayError
from seesay.files.audio import Audio, read_audio
from seesay.files.tables import read_table
from seesay.files.tiers import read_tiers
from seesay.language.phones import split_phones
from seesay.listening.speech_models import SpeechNetwork
from seesay.listening.timed_labels import read_timed_labels

SAID = ["amisu", "sumia", "miasu", "usami"]
REAL = "flickr8k-extra/3677318686_b018862bb7_0.wav"
CAPTION = "A boy in a park playing with two orange balls ."


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_tiny_recogniser(tmp_path_factory.mktemp("recogniser"))


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    rows = ["image,audio,speaker,split"]
    for number, sounds in enumerate(SAID):
        Image.new("RGB", (8, 8), (number, 0, 0)).save(tmp_path / f"{number}.png")
        record(tmp_path / "audio" / f"said{number}.wav", sounds)
        rows.append(f"{number}.png,audio/said{number}.wav,Ana,{'dev' if number == 3 else 'train'}")
    (tmp_path / "corpus.csv").write_text("\n".join(rows))
    return tmp_path / "corpus.csv"


def rows(path):
    return read_table(path, {"audio": ()}, others=True).rows


@pytest.mark.parametrize("out", ["draft/a.tsv", "a.xlsx", "audio --format=textgrid", "audio --format=eaf"])
def test_each_output_reads_back_as_a_corpus_and_as_timed_phones(cli, corpus, tiny, out):
    name, *options = out.split()
    assert cli("transcribe", corpus, "--recogniser", tiny, "--out", corpus.parent / name, *options).code == 0
    found = {p.id: p.captions for p in read_corpus(corpus.parent / name).pictures}
    for number, sounds in enumerate(SAID):
        (caption,) = found[f"{number}.png"]
        assert (caption.phones, caption.speaker) == (" ".join(sounds), "Ana")
        assert caption.audio.path.name == f"said{number}.wav"
    first = read_timed_labels(corpus.parent / name)[0]
    assert first.labels == list(SAID[0])
    assert [sound.start for sound in first.sounds] == pytest.approx([0, 0.2, 0.4, 0.6, 0.8], abs=0.021)


def test_bad_files_are_named_and_the_rest_is_written(cli, corpus, tiny):
    folder, out = corpus.parent / "audio", corpus.parent / "a.tsv"
    whistle("__").save(folder / "silent.wav")
    (folder / "empty.mp3").touch()
    (folder / "broken.flac").write_text("fLaC")
    outcome = cli("transcribe", folder, "--recogniser", tiny, "--out", out)
    assert outcome.code == 1
    assert all(text in outcome.err for text in ("silent.wav is silent", "empty.mp3 is an empty", "broken.flac is dam"))
    assert [row["phones"].replace(" ", "") for row in rows(out)] == SAID


def test_corrections_are_not_overwritten(cli, corpus, tiny):
    out = corpus.parent / "a.tsv"
    out.write_text("a week's work")
    assert "--overwrite" in cli("transcribe", corpus, "--recogniser", tiny, "--out", out).err
    assert out.read_text() == "a week's work"
    assert cli("transcribe", corpus, "--recogniser", tiny, "--out", out, "--overwrite").code == 0


def test_a_long_recording_becomes_rows_cut_at_pauses(cli, tmp_path, tiny):
    record(tmp_path / "long.wav", ("amisu" * 12 + "__") * 3, rate=44_100)
    assert cli("transcribe", tmp_path / "long.wav", "--recogniser", tiny, "--out", tmp_path / "a.csv").code == 0
    found = rows(tmp_path / "a.csv")
    assert [row["phones"].count("a m i s u") for row in found] == [12, 12, 12]
    assert 12 < float(found[1]["start"]) < 12.4


def test_units_follow_the_sounds_and_their_frames_are_cached(cli, corpus, tiny, monkeypatch):
    out, again = corpus.parent / "units.tsv", corpus.parent / "again.tsv"
    settings = [f"--set=speech_model={tiny}", "--set=steadiness=1"]
    assert cli("transcribe", corpus, "--units", 5, *settings, "--out", out).code == 0
    units = " ".join(row["units"] for row in rows(out)).split()
    assert len(set(zip("".join(SAID), units, strict=True))) == len(set(units)) == 5
    monkeypatch.delattr(SpeechNetwork, "run")
    assert cli("transcribe", corpus, "--codebook", out.with_suffix(".units.safetensors"), "--out", again).code == 0
    assert [row["units"] for row in rows(again)] == [row["units"] for row in rows(out)]

    other, codebook = corpus.parent / "other.tsv", corpus.parent / "other.units.safetensors"
    assert cli("transcribe", corpus, "--units", 3, *settings, "--out", other).code == 0
    into = ("--out", out.with_suffix(".csv"))  # it shares the codebook's name with `out`
    assert "units.safetensors: already there" in cli("transcribe", corpus, "--codebook", codebook, *into).err
    assert cli("transcribe", corpus, "--codebook", again.with_suffix(".units.safetensors"), *into).code == 0


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--out a.doc", 2, "End --out in"),
        ("--out a.eaf", 2, "--format eaf"),
        ("--out a.tsv --text hello", 2, "one recording"),
        ("--out a.tsv --units 5 --recogniser x", 2, "only one of"),
        ("--out a.tsv --units 1", 2, "units=1"),
        ("--out a.tsv --units 5 --set speech_model={} --set speech_layer=3", 2, "layers 1 to 2"),
        ("--out a.tsv --units 500 --set speech_model={}", 1, "too little"),
        ("--out a.tsv --recogniser audio", 1, "not a wav2vec2"),
    ],
)
def test_mistakes_get_a_message(cli, corpus, tiny, monkeypatch, options, code, message):
    monkeypatch.chdir(corpus.parent)
    outcome = cli("transcribe", corpus, *options.format(tiny).split())
    assert (outcome.code, message in outcome.err) == (code, True), outcome.err


def test_a_row_whose_phones_outnumber_its_times_has_none(tmp_path):
    table = tmp_path / "a.csv"
    table.write_text("audio;phones;times\na.wav;SIL AH1 | B;0-0,1 0,1-0,2 0,2-0,4\nb.wav;a b;0-1\n")
    assert [u.sounds for u in read_timed_labels(table)] == [((0.1, 0.2, "AH"), (0.2, 0.4, "B")), ()]
    table.write_text("audio;phones;times\na.wav;a;soon\n")
    with pytest.raises(SeesayError, match="line 2: 'soon'"):
        read_timed_labels(table)


def test_espeaks_symbols_become_ipa(cli, corpus, tiny, tmp_path):
    other = shutil.copytree(tiny, tmp_path / "espeak")
    (other / "vocab.json").write_text(json.dumps({"<pad>": 0, "ɑ5": 1, "əl": 2, "u": 3, "ts.h": 4, "s.": 5}))
    assert cli("transcribe", corpus, "--recogniser", other, "--out", tmp_path / "a.tsv").code == 0
    assert rows(tmp_path / "a.tsv")[0]["phones"] == "ɑ˥ ʈ͡ʂʰ ə l ʂ u"


def test_an_older_tables_espeak_symbols_are_read_as_training_reads_them(tmp_path):
    (tmp_path / "a.tsv").write_text("audio\tphones\ttimes\na.wav\ts. a5 ts.h a5\t0-1 1-2 2-3 3-4\n")
    assert read_timed_labels(tmp_path / "a.tsv")[0].labels == split_phones("s. a5 ts.h a5") == ["ʂ", "a˥", "ʈ͡ʂʰ", "a˥"]


def test_english_text_is_not_aligned_to_mboshi_speech(cli, data, tmp_path):
    speech = data / "mboshi/audio/train-0090.opus"
    outcome = cli("transcribe", speech, "--text", "A man is on a bike.", "--out", tmp_path / "a.tsv")
    assert (outcome.code, "does not fit its text" in outcome.err) == (1, True)


def test_the_real_recording_aligns_to_its_caption(cli, data, tmp_path):
    assert cli("transcribe", data / REAL, "--text", CAPTION, "--out", tmp_path / "a.TextGrid").code == 0
    tiers = {tier.name: tier.intervals for tier in read_tiers(tmp_path / "a.TextGrid").tiers}
    assert [word.label for word in tiers["words"]] == CAPTION.lower().split()[:-1]
    assert [phone.label for phone in tiers["phones"][:5]] == ["AH", "B", "OY", "IH", "N"]

    # A recogniser that knows nothing of the caption hears the same words at the same times.
    cli("transcribe", data / REAL, "--recogniser", "facebook/wav2vec2-base-960h", "--out", tmp_path / "b.eaf")
    heard = {word.label: word.start for word in read_tiers(tmp_path / "b.eaf").tiers[0].intervals}
    aligned = {word.label: word.start for word in tiers["words"]}
    for word in ("boy", "park", "playing", "with", "two", "orange", "balls"):
        assert heard[word] == pytest.approx(aligned[word], abs=0.15)


def test_a_long_recording_aligns_to_the_text_beside_it(cli, data, tmp_path):
    once = read_audio(data / REAL)
    Audio(np.tile(once.samples, 6), once.rate).save(tmp_path / "a.wav")
    (tmp_path / "a.txt").write_text(f"{CAPTION.replace('orange', 'orrange')}\n" * 6)
    assert cli("transcribe", tmp_path / "a.wav", "--out", tmp_path / "a.tsv").code == 0
    starts = [sound.start for sound in read_timed_labels(tmp_path / "a.tsv")[0].sounds if sound.label == "OY"]
    assert np.diff(starts) == pytest.approx([once.seconds] * 5, abs=0.05)


def test_a_text_that_cannot_fit_is_refused(cli, data, tmp_path):
    outcome = cli("transcribe", data / REAL, "--text", CAPTION * 9, "--out", tmp_path / "a.tsv")
    assert (outcome.code, "does not fit its text" in outcome.err) == (1, True)
