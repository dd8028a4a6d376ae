"""The routes of `seesay record` that speakers use. None of them gives out a take."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Path, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from seesay.consent import Use
from seesay.errors import SeesayError, warn
from seesay.fieldwork import take_sound
from seesay.fieldwork.consent import answer
from seesay.fieldwork.recording import Recorder
from seesay.fieldwork.speakers import RefusedError, Speaker, is_secret
from seesay.reports.kit.wording import Wording
from seesay.reports.page import data_uri
from seesay.web.kit_routes import kit_routes, render
from seesay.web.linguist_routes import linguist_routes
from seesay.web.server import POLICY, new_app

MAX_UPLOAD = 40 * 2**20  # bytes: the longest take, at 96 kHz and 24 bits

_SCRIPTS = ("record.js", "microphone.js", "samples.js", "outbox.js")
_STATUS = {"not_allowed": 403, "withdrawn": 403, "too_long": 413, "not_sound": 415, "not_picture": 415}
_PICTURE_ID = "^[0-9a-f]{16}$"

Key = Annotated[str, Header(alias="X-Speaker", pattern=r"^[0-9a-f]{32}$")]  # a secret that the phone makes up
PictureId = Annotated[str, Path(pattern=_PICTURE_ID)]
TakeId = Annotated[str, Path(pattern=r"^[0-9a-f]{12}$")]
Verdict = Literal["right", "wrong"]


class ConsentForm(BaseModel):
    consent: list[Use]


async def _body(request: Request) -> bytes:
    try:
        return await request.body()
    except ClientDisconnect:
        raise HTTPException(400, "The upload broke off.") from None


Upload = Annotated[bytes, Depends(_body)]


def record_app(recorder: Recorder, wording: Wording, address: str) -> FastAPI:
    """Speakers use /r/LINK/, and the linguist /linguist/TOKEN/. `address` is the server's, for QR codes."""
    app = new_app(MAX_UPLOAD, f"An upload may have at most {MAX_UPLOAD >> 20} MB.", openapi_url=None)
    register = recorder.store.register()
    for start, secret, routes in (
        ("r", register.link, _speaker_routes(recorder, wording)),
        ("linguist", register.token, linguist_routes(recorder, f"{address}r/{register.link}/")),
    ):
        app.include_router(routes, prefix=f"/{start}/{{secret}}", dependencies=[Depends(_guard(secret))])
    told: set[str] = set()

    @app.exception_handler(RefusedError)
    def refused(request: Request, error: RefusedError) -> Response:
        return JSONResponse({"key": error.key, "detail": str(error)}, _STATUS.get(error.key, 422))

    @app.exception_handler(SeesayError)
    @app.exception_handler(OSError)
    def failed(request: Request, error: Exception) -> Response:
        if str(error) not in told:  # phones try again every few seconds
            warn(f"{error} (A spreadsheet that has the table open may also be in the way.)")
        told.add(str(error))
        return JSONResponse({"detail": "The laptop cannot save. Its terminal says why."}, 503)

    @app.exception_handler(404)
    def not_found(request: Request, error: Exception) -> Response:
        if "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(render("closed.html", wording), 404)
        return JSONResponse({"key": "not_allowed", "detail": wording.say("not_allowed")}, 404)

    return app


def _guard(expected: str) -> Callable[[str], None]:
    def check(secret: str) -> None:
        if not is_secret(secret, expected):
            raise HTTPException(404)

    return check


def _speaker_routes(recorder: Recorder, wording: Wording) -> APIRouter:
    routes, store = APIRouter(), recorder.store
    routes.include_router(kit_routes(wording))
    page = render("record.html", wording)
    scripts = {name: render(name, wording, limits=take_sound, most_bytes=MAX_UPLOAD) for name in _SCRIPTS}

    def about(speaker: Speaker) -> dict[str, Any]:
        answers = speaker.model_dump(include={"number", "consent", "withdrawn"})
        return answers | {"count": recorder.count(speaker)}

    @routes.get("/")
    def home() -> Response:
        # The microphone's worklet is loaded from memory.
        return HTMLResponse(page, headers={"Content-Security-Policy": f"{POLICY}; script-src 'self' blob:"})

    @routes.get("/scripts/{name}")
    def script(name: str) -> Response:
        if name not in scripts:
            raise HTTPException(404)
        return Response(scripts[name], media_type="text/javascript")

    @routes.get("/me")
    def me(key: Key) -> dict[str, Any] | None:
        speaker = store.register().holder_of(key)
        return about(speaker) if speaker else None

    @routes.put("/consent")
    def give_consent(key: Key, answers: ConsentForm) -> dict[str, Any]:
        return about(answer(store, key, answers.consent))

    @routes.delete("/consent")
    def withdraw(key: Key) -> dict[str, Any]:
        return about(answer(store, key, [], withdrawn=True))

    @routes.put("/consent/{take}")
    def spoken_consent(key: Key, take: TakeId, data: Upload) -> None:
        recorder.keep_consent(key, take, data)

    @routes.post("/next")
    def next_picture(key: Key) -> dict[str, Any] | None:
        if (shown := recorder.next_picture(key)) is None:
            return None
        said = shown.said
        heard = said and {"text": said.text, "sound": data_uri(said.wav, "audio/wav"), "unsure": said.unsure}
        return {"id": shown.id, "picture": data_uri(shown.jpeg, "image/jpeg"), "said": heard}

    @routes.post("/photo")
    def photo(key: Key, data: Upload) -> None:
        recorder.add_photo(key, data)

    @routes.put("/skips/{picture}")
    def skip(key: Key, picture: PictureId) -> None:
        recorder.skip(key, picture)

    @routes.delete("/skips/{picture}")
    def unskip(key: Key, picture: PictureId) -> None:
        recorder.unskip(key, picture)

    @routes.put("/verdicts/{picture}")
    def judge(key: Key, picture: PictureId, verdict: Verdict) -> None:
        recorder.judge(key, picture, verdict)

    @routes.put("/takes/{take}")
    def keep(
        key: Key,
        take: TakeId,
        picture: Annotated[str, Query(pattern=_PICTURE_ID)],
        data: Upload,
        verdict: Verdict | None = None,
        fault: Literal["interrupted", "cut_off"] | None = None,  # what only the phone can know
    ) -> None:
        recorder.keep(key, take, picture, data, verdict or "", fault or "")

    return routes
