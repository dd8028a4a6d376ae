"""Adding ratings that were collected elsewhere to a study."""

import re
import unicodedata
from dataclasses import dataclass

from seesay.errors import SeesayError
from seesay.study.controls import strayed
from seesay.study.database import Study
from seesay.study.records import Assignment, Status
from seesay.study.settings import Question

_NO_ANSWER = frozenset({"", "{}", "na", "n/a", "nan", "null", "none", "-"})  # Mechanical Turk writes {}


@dataclass(frozen=True)
class Incoming:
    """An assignment from a file. Unless the file `decided` its status, the controls do."""

    work: Assignment
    source: str  # file and line, for messages
    decided: bool = False


@dataclass
class Merged:
    assignments: int = 0
    rejected: int = 0
    added: int = 0
    known: int = 0
    replaced: int = 0

    def __str__(self) -> str:
        return (
            f"Assignments: {self.assignments:,}, of which {self.rejected:,} rejected. "
            f"Ratings: {self.added:,} added, {self.known:,} already there, {self.replaced:,} replaced."
        )


def parse_rating(cell: str, question: Question, source: str) -> int | None:
    """A point on the question's scale, from its number, its label or both. None for no answer."""
    cell, labels = _plain(cell), list(map(_plain, question.labels))
    number = re.fullmatch(r"(\d{1,3})(?:[.,]0+)?(?:e\+0+)?(?:[ .:=)(–-]+(\D.*?)\)?)?", cell)
    if number and 1 <= (point := int(number[1])) <= question.points and number[2] in (None, labels[point - 1]):
        return point
    if cell and labels.count(cell) == 1:
        return labels.index(cell) + 1
    if cell in _NO_ANSWER:
        return None
    raise SeesayError(
        f"{source}: {question.name} is {cell[:40]!r}. Write a whole number from 1 to {question.points}, "
        "or leave it empty. Nothing was imported."
    )


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


def merge(study: Study, arrivals: list[Incoming], replace: bool = False) -> Merged:
    """Store all the assignments or none. Importing a file again changes nothing."""
    merged = Merged()
    with study.transaction():
        for arrival in arrivals:
            work = _joined(study, arrival, replace, merged)
            study.save(work)
            merged.assignments += 1
            merged.rejected += work.status == "rejected"
    return merged


def _joined(study: Study, arrival: Incoming, replace: bool, merged: Merged) -> Assignment:
    new = arrival.work
    stored = study.assignments(key=new.key)
    work = stored[0] if stored else Assignment(new.key, new.rater, new.list, "open")
    if (work.rater, work.list) != (new.rater, new.list):
        raise SeesayError(
            f"{arrival.source}: assignment {new.key} is already {work.rater}'s work on list {work.list}. "
            "Mend its rater, or give it another id. Nothing was imported."
        )
    for (key, question), rating in new.ratings.items():
        earlier = work.ratings.get((key, question))
        if earlier not in (None, rating) and not replace:
            raise SeesayError(
                f"{arrival.source}: {new.rater} has already given {study.items[key].picture} a {earlier} for "
                f"{question}, and this says {rating}. Add --replace to keep the new one. Nothing was imported."
            )
        work.ratings[key, question] = rating
        merged.added += earlier is None
        merged.known += earlier == rating
        merged.replaced += earlier not in (None, rating)
    work.details |= new.details
    if "overruled" not in work.details and not (stored and arrival.decided and new.status == "open"):
        work.status, work.reason = (new.status, new.reason) if arrival.decided else _verdict(study, work)
        accepted = study.assignments(rater=work.rater, list=work.list, status="accepted")
        twins = [other for other in accepted if other.key != work.key]
        if work.status == "accepted" and any(twin.ratings.keys() & work.ratings.keys() for twin in twins):
            work.status, work.reason = "surplus", "rated this list before"
    return work


def _verdict(study: Study, work: Assignment) -> tuple[Status, str]:
    if not work.ratings:
        return "rejected", "answered nothing"
    reason = strayed(study.lists[work.list], work.ratings, study.settings)
    return "rejected" if reason else "accepted", reason
