"""The routes of `seesay serve`."""

import threading
from typing import Annotated

from fastapi import FastAPI, File, HTTPException, Query, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from PIL import Image
from pydantic import BaseModel, Field

from seesay import __version__
from seesay.captioner import Captioner
from seesay.description import Description
from seesay.errors import SeesayError, require, warn
from seesay.files.pictures import PictureError, picture_bytes
from seesay.reports.page import data_uri, templates
from seesay.web.server import new_app

MAX_UPLOAD = 50 * 2**20  # bytes
_ENVELOPE = 2**16  # what multipart may add around the picture
_TOO_LARGE = f"The picture is over {MAX_UPLOAD >> 20} MB. Scale it down, or save it as a JPEG."


class Described(BaseModel):
    """The keys of `seesay describe --json`. Those that do not apply are null."""

    id: str | None = Field(description="The uploaded file's name.")
    image: str | None = Field(description="With `preview`, the picture as it was read: a JPEG in a data: URL.")
    tokens: list[str] = Field(description="Words, characters, single phones or sound units.")
    text: str | None
    phones: str | None = Field(description="Separated by spaces.")
    ipa: str | None
    confidence: float | None = Field(description="The chance that it is as good as the model's median caption.")
    unsure: bool
    kind: str | None = Field(description="photo, screenshot, document, chart, drawing, blank or dark.")
    audio: str | None = Field(description="With `speak`, the speech: a WAV file in a data: URL.")
    warning: str | None = Field(None, description="Why there is no audio, if it was asked for.")


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong, and what to do.")


def describe_app(captioner: Captioner) -> FastAPI:
    """Loads the encoder and the voice now, so that the first picture is as quick as the others."""
    require("python_multipart", "web", "seesay serve")
    summary = "Describes a picture in words, in phones and aloud."
    app = new_app(MAX_UPLOAD + _ENVELOPE, _TOO_LARGE, title="seesay", summary=summary, version=__version__)
    one_at_a_time = threading.Lock()  # which also bounds the memory that decoded pictures take
    captioner.describe(Image.new("RGB", (32, 32)))
    try:
        captioner.narrator.preload()
    except SeesayError as error:
        warn(f"Descriptions will be silent. {error}")

    template = templates("seesay.web", "seesay.study").get_template
    language = captioner.folder.info.language
    page = template("describe.html").render(language=language, most=MAX_UPLOAD, too_large=_TOO_LARGE)
    script = template("describe.js").render()

    @app.get("/", include_in_schema=False)
    def home() -> Response:
        return HTMLResponse(page)

    @app.get("/describe.js", include_in_schema=False)
    def home_script() -> Response:
        return Response(script, media_type="text/javascript")

    refusals = {
        413: "The picture is too large.",
        415: "It is no picture, or damaged.",
        422: "A field is missing or wrong.",
    }

    @app.post(
        "/describe",
        summary="Describe a picture",
        operation_id="describe",
        responses={code: {"model": Refusal, "description": why} for code, why in refusals.items()},
    )
    def describe(
        image: Annotated[UploadFile, File(description="JPEG, PNG, WebP, HEIC, AVIF, GIF, TIFF or BMP; 50 MB at most.")],
        speak: Annotated[bool, Query(description="Fill `audio`.")] = False,
        rate: Annotated[float, Query(ge=0.5, le=3, description="Of the speech; 2 is twice as fast.")] = 1.0,
        preview: Annotated[bool, Query(description="Fill `image`. Most browsers cannot show HEIC or TIFF.")] = False,
    ) -> Described:
        if (image.size or 0) > MAX_UPLOAD:
            raise HTTPException(413, _TOO_LARGE)
        with one_at_a_time:
            data = image.file.read()
            try:
                description = captioner.describe(data)
                shown = data_uri(picture_bytes(data, 1024), "image/jpeg") if preview else None
            except PictureError as error:
                raise HTTPException(415, str(error)) from error
            speech = _speech(description, rate) if speak else {}
        return Described.model_validate(description.to_json() | {"id": image.filename, "image": shown} | speech)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        upload = "Send the picture as the multipart field `image`, as in: curl -F image=@photo.jpg"
        return JSONResponse(
            {"detail": upload if first["loc"][0] == "body" else f"{first['loc'][-1]}: {first['msg']}."}, 422
        )

    @app.exception_handler(SeesayError)
    def failed(request: Request, error: SeesayError) -> Response:
        warn(str(error))
        return JSONResponse({"detail": "The model failed. The server's terminal says why."}, 500)

    return app


def _speech(description: Description, rate: float) -> dict[str, str]:
    try:
        return {"audio": data_uri(description.speak(rate).to_wav_bytes(), "audio/wav")}
    except SeesayError as error:  # the words are still worth having
        warn(str(error))
        return {"warning": "There is no voice to speak it. The server's terminal says why."}
