"""The linguist's view of `seesay record`: progress, consent, and typing what was said."""

import io
import math
from typing import Annotated, Literal

import segno
from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse, HTMLResponse, Response
from pydantic import BaseModel, Field

from seesay.corpus.consent import Use
from seesay.fieldwork import consent, review
from seesay.fieldwork.recording import Recorder
from seesay.fieldwork.store import is_by
from seesay.files.pictures import PictureError, picture_bytes
from seesay.reports.kit.wording import default_wording
from seesay.web.kit_routes import kit_routes, render

_PAGE_SIZE = 30


class Cell(BaseModel):
    audio: str
    column: Literal["caption", "translation"]
    text: str


class Name(BaseModel):
    name: str = Field(max_length=100)


class Answers(BaseModel):
    consent: list[Use]


def linguist_routes(recorder: Recorder, link: str) -> APIRouter:
    """`link` is the speakers' address."""
    routes, store = APIRouter(), recorder.store
    wording = default_wording("seesay.fieldwork", "record.toml")
    routes.include_router(kit_routes(wording))
    script = render("linguist.js", wording)

    @routes.get("/")
    def home(speaker: str = "", untyped: bool = False, page: Annotated[int, Query(ge=1)] = 1) -> Response:
        progress = review.progress(recorder)
        wanted = [one.speaker for one in progress.speakers if one.speaker.id == speaker]
        takes = [row for row in progress.takes if not wanted or is_by(row, wanted[0])]
        takes = [row for row in takes if not (untyped and row["caption"])]
        pages = max(1, math.ceil(len(takes) / _PAGE_SIZE))
        page = min(page, pages)
        shown = takes[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
        choice = {"chosen": speaker, "untyped": untyped, "page": page, "pages": pages}
        return HTMLResponse(render("linguist.html", wording, progress=progress, takes=shown, link=link, **choice))

    @routes.get("/linguist.js")
    def home_script() -> Response:
        return Response(script, media_type="text/javascript")

    @routes.get("/code.svg")
    def qr_code(speaker: str = "") -> Response:
        address = f"{link}#{store.register().called(speaker).key}" if speaker else link
        drawing = io.BytesIO()
        segno.make(address).save(drawing, kind="svg", light="white", omitsize=True)
        return Response(drawing.getvalue(), media_type="image/svg+xml")

    @routes.get("/sound")
    def sound(audio: str) -> Response:
        return FileResponse(review.sound_file(store, audio), media_type="audio/wav")

    @routes.get("/picture")
    def picture(audio: str) -> Response:
        try:
            return Response(picture_bytes(review.picture_of(store, audio), 480), media_type="image/jpeg")
        except PictureError as error:
            raise HTTPException(404) from error

    @routes.put("/cell")
    def write_cell(cell: Cell) -> None:
        review.write_cell(store, cell.audio, cell.column, cell.text)

    @routes.delete("/take")
    def delete_take(audio: str) -> None:
        review.delete_take(store, audio)

    @routes.put("/speakers/{speaker}/name")
    def rename(speaker: str, given: Name) -> None:
        consent.rename(store, speaker, given.name)

    @routes.put("/speakers/{speaker}/consent")
    def set_consent(speaker: str, given: Answers) -> list[str]:
        return consent.set_consent(store, speaker, given.consent)

    @routes.delete("/speakers/{speaker}/consent")
    def withdraw(speaker: str) -> list[str]:
        return consent.set_consent(store, speaker, [], withdrawn=True)

    @routes.delete("/speakers/{speaker}/takes")
    def erase(speaker: str) -> None:
        consent.erase(store, speaker)

    return routes
