"""ELAN's annotation format."""

import math
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

from seesay.errors import SeesayError
from seesay.files.text import MAX_NESTING, read_xml
from seesay.files.tiers.annotations import Annotations, Interval, Media, Tier, labelled


def read_elan(path: Path) -> Annotations:
    root = read_xml(path, "ANNOTATION_DOCUMENT", "an ELAN file")
    try:
        return Annotations(_tiers(root), _media(root))
    except (KeyError, ValueError, OverflowError) as error:
        raise SeesayError(
            f"{path} is not a whole ELAN file (missing or wrong: {error}). Open it in ELAN and save it again."
        ) from None


def _media(root: Element) -> tuple[Media, ...]:
    links = root.findall("HEADER/MEDIA_DESCRIPTOR")
    links.sort(key=lambda link: not link.get("MIME_TYPE", "").startswith("audio"))
    return tuple(
        Media(
            tuple(filter(None, (link.get("RELATIVE_MEDIA_URL"), link.get("MEDIA_URL")))),
            int(link.get("TIME_ORIGIN", 0)) / 1000,
        )
        for link in links
    )


def _tiers(root: Element) -> tuple[Tier, ...]:
    slots = {
        slot.attrib["TIME_SLOT_ID"]: int(slot.attrib["TIME_VALUE"]) / 1000
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
    }
    tiers = root.findall("TIER")
    parents = {tier.attrib["TIER_ID"]: tier.get("PARENT_REF") for tier in tiers}
    known = {slot.get("TIME_SLOT_ID") for slot in root.iterfind("TIME_ORDER/TIME_SLOT")}
    for item in root.iter("ALIGNABLE_ANNOTATION"):
        if lost := {item.attrib["TIME_SLOT_REF1"], item.attrib["TIME_SLOT_REF2"]} - known:
            raise KeyError(min(lost))
    spans: dict[str, Interval] = {}
    intervals, untimed = {}, {}
    for tier in sorted(tiers, key=lambda tier: _depth(tier.attrib["TIER_ID"], parents)):
        own = _aligned(tier, slots) | _referring(tier, spans)
        intervals[tier] = labelled(item for item in own.values() if not math.isnan(item.end - item.start))
        untimed[tier] = tuple(label for start, end, label in own.values() if math.isnan(end - start) and label.strip())
        spans |= own
    return tuple(
        Tier(
            tier.attrib["TIER_ID"],
            intervals[tier],
            tier.get("PARTICIPANT") or None,
            tier.get("LINGUISTIC_TYPE_REF", ""),
            untimed[tier],
        )
        for tier in tiers
    )


def _depth(name: str, parents: dict[str, str | None]) -> int:
    for count in range(MAX_NESTING):
        if not (parent := parents[name]):
            return count
        name = parent
    raise ValueError(f"the tier {name!r} is its own ancestor")


def _aligned(tier: Element, slots: dict[str, float]) -> dict[str, Interval]:
    """A run of slots without times gets even ones, which are added to `slots`. One with an open end gets NaN."""
    items = tier.findall("ANNOTATION/ALIGNABLE_ANNOTATION")
    ends = [(item.attrib["TIME_SLOT_REF1"], item.attrib["TIME_SLOT_REF2"]) for item in items]
    following = dict(ends)
    for first in [slot for slot in following if slot in slots]:
        run = [following[first]]
        while run[-1] not in slots and run[-1] in following:
            run.append(following.pop(run[-1]))
        if run[-1] not in slots:
            continue
        step = (slots[run[-1]] - slots[first]) / len(run)
        slots |= {slot: slots[first] + index * step for index, slot in enumerate(run[:-1], 1)}
    return {
        item.attrib["ANNOTATION_ID"]: Interval(slots.get(first, math.nan), slots.get(last, math.nan), _label(item))
        for item, (first, last) in zip(items, ends, strict=True)
    }


def _referring(tier: Element, spans: dict[str, Interval]) -> dict[str, Interval]:
    """Labels without times of their own share their parent's stretch evenly, as ELAN shows them."""
    items = tier.findall("ANNOTATION/REF_ANNOTATION")
    after = {item.get("PREVIOUS_ANNOTATION"): item for item in items}
    children: dict[str, list[Element]] = defaultdict(list)
    for first in [item for item in items if not item.get("PREVIOUS_ANNOTATION")]:
        run = children[first.attrib["ANNOTATION_REF"]]
        run.append(first)
        while run[-1].attrib["ANNOTATION_ID"] in after:
            run.append(after.pop(run[-1].attrib["ANNOTATION_ID"]))
    own = {}
    for parent, run in children.items():
        start, end, _ = spans[parent]
        step = (end - start) / len(run)
        times = [start + index * step for index in range(len(run))] + [end]
        for index, item in enumerate(run):
            own[item.attrib["ANNOTATION_ID"]] = Interval(times[index], times[index + 1], _label(item))
    if len(own) < len(items):
        raise ValueError(f"a label's predecessor in the tier {tier.get('TIER_ID')!r}")
    return own


def _label(item: Element) -> str:
    return item.findtext("ANNOTATION_VALUE", "")
