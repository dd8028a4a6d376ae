"""Handing lists to raters, and taking their ratings. Each function is one transaction."""

import random
import secrets
import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from seesay.errors import SeesayError, warn
from seesay.study.controls import strayed
from seesay.study.database import Study
from seesay.study.raters import Raters, as_stored
from seesay.study.records import Assignment, Item

CORRECTION_MINUTES = 10  # for which a finished list can still be corrected


@dataclass(frozen=True)
class ListCounts:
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


def way_back(study: Study, rater: str, session: str | None = None) -> tuple[str | None, bool]:
    """The ticket that a returning rater should see, and whether its list is unfinished.

    A new Prolific session is a new submission, so it does not see the last one's end.
    """
    ticket = current_ticket(study, rater, session)
    if ticket is None and session is None:
        had = study.query("SELECT ticket FROM assignments WHERE rater = ? AND ticket NOT NULL ORDER BY rowid", rater)
        ticket = had[-1][0] if had else None
    return ticket, bool(ticket and study.assignments(ticket=ticket, status="open"))


def next_list(study: Study, rater: str) -> int | None:
    """A list with room that this rater has never had: one with pictures new to them, then the emptiest."""
    settings = study.settings
    had = study.query("SELECT list, status FROM assignments WHERE rater = ?", rater)
    strikes = sum(status == "rejected" for _, status in had)
    if strikes >= settings.strikes or 0 < settings.lists_per_rater <= len(had):
        return None
    under_way = "SELECT list FROM assignments WHERE status = 'open' AND touched > ?"
    taken = accepted_by_list(study)
    taken.update(number for (number,) in study.query(under_way, _abandoned_before(study)))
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
        rater = Raters(study).fitting(rater)[0]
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


def rate(study: Study, ticket: str, place: int, answers: dict[str, int], back: bool = False) -> Assignment:
    """Store answers for one item, in place of any earlier ones. Going on from the last item closes the list."""
    with study.transaction():
        (work,) = study.assignments(ticket=ticket)
        if work.status == "open":
            _store(study, work, place, answers, closing=place == len(study.lists[work.list]) and not back)
    return work


def is_correctable(work: Assignment) -> bool:
    """Whether the rater finished this list a moment ago, and the owner has not judged it."""
    if "finished" not in work.details or "overruled" in work.details:
        return False
    finished = datetime.fromisoformat(work.details["finished"]).timestamp()
    return time.time() - finished < 60 * CORRECTION_MINUTES


def correct(study: Study, ticket: str, place: int, answers: dict[str, int]) -> Assignment:
    """Change answers for one item of a list that was just finished. The controls judge it again."""
    with study.transaction():
        (work,) = study.assignments(ticket=ticket)
        if is_correctable(work):
            _store(study, work, place, answers, closing=True)
    return work


def _store(study: Study, work: Assignment, place: int, answers: dict[str, int], closing: bool) -> None:
    item = items_in_order(study, work)[place - 1]
    work.ratings |= {(item.key, question): rating for question, rating in answers.items()}
    if closing and first_unrated(study, work) is None:
        work.details.setdefault("finished", _now())
        if reason := strayed(study.lists[work.list], work.ratings, study.settings):
            work.status, work.reason = "rejected", reason
        elif work.status != "accepted":
            _accept(study, work)
    study.save(work)


def answers_for(study: Study, work: Assignment, place: int) -> dict[str, int]:
    item = items_in_order(study, work)[place - 1]
    return {question: point for (key, question), point in work.ratings.items() if key == item.key}


def items_rated(work: Assignment) -> int:
    return len({key for key, _ in work.ratings})


def overrule(study: Study, rater: str, number: int | None, accept: bool, reason: str = "") -> list[Assignment]:
    """The owner's verdict on a rater's lists. Returns those that changed."""
    with study.transaction():
        had = study.assignments(rater=Raters(study).identify(as_stored(study, rater), str(study.path)))
        if not had:
            raise SeesayError(f"Rater '{rater}' has no list. `seesay study report` names the raters.")
        works = [work for work in had if number in (None, work.list)]
        if not works:
            numbers = ", ".join(str(work.list) for work in had)
            raise SeesayError(f"Rater '{rater}' has no list {number}. Choose from: {numbers}.")
        changed = []
        for work in works:
            before = work.status
            if accept:
                _restore(study, work)
            elif before != "rejected":
                work.status, work.reason = "rejected", reason or "rejected by the owner"
            if work.status != before:
                work.details["overruled"] = _now()
                if work.status == "open":  # the controls will judge it when it is finished
                    del work.details["overruled"]
                study.save(work)
                changed.append(work)
    return changed


def _restore(study: Study, work: Assignment) -> None:
    """Work that the rater broke off goes back to being unfinished."""
    rated = f"{items_rated(work)} of {len(study.lists[work.list])} items"
    if work.status == "accepted":
        return
    if work.status == "open" or ("started" in work.details and first_unrated(study, work)):
        work.status, work.reason = "open", ""
        warn(f"List {work.list} is unfinished, with {rated} rated. It counts when {work.rater} has finished it.")
    elif work.ratings:
        _accept(study, work)
        if work.status == "accepted" and lacks_pairs(study, work):
            warn(f"List {work.list} has only {rated} rated. They count, but the rest still need a rater.")


def lacks_pairs(study: Study, work: Assignment) -> bool:
    rated = {key for key, _ in work.ratings}
    return any(item.role == "pair" and item.key not in rated for item in study.lists[work.list])


def accepted_by_list(study: Study) -> Counter[int]:
    """How many accepted raters each list's least rated pair has. Imported work may cover only part of a list."""
    finished = "json_extract(details, '$.finished') NOT NULL AND ticket NOT NULL"
    whole = study.query(f"SELECT list FROM assignments WHERE status = 'accepted' AND {finished}")
    counts = Counter(number for (number,) in whole)
    others = study.query(
        "SELECT item, count(DISTINCT assignment) FROM ratings WHERE assignment IN "
        f"(SELECT key FROM assignments WHERE status = 'accepted' AND NOT ({finished})) GROUP BY item"
    )
    by_item = dict(others)
    for number in {study.items[key].list for key in by_item}:
        counts[number] += min(by_item.get(item.key, 0) for item in study.lists[number] if item.role == "pair")
    return +counts


def progress(study: Study) -> ListCounts:
    accepted = accepted_by_list(study)
    missing = [max(study.settings.raters - accepted[number], 0) for number in study.lists]
    states = Counter(
        "abandoned" if status == "open" and touched <= _abandoned_before(study) else status
        for status, touched in study.query("SELECT status, touched FROM assignments")
    )
    counts = (states[name] for name in ("accepted", "rejected", "surplus", "open", "abandoned"))
    return ListCounts(len(missing), missing.count(0), sum(missing), *counts)


def _accept(study: Study, work: Assignment) -> None:
    """A rater who returns to an abandoned list may finish it, so a list can have more finishers than room."""
    others = study.assignments(list=work.list, status="accepted")
    if any(other.rater == work.rater for other in others):
        work.status, work.reason = "surplus", "rated this list before"
    elif accepted_by_list(study)[work.list] >= study.settings.raters:
        work.status, work.reason = "surplus", "finished after the list had all its raters"
    else:
        work.status, work.reason = "accepted", ""


def _abandoned_before(study: Study) -> float:
    return time.time() - 60 * study.settings.timeout_minutes


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
