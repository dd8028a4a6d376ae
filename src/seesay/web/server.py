"""What the web apps share: a limit on uploads, safe headers, and listening on a port."""

import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seesay.errors import SeesayError

POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; media-src 'self' data: blob:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "no-referrer",  # links hold tickets and tokens
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Guard:
    def __init__(self, app: ASGIApp, most_bytes: int, too_large: str) -> None:
        self._app, self._most_bytes, self._too_large = app, most_bytes, too_large

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if int(Headers(scope=scope).get("content-length", 0)) <= self._most_bytes:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= self._most_bytes:
                    return message
            raise HTTPException(413, self._too_large)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        await self._app(scope, receive_within_limit, send_with_headers)


def new_app(most_bytes: int, too_large: str, **options: Any) -> FastAPI:
    """An app that refuses longer request bodies. It has no /docs, which would load scripts from outside."""
    app = FastAPI(docs_url=None, redoc_url=None, **options)
    app.add_middleware(_Guard, most_bytes=most_bytes, too_large=too_large)
    return app


def listen(host: str, port: int, https: bool = False, name: str | None = None) -> tuple[socket.socket, str]:
    """A listening socket and its address. Port 0 takes any free one. `name` stands for the host in the address."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        raise SeesayError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = name or (socket.gethostname() if host in ("0.0.0.0", "::") else host)
    name = f"[{name}]" if ":" in name else name
    return listener, f"{'https' if https else 'http'}://{name}:{listener.getsockname()[1]}/"


def run(app: FastAPI, listener: socket.socket, certificate: Path | None = None) -> None:
    """Serve until interrupted: over HTTPS if there is a `certificate`, a PEM file that holds its key too.

    There is no access log, since addresses hold people's ids and the owner's token.
    """
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=5,
        ssl_certfile=certificate,
    )
    try:
        config.load()
    except OSError as error:
        raise SeesayError(f"Cannot use the certificate {certificate}: {error}. Delete it, and run again.") from error
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
