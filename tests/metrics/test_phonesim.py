import itertools

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from seesay.errors import SeesayError
from seesay.metrics.meaning import MEANING_FILE, MeaningMap
from seesay.metrics.phonesim import phonesim, picturesim
from seesay.training.networks.meaning import fit_meaning_map

# An invented language with two unrelated words for each animal. A letter is a phone.
ANIMALS = [("kuma", "pelo"), ("sino", "dawe"), ("gari", "hufi")]
PLACES = ["tomba", "yeshi", "zulev"]


def say(*words):
    return list("".join(words))


def picture(animal, place):
    return np.eye(8)[animal] + np.eye(8)[3 + place] + 1


@pytest.fixture(scope="module")
def meaning():
    scenes = list(itertools.product(range(3), range(3), range(2), ["na", "bo"]))
    captions = [say(ANIMALS[animal][word], link, PLACES[place]) for animal, place, word, link in scenes]
    return fit_meaning_map(captions, np.array([picture(animal, place) for animal, place, *_ in scenes]))


def against(references, hypotheses, meaning):
    return phonesim(hypotheses, [references] * len(hypotheses), meaning)


def test_the_map_knows_a_synonym_that_shares_no_stretch(meaning):
    hypotheses = [say(animal, "na", "tomba") for animal in ("kuma", "pelo", "dawe")]
    same, synonym, other = against([say("kuma", "na", "tomba")], hypotheses, meaning)
    assert same > synonym > other + 0.2
    _, synonym, other = against([say("kuma", "na", "tomba")], hypotheses, None)
    assert synonym == pytest.approx(other, abs=0.05)


@pytest.mark.parametrize("mapped", [False, True])
@pytest.mark.parametrize("damaged", ["tomba na kuma", "kuma kuma na tomba", "kuma tomba", "kuma na yeshi", "x"])
def test_damage_loses(meaning, mapped, damaged):
    references = [say("kuma", "na", "tomba"), say("kuma", "bo", "tomba")]
    whole, worse, empty = against(references, [references[0], say(*damaged.split()), []], meaning if mapped else None)
    assert 1 >= whole > worse > empty == 0


def test_picturesim_without_references_finds_each_caption_s_picture(meaning):
    pictures = np.array([picture(animal, place) for animal in range(3) for place in range(3)])
    caption = say("dawe", "bo", "zulev")
    assert picturesim([caption] * 9, [[]] * 9, meaning, pictures, None).argmax() == 5


def test_with_a_map_a_score_does_not_depend_on_the_run(meaning):
    hypotheses = [say("kuma", "bo", "yeshi"), say("gari", "qqq"), say("sino")]
    references = [[say("pelo", "na", "yeshi")], [say("hufi"), say("gari", "na")], [say("kuma", "bo")]]
    pictures = np.array([picture(n, n) for n in range(3)])
    together = phonesim(hypotheses, references, meaning), picturesim(hypotheses, references, meaning, pictures, None)
    for n in range(3):
        one = hypotheses[n : n + 1], references[n : n + 1], meaning
        alone = phonesim(*one)[0], picturesim(*one, pictures[n : n + 1], None)[0]
        assert alone == pytest.approx((together[0][n], together[1][n]), abs=1e-12)


def test_saving_and_loading(meaning, tmp_path):
    meaning.save(tmp_path)
    run = [say("kuma", "na")], [[say("pelo", "bo")]]
    assert phonesim(*run, MeaningMap.load(tmp_path)) == phonesim(*run, meaning)
    arrays = load_file(tmp_path / MEANING_FILE)
    for change in ({"bias": arrays["bias"][:2]}, {"scales": arrays["scales"] * np.nan}, {"extra": arrays["bias"]}):
        save_file(arrays | change, tmp_path / MEANING_FILE)
        with pytest.raises(SeesayError, match="is damaged"):
            MeaningMap.load(tmp_path)


def test_the_file_stays_under_5_mb_for_many_sounds_and_a_wide_encoder(tmp_path):
    rng = np.random.default_rng(0)
    captions = rng.integers(150, size=(300, 150)).astype(str).tolist()
    fit_meaning_map(captions * 2, rng.normal(size=(600, 1024))).save(tmp_path)
    assert 3e6 < (tmp_path / MEANING_FILE).stat().st_size < 5e6
