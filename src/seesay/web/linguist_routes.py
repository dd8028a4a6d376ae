"""The linguist's view of `seesay record`: progress, consent, and typing what was said."""

import io
from typing import Annotated, Literal

import segno
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import FileResponse, HTMLResponse, Response
from pydantic import BaseModel, Field

from seesay.consent import Use
from seesay.fieldwork import consent, review
from seesay.fieldwork.recording import Recorder
from seesay.files.pictures import PictureError, picture_bytes
from seesay.reports.kit.wording import default_wording
from seesay.web.kit_routes import kit_routes, render


class Cell(BaseModel):
    audio: str
    column: Literal["caption", "translation"]
    text: str


class Name(BaseModel):
    name: str = Field(max_length=100)
    merge: bool = False


class Move(BaseModel):
    takes: list[str] = Field(min_length=1)
    speaker: str = Field(min_length=1)  # or "new"


def linguist_routes(recorder: Recorder, link: str) -> APIRouter:
    """`link` is the speakers' address."""
    routes, store = APIRouter(), recorder.store
    wording = default_wording("seesay.fieldwork", "record.toml")
    routes.include_router(kit_routes(wording))
    script = render("linguist.js", wording)

    @routes.get("/")
    def home(speaker: str = "", untyped: bool = False, start: Annotated[int, Query(ge=0)] = 0) -> Response:
        shown = {"progress": review.progress(recorder), "page": review.take_page(store, speaker, untyped, start)}
        return HTMLResponse(render("linguist.html", wording, link=link, chosen=speaker, untyped=untyped, **shown))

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

    @routes.get("/made")
    def made_of(audio: str) -> list[str]:
        return consent.made_of(store, audio)

    @routes.post("/moves")
    def move_takes(move: Move) -> list[str]:
        return consent.move_takes(store, move.takes, None if move.speaker == "new" else move.speaker)

    @routes.delete("/take")
    def delete_take(audio: str) -> None:
        review.delete_take(store, audio)

    @routes.put("/speakers/{speaker}/name")
    def rename(speaker: str, given: Name) -> None:
        consent.rename(store, speaker, given.name, given.merge)

    @routes.api_route("/speakers/{speaker}/consent/{use}", methods=["PUT", "DELETE"])
    def set_answer(speaker: str, use: Use, request: Request) -> list[str]:
        return consent.set_answer(store, speaker, use, allowed=request.method == "PUT")

    @routes.put("/speakers/{speaker}/withdrawal")
    def withdraw(speaker: str) -> list[str]:
        return consent.set_consent(store, speaker, [], withdrawn=True)

    @routes.delete("/speakers/{speaker}/withdrawal")
    def undo_withdrawal(speaker: str) -> None:
        consent.undo_withdrawal(store, speaker)

    @routes.delete("/speakers/{speaker}/takes")
    def erase(speaker: str) -> None:
        consent.erase(store, speaker)

    return routes
