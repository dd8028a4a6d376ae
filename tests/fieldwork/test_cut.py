import numpy as np
import pytest
from PIL import Image
from support.field import hum

from benchmarks.fieldwork import cut as benchmark
from seesay.corpus.read import read_corpus
from seesay.fieldwork.cut import find_items
from seesay.files.audio import Audio
from seesay.files.tables import read_table
from seesay.listening.sources import find_utterances

STARTS = [1.0, 4.0, 6.5, 10.0]  # each item is two notes, and lasts 1.5 s


@pytest.fixture
def cut(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = np.random.default_rng(0).normal(0, 0.003, 13 * 16_000)
    for start in STARTS:
        for at in start, start + 0.9:
            samples[round(at * 16_000) :][:9600] += hum().samples
    samples[round(9.0 * 16_000)] = 0.9  # a click
    Audio(samples, 16_000).save("session.wav")
    (tmp_path / "pictures").mkdir()
    for number in 1, 2, 10, 11:
        Image.new("RGB", (8, 8)).save(f"pictures/{number}.png")
    return lambda *options: cli("cut", "session.wav", "--pictures", "pictures", *options)


@pytest.mark.parametrize("out", ["items.tsv", "items.xlsx", "items.eaf", "items.TextGrid"])
def test_items_meet_the_pictures_in_order(cut, tmp_path, out):
    done = cut("--out", out, "--speaker", "Ana")
    assert done.code == 0 and "warning" not in done.err
    corpus = read_corpus(tmp_path / out)
    assert [picture.id for picture in corpus.pictures] == ["1.png", "2.png", "10.png", "11.png"]
    for picture, start in zip(corpus.pictures, STARTS, strict=True):
        (caption,) = picture.captions
        assert start - 0.4 < caption.audio.start < start and start + 1.5 < caption.audio.end < start + 1.9
        assert caption.speaker == "Ana"


@pytest.mark.parametrize("out", ["story.tsv", "story.eaf", "story.TextGrid"])
def test_a_story_is_cut_into_utterances_to_transcribe(cut, cli, tmp_path, out):
    done = cli("cut", "session.wav", "--out", out, "--speaker", "Ana")
    assert "4 utterances" in done.err and "warning" not in done.err
    found = find_utterances([tmp_path / out])
    assert [(round(2 * u.recording.start + 0.3) / 2, u.speaker) for u in found] == [(at, "Ana") for at in STARTS]
    assert "utterances 4 (4 recorded)" in cli("check", out).out


def test_a_long_utterance_is_cut_at_its_widest_pause():
    sounds = [(0, 0.1), (0.5, 6), (6.1, 12), (12.3, 18), (18.1, 20)]
    assert [(item.start, item.end) for item in find_items(sounds, 0.5, 15)] == [(0, 12), (12.3, 20)]


def test_counts_that_differ_are_told_and_marked(cut, tmp_path):
    (tmp_path / "pictures/2.png").unlink()
    assert "4 items and 3 pictures" in cut("--out", "a.tsv").err
    assert all("counts differ" in row["note"] for row in read_table(tmp_path / "a.tsv", {"note": ()}))
    for mend, starts in (("--drop", 1), STARTS[1:]), (("--join", 2), [1, 4, 10]):
        assert "counts differ" not in cut("--out", "a.tsv", "--overwrite", *mend).err
        assert [
            round(2 * p.captions[0].audio.start + 0.3) / 2 for p in read_corpus(tmp_path / "a.tsv").pictures
        ] == starts
    for number in 12, 13:
        Image.new("RGB", (8, 8)).save(f"pictures/{number}.png")
    assert "Left over: 13.png" in cut("--out", "b.tsv").err


def test_refusals(cut, tmp_path):
    (tmp_path / "checked.eaf").write_text("an hour's work")
    assert "--overwrite" in cut("--out", "checked.eaf").err
    assert (tmp_path / "checked.eaf").read_text() == "an hour's work"
    assert cut("--out", "a.doc").code == cut("--out", "a.tsv", "--join", 4).code == 2
    for level in 0, 0.05:
        Audio(np.random.default_rng(0).normal(0, level, 80_000), 16_000).save("session.wav")
        assert "No speech" in cut("--out", "a.tsv").err


def test_sixty_mboshi_utterances_in_room_noise(data):
    audio, truth = benchmark.session(sorted(data.glob("mboshi/audio/dev-*")), 0, "pink", 20)
    assert benchmark.found(benchmark.by_cut(audio), truth) >= 57
