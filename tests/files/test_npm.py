"""A package comes from the user's registry, which is a mock on loopback here."""

import base64
import hashlib
import io
import os
import tarfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from seesay.errors import SeesayError
from seesay.files.npm import fetch_package


def package():
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name in ("dist/wanted.js", "other.js"):
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(name)
            archive.addfile(member, io.BytesIO(name.encode()))
    return stream.getvalue()


PACKAGE = package()
INTEGRITY = f"sha512-{base64.b64encode(hashlib.sha512(PACKAGE).digest()).decode()}"


def fetched(integrity=INTEGRITY):
    folder = fetch_package("engine", "1.0.0", integrity, ["dist/wanted.js"])
    return {file.name: file.read_text() for file in folder.iterdir()}


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """Its address, which the user's .npmrc names with /user/ after it, and what it was asked."""
    asked = []

    class Registry(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Authorization"]))
            self.send_response(404 if "empty" in self.path else 200)
            self.end_headers()
            self.wfile.write(PACKAGE)

    for name in [name for name in os.environ if name.lower().startswith("npm_config_") or "proxy" in name.lower()]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "user.npmrc"))
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Registry) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        (tmp_path / "user.npmrc").write_text(f"; a comment\nregistry = {address}/user/\n")
        yield address, asked
        server.shutdown()


def test_it_is_downloaded_once(registry):
    assert fetched() == fetched() == {"wanted.js": "dist/wanted.js"}
    assert registry[1] == [("/user/engine/-/engine-1.0.0.tgz", None)]


def test_the_project_outranks_the_user_and_has_its_token(registry, tmp_path, monkeypatch):
    address, asked = registry
    monkeypatch.setenv("TOKEN", "abc")
    (tmp_path / ".npmrc").write_text(f'registry="{address}/own"\n{address[5:]}/own/:_authToken=${{TOKEN}}\n')
    fetched()
    assert asked == [("/own/engine/-/engine-1.0.0.tgz", "Bearer abc")]


def test_the_environment_outranks_both_and_a_copy_serves_without_a_registry(registry, tmp_path, monkeypatch):
    monkeypatch.setenv("npm_config_registry", f"{registry[0]}/empty")
    with pytest.raises(SeesayError, match=r"/empty/: HTTP Error 404.*SEESAY_MODELS"):
        fetched()
    (tmp_path / "npm").mkdir()
    (tmp_path / "npm" / "engine-1.0.0.tgz").write_bytes(PACKAGE)
    monkeypatch.setenv("SEESAY_MODELS", str(tmp_path))
    assert fetched() and len(registry[1]) == 1


def test_another_package_is_refused_and_not_kept(registry):
    with pytest.raises(SeesayError, match="wrong checksum"):
        fetched("sha512-other")
    assert fetched() and len(registry[1]) == 2
