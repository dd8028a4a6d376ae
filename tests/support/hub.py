"""A stand-in for the Hugging Face hub, on this machine."""

import hashlib
import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "a" * 40


class Hub(BaseHTTPRequestHandler):
    """Serves one repository, maker/model. While `stall` is set, the weights stop half-way."""

    def do_HEAD(self):
        self.server.requests += 1
        name = self.path.split("?")[0].rsplit("/", 1)[-1]
        if "/tree/" in self.path:
            listing = [
                {"type": "file", "path": n, "size": len(c), "oid": etag(c)} for n, c in self.server.files.items()
            ]
            content = json.dumps(listing).encode()
        elif self.path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in self.server.files]
            content = json.dumps({"id": "maker/model", "sha": COMMIT, "siblings": siblings}).encode()
        else:
            content = self.server.files.get(name, b"")
        self.send_response(self.server.status or (200 if content else 404))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", etag(content))
        self.send_header("Content-Length", str(len(content)))
        if not content:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        if self.server.stall and self.path.endswith("weights.bin"):
            self.wfile.write(content[: len(content) // 2])
            self.server.stalled.set()
            self.rfile.read()  # until the client is gone
        else:
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def etag(content):
    return hashlib.sha1(content).hexdigest()


@contextmanager
def serving(files):
    """The server, with the `environment` that sends the hub's client to it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.requests, server.stall, server.stalled = files, 0, False, threading.Event()
        server.status = None  # to give for every request
        server.handle_error = lambda *_: None  # clients get killed
        server.environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "NO_PROXY": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
