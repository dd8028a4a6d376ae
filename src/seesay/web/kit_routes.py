"""The routes that every page needs: the shared script, and the spoken prompts."""

import json
import re
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import Response

from seesay.errors import SeesayError, warn
from seesay.reports.kit.wording import Wording
from seesay.reports.page import templates


def render(template: str, wording: Wording, **values: Any) -> str:
    """A page or a script from `web/templates`, which may use the kit's."""
    found = templates("seesay.web", "seesay.reports.kit").get_template(template)
    return found.render(wording=wording, **values)


def kit_routes(wording: Wording, own_script: str | None = None) -> APIRouter:
    """Pages name these by relative addresses, so they must lie beside the page.

    `own_script` is the page's own file in `web/templates`.
    """
    routes = APIRouter(include_in_schema=False)
    prompts = {key: wording.prompt_address(key) for key in sorted(wording.heard)}
    tables = f"const WORDING = {json.dumps(wording.texts)};\nconst PROMPTS = {json.dumps(prompts)};\n"
    script = '"use strict";\n' + tables + render("kit.js", wording)
    told: set[str] = set()

    @routes.get("/kit.js")
    def shared_script() -> Response:
        return Response(script, media_type="text/javascript")

    if own_script:
        own = render(own_script, wording)
        routes.get(f"/{own_script}")(lambda: Response(own, media_type="text/javascript"))

    @routes.get("/prompts/{key}.wav")
    def prompt(key: str, request: Request) -> Response:
        try:
            sound = wording.prompt(key)
        except SeesayError as error:
            if str(error) not in told:
                warn(
                    f"The page's prompts cannot be spoken. {error} Or record them, and give --prompts.",
                )
            told.add(str(error))
            sound = None
        if sound is None:
            raise HTTPException(404)
        return media_response(sound, "audio/wav", request)

    return routes


def media_response(data: bytes, kind: str, request: Request) -> Response:
    """Safari plays a sound only from a server that answers requests for a range of its bytes."""
    headers = {"Accept-Ranges": "bytes", "Cache-Control": "private, max-age=86400"}
    if asked := re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", request.headers.get("range", "")):
        first, last = int(asked[1]), min(int(asked[2] or len(data)), len(data) - 1)
        if first <= last:
            headers["Content-Range"] = f"bytes {first}-{last}/{len(data)}"
            return Response(data[first : last + 1], 206, headers, kind)
    return Response(data, 200, headers, kind)
