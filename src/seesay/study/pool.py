"""Handing lists to raters, and taking their ratings. Each function is one transaction."""

import random
import secrets
import time
from collections import Counter
from dataclasses import dataclass

from seesay.errors import SeesayError
from seesay.study.controls import strayed
from seesay.study.database import Study
from seesay.study.records import Assignment, Item


@dataclass(frozen=True)
class Progress:
    lists: int
    complete: int  # lists that have all their raters
    needed: int  # accepted assignments still missing, over all lists
    accepted: int
    rejected: int
    surplus: int
    under_way: int
    abandoned: int

    def __str__(self) -> str:
        return (
            f"Lists with all their raters: {self.complete} of {self.lists}. Assignments: {self.accepted} accepted, "
            f"{self.needed} still needed, {self.under_way} under way, {self.abandoned} abandoned, "
            f"{self.rejected} rejected, {self.surplus} surplus."
        )


def current_ticket(study: Study, rater: str, session: str | None = None) -> str | None:
    """The ticket of the rater's unfinished list, or of the list that this Prolific session has finished."""
    rows = study.query(
        "SELECT ticket FROM assignments WHERE rater = ? AND ticket NOT NULL "
        "AND (status = 'open' OR json_extract(details, '$.session') = ?) ORDER BY rowid DESC",
        *(rater, session),
    )
    return rows[0][0] if rows else None


def next_list(study: Study, rater: str) -> int | None:
    """A list with room that this rater has never had: one with pictures new to them, then the emptiest."""
    settings = study.settings
    had = study.query("SELECT list, status FROM assignments WHERE rater = ?", rater)
    strikes = sum(status == "rejected" for _, status in had)
    if strikes >= settings.strikes or 0 < settings.lists_per_rater <= len(had):
        return None
    taken = Counter(
        dict(
            study.query(
                "SELECT list, count(*) FROM assignments "
                "WHERE status = 'accepted' OR status = 'open' AND touched > ? GROUP BY list",
                _abandoned_before(study),
            )
        )
    )
    done = {number for number, _ in had}
    seen = {item.picture for number in done for item in study.lists[number] if item.role == "pair"}

    def drawback(number: int) -> tuple[bool, int]:
        pictures = {item.picture for item in study.lists[number] if item.role == "pair"}
        return 4 * len(pictures & seen) > len(pictures), taken[number]

    free = [number for number in study.lists if number not in done and taken[number] < settings.raters]
    return min(free, key=drawback, default=None)


def start(study: Study, rater: str, details: dict[str, str]) -> str | None:
    """The ticket of the list that the rater should work on now, or None if there is no list for them."""
    with study.transaction():
        if ticket := current_ticket(study, rater, details.get("session")):
            return ticket
        if (number := next_list(study, rater)) is None:
            return None
        ticket = secrets.token_urlsafe(18)
        details = details | {"started": _now()}
        study.save(Assignment(f"a{secrets.token_hex(6)}", rater, number, "open", details=details), ticket)
    return ticket


def items_in_order(study: Study, work: Assignment) -> list[Item]:
    """Each rater gets the list in an order of their own, so that tiredness falls on no one item."""
    chance = random.Random(work.key)
    return sorted(study.lists[work.list], key=lambda _: chance.random())


def first_unrated(study: Study, work: Assignment) -> int | None:
    """The place, from 1, of the first item that lacks an answer."""
    for place, item in enumerate(items_in_order(study, work), 1):
        if any((item.key, question.name) not in work.ratings for question in study.settings.questions):
            return place
    return None


def rate(study: Study, ticket: str, place: int, answers: dict[str, int]) -> Assignment:
    """Store the answers for one item, in place of any earlier ones. The last answer closes the list."""
    with study.transaction():
        (work,) = study.assignments(ticket=ticket)
        if work.status != "open":
            return work
        item = items_in_order(study, work)[place - 1]
        work.ratings |= {(item.key, question): rating for question, rating in answers.items()}
        if first_unrated(study, work) is None:
            work.details["finished"] = _now()
            work.reason = strayed(study.lists[work.list], work.ratings, study.settings)
            if work.reason:
                work.status = "rejected"
            else:
                _accept(study, work)
        study.save(work)
    return work


def overrule(study: Study, rater: str, number: int | None, accept: bool, reason: str = "") -> list[Assignment]:
    """The owner's verdict on a rater's lists. Returns those that changed."""
    with study.transaction():
        works = [work for work in study.assignments(rater=rater) if number in (None, work.list)]
        if not works:
            if had := [work.list for work in study.assignments(rater=rater)]:
                raise SeesayError(f"Rater '{rater}' has no list {number}. Choose from: {', '.join(map(str, had))}.")
            raise SeesayError(f"Rater '{rater}' has no list. `seesay study report` names the raters.")
        changed = []
        for work in works:
            before = work.status
            if accept and before in ("rejected", "surplus") and work.ratings:
                _accept(study, work)
            elif not accept and before != "rejected":
                work.status, work.reason = "rejected", reason or "rejected by the owner"
            if work.status != before:
                work.details["overruled"] = _now()
                study.save(work)
                changed.append(work)
    return changed


def accepted_by_list(study: Study) -> Counter[int]:
    rows = study.query("SELECT list, count(*) FROM assignments WHERE status = 'accepted' GROUP BY list")
    return Counter(dict(rows))


def progress(study: Study) -> Progress:
    accepted = accepted_by_list(study)
    missing = [max(study.settings.raters - accepted[number], 0) for number in study.lists]
    states = Counter(
        "abandoned" if status == "open" and touched <= _abandoned_before(study) else status
        for status, touched in study.query("SELECT status, touched FROM assignments")
    )
    counts = (states[name] for name in ("accepted", "rejected", "surplus", "open", "abandoned"))
    return Progress(len(missing), missing.count(0), sum(missing), *counts)


def _accept(study: Study, work: Assignment) -> None:
    """A rater who returns to an abandoned list may finish it, so a list can have more finishers than room."""
    others = study.assignments(list=work.list, status="accepted")
    if any(other.rater == work.rater for other in others):
        work.status, work.reason = "surplus", "rated this list before"
    elif len(others) >= study.settings.raters:
        work.status, work.reason = "surplus", "finished after the list had all its raters"
    else:
        work.status, work.reason = "accepted", ""


def _abandoned_before(study: Study) -> float:
    return time.time() - 60 * study.settings.timeout_minutes


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
