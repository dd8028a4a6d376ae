"""What one speaker says in an ELAN or Praat file, by time."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from seesay.corpus.corpus import Caption
from seesay.corpus.listing import clean_caption
from seesay.corpus.tier_roles import SpeakerTiers, is_skipped
from seesay.files.tiers import Interval, Tier

# In seconds. A tier of shorter labels without spaces holds single phones or words.
_SHORTEST_UTTERANCE = 0.5


class Speech:
    def __init__(self, own: SpeakerTiers, path: Path) -> None:
        self._speaker, self._path = own.speaker, path
        tiers = {role: _labels(tier, skipped=False) for role, tier in own.tiers.items()}
        self._text = tiers.get("caption") or tiers.get("words")
        self._phones, self._translation = tiers.get("phones"), tiers.get("translation")
        # The tier of whole utterances. Without one, single words or phones are joined.
        self._whole = next(filter(_holds_utterances, (tiers.get("caption"), self._phones)), None)
        self.skipped = _labels(next(iter(own.tiers.values())), skipped=True)

    def during(self, picture: Interval) -> Iterator[tuple[Interval, Caption]]:
        for span in within(self._whole, picture) if self._whole else [self._trimmed(picture)]:
            text, phones = (self._joined(tier, span) for tier in (self._text, self._phones))
            if text or phones:
                translation = self._joined(self._translation, span)
                yield span, Caption(text, phones, speaker=self._speaker, translation=translation)

    def outside(self, shown: Sequence[Interval]) -> list[Interval]:
        tier = self._whole or self._text or self._phones
        inside = {item for picture in shown for item in within(tier, picture)}
        return [item for item in tier.intervals if item not in inside] if tier else []

    def _trimmed(self, picture: Interval) -> Interval:
        """The picture's stretch; only its labelled part, if some of it is to be skipped."""
        items = within(self._text or self._phones, picture)
        if items and within(self.skipped, picture):
            return Interval(items[0].start, items[-1].end, "")
        return picture

    def _joined(self, tier: Tier | None, span: Interval) -> str | None:
        text = " ".join(item.label for item in within(tier, span))
        return clean_caption(text, self._path) or None


def _labels(tier: Tier, skipped: bool) -> Tier:
    items = (item for item in tier.intervals if is_skipped(item.label) == skipped)
    return replace(tier, intervals=tuple(items))


def _holds_utterances(tier: Tier | None) -> bool:
    if not tier or not tier.intervals:
        return False
    if 4 * sum(" " in item.label.strip() for item in tier.intervals) > len(tier.intervals):
        return True
    return median(item.end - item.start for item in tier.intervals) >= _SHORTEST_UTTERANCE


def within(tier: Tier | None, span: Interval) -> Sequence[Interval]:
    """The labels whose middle lies in the span."""
    if tier is None:
        return ()
    first, last = (bisect_left(tier.intervals, time, key=_middle) for time in span[:2])
    return tier.intervals[first:last]


def _middle(item: Interval) -> float:
    return (item.start + item.end) / 2
