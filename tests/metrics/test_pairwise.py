import random

import numpy as np

from seesay.metrics.chrf import chrf
from seesay.metrics.cider import cider
from seesay.metrics.pairwise import Rarity, pairwise_chrf, pairwise_cider

CHANCE = random.Random(0)
SENTENCES = [CHANCE.choices(["a", "dog", "runs", "on", "sand"], k=CHANCE.randint(1, 14)) for _ in range(12)]
PAIRS = [(one, other) for one in SENTENCES for other in SENTENCES]


def test_pairwise_cider_is_cider_of_every_pair():
    groups = [[sentence] for sentence in SENTENCES]
    expected = cider([one for one, _ in PAIRS], [[other] for _, other in PAIRS], [*groups, [["unrelated"]]]) / 10
    assert np.allclose(pairwise_cider(SENTENCES, Rarity.count(groups)).ravel(), expected, atol=1e-5)


def test_pairwise_chrf_is_chrf_of_every_pair():
    expected = chrf([" ".join(one) for one, _ in PAIRS], [[" ".join(other)] for _, other in PAIRS])
    assert np.allclose(pairwise_chrf([" ".join(words) for words in SENTENCES]).ravel(), expected, atol=1e-5)
