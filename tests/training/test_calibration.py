import numpy as np
import pytest

from seesay.models.confidence import calibrate, judge
from seesay.models.validation import sure_from
from seesay.search.graphs import Candidate
from seesay.training.networks.dataset import cluster_pictures


def simulated_dev(count, seed):
    """Captions whose quality rises with their probability."""
    random = np.random.default_rng(seed)
    fluency = random.normal(-1, 0.25, count)
    captions = [Candidate([3, 4, 5], 4 * value) for value in fluency]
    return captions, random.normal(0.8, 0.04, count), 200 * fluency + random.normal(0, 40, count)


def test_confidence_is_calibrated_on_captions_that_it_was_not_fitted_on():
    calibration, bins = calibrate(*simulated_dev(2000, seed=0))
    assert [count for count, _, _ in bins] == [400] * 5
    captions, likeness, cider = simulated_dev(2000, seed=1)
    confidence, unsure = np.array([judge(calibration, *pair) for pair in zip(captions, likeness, strict=True)]).T
    good = cider >= np.median(cider)
    for rows in np.array_split(np.argsort(confidence), 4):
        assert confidence[rows].mean() == pytest.approx(good[rows].mean(), abs=0.06)
    assert 0.01 < unsure.mean() < 0.05


@pytest.mark.parametrize("count", [20, 500])
def test_a_fluent_caption_of_a_strange_picture_is_unsure(count):
    calibration, _ = calibrate(*simulated_dev(count, seed=0))
    fluent = Candidate([3, 4, 5], -1.0)
    confidence, unsure = judge(calibration, fluent, likeness=0.4)
    assert unsure and not judge(calibration, fluent, likeness=0.8)[1]
    assert confidence is None if count == 20 else confidence < 0.01


def test_pictures_near_the_training_set_are_familiar():
    random = np.random.default_rng(0)
    topics = random.normal(size=(4, 64))
    familiar = cluster_pictures(topics[random.integers(3, size=300)] + random.normal(0, 0.2, (300, 64)))
    likeness = familiar.likeness(topics)
    assert likeness[:3].min() > 0.95 and likeness[3] < 0.5


@pytest.mark.parametrize(("useful_from", "least", "most"), [(-1.0, -1, -1), (0.2, 0.15, 0.3), (0.35, 0.3, 0.45)])
def test_doubt_reaches_as_far_as_the_answers_are_no_better_than_a_fixed_caption(useful_from, least, most):
    random = np.random.default_rng(0)
    familiarity = random.uniform(0, 1, 300)
    assert least <= sure_from(familiarity, 100 * (familiarity - useful_from) + random.normal(0, 30, 300)) <= most
