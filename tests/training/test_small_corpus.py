"""A network for a small corpus: the choice of recipe and pictures, the start from `en`, and cross-validation."""

from pathlib import Path

import numpy as np
import pytest
import torch
from support.models import draw_shape, tiny_arguments
from support.tones import hear, record

import seesay
from seesay.consent import ConsentError
from seesay.corpus.corpus import Caption, Corpus, Feedback, Picture, Recording
from seesay.files.tables import read_table, write_table
from seesay.models.english import english_model, english_weights
from seesay.models.folder import open_model
from seesay.models.network import OnnxGraphs
from seesay.training.networks import loop
from seesay.training.networks.base import FeatureStatistics, TorchGraphs
from seesay.training.networks.dataset import without_overturned
from seesay.training.networks.english_start import align
from seesay.training.networks.transformer import TransformerDecoder
from seesay.training.pipeline import choose_recipe
from seesay.training.request import Request
from seesay.training.selection import choose_pictures, folds, with_something_to_learn

WORDS = {"red": "nyekundu", "green": "kijani", "blue": "buluu", "circle": "duara", "square": "mraba"}


def corpus_of(count, caption, split="train", held_out=False):
    pictures = (Picture(f"{n}.jpg", Path(f"{n}.jpg"), split, (caption,), held_out) for n in range(count))
    return Corpus("corpus", "table", tuple(pictures))


@pytest.mark.parametrize(
    ("count", "caption", "settings", "recipe"),
    [
        (50, Caption("mbwa anakimbia shambani"), {}, "nearest"),
        (50, Caption("mbwa anakimbia shambani"), {"epochs": "3"}, "words"),
        (300, Caption("mbwa anakimbia shambani"), {}, "words"),
        (300, Caption("mbwa"), {}, "nearest"),
        (300, Caption("a dog", "m b w a a n a k i m b i a"), {}, "phones"),
        (300, Caption("a dog", "m b w a"), {}, "nearest"),
        (300, Caption(audio=Recording(Path("a.wav"))), {}, "nearest"),
        (5000, Caption(audio=Recording(Path("a.wav"))), {}, "units"),
        (20, Caption(phones="u1 u22 u3"), {}, "units"),
    ],
)
def test_the_recipe_follows_from_the_corpus(count, caption, settings, recipe):
    assert choose_recipe(Request([Path()], None, Path(), settings=settings), [corpus_of(count, caption)])[0] == recipe


def test_only_the_users_own_splits_hold_in_a_small_corpus():
    made, stated = corpus_of(6, Caption("a"), "test"), corpus_of(2, Caption("a"), "test", held_out=True)
    chosen = choose_pictures([made, stated], use_all=True)
    assert [picture.id for picture in chosen.pictures] == [f"{n}.jpg" for n in range(2, 6)]
    all_dev, corrections = corpus_of(6, Caption("a"), "dev", True), corpus_of(1, Caption("b", corrected=True))
    chosen = choose_pictures(with_something_to_learn([all_dev, corrections]), use_all=True)
    assert len(chosen.corpora[0].split("train")) == 6


def test_a_network_does_not_learn_a_correction_that_was_later_called_wrong():
    first, second = (
        Caption(text, corrected=True, verdict=Feedback("wrong", f"2026-03-0{day}T10:00:00", ""))
        for day, text in ((1, "paka"), (2, "mbwa"))
    )
    picture = Picture("a.jpg", Path("a.jpg"), "train", (Caption("mnyama"), first, second))
    (kept,) = without_overturned(choose_pictures([Corpus("corpus", "table", (picture,))], use_all=True))
    assert [caption.text for caption in kept] == ["mnyama", "mbwa"]


def test_no_copy_of_a_picture_that_is_made_dev_stays_in_train(tmp_path):
    pictures = []
    for n in range(20):
        (tmp_path / f"{n}.jpg").write_text(str(n % 10))
        pictures.append(Picture(f"{n}.jpg", tmp_path / f"{n}.jpg", "train", (Caption("a"),)))
    (chosen,) = choose_pictures([Corpus("corpus", "table", tuple(pictures))], use_all=False).corpora
    train, dev = ({p.path.read_text() for p in chosen.split(split)} for split in ("train", "dev"))
    assert dev and not train & dev and len(train | dev) == 10


@pytest.mark.parametrize("use_all", [True, False])
def test_corrections_always_reach_training(use_all):
    corrections = corpus_of(3, Caption("b", corrected=True), "test")
    chosen = choose_pictures([corpus_of(20, Caption("a")), corrections], use_all).corpora
    assert len(chosen[1].split("train")) == 3
    assert not {p.id for p in chosen[0].split("dev")} & {p.id for p in corrections.pictures}


def test_copies_of_a_picture_share_a_fold():
    found = folds({row: str(row % 10) for row in range(20)})
    assert len(found) == 5 and all((row + 10) % 20 in fold for fold in found for row in fold)


def test_the_pages_of_a_book_share_a_fold_unless_there_are_too_few_books():
    keys = {row: str(row) for row in range(40)}
    found = folds(keys, {row: f"book {row // 4}" for row in keys})
    assert [len(fold) for fold in found] == [8] * 5 and all(len({row // 4 for row in fold}) == 2 for fold in found)
    assert folds(keys, {row: f"book {row // 20}" for row in keys}) == folds(keys)


def test_pieces_are_aligned_with_the_words_that_they_go_with():
    pairs = [([a, 3 + b], [3 + b, a]) for a in range(3) for b in range(3)]  # in the other order
    assert align(pairs, (6, 6)).argmax(axis=1).tolist() == list(range(6))


def test_the_weights_read_back_from_ens_graphs_compute_what_the_graphs_do():
    weights, ones = english_weights(), torch.ones(768)
    sizes = {"width": 384, "layers": 3, "dropout": 0, "feature_noise": 0, "grid_dropout": 0, "smoothing": 0}
    statistics, longest = FeatureStatistics(ones, ones, ones, ones, 16), len(weights["positions.weight"]) - 1
    network = TransformerDecoder(len(weights["output_bias"]), statistics, longest=longest, **sizes)
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    random, found = np.random.default_rng(0), []
    pooled, grid = random.standard_normal((1, 768), "f"), random.standard_normal((1, 16, 768), "f")
    for graphs in (TorchGraphs(network), OnnxGraphs(english_model())):
        carried = graphs.run("start", pooled=pooled, grid=grid, typicality=np.ones(1, "f"))
        del carried["presence"]
        found.append(graphs.run("step", tokens=np.zeros(1, np.int64), **carried)["log_probs"])
    assert np.abs(found[0] - found[1]).max() < 1e-2


@pytest.fixture(scope="module")
def swahili(shapes):
    """The shapes with no splits, and one caption each."""
    names = sorted({row["image"] for row in read_table(shapes, {"image": ()})})
    rows = [[name, "kuna {1} {0} hapa".format(*map(WORDS.get, name.split("-")[:2]))] for name in names]
    write_table(shapes.with_name("swahili.csv"), ["image", "caption"], rows)
    return shapes.with_name("swahili.csv")


def test_a_small_corpus_starts_from_en_and_says_so(swahili, tmp_path, cli):
    outcome = cli("train", swahili, "--recipe=words", "--out", tmp_path / "m", "--set=folds=0", "--set=batch=6")
    assert outcome.code == 0 and "30 captions and 30 pictures" in outcome.err
    assert "non-commercial" in outcome.err and "non-commercial" in (tmp_path / "m" / "README.md").read_text()
    captioner, pictures = seesay.load(tmp_path / "m"), [draw_shape("red", "circle", n) for n in "ab"]
    description = captioner.describe(pictures[1])
    assert description.tokens == ["kuna", "duara", "nyekundu", "hapa"] and description.source.startswith("red-circle")
    assert "not scored: with folds=0" in (tmp_path / "m" / "README.md").read_text()
    together = [one.alternatives for one in captioner.describe_many(pictures, best=3)]
    assert [one.tokens for one in together[1]] == [
        one.tokens for one in captioner.describe(pictures[1], 3).alternatives
    ]
    assert "learnt from all" in cli("evaluate", swahili, "--model", tmp_path / "m").err


def test_a_network_plays_a_copy_in_its_recording_while_its_speaker_allows_that(swahili, tmp_path, cli):
    rows = [
        [swahili.with_name(row["image"]), row["caption"]] for row in read_table(swahili, {"image": (), "caption": ()})
    ]
    record(tmp_path / "red.wav", "masi")
    rows = [[*row, "red.wav" if "red-circle-0" in row[0].name else "", "Ana", "yes"] for row in rows[::2]]
    write_table(corpus := tmp_path / "spoken.csv", ["image", "caption", "audio", "speaker", "consent"], rows)
    outcome = cli("train", corpus, "--out", tmp_path / "m", "--epochs=4", "--set=folds=1", "--set=batch=6")
    assert outcome.code == 0 and "On 15 pictures" in outcome.err
    card = (tmp_path / "m" / "README.md").read_text()
    assert "real people's recordings:** 1 of" in card and "12 of those pictures were answered from the stored" in card
    description = seesay.load(tmp_path / "m").describe(swahili.with_name("red-circle-1.png"))
    assert description.source == "red-circle-0.png" and hear(description.speak()) == "masi"

    write_table(corpus, ["image", "caption", "audio", "speaker", "consent"], [[*row[:4], "train"] for row in rows])
    assert cli("check", corpus).code == 0
    with pytest.raises(ConsentError):
        description.speak()


def test_other_sizes_cannot_start_from_en(swahili, tmp_path, cli):
    outcome = cli("train", swahili, "--out", tmp_path / "m", "--set=start=en", "--set=width=64")
    assert outcome.code == 2 and "width=384" in outcome.err


def test_a_run_that_is_stopped_in_a_fold_resumes_there(swahili, tmp_path, cli, monkeypatch):
    command = ("train", swahili, "--out", tmp_path / "m", *tiny_arguments(epochs=10, folds=2))
    steps, step = iter(range(35)), loop.Trainer._step

    def stopping(trainer, examples):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return step(trainer, examples)

    with monkeypatch.context() as patch:
        patch.setattr(loop.Trainer, "_step", stopping)
        patch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        assert cli(*command).code != 0
    resumed = cli(*command)
    assert "Trial 1" not in resumed.err and "Trial 2 of 2" in resumed.err and "Resuming" in resumed.err
    assert "On 12 pictures that were held out in turn" in resumed.err and "non-commercial" not in resumed.err
    assert open_model(tmp_path / "m").info.search.samples == 0
    result = seesay.evaluate(swahili, tmp_path / "m", metrics="chrf")
    assert result.cross_validated and result.scores.count == 12 and result["chrf"] > 60
