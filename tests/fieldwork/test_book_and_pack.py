import base64
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.field import PLACE, hum, open_recorder, photo_with_gps, speak
from support.study import chromium

from seesay.consent.made import WITHDRAWN_FILE
from seesay.files.audio import read_audio
from seesay.models.folder import open_model, write_info

EXAMPLES = Path(__file__).parents[2] / "examples"
OWN_MODEL = Path(__file__).parents[1] / "fixtures/model-format-1"


def embedded(book, kind):
    return list(map(base64.b64decode, re.findall(rf'src="data:{kind};base64,([^"]+)"', book.read_text("utf-8"))))


def test_a_book_holds_what_may_be_shared_and_plays_with_no_script(tmp_path, cli):
    recorder, book = open_recorder(tmp_path), tmp_path / "book.html"
    speak(recorder, 2)
    speak(recorder, 3, ["train", "voice"])
    done = cli("book", tmp_path / "takes", "--out", book, "--title", "<Mbɔ́si>")
    assert "left out 3 captions of S2" in done.err
    assert len(embedded(book, "image/jpeg")) == len(embedded(book, "audio/mpeg")) == 2
    assert "<script" not in book.read_text("utf-8")
    with chromium() as browser:
        page = browser.new_page(java_script_enabled=False, offline=True, viewport={"width": 360, "height": 640})
        page.goto(book.as_uri())
        assert page.inner_text("h1").strip() == "<Mbɔ́si>"
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.locator("audio").first.click(position={"x": 45, "y": 32})
        for _ in range(100):
            if page.evaluate("document.querySelector('audio').ended"):
                break
            page.wait_for_timeout(200)
        assert page.evaluate("document.querySelector('audio').currentTime") == pytest.approx(0.6, abs=0.15)


def test_a_book_drops_positions_and_keeps_translations(tmp_path, cli):
    (tmp_path / "a.jpg").write_bytes(photo_with_gps())
    hum(seconds=3).save(tmp_path / "a.wav")
    table, book = tmp_path / "captions.csv", tmp_path / "book.html"
    table.write_text(
        "image,audio,start,end,caption,translation\na.jpg,a.wav,1,2,kyéma,singe\na.jpg,,,,obia,\n", "utf-8"
    )
    done = cli("book", table, "--out", book)
    assert "records no consent" in done.err and "no sound for 1 description" in done.err
    (picture,), (sound,) = embedded(book, "image/jpeg"), embedded(book, "audio/mpeg")
    assert PLACE.encode() not in picture and b"Exif" not in picture
    (tmp_path / "b.mp3").write_bytes(sound)
    assert read_audio(tmp_path / "b.mp3").seconds == pytest.approx(1, abs=0.1)
    assert "kyéma" in book.read_text("utf-8") and "singe" in book.read_text("utf-8")
    assert cli("book", table, "--out", book).code == 0
    book.write_text("my own page")
    assert cli("book", table, "--out", book).code == 1 and book.read_text() == "my own page"


def test_a_book_of_a_models_descriptions(tmp_path, cli):
    assert cli("book", EXAMPLES, "--model", "en", "--out", tmp_path / "book.html").code == 0
    assert (
        len(embedded(tmp_path / "book.html", "audio/mpeg")) == len(embedded(tmp_path / "book.html", "image/jpeg")) > 1
    )
    assert re.search(r"A computer made.*\bcat\b", (tmp_path / "book.html").read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("model", ["en", OWN_MODEL], ids=["en", "own"])
def test_a_pack_runs_with_no_network_and_no_cache(model, tmp_path, cli):
    assert cli("pack", model, "--out", tmp_path / "made").code == 0
    pack = (tmp_path / "made").rename(tmp_path / "copied")
    assert open_model(pack).info.format == open_model(model).info.format  # which says what pictures it describes
    assert sum(file.stat().st_size for file in pack.rglob("*")) < 250e6
    (tmp_path / "home").touch()  # a file, so that no cache can be read or written below it
    bare = {key: value for key, value in os.environ.items() if not key.startswith(("SEESAY", "HF_", "XDG_"))}
    bare |= {"HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "1"}
    describe = ["describe", EXAMPLES / "cat.jpg", "--json", "--any-kind", "--model"]
    command = [sys.executable, "-m", "seesay", *describe, pack, "--speak", tmp_path / "cat.wav"]
    done = subprocess.run(command, env=bare, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
    assert json.loads(done.stdout)["tokens"] == json.loads(cli(*describe, model).out)["tokens"]
    assert read_audio(tmp_path / "cat.wav").seconds > 0.5
    shutil.rmtree(pack)


def test_what_may_not_be_shared_is_not_packed(tmp_path, cli):
    model = shutil.copytree(OWN_MODEL, tmp_path / "model")
    commands = (
        ("pack", model, "--out", tmp_path / "a"),
        ("book", EXAMPLES, "--model", model, "--out", tmp_path / "a.html"),
    )
    write_info(model, open_model(model).info.model_copy(update={"shareable": False}))
    assert all("has not agreed" in cli(*command).err for command in commands)
    (model / WITHDRAWN_FILE).touch()
    assert all("taken back" in cli(*command).err for command in commands)
    assert list(tmp_path.iterdir()) == [model]


def test_a_pack_takes_and_replaces_nothing_of_the_users(tmp_path, cli):
    model, pack = shutil.copytree(OWN_MODEL, tmp_path / "model"), tmp_path / "pack"
    (model / "diary.txt").touch()
    assert "did not write" in cli("pack", model, "--out", tmp_path, "--overwrite").err
    assert cli("pack", model, "--out", pack).code == 0 and not (pack / "diary.txt").exists()
    assert "--overwrite" in cli("pack", model, "--out", pack).err
    (pack / "photo.jpg").touch()
    assert "photo.jpg" in cli("pack", model, "--out", pack, "--overwrite").err
    (pack / "photo.jpg").unlink()
    assert cli("pack", model, "--out", pack, "--overwrite").code == 0
    shutil.rmtree(pack)
