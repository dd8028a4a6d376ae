"""The routes of `seesay study serve`. Its pages are plain forms with relative links."""

import hashlib
from typing import Annotated, Any
from urllib.parse import parse_qsl, quote, unquote

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from seesay.consent import ConsentError
from seesay.errors import SeesayError, warn
from seesay.reports.kit.wording import Wording
from seesay.study import pool
from seesay.study.database import Study
from seesay.study.pages import render, study_wording, voiced
from seesay.study.raters import Raters, guest_numbers, is_guest, new_guest, tidy
from seesay.study.records import Assignment
from seesay.web.kit_routes import kit_routes, media_response
from seesay.web.server import new_app
from seesay.web.study_results import results_routes

_LONGEST_FORM = 64_000  # bytes
_COOKIE_SECONDS = 90 * 24 * 3600


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


Form = Annotated[dict[str, str], Depends(_form)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


class _Pages:
    def __init__(self, study: Study, wording: Wording, code: str) -> None:
        self.study, self._wording, self._code = study, wording, code

    def show(self, template: str, status: int = 200, **values: Any) -> Response:
        return HTMLResponse(render(template, self.study, self._wording, **values), status)

    def work_of(self, ticket: str) -> Assignment:
        if not (found := self.study.assignments(ticket=ticket)):
            raise HTTPException(404)
        return found[0]

    def item(
        self,
        ticket: str,
        work: Assignment,
        place: int,
        partial: dict[str, int] | None = None,
    ) -> Response:
        """`partial` holds answers that were sent with some missing."""
        self.study.require("share")
        items = pool.items_in_order(self.study, work)
        item = items[place - 1]
        return self.show(
            "rate.html",
            200 if partial is None else 422,
            **self._about(ticket, work),
            place=place,
            last=place == len(items),
            guided=not work.ratings and self.study.settings.listen,
            image=item.image,
            text=item.text,
            audio=item.audio,
            given=partial or pool.answers_for(self.study, work, place),
            unanswered=partial is not None,
        )

    def done(
        self,
        ticket: str,
        work: Assignment,
        notice: str = "saved",
        status: int = 200,
    ) -> Response:
        about = self._about(ticket, work)
        another = not about["prolific"] and pool.next_list(self.study, work.rater) is not None
        choices = {"another": another, "correctable": pool.is_correctable(work)}
        return self.show("done.html", status, **about, **choices, code=self._code, notice=notice)

    def _about(self, ticket: str, work: Assignment) -> dict[str, Any]:
        return {
            "ticket": ticket,
            "count": len(self.study.lists[work.list]),
            "rater": work.rater,
            "guest": guest_numbers(self.study).get(work.rater),
            "prolific": "session" in work.details,  # one list is one paid submission
        }


def study_app(
    study: Study,
    completion_code: str | None = None,
    wording: Wording | None = None,
) -> FastAPI:
    study.require("share")
    wording = voiced(study, wording or study_wording(study))
    pages = _Pages(study, wording, completion_code or study.settings.completion_code)
    app = new_app(_LONGEST_FORM, "That is too long to be an answer.", openapi_url=None)
    app.include_router(_joining_routes(pages))
    app.include_router(_rating_routes(pages))
    app.include_router(kit_routes(wording, "study.js"))
    app.include_router(results_routes(study))

    @app.get("/media/{name}")
    def media(name: str, request: Request) -> Response:
        study.require("share")
        if (data := study.media(name)) is None:
            raise HTTPException(404)
        return media_response(data, "audio/wav" if name.endswith(".wav") else "image/jpeg", request)

    @app.exception_handler(404)
    @app.exception_handler(RequestValidationError)
    def not_found(request: Request, error: Exception) -> Response:
        return pages.show("notice.html", 404, notice="not_found")

    @app.exception_handler(ConsentError)
    def taken_back(request: Request, error: ConsentError) -> Response:
        warn(str(error))
        return pages.show("notice.html", 403, notice="full")

    @app.exception_handler(SeesayError)
    def not_saved(request: Request, error: SeesayError) -> Response:
        warn(str(error))
        return pages.show("notice.html", 503, notice="not_saved")

    return app


def _joining_routes(pages: _Pages) -> APIRouter:
    routes, study = APIRouter(), pages.study
    cookie = f"seesay_rater_{_digest(study.token)}"  # a host's cookies are the same on all its ports

    def remembered(request: Request) -> str:
        return tidy(unquote(request.cookies.get(cookie, "")))

    @routes.get("/")
    def welcome(request: Request, person: str = "", after: str = "") -> Response:
        fields, before = _link_fields(study, request), remembered(request)
        # The address says whose turn ended. So the next person, if they come back to it, is not handed over again.
        if person == "next" and not after:
            return RedirectResponse(f"./?person=next&after={_digest(before)}", 303)
        hand_over = after == _digest(before)
        rater = Raters(study).fitting(fields.get("rater") or ("" if hand_over else before))[0]
        ticket, resuming = pool.way_back(study, rater, fields.get("session"))
        if ticket and not resuming:
            return _go_to(ticket)
        if not ticket and "rater" not in fields:  # the browser remembers someone who has no list
            rater = ""
        if is_guest(rater):
            fields["rater"] = rater
        if "rater" not in fields:
            fields["guest"] = new_guest()  # chosen now, so that a form sent twice makes one rater
        who: dict[str, Any] = {
            "rater": rater,
            "guest": guest_numbers(study).get(rater),
            "someone_before": before and hand_over,
        }
        study.require("share")  # the examples
        return pages.show("welcome.html", fields=fields, resuming=resuming, hand_over=hand_over, **who)

    @routes.post("/start")
    def start(request: Request, form: Form) -> Response:
        study.require("share")
        guests = filter(is_guest, (form.get("guest", ""), remembered(request), new_guest()))
        rater = Raters(study).fitting(tidy(form.get("rater", "")) or next(guests))[0]
        details: dict[str, str] = {name: tidy(form[name]) for name in ("session", "study") if name in form}
        if ticket := pool.start(study, rater, details):
            response = _go_to(ticket)
        elif finished := pool.way_back(study, rater, details.get("session"))[0]:
            response = pages.done(finished, pages.work_of(finished), "full")
        else:
            return pages.show("notice.html", notice="full")
        if "session" not in details:  # Prolific's link names its rater, and the plain link stays free for others
            response.set_cookie(cookie, quote(rater, safe=""), _COOKIE_SECONDS, httponly=True)
        return response

    return routes


def _link_fields(study: Study, request: Request) -> dict[str, str]:
    """Whom the link names. A placeholder that Prolific has not filled in names nobody."""
    query = {name: tidy(value) for name, value in request.query_params.items() if "{{%" not in value}
    fields = {"rater": query.get("rater", "")}
    if participant := query.get(study.settings.rater_parameter):
        session = query.get(study.settings.session_parameter) or participant
        fields = {"rater": participant, "session": session, "study": query.get("STUDY_ID", "")}
    return {name: value for name, value in fields.items() if value}


def _rating_routes(pages: _Pages) -> APIRouter:
    routes, study = APIRouter(), pages.study
    questions = study.settings.questions

    @routes.get("/rate")
    def show(ticket: str, place: int = 0) -> Response:
        work = pages.work_of(ticket)
        count = len(study.lists[work.list])
        if work.status == "open":
            furthest = pool.first_unrated(study, work) or count
            return pages.item(ticket, work, place if 0 < place < furthest else furthest)
        if not 0 < place <= count:
            return pages.done(ticket, work)
        if pool.is_correctable(work):
            return pages.item(ticket, work, place)
        return pages.done(ticket, work, "closed")

    @routes.post("/rate")
    def answer(ticket: str, place: int, form: Form, back: bool = False) -> Response:
        work = pages.work_of(ticket)
        if not 0 < place <= len(study.lists[work.list]):
            raise HTTPException(404)
        answers = {q.name: p for q in questions for p in range(1, q.points + 1) if form.get(q.name) == str(p)}
        if len(answers) < len(questions) and not back:
            return pages.item(ticket, work, place, partial=answers)
        if work.status == "open":
            work = pool.rate(study, ticket, place, answers, back)
        else:
            work = pool.correct(study, ticket, place, answers)
        if not answers.items() <= pool.answers_for(study, work, place).items():
            return pages.done(ticket, work, "closed", 409)
        if back:
            return _go_to(ticket, place - 1)
        return _go_to(ticket, place + 1 if work.status == "open" else 0)

    return routes


def _go_to(ticket: str, place: int = 0) -> Response:
    return RedirectResponse(f"rate?ticket={ticket}" + (f"&place={place}" if place else ""), 303)
