"""Self-contained HTML pages. Templates extend `page.html`, which holds the shared style."""

import base64
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from seesay.files.pictures import PictureError, picture_bytes


def render(template: str, **values: Any) -> str:
    """A page from `reports/templates`, with every value escaped."""
    return templates("seesay.reports").get_template(template).render(**values)


def data_uri(content: bytes, media_type: str) -> str:
    """A picture or other file in a form that can stand in the page itself."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def thumbnail(picture: Path, side: int) -> str:
    """A small JPEG for the page itself; empty if the picture cannot be read."""
    try:
        return data_uri(picture_bytes(picture, side), "image/jpeg")
    except PictureError:
        return ""


@cache
def templates(*packages: str) -> Environment:
    """Those in the packages' `templates` folders. Values are escaped, and a missing one is an error."""
    loader = ChoiceLoader(list(map(PackageLoader, packages)))
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
