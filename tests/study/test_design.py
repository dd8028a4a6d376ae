import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from seesay.corpus.corpus import Caption
from seesay.study.create import deal
from seesay.study.records import Pair


def pairs_of(pictures, systems):
    return [Pair(f"p{n}", Caption("a dog"), f"s{s}") for s in range(systems) for n in range(pictures)]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(1, 120), st.integers(1, 5), st.integers(1, 40), st.integers(0, 9))
def test_every_pair_is_dealt_once_into_even_lists(pictures, systems, size, seed):
    pairs = pairs_of(pictures, systems)
    lists = deal(pairs, size, random.Random(seed))
    sizes = [len(own) for own in lists]
    assert Counter(pair for own in lists for pair in own) == Counter(pairs)
    assert max(sizes) <= size and max(sizes) - min(sizes) <= 1
    assert (len(lists) - 1) * size < len(pairs)
    if systems <= len(lists):
        assert all(len({pair.picture for pair in own}) == len(own) for own in lists)


def test_each_list_has_its_share_of_each_system():
    for systems in (2, 3, 4):
        for own in deal(pairs_of(952, systems), 28, random.Random(0)):
            shares = Counter(pair.system for pair in own)
            assert len(shares) == systems and max(shares.values()) - min(shares.values()) <= 4
