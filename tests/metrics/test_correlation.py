import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from seesay.metrics.correlation import correlation, kendall_taus, mid_ranks
from seesay.metrics.t_distribution import t_for_95_percent, t_test_p


def test_means_for_pearson_and_single_ratings_for_kendall():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=40)
    ratings = np.clip(np.round(scores[:, None] + rng.normal(size=(40, 3))), -2, 2)
    found = correlation(scores, ratings.tolist())
    assert (found.pearson, found.pearson_p) == pytest.approx(
        tuple(stats.pearsonr(scores, ratings.mean(axis=1))), abs=0, rel=1e-6
    )
    assert found.spearman == pytest.approx(stats.spearmanr(scores, ratings.mean(axis=1)).statistic)
    assert found.tau_c == pytest.approx(stats.kendalltau(np.repeat(scores, 3), ratings.ravel(), variant="c").statistic)


def test_intervals_cover_the_truth_although_a_picture_s_captions_are_alike():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(40):
        pictures = np.repeat(np.arange(12), 6)
        x, noise = (rng.normal(size=12)[pictures] + 0.1 * rng.normal(size=72) for _ in range(2))
        low, high = correlation(x, (x + noise)[:, None].tolist(), pictures.tolist()).intervals["pearson"]
        covered += low < 0.5**0.5 < high
    assert 35 <= covered <= 40


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.floats(-9, 9).map(lambda y: round(y, 1))), min_size=3, max_size=200))
def test_ranks_and_taus_are_scipy_s(pairs):
    x, y = np.array(pairs).T
    assume(np.ptp(x) and np.ptp(y))
    assert mid_ranks(y).tolist() == stats.rankdata(y).tolist()
    expected = [stats.kendalltau(x, y, variant=variant).statistic for variant in "bc"]
    assert kendall_taus(x, y) == pytest.approx(expected, abs=1e-12)
    assert kendall_taus(y, x) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("freedom", [1, 2, 3, 29, 1000, 47_830, 2_000_000])
def test_the_t_distribution_is_scipy_s(freedom):
    assert t_for_95_percent(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-8)
    for t in (0, 0.01, -0.5, 1.7, 2, 6, 30, np.inf):
        assert t_test_p(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), rel=1e-7, abs=0)


@pytest.mark.parametrize("others", [0, 1e-4])
def test_one_caption_that_carries_the_metric_shows_no_agreement(others):
    ratings = np.array([6, *[2, 3, 4, 5, 6] * 7, 2, 3, 5, 6])
    scores = others * (1 + 0.01 * ratings + 0.065 * np.sin(np.arange(40) ** 2))
    scores[0] = 0.8
    found = correlation(scores, ratings[:, None].tolist())
    low, high = found.intervals["pearson"]
    assert found.pearson_p > 0.15 and low < 0 < found.pearson < high


SKEWS = {
    "mostly nothing, as BLEU-4": lambda quality: np.where(quality > 1.3, quality - 1, 1e-5 * np.exp(quality)),
    "a long tail, as CIDEr": lambda quality: np.maximum(quality, 0) ** 2,
}


@pytest.mark.parametrize("skew", SKEWS)
@pytest.mark.parametrize("agreement", [0, 0.6])
def test_intervals_cover_the_truth_on_skewed_scores(skew, agreement):
    rng = np.random.default_rng(0)

    def simulated(size):
        quality, noise = rng.normal(size=(2, size))
        scores = SKEWS[skew](agreement * quality + (1 - agreement**2) ** 0.5 * noise)
        return scores, np.clip(np.round(1 + 1.2 * quality), 1, 4)

    x, y = simulated(100_000)
    truth = {"pearson": stats.pearsonr(x, y), "spearman": stats.spearmanr(x, y), "tau_b": stats.kendalltau(x, y)}
    samples = [simulated(30) for _ in range(100)]
    found = [correlation(x, y[:, None].tolist(), list(np.arange(30) % 10)).intervals for x, y in samples]
    for name, true in truth.items():
        assert sum(own[name][0] < true.statistic < own[name][1] for own in found) >= 90, name
        assert np.median([own[name][1] - own[name][0] for own in found]) < 1


def test_constant_scores_have_no_correlation():
    assert set(correlation([1, 1, 1], [[1], [2], [3]]).coefficients().values()) == {None}
