"""The routes of `seesay serve`."""

import json
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, FastAPI, File, HTTPException, Query, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from PIL import Image

from seesay.captioner import Captioner
from seesay.consent import ConsentError
from seesay.description import Description
from seesay.errors import MissingExtraError, SeesayError, UsageError, require, warn
from seesay.files.pictures import PictureError, picture_bytes
from seesay.language.identify import is_english
from seesay.reports.kit.wording import default_wording
from seesay.reports.page import data_uri
from seesay.speech.effects import FASTEST, SLOWEST
from seesay.speech.recorded.voice import FOLDER as VOICE_FOLDER
from seesay.speech.voice_names import RECORDED
from seesay.version import __version__
from seesay.web.describe_schema import REFUSALS, Described, Health
from seesay.web.kit_routes import kit_routes, render
from seesay.web.server import new_app
from seesay.web.work_queue import WorkQueue

MAX_UPLOAD = 50 * 2**20  # bytes
_ENVELOPE = 2**16  # what multipart may add around the picture
_TOO_LARGE = f"The picture is over {MAX_UPLOAD >> 20} MB. Scale it down, or save it as a JPEG."
_WITHDRAWN = "A speaker has withdrawn their consent to this model. The server's terminal says what to do."


class _Served:
    """The model in a folder, which may be trained again while the server runs."""

    def __init__(self, captioner: Captioner) -> None:
        self.captioner = captioner

    def latest(self) -> Captioner:
        self.captioner = self.captioner.latest()
        return self.captioner


def describe_app(
    captioner: Captioner,
    wording: Path | None = None,
    prompts: Path | None = None,
    origins: Sequence[str] = (),
    queue: int = 16,
) -> FastAPI:
    """Loads the encoder and the voice now, so that the first picture is as quick as the others.

    Pages from `origins` may call it from a browser. `queue` pictures may wait while one is described.
    """
    require("python_multipart", "web", "seesay serve")
    summary = "Describes a picture in words, in phones and aloud."
    app = new_app(
        MAX_UPLOAD + _ENVELOPE,
        _TOO_LARGE,
        title="seesay",
        summary=summary,
        version=__version__,
    )
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=list(map(_origin, origins)),
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    served = _Served(captioner)
    app.include_router(_page_routes(served, wording, prompts))
    app.include_router(_program_routes(served, WorkQueue(queue)))

    captioner.describe(Image.new("RGB", (32, 32)))
    _load_voice(captioner)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        place, name = first["loc"][0], first["loc"][:2][-1]
        upload = "Send the picture as the multipart field `image`, as in: curl -F image=@photo.jpg"
        problem = "Give true, false or all" if name == "read" else first["msg"]
        return JSONResponse({"detail": upload if place == "body" else f"{name}: {problem}."}, 422)

    @app.exception_handler(SeesayError)
    def failed(request: Request, error: SeesayError) -> Response:
        warn(str(error))
        if isinstance(error, ConsentError):
            return JSONResponse({"detail": _WITHDRAWN}, 403)
        return JSONResponse({"detail": "The model failed. The server's terminal says why."}, 500)

    return app


def _load_voice(captioner: Captioner) -> None:
    if captioner.narrator.voice_name == RECORDED and not (captioner.folder.path / VOICE_FOLDER).is_dir():
        return  # it plays whole recordings, and has no voice to load
    try:
        captioner.narrator.preload()
    except SeesayError as error:
        warn(f"Descriptions will be silent. {error}")


def _origin(given: str) -> str:
    """As a browser sends it: in lower case, with no last slash and no default port."""
    origin = given.strip().lower().removesuffix("/")
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/?#*,\s]+", origin):
        raise UsageError(
            f"{given!r} is no origin. Give one as https://example.org or http://localhost:3000, or * for all.",
        )
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def _page_routes(served: _Served, file: Path | None, prompts: Path | None) -> APIRouter:
    captioner = served.captioner
    english = default_wording("seesay.web", "describe.toml")
    wording = english.changed(file, prompts)
    same_voice = is_english(wording.language) and is_english(captioner.folder.info.language)
    same_voice &= captioner.narrator.voice_name != RECORDED  # a speaker's voice says only descriptions
    speak = captioner.narrator.speak_text if same_voice else None
    wording = wording.voiced(english.texts, speak, captioner.folder.path)
    # A synthetic English prompt adds nothing to an English model, and is no help to the listeners of another.
    own_prompts = sorted(wording.recordings if is_english(wording.language) else wording.heard)
    routes = kit_routes(wording, "describe.js")

    @routes.get("/")
    def home() -> Response:
        info = served.captioner.folder.info
        model = {"language": info.language, "says_remarks": is_english(info.language) and info.kind != "units"}
        limits = {"most": MAX_UPLOAD, "fastest": FASTEST}
        return HTMLResponse(render("describe.html", wording, own_prompts=own_prompts, **model, **limits))

    return routes


def _program_routes(served: _Served, queue: WorkQueue) -> APIRouter:
    routes = APIRouter()

    @routes.post(
        "/describe",
        summary="Describe a picture",
        operation_id="describe",
        responses=REFUSALS,
        response_model=Described,
        response_model_exclude_unset=True,
    )
    async def describe(
        image: Annotated[
            UploadFile,
            File(description="JPEG, PNG, WebP, HEIC, AVIF, GIF, TIFF or BMP; 50 MB at most."),
        ],
        speak: Annotated[bool, Query(description="Fill `audio`.")] = False,
        rate: Annotated[
            float,
            Query(ge=SLOWEST, le=FASTEST, description="Of the speech; 2 is twice as fast."),
        ] = 1.0,
        preview: Annotated[
            bool,
            Query(description="Fill `image`. Most browsers cannot show HEIC or TIFF."),
        ] = False,
        read: Annotated[
            bool | Literal["all"],
            Query(description="Fill `writing` and `lines`. The speech says its main words, or `all`."),
        ] = False,
        best: Annotated[int, Query(ge=1, le=20, description="Above 1, fill `alternatives`.")] = 1,
        stream: Annotated[
            bool,
            Query(description="Answer in lines of JSON. Each after the first holds one more phrase as `audio`."),
        ] = False,
    ) -> Described | Response:
        def work() -> tuple[Described, Iterator[dict[str, str]]]:
            captioner = served.latest()
            data = image.file.read()  # only now, so that waiting pictures take no memory
            description = captioner.describe(data, best, read)
            shown = data_uri(picture_bytes(data, 1024), "image/jpeg") if preview else None
            own = {"id": image.filename, "image": shown, "warning": None}
            speech = _speech(captioner, description, rate, stream) if speak else iter(())
            return Described.model_validate(description.to_json() | own | next(speech, {})), speech

        if (image.size or 0) > MAX_UPLOAD:
            raise HTTPException(413, _TOO_LARGE)
        try:
            answer, speech = await queue.run(work)
        except PictureError as error:
            raise HTTPException(415, str(error)) from error
        except MissingExtraError as error:
            raise HTTPException(501, str(error)) from error
        if not stream:
            return answer
        unbuffered = {"X-Accel-Buffering": "no"}  # or nginx would hold the phrases back
        return StreamingResponse(_lines(answer, speech, queue), 200, unbuffered, "application/x-ndjson")

    @routes.get(
        "/health",
        summary="Tell whether the server is ready, and how busy",
        operation_id="health",
    )
    async def health() -> Health:
        return Health(
            status="ok",
            version=__version__,
            pictures=queue.length,
            capacity=queue.capacity,
        )

    return routes


def _speech(captioner: Captioner, description: Description, rate: float, stream: bool) -> Iterator[dict[str, str]]:
    """All of it at once, or a phrase at a time. Each is made only when it is asked for."""
    try:
        for audio in description.stream(rate) if stream else [description.speak(rate)]:
            captioner.require(speech=True)
            yield {"audio": data_uri(audio.to_wav_bytes(), "audio/wav")}
    except SeesayError as error:  # the words are still worth having
        if isinstance(error, ConsentError):
            captioner.require()  # unless they were taken back too
        warn(str(error))
        yield {"warning": "There is no voice to speak it. The server's terminal says why."}


async def _lines(answer: Described, speech: Iterator[dict[str, str]], queue: WorkQueue) -> AsyncIterator[str]:
    """Each phrase takes its own turn, so a new picture never waits for a long reading. Hanging up ends it."""
    yield answer.model_dump_json(exclude_unset=True) + "\n"
    try:
        while phrase := await queue.go_on(lambda: next(speech, None)):
            yield json.dumps(phrase) + "\n"
    except ConsentError as error:
        warn(str(error))
        yield json.dumps({"warning": _WITHDRAWN}) + "\n"
