"""Which tier of an ELAN or Praat file holds whose text, and what each speaker says when."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

from seesay.corpus.corpus import Caption
from seesay.corpus.listing import clean_caption
from seesay.errors import counted, first_few
from seesay.files.columns import took_and_left
from seesay.files.roles import NO_ROLES, Roles
from seesay.files.tiers import Interval, Tier

# A tier's role is that of the first row with a word of its name, or else of its ELAN type.
# Within a row, an earlier word makes a better tier.
_ROLES = {
    "translation": "translation ft",
    "other": "gloss gls gl ge note comment pos morph morpheme mb ref segnum gesture tone "
    "syllable title letter draft given",
    "phones": "phone ipa phoneme phonetic phonemic phon ph segment mau unit",
    "words": "word wd",
    "caption": "caption orthography ort transcription transcript tx utterance speech spch text txt "
    "sentence description",
    "image": "picture image photo stimulus stimuli pic img",
}
_MAPPED = ("caption", "phones", "translation")
_SKIP = ("%ignore%", "%junk%")  # SayMore's marks

# In seconds. A tier of shorter labels without spaces holds single phones or words.
_SHORTEST_UTTERANCE = 0.5


@dataclass
class SpeakerTiers:
    """One speaker's tiers by role: caption, words, phones and translation."""

    speaker: str | None
    tiers: dict[str, Tier] = field(default_factory=dict)


def is_skipped(label: str) -> bool:
    return label.strip().lower() in _SKIP


def role_of(tier: Tier) -> str | None:
    return _role_and_rank(tier)[0]


def _role_and_rank(tier: Tier) -> tuple[str | None, int]:
    for name in (tier.name.partition("@")[0], tier.type):
        words = set(re.findall("[a-z]+", name.lower()))
        words |= {word.removesuffix("s") for word in words}
        if {"phrase", "gls"} <= words:  # FLEx's name for a free translation
            return "translation", 0
        for role, names in _ROLES.items():
            for rank, word in enumerate(names.split()):
                if word in words:
                    return role, rank
    return None, 0


def speaker_of(tier: Tier) -> str | None:
    """From ELAN's participant, or a name such as "tx@Ana", "Ana - words" or "A-IPA"."""
    prefix = re.match(r"(.+) - |([A-Z])[-_]", tier.name)
    return tier.speaker or tier.name.partition("@")[2] or (prefix[1] or prefix[2] if prefix else None)


def mapped_tiers(role: str, tiers: Sequence[Tier], roles: Roles) -> list[Tier] | None:
    """The tiers that `--map` gives a role, if any. "tx" also means tx@Ana and tx@Ben."""
    names = [tier.name for tier in tiers]
    names += [name.partition("@")[0] for name in names]
    roles.record_use([role], names)
    positions = roles.chosen(role, names)
    return None if positions is None else [tiers[n] for n in sorted({n % len(tiers) for n in positions})]


def unmet_roles(tiers: Sequence[Tier], roles: Roles) -> set[str]:
    """The roles for which `--map` names a tier or a speaker that these tiers lack."""
    unmet = {
        role for role in ("caption", "phones") if roles.asked_for(role) and mapped_tiers(role, tiers, roles) is None
    }
    if roles.asked_for("speaker") and roles.chosen("speaker", _speakers(tiers)) is None:
        unmet.add("speaker")
    return unmet


def _speakers(tiers: Sequence[Tier]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(speaker_of, tiers))))


def untimed_labels(tiers: Sequence[Tier]) -> list[str]:
    """A doubt for each tier with labels that have no place in the recording."""
    return [
        f"skipped {counted(len(tier.untimed), 'label')} with no times in the tier {tier.name!r}: "
        f"{first_few([repr(label[:30]) for label in tier.untimed])}. Align them in ELAN."
        for tier in tiers
        if tier.untimed
    ]


def speaker_tiers(tiers: Sequence[Tier], doubts: list[str], roles: Roles = NO_ROLES) -> list[SpeakerTiers]:
    """Each speaker's tiers. Where several things fit, `doubts` gets what was taken and what was left.

    A speaker comes twice if they have two tiers of one name, as Praat allows.
    """
    choices = {role: mapped_tiers(role, tiers, roles) for role in _MAPPED}
    picked = [tier for own in (*choices.values(), mapped_tiers("image", tiers, roles)) for tier in own or ()]
    doubts += untimed_labels(tiers)
    free = [tier for tier in tiers if tier.intervals and not any(tier is other for other in picked)]
    candidates = _by_their_names(free, choices, doubts)
    for role, own in choices.items():
        if own is not None:
            candidates[role] = [tier for tier in own if tier.intervals]
    if choices["caption"] is not None:
        candidates["words"] = []

    groups: list[SpeakerTiers] = []
    for role, own in candidates.items():
        left = [tier for tier in own if not _place(tier, role, groups, choices.get(role) is not None)]
        if left:
            taken = [tier.name for tier in own if tier not in left]
            option = "caption" if role == "words" else role
            doubts.append(took_and_left(option, taken, [tier.name for tier in left]))
    groups = _with_unnamed_tiers(groups)
    named = [role for role in ("caption", "phones") if choices[role]]
    kept = [own for own in groups if own.tiers.keys() & set(named or ("caption", "words", "phones"))]
    return _chosen_speakers(kept, tiers, bool(named), doubts, roles)


def _by_their_names(
    tiers: list[Tier], choices: dict[str, list[Tier] | None], doubts: list[str]
) -> dict[str, list[Tier]]:
    """The tiers that could play each role, the best first."""
    found = defaultdict(list)
    for tier in sorted(tiers, key=lambda tier: _role_and_rank(tier)[1]):
        found[role_of(tier)].append(tier)
    known, unknown = found["caption"] + found["words"] + found["phones"], found[None]
    if unknown and choices["caption"] is None and not choices["phones"]:
        people = [speaker_of(tier) for tier in {tier.name: tier for tier in unknown}.values()]
        if not known and len(set(people)) == len(people):
            found["caption"] = unknown  # one tier a speaker can only be the transcription
        else:
            taken = [tier.name for tier in found["caption"][:1] or known[:1]]
            doubts.append(took_and_left("caption", taken, [tier.name for tier in unknown]))
    return {role: found[role] for role in ("caption", "words", "phones", "translation")}


def _place(tier: Tier, role: str, groups: list[SpeakerTiers], mapped: bool) -> bool:
    """Give the tier to its speaker, unless they have a better one of another name."""
    own = [group for group in groups if group.speaker == speaker_of(tier)]
    if own and role in own[0].tiers and own[0].tiers[role].name != tier.name and not mapped:
        return False
    group = next((group for group in own if role not in group.tiers), None)
    if group is None:
        groups.append(group := SpeakerTiers(speaker_of(tier)))
    group.tiers[role] = tier
    return True


def _with_unnamed_tiers(groups: list[SpeakerTiers]) -> list[SpeakerTiers]:
    """Dependent tiers often lack their parent's participant."""
    unnamed = [group for group in groups if group.speaker is None]
    named = [group for group in groups if group.speaker]
    if len(unnamed) != 1 or not named:
        return groups
    loose = unnamed[0].tiers
    alone = len(named) == 1 and not named[0].tiers.keys() & loose.keys()
    if alone or loose.keys() == {"translation"}:
        return [replace(group, tiers=loose | group.tiers) for group in named]
    return groups


def _chosen_speakers(
    groups: list[SpeakerTiers], tiers: Sequence[Tier], settled: bool, doubts: list[str], roles: Roles
) -> list[SpeakerTiers]:
    names = _speakers(tiers)
    roles.record_use(["speaker"], names)
    positions = roles.chosen("speaker", names)
    if positions:
        return [group for group in groups if group.speaker in [names[n] for n in positions]]
    people = list(dict.fromkeys(group.speaker for group in groups))
    if len(people) > 1 and positions is None and not settled:
        first = next(filter(None, people))
        option = f'"speaker={first}"' if " " in first else f"speaker={first}"
        doubts.append(
            f"{len(people)} people speak ({first_few([name or 'one unnamed' for name in people])}), and "
            "all that they say became captions. To leave one out, such as an interviewer, name each "
            f"speaker to keep, as in --map {option}."
        )
    return groups


class SpeakerIntervals:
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
