"""Dealing picture-caption pairs into lists."""

import itertools
import math
import random
from collections import defaultdict

from seesay.study.records import Pair

_MOST_TURNS = 20  # ways of seating one picture's captions that are tried


def deal(pairs: list[Pair], list_size: int, chance: random.Random) -> list[list[Pair]]:
    """Split the pairs into as few lists as hold them, of sizes that differ by one at most.

    Pairs are dealt like cards, a picture's captions one after another. So no list shows a picture twice,
    unless it has more captions than there are lists. The systems take turns, so each list has its share.
    """
    count = math.ceil(len(pairs) / list_size)
    by_picture: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        by_picture[pair.picture].append(pair)
    groups = list(by_picture.values())
    chance.shuffle(groups)

    lists: list[list[Pair]] = [[] for _ in range(count)]
    shares: dict[tuple[int, str], int] = defaultdict(int)
    places = itertools.cycle(range(count))
    for group in groups:
        chance.shuffle(group)
        seats = list(itertools.islice(places, len(group)))
        turns = [group[shift:] + group[:shift] for shift in range(min(len(group), _MOST_TURNS))]
        crowding = [sum(shares[seat, pair.system] for seat, pair in zip(seats, turn, strict=True)) for turn in turns]
        fairest = turns[crowding.index(min(crowding))]
        for seat, pair in zip(seats, fairest, strict=True):
            lists[seat].append(pair)
            shares[seat, pair.system] += 1
    return lists
